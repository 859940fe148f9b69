//! Reads each reply in the light of those before it.

use super::guard::Guard;
use super::kept::Kept;
use super::patch::Patch;
use super::sticky::Sticky;
use crate::issue::{Code, Evidence, Issue, Issues, Mend};
use crate::json::Ordered;
use crate::message::{Reply, Stop};
use crate::validate::{CheckRun, Extractable, ReadOptions, Reading, read_in_full};

pub(super) struct Judge<T> {
    pub options: ReadOptions,
    /// The last answer that could be read, valid or not.
    pub answer: Option<Answer<T>>,
    sticky: Sticky,
    guard: Guard,
    kept: Kept,
}

pub(super) struct Answer<T> {
    pub value: Option<T>,
    pub json: String,
    pub tree: Ordered,
    pub mends: Vec<Mend>,
    pub evidence: Vec<Evidence>,
    pub checks: Vec<CheckRun>,
}

/// What is wrong with one reply.
pub(crate) struct Verdict {
    pub(super) issues: Issues,
    pub(super) mends: Vec<Mend>,
    /// Whether the reply is now the judge's answer.
    pub(super) is_read: bool,
    /// False when only the whole record can set things right.
    pub(super) allows_patch: bool,
}

impl<T: Extractable> Judge<T> {
    pub fn new(options: ReadOptions) -> Self {
        Self {
            options,
            answer: None,
            sticky: Sticky::default(),
            guard: Guard::default(),
            kept: Kept::default(),
        }
    }

    /// Judges a reply, which answers `patch` if one was asked for.
    pub fn read(&mut self, reply: &Reply, patch: Option<&Patch>) -> Verdict {
        let cut_off = |why| Issue::new(Code::Truncated, why).into();
        match (&reply.stop, patch) {
            // Even JSON that looks complete may have been about to go on.
            (Stop::TokenCap, _) => self.unread(cut_off("the reply reached the token cap")),
            (Stop::ContextFull, _) => self.unread(cut_off("the reply filled the context window")),
            (Stop::Refused(_), _) => self.unread(Issues::new()),
            (Stop::Finished, Some(patch)) => self.read_patch(&reply.text, patch),
            (Stop::Finished, None) => self.weigh(read_in_full(&reply.text, &self.options)),
        }
    }

    /// Adds the issues of validators that saw the answer.
    #[cfg(feature = "extractor")]
    pub fn overrule(&mut self, verdict: &mut Verdict, issues: Issues) {
        if !issues.is_empty() {
            // A validator may ask for any value to go.
            self.kept = Kept::default();
        }
        if let Some(answer) = &self.answer {
            verdict
                .issues
                .extend(self.sticky.carry(issues, &answer.tree, &[]));
        }
    }

    /// Reads from now on against a longer source, which may hold what was absent.
    #[cfg(feature = "extractor")]
    pub fn start_over(&mut self, options: ReadOptions) {
        self.options = options;
        self.sticky = Sticky::default();
        self.kept = Kept::default();
    }

    fn read_patch(&mut self, text: &str, patch: &Patch) -> Verdict {
        let reply = read_in_full::<serde_json::Value>(text, &self.options);
        let Some(values) = reply.json.as_deref().and_then(Ordered::parse) else {
            return self.unread(reply.issues);
        };
        if !reply.issues.is_empty() {
            return self.unread(reply.issues);
        }
        let merged = patch.merge(&values);
        let earlier = self.answer.iter().flat_map(|answer| &answer.mends);
        let still_apply =
            |mend: &&Mend| !merged.changed.iter().any(|to| mend.path().starts_with(to));
        let earlier: Vec<_> = earlier.filter(still_apply).cloned().collect();

        let mut reading = read_in_full::<T>(&merged.json, &self.options);
        // The spans point into the merged record, which is no reply.
        reading.issues = reading
            .issues
            .into_iter()
            .map(|issue| issue.with_span(None))
            .collect();
        reading
            .mends
            .extend(reply.mends.into_iter().chain(merged.dropped));
        let mut verdict = self.weigh(reading);
        verdict.allows_patch &= !merged.changed.is_empty();
        if let Some(answer) = self.answer.as_mut().filter(|_| verdict.is_read) {
            answer.mends.splice(..0, earlier);
        }
        verdict
    }

    fn weigh(&mut self, mut reading: Reading<T>) -> Verdict {
        let Some(json) = reading.json.take() else {
            return self.unread(reading.issues);
        };
        // Only a raised depth limit lets through what this cannot parse. It then shows no figures.
        let tree = Ordered::parse(&json).unwrap_or(Ordered::Null);
        let objections = self.guard.review(&tree, &reading, &self.options);
        let losses = self.kept.review(&tree, &reading);
        let mut issues = self.sticky.carry(reading.issues, &tree, &reading.evidence);
        let mut allows_patch = objections.is_empty();
        issues.extend(objections);
        // A case that goes to a person anyway is not worth another call.
        if issues.is_empty() {
            allows_patch = losses.is_empty();
            issues.extend(losses);
        }
        self.answer = Some(Answer {
            value: reading.value,
            mends: reading.mends.clone(),
            evidence: reading.evidence,
            checks: reading.checks,
            json,
            tree,
        });
        Verdict {
            issues,
            mends: reading.mends,
            is_read: true,
            allows_patch,
        }
    }

    fn unread(&self, issues: Issues) -> Verdict {
        Verdict {
            issues: issues.into_iter().chain(self.sticky.issues()).collect(),
            mends: Vec::new(),
            is_read: false,
            allows_patch: false,
        }
    }
}
