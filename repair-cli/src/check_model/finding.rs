//! What one check found, and how it is shown.

use std::fmt::{self, Display};

use repair_core::provider::{Fault, ModelError};

use crate::escape::plain;

const VERDICT_WIDTH: usize = 9;
const SUBJECT_WIDTH: usize = 19;

pub struct Finding {
    subject: &'static str,
    pub verdict: Verdict,
    seen: String,
    advice: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Works,
    /// It does not work, and a run can do without it.
    Lacking,
    Failed,
    /// The server was busy or slow, which says nothing of the subject.
    Unknown,
}

impl Finding {
    pub fn works(subject: &'static str, seen: impl Display) -> Self {
        Self {
            subject,
            verdict: Verdict::Works,
            seen: seen.to_string(),
            advice: None,
        }
    }

    pub fn lacking(subject: &'static str, seen: impl Display, advice: impl Display) -> Self {
        Self {
            verdict: Verdict::Lacking,
            advice: Some(advice.to_string()),
            ..Self::works(subject, seen)
        }
    }

    pub fn failed(subject: &'static str, seen: impl Display, advice: impl Display) -> Self {
        Self {
            verdict: Verdict::Failed,
            ..Self::lacking(subject, seen, advice)
        }
    }

    /// The finding for an error that any call could have met.
    pub fn unknown(subject: &'static str, error: &ModelError) -> Option<Self> {
        let advice = match error.fault() {
            Fault::Timeout => "Raise --timeout.",
            Fault::RateLimited => "Check again in a minute, and give a run --per-minute.",
            // Local servers answer 500 to what a model cannot do.
            Fault::Unavailable if error.status() == Some(500) => return None,
            Fault::Unavailable | Fault::Unreachable | Fault::Interrupted => "Check again later.",
            _ => return None,
        };
        Some(Self {
            verdict: Verdict::Unknown,
            ..Self::lacking(subject, error, advice)
        })
    }

    pub fn allows_a_run(&self) -> bool {
        matches!(self.verdict, Verdict::Works | Verdict::Lacking)
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            Verdict::Works => "ok",
            Verdict::Lacking => "no",
            Verdict::Failed => "FAILED",
            Verdict::Unknown => "unknown",
        };
        // On one line, so that a server's words cannot pose as another finding.
        let (subject, seen) = (self.subject, plain(&self.seen.replace('\n', " ")));
        writeln!(f, "{verdict:VERDICT_WIDTH$}{subject:SUBJECT_WIDTH$}{seen}")?;
        let indent = VERDICT_WIDTH + SUBJECT_WIDTH;
        let mut advice = self.advice.iter();
        advice.try_for_each(|advice| writeln!(f, "{:indent$}{advice}", ""))
    }
}
