//! A letter under its kept draft: all that a page draws.

use std::sync::Arc;

use super::alternatives::Alternative;
use super::edit::{EditBatch, KeptDraft};
use super::keyed::KeyedValue;
use super::rules::{OpenedLetter, name_of};
use super::untyped::UntypedReview;
use super::{
    Change, Checked, Claimant, Decision, Doubt, Edit, Error, Phrase, Problem, Review,
    StandingDecision, Supplied,
};
use crate::issue::{Code, Evidence, Path};
use crate::json::Ordered;

/// A letter's record under the draft that the review keeps, from [`Review::work`].
///
/// In every path, a number is the key of a row and not its position: see [`rows`](Self::rows). Spans
/// are bytes of the [document's text](crate::Document::text), and values are JSON text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Work {
    /// How often the draft was added to.
    pub revision: u64,
    /// The reason that an approval will give.
    pub note: String,
    /// The decision on the letter, if one stands. The record is then the one that was approved.
    pub decision: Option<StandingDecision>,
    /// The record as it was typed, which is `null` if there is none.
    pub record: String,
    /// Each list, with the keys of its rows in their order. A row of the letter's record has its
    /// position there as its key for good, so its history and waivers stay with it.
    pub rows: Vec<(Path, Vec<usize>)>,
    /// How the record differs from the letter's, but for removed rows.
    pub changes: Vec<Change>,
    /// The rows that were removed, and can be restored.
    pub removed: Vec<Alternative>,
    /// Where your program would get something else than was typed.
    pub supplied: Vec<Supplied>,
    /// Where each value stands, if it was found.
    pub evidence: Vec<Evidence>,
    /// What is wrong with the record, waived or not.
    pub problems: Vec<Problem>,
    /// The rules in `warn(..)` that it breaks.
    pub warnings: Vec<Doubt>,
    /// What the extraction doubted of the values that still stand.
    pub doubts: Vec<Doubt>,
    /// The two readings of each value or row in dispute: the letter's, and that of a repair.
    pub disputes: Vec<[Alternative; 2]>,
    /// The model's values that the gate replaced.
    pub replaced: Vec<Alternative>,
    /// The ranker's next best values with their scores, the best of each field first.
    pub candidates: Vec<(Alternative, f64)>,
    /// A row for each missed line that is not yet in the record, with the span of that line.
    pub missed: Vec<Alternative>,
    /// Values that two windows set at once and that are not in the record, with who typed them.
    pub clashes: Vec<(Alternative, String)>,
}

impl Work {
    /// Whether it is undecided, and every problem is waived.
    pub fn can_be_approved(&self) -> bool {
        self.decision.is_none() && self.problems.iter().all(|problem| problem.is_waived)
    }
}

impl<T> Review<T> {
    /// The letter's record under its kept draft, with all that a person needs to decide it.
    pub async fn work(&self, event_id: &str) -> Result<Work, Error> {
        let opened = self.untyped.opened(event_id).await?;
        let batches = self.untyped.edits(event_id).await?;
        self.untyped.work(opened, &batches).await
    }

    /// Adds edits to the letter's kept draft, and returns once they are durable.
    ///
    /// `base` is the [revision](Work::revision) that the window showed when they were made. Edits
    /// of other windows since then are kept too. After a failure, send the same edits again.
    pub async fn edit(
        &self,
        event_id: &str,
        by: &Claimant,
        base: u64,
        edits: &[Edit],
    ) -> Result<Work, Error> {
        self.untyped.check_undecided(event_id).await?;
        let opened = self.untyped.opened(event_id).await?;
        let batches = self.untyped.add_edits(event_id, by, base, edits).await?;
        self.untyped.work(opened, &batches).await
    }

    /// The [revision](Work::revision) of the letter's kept draft, with no check of its record.
    pub async fn revision(&self, event_id: &str) -> Result<u64, Error> {
        Ok(self.untyped.edits(event_id).await?.len() as u64)
    }

    /// [Approves](Self::approve) the record under the kept draft, with its note as the reason.
    ///
    /// It fails as [`Error::Stale`] unless `revision` is the latest, so nobody approves what they
    /// have not seen. The draft is kept until the decision is delivered, and an undo brings it back.
    pub async fn approve_work(
        &self,
        event_id: &str,
        revision: u64,
        who: &str,
    ) -> Result<Decision, Error> {
        self.untyped.check_undecided(event_id).await?;
        let opened = self.untyped.opened(event_id).await?;
        let kept = KeptDraft::of(&opened.record, &self.untyped.edits(event_id).await?);
        if kept.revision != revision {
            return Err(Error::Stale);
        }
        self.approve(event_id, &kept.to_draft(), who, &kept.note())
            .await
    }
}

