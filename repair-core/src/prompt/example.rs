use std::fmt;

use super::delimit::{defused, delimited};
use crate::issue::{printable, quoted};

/// A few-shot example for the prompt: what to answer, or what not to report.
///
/// ```
/// use repair_core::Example;
///
/// let good = Example::new("crate 7 weighs 40 kg", r#"{"kg":40}"#);
/// let bad = Example::negative("unwrap() in a test", "a panic is how a test fails");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example(Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Positive { document: String, answer: String },
    Negative { report: String, reason: String },
}

impl Example {
    /// A document and the right answer to it, as JSON.
    pub fn new(document: impl Into<String>, answer: impl Into<String>) -> Self {
        Self(Kind::Positive {
            document: document.into(),
            answer: answer.into(),
        })
    }

    /// Something that the model reported and should not have, and why not.
    pub fn negative(report: impl Into<String>, reason: impl Into<String>) -> Self {
        Self(Kind::Negative {
            report: report.into(),
            reason: reason.into(),
        })
    }
}

/// The example as it stands in the prompt.
impl fmt::Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Positive { document, answer } => {
                let (document, answer) = (delimited("example", document), defused(answer));
                write!(f, "{document}\nThe answer to this example:\n{answer}")
            }
            Kind::Negative { report, reason } => {
                let [report, reason] = [report, reason].map(|text| defused(&quoted(text)));
                let (report, reason) = (printable(&report), printable(&reason));
                write!(f, "Do not report anything like {report}. Reason: {reason}")
            }
        }
    }
}
