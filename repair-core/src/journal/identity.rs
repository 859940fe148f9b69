//! What makes a document the same one in another run. Journals and letters store it, so it is
//! worked out in the same way in every release.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

use crate::message::{Document, Original, Part, SourceFile};
use crate::schema::Schema;

/// A document as a [job](crate::run::Job) knows it: by its content, its schema, and any id that you
/// gave it. A file's name or path is no part of it.
///
/// It displays as 32 hexadecimal digits.
///
/// ```
/// use repair_core::run::DocumentIdentity;
/// use repair_core::{Document, Extractable, Schema};
/// # #[derive(Extractable)] struct Crate { kg: u32 }
///
/// let identity = |document: Document| DocumentIdentity::of(&Schema::of::<Crate>(), &document);
/// assert_eq!(identity("40 kg".into()), identity("40 kg".into()));
/// assert_ne!(identity("40 kg".into()), identity(Document::from("40 kg").with_id("crate-8")));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DocumentIdentity(u128);

/// The text is not a [`DocumentIdentity`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseIdentityError;

/// The first half of a SHA-256 of several fields.
#[derive(Clone, Default)]
pub(crate) struct FieldDigest(Sha256);

impl DocumentIdentity {
    /// The identity of these bytes. For a file it can be had before the file is opened, and does not
    /// depend on how it is read.
    pub fn new(schema: &Schema, content: &[u8], id: Option<&str>) -> Self {
        Self(Self::start(schema, id).add(content).finish())
    }

    /// The identity of a document's parts and files, with its [id](Document::id).
    ///
    /// [`Document::open`](crate::Document) makes the file's name the id. To have copies of a file
    /// count as one document, give its bytes to [`new`](Self::new).
    pub fn of(schema: &Schema, document: &Document) -> Self {
        let start = Self::start(schema, document.id.as_deref());
        let parts = document.parts.iter().fold(start, FieldDigest::add_part);
        // Two files can differ only in what could not be read.
        let originals = document.files().filter_map(SourceFile::original);
        let contents = originals.filter_map(Original::data);
        Self(contents.fold(parts, FieldDigest::add).finish())
    }

    /// The identity that the same document has when it is read for a list of the schema's items.
    #[must_use]
    pub fn listed(self) -> Self {
        let digest = FieldDigest::default().add("list");
        Self(digest.add(self.0.to_be_bytes()).finish())
    }

    /// The id of its letter, whether that is a case or a sample. The ids of a listing's letters
    /// begin with it.
    pub fn letter_id(self) -> String {
        self.to_string()
    }

    /// The id of the letter that says that it could not be done.
    pub fn error_letter_id(self) -> String {
        format!("{self}-error")
    }

    fn start(schema: &Schema, id: Option<&str>) -> FieldDigest {
        FieldDigest::default()
            .add(schema.name())
            .add(schema.fingerprint())
            .add([u8::from(id.is_some())])
            .add(id.unwrap_or_default())
    }
}

impl FieldDigest {
    /// The length goes first, so that no two lists of fields give the same bytes.
    #[must_use]
    pub fn add(mut self, field: impl AsRef<[u8]>) -> Self {
        let field = field.as_ref();
        self.0.update((field.len() as u64).to_be_bytes());
        self.0.update(field);
        self
    }

    #[must_use]
    pub fn add_part(self, part: &Part) -> Self {
        match part {
            Part::Text(text) => self.add(text),
            Part::Image { data, .. } | Part::Pdf { data, .. } => self.add(data),
        }
    }

    pub fn finish(self) -> u128 {
        let bytes = self.0.finalize();
        u128::from_be_bytes(std::array::from_fn(|index| bytes[index]))
    }
}

impl fmt::Display for DocumentIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for DocumentIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DocumentIdentity({self})")
    }
}

impl FromStr for DocumentIdentity {
    type Err = ParseIdentityError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parsed = u128::from_str_radix(text, 16).ok().map(Self);
        let exact = parsed.filter(|identity| identity.to_string() == text);
        exact.ok_or(ParseIdentityError)
    }
}

impl Serialize for DocumentIdentity {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for DocumentIdentity {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = String::deserialize(from)?;
        text.parse().map_err(de::Error::custom)
    }
}

impl fmt::Display for ParseIdentityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a document's identity is 32 hexadecimal digits in lower case")
    }
}

impl std::error::Error for ParseIdentityError {}
