use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::Ocr;

/// How to read a file.
#[derive(Clone, Default)]
#[must_use]
pub struct FileOptions {
    pub(crate) name: Option<String>,
    pub(crate) password: Option<String>,
    pub(crate) ocr: OcrChoice,
    pub(crate) languages: Vec<String>,
    pub(crate) limits: FileLimits,
    pub(crate) wants_cells: bool,
}

#[derive(Clone, Default)]
pub(crate) enum OcrChoice {
    #[default]
    Tesseract,
    Engine(#[cfg_attr(not(feature = "ocr"), expect(dead_code))] Arc<dyn Ocr>),
    Off,
}

impl FileOptions {
    /// The defaults: no password, OCR by Tesseract in English, and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// The file's name, whose extension tells formats apart where their content does not.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The password of an encrypted PDF.
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.password = Some(password.into());
        self
    }

    /// Reads pictures with this engine in place of Tesseract. It needs the feature `ocr`.
    pub fn ocr(mut self, engine: impl Ocr + 'static) -> Self {
        self.ocr = OcrChoice::Engine(Arc::new(engine));
        self
    }

    /// Runs no OCR. What only OCR could read is left [`Unread`](crate::Unread).
    pub fn without_ocr(mut self) -> Self {
        self.ocr = OcrChoice::Off;
        self
    }

    /// The languages for OCR, as the engine names them. Tesseract's are `eng`, `deu` and so on.
    pub fn languages(mut self, languages: impl IntoIterator<Item: Into<String>>) -> Self {
        self.languages = languages.into_iter().map(Into::into).collect();
        self
    }

    /// Reads a workbook as data: each sheet gets its [`cells`](crate::Page::cells), and pictures are
    /// passed over.
    ///
    /// A number then has all of its digits and a decimal point, and a date is as in `2026-03-04`,
    /// however the sheet shows them. A percentage, and a code that is padded with zeros, stay as shown.
    pub fn with_cells(mut self) -> Self {
        self.wants_cells = true;
        self
    }

    /// Other limits than the default ones.
    pub fn limits(mut self, limits: FileLimits) -> Self {
        self.limits = limits;
        self
    }
}

/// Leaves out the password.
impl fmt::Debug for FileOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileOptions")
            .field("name", &self.name)
            .field("languages", &self.languages)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

/// What one file may cost, its attachments included. Change the fields of the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileLimits {
    /// The bytes that its compressed parts unpack to, pictures aside. The default is 256 MiB.
    pub unpacked_bytes: u64,
    /// The pixels of one picture. The default is 100 million.
    pub pixels: u64,
    /// Its pages. The default is 2,000.
    pub pages: usize,
    /// How deep files may lie in files, as attachments do. The default is 8.
    pub nesting: usize,
    /// The time to open it, and again the time to read its text, OCR aside. The default is 30 s.
    pub time: Duration,
    /// The time to draw one page, and again the time for its OCR. The default is 120 s.
    pub ocr_time: Duration,
}

impl Default for FileLimits {
    fn default() -> Self {
        Self {
            unpacked_bytes: 256 << 20,
            pixels: 100_000_000,
            pages: 2_000,
            nesting: 8,
            time: Duration::from_secs(30),
            ocr_time: Duration::from_mins(2),
        }
    }
}
