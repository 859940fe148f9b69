//! Every word that a model is told: the task, what was wrong with its reply, and what to answer.

mod advice;
pub(crate) mod arguments;
mod delimit;
pub(crate) mod dialect;
mod example;
mod line_question;
mod lines;
mod order;
#[cfg(feature = "extractor")]
pub(crate) mod parts;
mod question;
mod task;
#[cfg(feature = "http")]
pub(crate) mod tool;
mod type_text;

pub use example::Example;
#[cfg(feature = "extractor")]
pub(crate) use line_question::asked_lines;
pub(crate) use line_question::{line_question, read_line_answer};
pub(crate) use order::Order;
pub(crate) use question::{Candidate, Question, second_opening};
pub(crate) use task::{Task, opening};

use crate::issue::{Code, Issues};
use crate::schema::Schema;

// Said last, or at more length, this has a small model blank the values that were right.
const WAY_OUT: &str = "Never invent: use null only if the document lacks a value";
const OR_THE_FLAG: &str = ", and a conflict flag if it contradicts itself";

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
        format!("{}\n{}", report(&self.for_model(), ""), Order::Record)
    }

    /// Without those of `review(..)`. A right record may have them, so they could only press a model to lie.
    pub(crate) fn for_model(&self) -> Self {
        let told = self
            .iter()
            .filter(|issue| issue.code() != Code::NeedsReview);
        told.cloned().collect()
    }
}

/// The turn that follows a failed reply, in the user's `own` words if there are any.
pub(crate) fn turn(
    issues: &Issues,
    order: &Order<'_>,
    schema: &Schema,
    own: Option<&dyn Feedback>,
) -> String {
    let flag = if schema.has_conflict_flag() {
        OR_THE_FLAG
    } else {
        ""
    };
    let issues = &issues.for_model();
    let default = format!("{}\n{order}", report(issues, flag));
    let Some(text) = own.map(|own| own.write(issues)) else {
        return default;
    };
    // `Issues::feedback` knows neither the schema nor the order, and could contradict the latter.
    match (text.split_once(&issues.feedback()), order) {
        (Some((before, after)), _) => format!("{before}{default}{after}"),
        (None, Order::Record) => text,
        (None, _) => format!("{text}\n{order}"),
    }
}

fn report(issues: &Issues, flag: &str) -> String {
    let plural = if issues.len() == 1 { "" } else { "s" };
    let count = issues.len();
    let mut report = vec![format!(
        "Your reply has {count} issue{plural}. {WAY_OUT}{flag}."
    )];
    report.extend(lines::lines(issues));
    report.extend(advice::advice(advice::ON_RECORDS, issues).map(str::to_owned));
    report.join("\n")
}

/// What a model is told of a value that its repair lost.
pub(crate) fn lost(json: &str) -> String {
    format!("has lost {json}, which your earlier reply had and the document prints")
}
