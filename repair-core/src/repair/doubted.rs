//! What scoring and the gate add to a finished transcript.

use super::{Attempt, Case, Extracted, Status, Transcript};
use crate::issue::Issues;
use crate::message::{Reply, Stop, Usage};

impl Transcript {
    pub(crate) fn add_sample(&mut self, reply: Option<Reply>, lost: Usage) {
        self.0.samples.extend(reply);
        self.0.lost += lost;
    }

    /// Makes this the stronger model's conversation, after the one whose record was doubted.
    pub(crate) fn follow(&mut self, doubted: Self) {
        (self.0.cascade, self.0.is_stronger) = (Some(doubted), true);
    }

    /// Keeps the conversation in which the stronger model did no better.
    pub(crate) fn attach(&mut self, stronger: Option<Self>) {
        self.0.cascade = stronger;
    }

    pub(crate) fn is_stronger(&self) -> bool {
        self.0.is_stronger
    }
}

impl Attempt {
    /// The text of the record that it stands for: the reply, or what its patch gave.
    pub(crate) fn whole_record(&self) -> Option<&str> {
        match (&self.reply.stop, self.patched.is_empty()) {
            (Stop::Finished, true) => Some(&self.reply.text),
            _ => self.merged.as_deref(),
        }
    }
}

impl<T> Case<T> {
    /// A record that passed its rules and not the gate.
    pub(crate) fn doubted(done: Extracted<T>, record: String, doubts: Issues) -> Self {
        let mut transcript = done.transcript;
        let json = serde_json::from_str(&record).ok();
        transcript.0.record = Some(record);
        Self {
            status: Status::LowConfidence,
            reason: doubts.summary(),
            issues: doubts,
            value: Some(done.value),
            confidence: done.confidence,
            json,
            transcript,
        }
    }
}
