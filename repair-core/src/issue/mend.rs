use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Path, excerpt};

/// A change made to a reply without asking the model, because it had exactly one reading.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mend {
    path: Path,
    kind: MendKind,
    before: Cow<'static, str>,
    after: Cow<'static, str>,
}

/// What a [`Mend`] changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MendKind {
    /// Prose, a fence or reasoning around the answer was skipped.
    Surroundings,
    /// A comma, comment, quote, escape or literal was put into JSON's form.
    Syntax,
    /// A single unknown key around the answer was removed.
    Unwrapped,
    /// A list or object was decoded from a string.
    Decoded,
    /// A key was matched across letter case and separators.
    Key,
    /// A key that belongs to no field was dropped, with its value.
    DroppedKey,
    /// An enum value was matched across letter case and separators.
    Variant,
    /// A number was read from a string, or an integer from a whole float.
    Number,
    /// A boolean was read from a string.
    Bool,
    /// A date was read from its printed spelling.
    Date,
    /// `null` was read as the field's default, or `"null"` as no value.
    Null,
}

impl Mend {
    pub(crate) fn new(
        path: Path,
        kind: MendKind,
        before: impl Into<Cow<'static, str>>,
        after: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self {
            path,
            kind,
            before: before.into(),
            after: after.into(),
        }
    }

    /// The same mend, with `prefix` put before its path.
    pub(crate) fn below(mut self, prefix: &Path) -> Self {
        self.path = prefix.join(&self.path);
        self
    }

    /// Where the change was made, with keys as the JSON spells them.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What was changed.
    pub fn kind(&self) -> MendKind {
        self.kind
    }

    /// What the reply had.
    pub fn before(&self) -> &str {
        &self.before
    }

    /// What it became. Empty when it was removed.
    pub fn after(&self) -> &str {
        &self.after
    }
}

impl fmt::Display for Mend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let before = excerpt(&self.before);
        match self.after() {
            "" => write!(f, "{}: removed {before}", self.path),
            after => write!(f, "{}: read {before} as {}", self.path, excerpt(after)),
        }
    }
}
