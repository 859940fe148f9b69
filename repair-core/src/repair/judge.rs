//! Reads each reply as a record, and finds what is wrong with it in the light of the earlier ones.

use std::collections::HashSet;
use std::sync::Arc;

use super::approved::{ShownExample, is_withheld};
use super::guard::{Guard, Objection};
use super::patch::Patch;
use super::record::Record;
use super::{Settings, several};
use crate::issue::{Code, Issue, Issues, Mend, Path};
use crate::json::{MAX_VALUES, Ordered};
use crate::message::{Reply, Stop};
use crate::validate::{ErasedSchema, ReadOptions, read_untyped};

pub(super) struct Judge {
    pub erased: Arc<dyn ErasedSchema>,
    pub options: ReadOptions,
    pub guard: Guard,
    /// The approved example of the first request, even if later ones go without it.
    pub example: Option<Arc<ShownExample>>,
    is_whole_document: bool,
}

/// What is wrong with one reply or record.
#[derive(Default)]
pub(super) struct Judgement {
    /// Whether it could be read, and so is now the judge's [`record`](Judge::record).
    pub is_read: bool,
    /// Whether it quoted the approved example, and must be asked for again without that.
    pub is_withheld: bool,
    pub issues: Issues,
    /// The issues to ask the model about.
    pub fixable: Issues,
    /// The issues on ungrounded values that the model was told of, and gave again.
    pub insisted: Issues,
    /// Why the guard does not accept a repair that has nothing left to fix.
    pub objection: Option<Objection>,
    pub mends: Vec<Mend>,
    /// False when only the whole record can set things right.
    pub allows_patch: bool,
}

impl Judgement {
    /// Whether there is a record, and no rule has anything against it. The guard may still object.
    pub fn has_no_issues(&self) -> bool {
        self.is_read && self.issues.is_empty()
    }
}

impl Judge {
    pub fn new(
        erased: Arc<dyn ErasedSchema>,
        options: ReadOptions,
        example: Option<Arc<ShownExample>>,
        settings: &Settings,
    ) -> Self {
        Self {
            erased,
            options,
            example,
            guard: Guard::new(settings.is_guarded),
            is_whole_document: settings.is_whole_document,
        }
    }

    /// The last record that could be read, valid or not.
    pub fn record(&self) -> Option<&Record> {
        self.guard.latest()
    }

    /// Judges a reply, which answers `patch` if one was asked for.
    pub fn judge_reply(&mut self, reply: &Reply, patch: Option<&Patch>) -> Judgement {
        if is_withheld(reply) {
            let issue = Issue::new(Code::Ungrounded, "the reply quoted an approved example");
            return Judgement {
                is_withheld: true,
                ..self.unread(issue.into())
            };
        }
        let cut_off = |why| Issues::from(Issue::new(Code::Truncated, why));
        match (&reply.stop, patch) {
            // Even JSON that looks complete may have been about to go on.
            (Stop::TokenCap, _) => self.unread(cut_off("the reply reached the token cap")),
            (Stop::ContextFull, _) => self.unread(cut_off("the reply filled the context window")),
            (Stop::Refused(_), _) => self.unread(Issues::new()),
            (Stop::Finished, None) => self.judge_text(&reply.text),
            (Stop::Finished, Some(patch)) => {
                let judged = self.judge_patch(&reply.text, patch);
                judged.unwrap_or_else(|issues| self.unread(issues))
            }
        }
    }

    /// Judges the text of a whole record.
    pub fn judge_text(&mut self, text: &str) -> Judgement {
        let mut read = self.read_text(text);
        let issues = read.as_ref().map_or_else(|issues| issues, |it| &it.issues);
        if self.is_whole_document
            && let Some(first) = several::in_reply(text, issues, &*self.erased, &self.options)
        {
            read = Ok(first);
        }
        match read {
            Ok(record) => {
                let mends = record.mends.clone();
                self.judge_record(record, mends)
            }
            Err(issues) => self.unread(issues),
        }
    }

    /// Adds what the user's validators found in a clean record.
    pub fn add_validator_issues(&mut self, judgement: &mut Judgement, issues: Issues) {
        if issues.is_empty() {
            return;
        }
        judgement.issues = self.guard.add_validator_issues(issues);
        judgement.fixable = retryable(&judgement.issues).cloned().collect();
        // The next record will be compared with the same earlier ones, so the objection can wait.
        if !judgement.fixable.is_empty() {
            judgement.objection = None;
        }
    }

    /// Undoes the changes that the guard objects to, so that a person gets the earlier values.
    /// Gives all that is wrong with the restored record.
    pub fn restore(&mut self, objection: Objection) -> Issues {
        let restored = self.guard.restored(&objection);
        let mut issues = match self.read_tree(&restored) {
            Ok(record) => self.guard.add_restored(record, &objection),
            Err(issues) => issues,
        };
        issues.extend(objection.issues);
        issues
    }

    /// [Restores](Self::restore) the earlier values when the loop gives up, if the guard objects to
    /// the last record. The model was at fault, so no issue blames the document.
    pub fn restore_on_failure(&mut self) -> Option<Issues> {
        let comparison = self.guard.compare(self.options.indexed_source(), false);
        let mut objection = comparison.objection?;
        objection.issues = retryable(&objection.issues).cloned().collect();
        Some(self.restore(objection)).filter(|issues| !issues.is_empty())
    }

