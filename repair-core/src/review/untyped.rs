//! The part of a review that does not depend on the record's type: making and undoing decisions.

use std::fs::DirBuilder;
use std::path::Path;
use std::sync::Arc;

use super::error::failed;
use super::index::LetterIndex;
use super::journal::{Journal, Stage, StagedDecision};
use super::rules::Rules;
use super::{Checked, Decision, Draft, Error, Waiver, label};
use crate::dead_letter::{SchemaId, Store, new_id, now};
use crate::storage::file;
use crate::validate::ErasedSchema;

#[derive(Clone)]
pub(super) struct UntypedReview {
    pub rules: Rules,
    pub index: Arc<LetterIndex>,
    pub journal: Journal,
    pub folder: Arc<Path>,
}

impl UntypedReview {
    pub fn open(
        erased: Arc<dyn ErasedSchema>,
        store: Arc<dyn Store>,
        folder: &Path,
    ) -> Result<Self, Error> {
        let folder = prepare(folder).map_err(failed(folder))?;
        Ok(Self {
            index: Arc::new(LetterIndex::new(store, erased.schema())),
            journal: Journal::in_folder(&folder),
            rules: Rules {
                erased,
                settings: Arc::default(),
                validators: None,
            },
            folder,
        })
    }

    pub async fn check(&self, event_id: &str, draft: &Draft) -> Result<Checked, Error> {
        let letter = self.index.letter(event_id).await?;
        self.rules.check(letter, draft).await
    }

    /// Approves the record under `draft`, or without one rejects it.
    pub async fn decide(
        &self,
        event_id: &str,
        draft: Option<&Draft>,
        who: &str,
        why: &str,
    ) -> Result<Decision, Error> {
        let who = who.trim();
        let why = why.trim();
        if who.is_empty() {
            return Err(Error::Request("a decision needs a name".to_owned()));
        }
        if why.is_empty() && draft.is_none() {
            return Err(Error::Request("a rejection needs a reason".to_owned()));
        }
        // Checked before the letter is fetched, since a delivered decision has no letter any more.
        if let Some(first) = self.decision_on(event_id).await? {
            return Err(Error::Decided(first.into()));
        }
        let letter = self.index.letter(event_id).await?;
        let mut decision = Decision {
            id: new_id(),
            event_id: letter.event_id.clone(),
            document_id: letter.document.id.clone(),
            status: letter.status,
            schema: SchemaId::of(self.rules.erased.schema()),
            who: who.to_owned(),
            when: String::new(),
            why: why.to_owned(),
            record: None,
            changes: Vec::new(),
            waivers: Vec::new(),
        };
        if let Some(draft) = draft {
            let checked = self.rules.check(letter, draft).await?;
            decision.waivers = waivers(&checked, draft)?;
            decision.record = Some(checked.record);
            decision.changes = checked.changes;
        }
        let added = self.journal.locked(move |journal| {
            if let Some(first) = journal.state.decision_on(&decision.event_id) {
                return Err(Error::Decided(Decision::clone(&first.decision).into()));
            }
            decision.when = now();
            journal.add(decision.clone())?;
            Ok(decision)
        });
        added.await
    }

    pub async fn undo(&self, who: &str) -> Result<Decision, Error> {
        let who = who.trim().to_owned();
        let undone = self.journal.locked(move |journal| {
            let last = journal
                .state
                .not_undone()
                .rfind(|it| it.decision.who == who);
            let last = last.ok_or(Error::NothingToUndo)?;
            let decision = Decision::clone(&last.decision);
            if last.stage != Stage::Open {
                return Err(Error::HandedOver(decision.into()));
            }
            journal.move_to(Stage::Undone, &decision)?;
            Ok(decision)
        });
        undone.await
    }

    pub async fn decisions(&self) -> Result<Vec<Decision>, Error> {
        let decisions = self.journal.locked(|journal| {
            let staged = journal.state.not_undone();
            Ok(staged.map(|it| Decision::clone(&it.decision)).collect())
        });
        decisions.await
    }

    pub async fn decision_on(&self, event_id: &str) -> Result<Option<Decision>, Error> {
        let staged = self.staged_decision_on(event_id).await?;
        Ok(staged.map(|it| Decision::clone(&it.decision)))
    }

    pub async fn staged_decision_on(
        &self,
        event_id: &str,
    ) -> Result<Option<StagedDecision>, Error> {
        let event_id = event_id.to_owned();
        self.journal
            .locked(move |journal| Ok(journal.state.decision_on(&event_id).cloned()))
            .await
    }
}

/// The waiver of each problem. The error lists the problems that have no waiver.
fn waivers(checked: &Checked, draft: &Draft) -> Result<Vec<Waiver>, Error> {
    let problems = checked.problems.iter();
    if !checked.can_be_approved() {
        let open = problems.filter(|problem| !problem.is_waived);
        return Err(Error::Invalid(open.cloned().collect()));
    }
    let waivers = problems.filter_map(|problem| {
        Some(Waiver {
            issue: problem.issue.clone(),
            reason: draft.reason_for(&problem.name)?.to_owned(),
        })
    });
    Ok(waivers.collect())
}

/// Creates the folder, for its owner alone. The labels file is created too, so that an extractor can
/// read it before the first approval.
fn prepare(folder: &Path) -> std::io::Result<Arc<Path>> {
    let folder = std::path::absolute(folder)?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder.join(label::MEDIA))?;
    file::sync_folder_of(&folder)?;
    file::open(&folder.join(label::FILE))?;
    Ok(folder.into())
}
