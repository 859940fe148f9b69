//! Reads each reply in the light of those before it.

use std::collections::HashSet;
use std::sync::Arc;

use super::answer::Answer;
use super::guard::{Ledger, Objection};
use super::patch::Patch;
use crate::issue::{Code, Issue, Issues, Mend};
use crate::json::Ordered;
use crate::message::{Reply, Stop};
use crate::validate::{Contract, ReadOptions, read_untyped};

pub(super) struct Judge {
    pub contract: Arc<dyn Contract>,
    pub options: ReadOptions,
    pub ledger: Ledger,
}

/// What is wrong with one reply.
#[derive(Default)]
pub(crate) struct Verdict {
    pub(super) reply: Reply,
    pub(super) issues: Issues,
    /// The issues to ask the model about.
    pub(super) fixable: Issues,
    /// The ungrounded values that the model was told of, and gave again.
    pub(super) insisted: Issues,
    /// Why a repair with nothing left to fix is still not accepted.
    pub(super) objection: Option<Objection>,
    pub(super) mends: Vec<Mend>,
    /// Whether the reply is now the latest answer.
    pub(super) is_read: bool,
    /// False when only the whole record can set things right.
    pub(super) allows_patch: bool,
}

impl Judge {
    pub fn new(contract: Arc<dyn Contract>, options: ReadOptions, is_guarded: bool) -> Self {
        Self {
            contract,
            options,
            ledger: Ledger::new(is_guarded),
        }
    }

    /// The last answer that could be read, valid or not.
    pub fn answer(&self) -> Option<&Answer> {
        self.ledger.latest()
    }

    pub fn into_answer(self) -> Option<Answer> {
        self.ledger.into_latest()
    }

    /// Judges a reply, which answers `patch` if one was asked for.
    pub fn read(&mut self, reply: Reply, patch: Option<&Patch>) -> Verdict {
        let cut_off = |why| Err(Issue::new(Code::Truncated, why).into());
        let verdict = match (&reply.stop, patch) {
            // Even JSON that looks complete may have been about to go on.
            (Stop::TokenCap, _) => cut_off("the reply reached the token cap"),
            (Stop::ContextFull, _) => cut_off("the reply filled the context window"),
            (Stop::Refused(_), _) => Err(Issues::new()),
            (Stop::Finished, Some(patch)) => self.read_patch(&reply.text, patch),
            (Stop::Finished, None) => self.read_text(&reply.text).map(|answer| {
                let mends = answer.mends.clone();
                self.weigh(answer, mends)
            }),
        };
        let verdict = verdict.unwrap_or_else(|issues| Verdict {
            issues: issues
                .iter()
                .cloned()
                .chain(self.ledger.standing())
                .collect(),
            fixable: issues,
            ..Verdict::default()
        });
        Verdict { reply, ..verdict }
    }

    /// Adds the issues of validators that saw the answer.
    #[cfg(feature = "extractor")]
    pub fn overrule(&mut self, verdict: &mut Verdict, issues: Issues) {
        if !issues.is_empty() {
            verdict.issues = self.ledger.overrule(issues);
            verdict.fixable = retryable(&verdict.issues).cloned().collect();
            // The next answer is held against the same earlier ones.
            verdict.objection.take_if(|_| !verdict.fixable.is_empty());
        }
    }

    /// Takes back what the objection is against, so that a person gets the earlier values. Gives
    /// all that is wrong with that record.
    pub fn restore(&mut self, objection: Objection) -> Issues {
        let restored = self.ledger.restored(&objection);
        let mut issues = match self.read_tree(&restored) {
            Ok(answer) => self.ledger.take_back(answer, &objection),
            Err(issues) => issues,
        };
        issues.extend(objection.issues);
        issues
    }

    /// The same when the loop gives up. The model was at fault, so the source gets no issue.
    pub fn salvage(&mut self) -> Option<Issues> {
        let mut objection = self.ledger.review(self.options.indexed_source(), false).1?;
        objection.issues = retryable(&objection.issues).cloned().collect();
        Some(self.restore(objection)).filter(|issues| !issues.is_empty())
    }

    pub fn read_text(&self, text: &str) -> Result<Answer, Issues> {
        Answer::new(text, self.contract.read(text, &self.options))
    }

    fn read_tree(&self, record: &Ordered) -> Result<Answer, Issues> {
        // The spans would point into a text that is no reply.
        let spanless = |issues: Issues| issues.into_iter().map(|one| one.with_span(None)).collect();
        let mut answer = self.read_text(&record.to_string()).map_err(spanless)?;
        answer.issues = spanless(answer.issues);
        Ok(answer)
    }

    fn read_patch(&mut self, text: &str, patch: &Patch) -> Result<Verdict, Issues> {
        let (values, mends) = read_untyped(text, &self.options)?;
        let before = self.answer().ok_or_else(Issues::new)?;
        let (merged, flags) = patch.merge(before.tree(), &values, self.contract.schema());
        let mut answer = self.read_tree(&merged.record)?;
        answer.issues.extend(flags);
        answer.mends.extend(mends.into_iter().chain(merged.dropped));

        let own = answer.mends.clone();
        let changed: HashSet<_> = merged.changed.iter().collect();
        let still_applies = |mend: &&Mend| !mend.path().ancestry().any(|at| changed.contains(at));
        (answer.mends).splice(..0, before.mends.iter().filter(still_applies).cloned());
        let mut verdict = self.weigh(answer, own);
        verdict.allows_patch &= !changed.is_empty();
        Ok(verdict)
    }

    fn weigh(&mut self, answer: Answer, mends: Vec<Mend>) -> Verdict {
        let issues = self.ledger.enter(answer);
        let (insisted, fixable) = self.ledger.part_insisted(retryable(&issues));
        let mut verdict = Verdict {
            issues,
            fixable,
            insisted,
            mends,
            is_read: true,
            allows_patch: true,
            ..Verdict::default()
        };
        if !verdict.fixable.is_empty() {
            return verdict;
        }
        // A case that goes to a person anyway is not worth another call.
        let source = self.options.indexed_source();
        let (lost, objection) = self.ledger.review(source, verdict.issues.is_empty());
        let refusal = objection.as_ref().filter(|it| it.disputes.is_empty());
        verdict
            .issues
            .extend(refusal.iter().flat_map(|it| it.issues.iter().cloned()));
        if verdict.issues.is_empty() && !lost.is_empty() {
            (verdict.issues, verdict.fixable, verdict.allows_patch) = (lost.clone(), lost, false);
        } else {
            verdict.objection = objection;
        }
        verdict
    }
}

fn retryable(issues: &Issues) -> impl Iterator<Item = &Issue> {
    issues.iter().filter(|issue| issue.class().is_retryable())
}
