/// A few-shot example for the prompt: what to answer, or what not to report.
///
/// ```
/// use repair_core::Example;
///
/// let good = Example::new("crate 7 weighs 40 kg", r#"{"kg":40}"#);
/// let bad = Example::negative("unwrap() in a test", "a panic is how a test fails");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example(pub(super) Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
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
