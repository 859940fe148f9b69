use std::borrow::Cow;
use std::fmt;
use std::ops::Not;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Locale;
use super::base64_text;
use super::source_file::{SourceFile, SourceFiles, Unread};

/// What stands between two text parts in the text of a document.
pub(super) const PART_SEPARATOR: &str = "\n\n";

/// What a record is extracted from: text, images, PDFs, or several of them.
///
/// A string converts into a document, and so does a [`Part`]. Comparisons leave out the
/// [files](Self::files) that it was opened from.
///
/// ```
/// use repair_core::{Document, Part};
///
/// let scan = Part::image("image/png", [0x89, b'P', b'N', b'G']);
/// let document = Document::from("See the attached invoice.").with_part(scan).with_id("mail-17");
/// assert_eq!(document.parts.len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Document {
    /// Your name for the document. It goes into dead letters and traces, and never to the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The content, in reading order.
    pub parts: Vec<Part>,
    /// The markup of its text, if [named](Self::with_markup).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markup: Option<Markup>,
    /// Its locale, if [stated](Self::with_locale).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
    #[serde(default, skip_serializing_if = "SourceFiles::is_empty")]
    pub(crate) files: SourceFiles,
}

/// The markup that a document's text is written in, which grounding does not take for text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Markup {
    /// None: every character is text, as in source code.
    Plain,
    /// Markdown, with the HTML that it may hold.
    Markdown,
    /// HTML or XML: every tag is markup, known or not.
    Html,
}

/// One piece of a document or of a turn.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// A picture, made with [`Part::image`].
    #[non_exhaustive]
    Image {
        /// `image/png`, `image/jpeg`, `image/webp` or `image/gif`.
        media_type: String,
        /// The bytes of the file.
        #[serde(with = "base64_text")]
        data: Arc<[u8]>,
        /// Whether a text part holds what it says: see [`Document::with_transcript`].
        #[serde(default, skip_serializing_if = "Not::not")]
        transcribed: bool,
    },
    /// A PDF, made with [`Part::pdf`].
    #[non_exhaustive]
    Pdf {
        /// The bytes of the file.
        #[serde(with = "base64_text")]
        data: Arc<[u8]>,
        /// Whether a text part holds what it says: see [`Document::with_transcript`].
        #[serde(default, skip_serializing_if = "Not::not")]
        transcribed: bool,
    },
}

impl Document {
    /// Names the document.
    #[must_use]
    pub fn with_id(mut self, id: impl Into<String>) -> Self {
        self.id = Some(id.into());
        self
    }

    /// Names the markup of its text. Without this, only what is unmistakable counts as markup.
    #[must_use]
    pub fn with_markup(mut self, markup: Markup) -> Self {
        self.markup = Some(markup);
        self
    }

    /// States its locale, which settles `1,250`, and `03/04/2025` unless there is a `date_order`.
    #[must_use]
    pub fn with_locale(mut self, locale: Locale) -> Self {
        self.locale = Some(locale);
        self
    }

    /// Adds a part at the end.
    #[must_use]
    pub fn with_part(mut self, part: impl Into<Part>) -> Self {
        self.parts.push(part.into());
        self
    }

    /// Adds the parts of another document at the end, with all that is known of its files.
    #[must_use]
    pub fn with_document(mut self, other: Self) -> Self {
        self.append(other);
        self
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.parts.extend(other.parts);
        self.files.0.extend(other.files.0);
    }

    /// The files that it was opened from. A text file that was read whole is not among them.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.0.iter()
    }

    /// What its files show and the model is not given. With any of it, no record is valid.
    pub fn unread(&self) -> impl Iterator<Item = &Unread> {
        let read = self.files().filter(|file| !file.is_sent_instead);
        read.flat_map(SourceFile::unread)
    }

    /// Adds the text of the images and PDFs that the document has so far, as from OCR.
    ///
    /// The model is sent both, and `grounded` values must stand in the text. A form feed ends a page.
    ///
    /// ```
    /// use repair_core::{Document, Part};
    ///
    /// let scan = Part::image("image/png", [0x89, b'P', b'N', b'G']);
    /// let document = Document::from(scan).with_transcript("TOTAL 12.50");
    /// assert_eq!(document.text().unwrap(), "TOTAL 12.50");
    /// ```
    #[must_use]
    pub fn with_transcript(mut self, text: impl Into<String>) -> Self {
        for part in &mut self.parts {
            if let Part::Image { transcribed, .. } | Part::Pdf { transcribed, .. } = part {
                *transcribed = true;
            }
        }
        self.with_part(text.into())
    }

    /// The size of all the parts.
    pub(crate) fn bytes(&self) -> usize {
        let bytes = |part: &Part| match part {
            Part::Text(text) => text.len(),
            Part::Image { data, .. } | Part::Pdf { data, .. } => data.len(),
        };
        self.parts.iter().map(bytes).sum()
    }

    /// The text parts with a blank line between them, or `None` if there are none.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        joined_text(&self.parts)
    }

    /// The text that values are looked up in. There is none if an image or a PDF has no transcript,
    /// since a value could be printed there.
    pub(crate) fn source(&self) -> Option<Cow<'_, str>> {
        let is_read = |part: &Part| match part {
            Part::Text(_) => true,
            Part::Image { transcribed, .. } | Part::Pdf { transcribed, .. } => *transcribed,
        };
        self.text().filter(|_| self.parts.iter().all(is_read))
    }
}

impl Part {
    /// A picture from the bytes of its file. `media_type` is `image/png`, `image/jpeg` or the like.
    pub fn image(media_type: impl Into<String>, data: impl Into<Arc<[u8]>>) -> Self {
        Self::Image {
            media_type: media_type.into(),
            data: data.into(),
            transcribed: false,
        }
    }

    /// A PDF from the bytes of its file.
    pub fn pdf(data: impl Into<Arc<[u8]>>) -> Self {
        Self::Pdf {
            data: data.into(),
            transcribed: false,
        }
    }

    /// The text of a text part.
    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

pub(super) fn joined_text(parts: &[Part]) -> Option<Cow<'_, str>> {
    let texts = parts.iter().filter_map(Part::as_text).map(Cow::Borrowed);
    texts.reduce(|all, next| all + PART_SEPARATOR + next)
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.debug_tuple("Text").field(text).finish(),
            Self::Image {
                media_type, data, ..
            } => {
                write!(f, "Image({media_type:?}, {} bytes)", data.len())
            }
            Self::Pdf { data, .. } => write!(f, "Pdf({} bytes)", data.len()),
        }
    }
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Part {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Part> for Document {
    fn from(part: Part) -> Self {
        Self::from_iter([part])
    }
}

impl From<String> for Document {
    fn from(text: String) -> Self {
        Part::Text(text).into()
    }
}

impl From<&str> for Document {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Document {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<Cow<'_, str>> for Document {
    fn from(text: Cow<'_, str>) -> Self {
        text.into_owned().into()
    }
}

impl From<&Document> for Document {
    fn from(document: &Document) -> Self {
        document.clone()
    }
}

impl FromIterator<Part> for Document {
    fn from_iter<I: IntoIterator<Item = Part>>(parts: I) -> Self {
        Self {
            parts: parts.into_iter().collect(),
            ..Self::default()
        }
    }
}
