//! Edits to a text, and the way back from the edited text's bytes to the earlier one's.

use std::borrow::Cow;
use std::ops::Range;

/// What one pass changes.
#[derive(Default)]
pub(super) struct Edits {
    replaced: Vec<(Range<usize>, Cow<'static, str>)>,
    aside: Vec<Range<usize>>,
}

impl Edits {
    /// Of two edits that overlap, the one that starts first is made.
    pub(super) fn replace(&mut self, span: Range<usize>, by: impl Into<Cow<'static, str>>) {
        self.replaced.push((span, by.into()));
    }

    /// Copies text that stands inside markup, such as a link's address, to the end.
    #[cfg(feature = "markup")]
    pub(super) fn set_aside(&mut self, span: Range<usize>) {
        self.aside.push(span);
    }

    /// The edited text, or `None` if nothing changes.
    pub(super) fn apply(mut self, text: &str) -> Option<(String, Offsets)> {
        if self.replaced.is_empty() {
            return None;
        }
        self.replaced.sort_by_key(|(span, _)| span.start);
        let mut out = String::with_capacity(text.len());
        let mut changes = Vec::with_capacity(self.replaced.len());
        let mut put = |out: &mut String, by: &str, old| {
            let new = out.len()..out.len() + by.len();
            out.push_str(by);
            changes.push(Change { old, new });
        };
        let mut copied = 0;
        for (span, by) in self.replaced {
            if let (Some(kept), Some(_)) = (text.get(copied..span.start), text.get(span.clone())) {
                out.push_str(kept);
                copied = span.end;
                put(&mut out, &by, span);
            }
        }
        out.push_str(&text[copied..]);
        let body = out.len();
        for span in self.aside {
            if let Some(kept) = text.get(span.clone()) {
                put(&mut out, "\n", span.start..span.start);
                out.push_str(kept);
            }
        }
        Some((out, Offsets { changes, body }))
    }
}

struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) struct Offsets {
    changes: Vec<Change>,
    /// The length of the edited text without what was set aside.
    body: usize,
}

impl Offsets {
    /// The earlier bytes of `span`. It takes in no markup at either end.
    pub(super) fn back(&self, span: Range<usize>) -> Range<usize> {
        let copied = |passed: usize, at: usize| match self.changes[..passed].last() {
            Some(last) => last.old.end + at - last.new.end,
            None => at,
        };
        let passed = self
            .changes
            .partition_point(|change| change.new.end <= span.start);
        let start = match self.changes.get(passed) {
            Some(change) if change.new.start <= span.start => change.old.start,
            _ => copied(passed, span.start),
        };
        let passed = self
            .changes
            .partition_point(|change| change.new.end < span.end);
        let end = match self.changes.get(passed) {
            Some(change) if change.new.start < span.end => change.old.end,
            _ => copied(passed, span.end),
        };
        start..end.max(start)
    }

    /// Where the earlier text's byte `at` has gone.
    pub(super) fn forward(&self, at: usize) -> usize {
        let in_body = |change: &&Change| change.new.end <= self.body;
        let passed = self
            .changes
            .iter()
            .take_while(in_body)
            .take_while(|change| change.old.start < at);
        passed
            .last()
            .map_or(at, |last| last.new.end + at.saturating_sub(last.old.end))
    }
}
