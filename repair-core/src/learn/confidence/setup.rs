use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::issue::excerpt;

/// What a score depends on, beside the document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ScoringSetup {
    pub model: String,
    /// The model of the last attempt, where it is another.
    pub last_attempt: Option<String>,
    pub schema: String,
    pub fingerprint: String,
    /// The digest of the system prompt, and whether approved examples are shown.
    pub prompt: String,
    pub log_probabilities: bool,
    /// The model of each other answer.
    pub agreement: Vec<String>,
    /// Whether the scores are those of a trained gate.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub trained: bool,
}

impl ScoringSetup {
    /// How `now` differs from this setup, in words. Empty if they are the same.
    pub fn changes(&self, now: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        for ((name, then), (_, now)) in self.parts().into_iter().zip(now.parts()) {
            if then != now {
                changes.push(format!(
                    "the {name} was {}, and is {}",
                    excerpt(&then),
                    excerpt(&now)
                ));
            }
        }
        changes
    }

    /// Each part's name and value, for people.
    fn parts(&self) -> [(&'static str, String); 5] {
        let or_none = |text: String| if text.is_empty() { "none".into() } else { text };
        let tokens = self.log_probabilities.then(|| "log-probabilities".into());
        let others = self
            .agreement
            .iter()
            .map(|it| format!("agreement with {it}"));
        let trained = self.trained.then(|| "a trained gate".into());
        let scoring: Vec<_> = tokens.into_iter().chain(others).chain(trained).collect();
        let last_attempt = self.last_attempt.clone().unwrap_or_default();
        [
            ("model", self.model.clone()),
            ("last attempt's model", or_none(last_attempt)),
            ("schema", format!("{} {}", self.fingerprint, self.schema)),
            ("prompt", self.prompt.clone()),
            ("scoring", or_none(scoring.join(", "))),
        ]
    }
}