impl UntypedReview {
    pub(super) async fn opened(&self, event_id: &str) -> Result<Arc<OpenedLetter>, Error> {
        self.rules.open(self.index.letter(event_id).await?).await
    }

    async fn work(&self, opened: Arc<OpenedLetter>, batches: &[EditBatch]) -> Result<Work, Error> {
        let staged = self.staged_decision_on(&opened.letter.event_id).await?;
        let mut kept = KeptDraft::of(&opened.record, batches);
        let mut checked = self.rules.check_to_show(&opened, &kept.to_draft()).await?;
        if let Some(decision) = staged.as_ref().map(|it| &it.decision) {
            // It may have been approved under another draft, as by a program.
            if let Some(record) = decision.record.as_deref().and_then(Ordered::parse)
                && (record.to_string() != checked.record || !checked.can_be_approved())
            {
                kept.record = KeyedValue::from(&record);
                let waivers = decision.waivers.iter();
                kept.waivers = waivers
                    .map(|it| (name_of(&it.issue), it.reason.clone()))
                    .collect();
                checked = self.rules.check_to_show(&opened, &kept.to_draft()).await?;
            }
        }
        let work = self.rules.aside(move |rules| {
            let mut work = assemble(&opened, &kept, checked);
            opened.alternatives(rules).offer(&kept.record, &mut work);
            work
        });
        let mut work = work.await?;
        if let Some(staged) = &staged {
            work.note.clone_from(&staged.decision.why);
            work.decision = Some(staged.into());
        }
        Ok(work)
    }
}

/// The work without its decision, and without the letter's alternatives.
fn assemble(opened: &OpenedLetter, kept: &KeptDraft, mut checked: Checked) -> Work {
    let record = &kept.record;
    for problem in &mut checked.problems {
        problem.issue = problem.issue.clone().at(record.keyed(problem.issue.path()));
        use_keys(&mut problem.phrases, record);
    }
    let doubts = standing_doubts(opened, record, &checked.problems);
    for warning in &mut checked.warnings {
        warning.path = record.keyed(&warning.path);
        use_keys(&mut warning.phrases, record);
    }
    (checked.changes).retain(|it| it.after.is_some() || it.path.element() != Some(&it.path));
    let changes = checked.changes.iter_mut().map(|it| &mut it.path);
    for path in changes.chain(checked.supplied.iter_mut().map(|it| &mut it.path)) {
        *path = record.keyed(path);
    }
    let evidence = checked.evidence.into_iter().map(|one| {
        let path = record.keyed(one.path());
        one.moved_to(path)
    });
    let clashes = kept.clashes.iter().map(|clash| {
        let value = Alternative::of(clash.path.clone(), clash.value.as_ref());
        (value, clash.who.clone())
    });

    let (mut rows, mut removed) = (Vec::new(), Vec::new());
    record.visit(&Path::root(), &mut |path, value| {
        if let KeyedValue::List(all) = value {
            rows.push((path.clone(), value.live_rows().map(|row| row.key).collect()));
            let gone = all.iter().filter(|row| row.is_removed);
            removed.extend(
                gone.map(|row| Alternative::of(path.index(row.key), Some(&row.value.to_ordered()))),
            );
        }
    });
    Work {
        revision: kept.revision,
        note: kept.note(),
        decision: None,
        record: record.to_ordered().to_string(),
        rows,
        changes: checked.changes,
        removed,
        supplied: checked.supplied,
        evidence: evidence.collect(),
        problems: checked.problems,
        warnings: checked.warnings,
        doubts,
        disputes: Vec::new(),
        replaced: Vec::new(),
        candidates: Vec::new(),
        missed: Vec::new(),
        clashes: clashes.collect(),
    }
}

/// A doubt is about the model's value, and goes when that does.
fn standing_doubts(opened: &OpenedLetter, record: &KeyedValue, problems: &[Problem]) -> Vec<Doubt> {
    let letter = &opened.letter;
    let stands = |doubt: &Doubt| {
        let now = record.at(&doubt.path).map(KeyedValue::to_ordered);
        let is_about_the_file = doubt.code == Code::Unread;
        is_about_the_file
            || (record.has_rows_of(&doubt.path) && now.as_ref() == opened.record.at(&doubt.path))
    };
    // Each missed line is offered as a row, which says it better.
    let is_missed_line = |doubt: &Doubt| doubt.code == Code::Missing && !letter.missed.is_empty();
    let doubts = opened.doubts.iter();
    let doubts = doubts.filter(|it| stands(it) && !is_missed_line(it) && !it.is_among(problems));
    doubts.cloned().collect()
}

fn use_keys(phrases: &mut [Phrase], record: &KeyedValue) {
    for path in phrases.iter_mut().filter_map(|it| it.path.as_mut()) {
        *path = record.keyed(path);
    }
}
