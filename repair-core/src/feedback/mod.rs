//! Issues as the text of the next turn.

mod advice;
mod lines;
mod type_text;

use crate::issue::Issues;

// Said last, or at more length, this has a small model blank the values that were right.
const WAY_OUT: &str = "Never invent: use null only if the document lacks a value, and a conflict \
    flag if its totals disagree.";
const ANSWER_IN_FULL: &str =
    "Read the document again, and answer with the corrected record as raw JSON only.";

/// Writes what the model is told about a reply that failed.
///
/// A closure will do:
///
/// ```
/// use repair_core::{Feedback, Issues};
///
/// let in_german = |issues: &Issues| format!("Bitte korrigieren:\n{issues}");
/// assert!(in_german.write(&"must be a known vendor".into()).ends_with("a known vendor"));
/// ```
pub trait Feedback: Send + Sync {
    /// The text of the turn that follows a reply with these issues.
    fn write(&self, issues: &Issues) -> String;
}

/// The feedback that [`Issues::feedback`] gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefaultFeedback;

impl Feedback for DefaultFeedback {
    fn write(&self, issues: &Issues) -> String {
        issues.feedback()
    }
}

impl<F: Fn(&Issues) -> String + Send + Sync> Feedback for F {
    fn write(&self, issues: &Issues) -> String {
        self(issues)
    }
}

impl Feedback for Box<dyn Feedback> {
    fn write(&self, issues: &Issues) -> String {
        (**self).write(issues)
    }
}

impl Issues {
    /// The default feedback: a count, the honest way out, a line an issue, and an order to answer
    /// in raw JSON. Its size is capped, and its wording may improve between releases.
    pub fn feedback(&self) -> String {
        format!("{}\n{ANSWER_IN_FULL}", report(self))
    }
}

/// The default feedback without its closing order.
pub(crate) fn report(issues: &Issues) -> String {
    let plural = if issues.len() == 1 { "" } else { "s" };
    let count = issues.len();
    let mut report = vec![format!("Your reply has {count} issue{plural}. {WAY_OUT}")];
    report.extend(lines::lines(issues));
    report.extend(advice::advice(issues).map(str::to_owned));
    report.join("\n")
}