    fn judge_patch(&mut self, text: &str, patch: &Patch) -> Result<Judgement, Issues> {
        let (values, syntax_mends) = read_untyped(text, &self.options)?;
        let before = self.record().ok_or_else(Issues::new)?;
        let (merged, conflicts) = patch.merge(before.tree(), &values, self.erased.schema());
        let mut record = self.read_tree(&merged.record)?;
        record.issues.extend(conflicts);
        record.mends.extend(syntax_mends);
        record.mends.extend(merged.dropped);
        let mends_of_reply = record.mends.clone();

        let changed: HashSet<_> = merged.changed.iter().collect();
        let still_applies = |mend: &&Mend| !mend.path().ancestry().any(|at| changed.contains(at));
        let earlier_mends = before.mends.iter().filter(still_applies).cloned();
        record.mends.splice(..0, earlier_mends);

        let mut judgement = self.judge_record(record, mends_of_reply);
        judgement.allows_patch &= !changed.is_empty();
        Ok(judgement)
    }

    fn judge_record(&mut self, mut record: Record, mends: Vec<Mend>) -> Judgement {
        if self.is_whole_document
            && record.issues.is_empty()
            && let Some(source) = self.options.indexed_source()
        {
            record.issues.extend(several::in_document(&record, source));
        }
        let copied = self.add_copied_values(&mut record);
        let issues = self.guard.add(record);
        // A live reply that has such a value was written without the example, so the model insists on it.
        let (copied, others): (Vec<_>, Vec<_>) = self
            .fixable(&issues)
            .partition(|issue| issue.code() == Code::Ungrounded && copied.contains(issue.path()));
        let (mut insisted, fixable) = self.guard.partition_insisted(others.into_iter());
        insisted.extend(copied.into_iter().cloned());
        let mut judgement = Judgement {
            is_read: true,
            is_withheld: false,
            issues,
            fixable,
            insisted,
            objection: None,
            mends,
            allows_patch: true,
        };
        if judgement.fixable.is_empty() {
            self.compare_with_earlier(&mut judgement);
        }
        judgement
    }

    /// Gives the record an issue for each value that only the example prints, `grounded` or not.
    /// Returns their paths.
    fn add_copied_values(&self, record: &mut Record) -> HashSet<Path> {
        let Some(example) = &self.example else {
            return HashSet::new();
        };
        let copied = example.copied_values(record.tree());
        let known: HashSet<_> = record.paths_of(Code::Ungrounded).cloned().collect();
        let new = copied.iter().filter(|issue| !known.contains(issue.path()));
        record.issues.extend(new.cloned());
        copied.iter().map(|issue| issue.path().clone()).collect()
    }

    /// The issues that a repair could honestly fix. A failed check is none, if the model has raised
    /// the conflict flag of a struct that holds it: the document itself is then said to be wrong.
    fn fixable<'a>(&self, issues: &'a Issues) -> impl Iterator<Item = &'a Issue> + use<'a> {
        let schema = self.erased.schema();
        let conflicts = issues.iter().filter(|it| it.code() == Code::Conflict);
        let flags = conflicts
            .map(Issue::path)
            .filter(|at| schema.is_conflict_flag(at));
        let flagged: HashSet<_> = flags.map(Path::parent).collect();
        retryable(issues).filter(move |issue| {
            let mut above = issue.path().ancestry();
            issue.code() != Code::CrossField || !above.any(|at| flagged.contains(at))
        })
    }

    /// Has the guard look at a record that has nothing left to fix.
    fn compare_with_earlier(&self, judgement: &mut Judgement) {
        // A case that goes to a person anyway is not worth another call.
        let may_ask_again = judgement.issues.is_empty();
        let source = self.options.indexed_source();
        let comparison = self.guard.compare(source, may_ask_again);
        if comparison.is_incomplete {
            let text = format!("a repair of more than {MAX_VALUES} values cannot be verified");
            judgement.issues.push(Issue::new(Code::TooLarge, text));
            return;
        }
        if let Some(objection) = &comparison.objection
            && objection.disputes.is_empty()
        {
            judgement.issues.extend(objection.issues.iter().cloned());
        }
        if judgement.issues.is_empty() && !comparison.lost.is_empty() {
            judgement.issues = comparison.lost.clone();
            judgement.fixable = comparison.lost;
            judgement.allows_patch = false;
        } else {
            judgement.objection = comparison.objection;
        }
    }

    /// The judgement on a reply that holds no record.
    fn unread(&self, issues: Issues) -> Judgement {
        let unresolved = self.guard.unresolved();
        Judgement {
            issues: issues.iter().cloned().chain(unresolved).collect(),
            fixable: issues,
            ..Judgement::default()
        }
    }

    fn read_text(&self, text: &str) -> Result<Record, Issues> {
        Record::new(text, self.erased.read(text, &self.options))
    }

    fn read_tree(&self, tree: &Ordered) -> Result<Record, Issues> {
        // The spans would point into a text that is no reply.
        let spanless = |issues: Issues| issues.into_iter().map(|one| one.with_span(None)).collect();
        let mut record = self.read_text(&tree.to_string()).map_err(spanless)?;
        record.issues = spanless(record.issues);
        Ok(record)
    }
}

fn retryable(issues: &Issues) -> impl Iterator<Item = &Issue> {
    issues.iter().filter(|issue| issue.class().is_retryable())
}
