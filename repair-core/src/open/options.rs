use repair_files::{FileLimits, FileOptions, Ocr};

/// How [`Document::open_with`](crate::Document::open_with) reads a file.
///
/// ```
/// let options = repair_core::OpenOptions::new().password("secret").languages(["deu", "eng"]);
/// ```
///
/// # Doubtful words
///
/// - A value that rests on a word that OCR is not sure of is `illegible`, whether it is `grounded` or
///   not. Outside a list it is not, if the document also prints it clearly.
/// - A `grounded` value that is not found but resembles a doubtful word is `illegible` too, and so is a
///   broken rule beside an illegible value.
/// - In a listing, an illegible item fails alone, and what is unread is `missed`.
/// - If you edit the text of a document that has doubtful words, they can no longer be told apart, and
///   every value in it is `illegible`. To vouch for the text, make a new document of it.
/// - A replay holds a letter's replies to the same. In a review, the person's word stands.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    pub(super) file: FileOptions,
    pub(super) name: Option<String>,
    pub(super) pictures: Pictures,
}

/// Which files the model is sent as they are, beside their text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pictures {
    /// None, for a model that reads only text.
    None,
    /// A PNG, JPEG, WebP or GIF file.
    #[default]
    Images,
    /// Those, and a PDF that needs OCR, for a model that reads scans.
    ImagesAndScans,
}

impl OpenOptions {
    /// The defaults: no password, OCR by Tesseract in English, and images sent to the model.
    pub fn new() -> Self {
        Self::default()
    }

    /// The name of an upload. It becomes the document's id, and its extension names the markup.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Which files the model is sent as they are.
    pub fn pictures(mut self, pictures: Pictures) -> Self {
        self.pictures = pictures;
        self
    }

    /// The password of an encrypted PDF. The document does not keep it.
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.file = self.file.password(password);
        self
    }

    /// The languages for OCR, as the engine names them. Tesseract's are `eng`, `deu` and so on.
    pub fn languages(mut self, languages: impl IntoIterator<Item: Into<String>>) -> Self {
        self.file = self.file.languages(languages);
        self
    }

    /// Reads pictures with this engine in place of Tesseract. It needs the feature `files`.
    pub fn ocr(mut self, engine: impl Ocr + 'static) -> Self {
        self.file = self.file.ocr(engine);
        self
    }

    /// Runs no OCR. What only OCR could read is left [unread](crate::SourceFile::unread).
    pub fn without_ocr(mut self) -> Self {
        self.file = self.file.without_ocr();
        self
    }

    /// Other limits than the default ones.
    pub fn limits(mut self, limits: FileLimits) -> Self {
        self.file = self.file.limits(limits);
        self
    }
}
