use std::{fmt, slice, vec};

use serde::{Deserialize, Serialize};

use super::Issue;

/// Every fault found in one pass, in the order of the fields.
///
/// ```
/// use repair_core::{Code, Extractable};
///
/// let issues = Vec::<u8>::from_reply(r#"[300, 7, "many"]"#).unwrap_err();
/// let codes: Vec<_> = issues.iter().map(|issue| issue.code()).collect();
/// assert_eq!(codes, [Code::OutOfRange, Code::TypeMismatch]);
/// println!("to the model: {}", issues.feedback());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Issues(Vec<Issue>);

impl Issues {
    /// An empty list, for a validator to fill.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an issue.
    pub fn push(&mut self, issue: Issue) {
        self.0.push(issue);
    }

    /// `Ok` when the list is empty, which is how a validator ends.
    pub fn into_result(self) -> Result<(), Self> {
        if self.is_empty() { Ok(()) } else { Err(self) }
    }

    /// The issues, in order.
    pub fn iter(&self) -> slice::Iter<'_, Issue> {
        self.0.iter()
    }

    /// The number of issues.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no issue.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first few issues, on one line.
    pub(crate) fn summary(&self) -> String {
        const SHOWN: usize = 5;
        let mut lines: Vec<_> = self.iter().take(SHOWN).map(ToString::to_string).collect();
        if self.len() > SHOWN {
            lines.push(format!("and {} more", self.len() - SHOWN));
        }
        lines.join("; ")
    }
}

impl fmt::Display for Issues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for issue in self {
            write!(f, "{separator}{issue}")?;
            separator = "\n";
        }
        Ok(())
    }
}

impl std::error::Error for Issues {}

impl From<Issue> for Issues {
    fn from(issue: Issue) -> Self {
        Self(vec![issue])
    }
}

impl From<Vec<Issue>> for Issues {
    fn from(issues: Vec<Issue>) -> Self {
        Self(issues)
    }
}

/// One `custom` issue with this message.
impl From<String> for Issues {
    fn from(message: String) -> Self {
        Issue::custom(message).into()
    }
}

/// One `custom` issue with this message.
impl From<&str> for Issues {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl FromIterator<Issue> for Issues {
    fn from_iter<I: IntoIterator<Item = Issue>>(issues: I) -> Self {
        Self(issues.into_iter().collect())
    }
}

impl Extend<Issue> for Issues {
    fn extend<I: IntoIterator<Item = Issue>>(&mut self, issues: I) {
        self.0.extend(issues);
    }
}

impl IntoIterator for Issues {
    type Item = Issue;
    type IntoIter = vec::IntoIter<Issue>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Issues {
    type Item = &'a Issue;
    type IntoIter = slice::Iter<'a, Issue>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
