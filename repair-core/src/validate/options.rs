use std::sync::Arc;

use crate::spelling::DateOrder;
use crate::syntax::Syntax;

/// How a reply is read.
#[derive(Clone, Debug)]
#[must_use]
pub struct ReadOptions {
    pub(crate) strict: bool,
    pub(crate) source: Option<Arc<str>>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) max_bytes: usize,
    pub(crate) max_depth: usize,
    pub(crate) max_issues: usize,
}

impl ReadOptions {
    /// Mends on, no source, no date order, and the default limits.
    pub const fn new() -> Self {
        Self {
            strict: false,
            source: None,
            date_order: None,
            max_bytes: 16 << 20,
            max_depth: 128,
            max_issues: 1000,
        }
    }

    /// Makes no mend at all: a fence is `syntax`, and `"8080"` for a number is `type_mismatch`.
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// The text in which `grounded` values must stand.
    pub fn source(mut self, text: impl AsRef<str>) -> Self {
        self.source = Some(text.as_ref().into());
        self
    }

    /// Settles dates such as `03/04/2025`, in the reply and in the source.
    pub fn date_order(mut self, order: DateOrder) -> Self {
        self.date_order = Some(order);
        self
    }

    /// The longest reply that is read. The default is 16 MiB.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.max_bytes = bytes;
        self
    }

    /// The deepest nesting that is read. The default is 128, which fits a 2 MiB stack.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// How many issues are kept; one `too_large` stands for the rest. The default is 1000.
    pub fn max_issues(mut self, issues: usize) -> Self {
        self.max_issues = issues;
        self
    }

    pub(crate) fn syntax(&self) -> Syntax {
        Syntax {
            strict: self.strict,
            max_depth: self.max_depth,
        }
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}
