//! The part of a review that does not depend on the record's type: making and undoing decisions.

use std::collections::HashSet;
use std::fs::DirBuilder;
use std::path::Path;
use std::sync::Arc;

use super::backend::{Backend, FolderBackend};
use super::error::failed;
use super::index::LetterIndex;
use super::journal::{Journal, JournalEvent, JournalState, Stage, StagedDecision};
use super::rules::Rules;
use super::{Checked, Decision, Draft, Error, StandingDecision, Waiver, label, words};
use crate::dead_letter::{SchemaId, Store, new_id, now};
use crate::storage::file;
use crate::validate::ErasedSchema;

#[derive(Clone)]
pub(super) struct UntypedReview {
    pub rules: Rules,
    pub index: Arc<LetterIndex>,
    pub backend: Arc<dyn Backend>,
    pub journal: Arc<Journal>,
    pub folder: Arc<Path>,
    /// The letters whose label is known to be in the folder. `None` until its file is read.
    pub labelled: Arc<tokio::sync::Mutex<Option<HashSet<String>>>>,
}

impl UntypedReview {
    pub fn open(
        erased: Arc<dyn ErasedSchema>,
        store: Arc<dyn Store>,
        folder: &Path,
    ) -> Result<Self, Error> {
        let folder = prepare(folder).map_err(failed(folder))?;
        let backend: Arc<dyn Backend> = Arc::new(FolderBackend(Arc::clone(&folder)));
        Ok(Self {
            index: Arc::new(LetterIndex::new(store, Arc::clone(&erased))),
            journal: Arc::new(Journal::new(Arc::clone(&backend))),
            backend,
            rules: Rules::new(erased),
            folder,
            labelled: Arc::default(),
        })
    }

    /// The index, once it knows of every decision that has been made.
    pub async fn synced_index(&self) -> Result<&LetterIndex, Error> {
        self.index.read_once().await?;
        let journal = self.journal.read().await?;
        drop(self.index.synced_with(&journal));
        Ok(&self.index)
    }

    pub async fn check(&self, event_id: &str, draft: &Draft) -> Result<Checked, Error> {
        self.rules.check(&self.opened(event_id).await?, draft).await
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
        self.check_undecided(event_id).await?;
        let letter = self.index.letter(event_id).await?;
        let mut decision = Decision {
            id: new_id(),
            event_id: letter.event_id.clone(),
            document_id: letter.document.id.clone(),
            item: words::item(&letter),
            stretch: letter.stretch.clone(),
            status: letter.status,
            schema: SchemaId::of(self.rules.erased.schema()),
            who: who.to_owned(),
            when: String::new(),
            why: why.to_owned(),
            record: None,
            changes: Vec::new(),
            waivers: Vec::new(),
            lacks_document: !label::can_be_made_of(&letter),
        };
        if let Some(draft) = draft {
            let opened = self.rules.open(letter).await?;
            let checked = self.rules.check(&opened, draft).await?;
            decision.waivers = waivers(&checked, draft)?;
            decision.record = Some(checked.record);
            decision.changes = checked.changes;
        }
        let added = self.journal.update(|journal| {
            journal.check_undecided(&decision.event_id)?;
            let made = Decision {
                when: now(),
                ..decision.clone()
            };
            let decision = Box::new(made.clone());
            Ok((Some(JournalEvent::Decided { decision }), made))
        });
        let decision = added.await?;
        self.mark(event_id).await;
        Ok(decision)
    }

    /// Takes back the decision of `who` with this id, or without one their last that stands.
    pub async fn undo(&self, id: Option<&str>, who: &str) -> Result<Decision, Error> {
        let undone = self.journal.update(|journal| {
            let is_own = |it: &&StagedDecision| it.decision.who == who.trim();
            let staged = match id {
                Some(id) => journal.decision(id).filter(is_own),
                None => journal.not_undone().rfind(is_own),
            };
            let staged = staged.ok_or(Error::NothingToUndo)?;
            let decision = Decision::clone(&staged.decision);
            let event = match staged.stage {
                Stage::Open => Some(JournalEvent::moving(&decision, Stage::Undone)),
                Stage::Undone => None,
                _ => return Err(Error::HandedOver(decision.into())),
            };
            Ok((event, decision))
        });
        let decision = undone.await?;
        self.mark(&decision.event_id).await;
        Ok(decision)
    }

    pub async fn check_undecided(&self, event_id: &str) -> Result<(), Error> {
        self.journal.read().await?.check_undecided(event_id)
    }

    pub async fn staged_decision_on(
        &self,
        event_id: &str,
    ) -> Result<Option<StagedDecision>, Error> {
        Ok(self.journal.read().await?.decision_on(event_id).cloned())
    }
}

impl JournalState {
    fn check_undecided(&self, event_id: &str) -> Result<(), Error> {
        match self.decision_on(event_id) {
            Some(first) => Err(Error::Decided(Decision::clone(&first.decision).into())),
            None => Ok(()),
        }
    }
}

impl From<&StagedDecision> for StandingDecision {
    fn from(staged: &StagedDecision) -> Self {
        Self {
            decision: Decision::clone(&staged.decision),
            can_be_undone: staged.stage == Stage::Open,
        }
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
            message: problem.message.clone(),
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
    for inner in [label::MEDIA, FolderBackend::DRAFTS] {
        builder.recursive(true).create(folder.join(inner))?;
    }
    file::sync_folder_of(&folder)?;
    file::open(&folder.join(label::FILE))?;
    Ok(folder.into())
}
