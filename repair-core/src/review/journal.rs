//! The log of decisions. Its order says which of two reviewers was first.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, MutexGuard};

use super::backend::{Backend, LogPosition, ReviewLog};
use super::{Decision, Error};
use crate::dead_letter::now;
use crate::storage::lines::MAX_LINE_BYTES;
use crate::storage::version;

const VERSION: u32 = 2;

/// This serde form is stored.
#[derive(Serialize, Deserialize)]
struct JournalLine {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    #[serde(flatten)]
    event: JournalEvent,
}

#[derive(Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "it has neither a whole `decision` nor a `stage`"
)]
pub(super) enum JournalEvent {
    Decided {
        decision: Box<Decision>,
    },
    Moved {
        id: String,
        stage: Stage,
        when: String,
    },
}

/// How far a decision has come.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    /// The decision can still be undone.
    Open,
    Undone,
    /// A delivery has begun, so the user's program may have the decision.
    Closed,
    /// The user's program has taken the decision.
    HandedOver,
    /// Its letter is settled too, so other servers need not look for it.
    Settled,
}

#[derive(Clone)]
pub(super) struct StagedDecision {
    pub decision: Arc<Decision>,
    pub stage: Stage,
}

pub(super) struct Journal {
    backend: Arc<dyn Backend>,
    state: Mutex<JournalState>,
}

/// What the log says, as far as it has been read.
#[derive(Default)]
pub(super) struct JournalState {
    end: LogPosition,
    /// How often the log was found cut short, and read anew.
    pub rewinds: usize,
    decisions: Vec<StagedDecision>,
    by_id: HashMap<String, usize>,
    /// The latest decision on each letter.
    by_letter: HashMap<String, usize>,
    /// The decision that each event was about.
    events: Vec<usize>,
    /// How many decisions of each person stand.
    pub counts: HashMap<String, usize>,
    /// When each decision that gives a label was closed, which is when the label is written.
    pub label_times: Vec<Timestamp>,
}

impl Stage {
    pub fn is_handed_over(self) -> bool {
        matches!(self, Self::HandedOver | Self::Settled)
    }
}

impl JournalEvent {
    pub fn moving(decision: &Decision, stage: Stage) -> Self {
        Self::Moved {
            id: decision.id.clone(),
            stage,
            when: now(),
        }
    }
}

impl Journal {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        let state = Mutex::default();
        Self { backend, state }
    }

    /// The state, with all that any process has written by now.
    pub async fn read(&self) -> Result<MutexGuard<'_, JournalState>, Error> {
        let mut state = self.state.lock().await;
        let tail = self.backend.read(ReviewLog::Journal, state.end).await?;
        let lines = tail.parse::<JournalLine>("the journal", VERSION)?;
        if tail.is_rewound {
            *state = JournalState {
                rewinds: state.rewinds + 1,
                ..JournalState::default()
            };
        }
        state.end = tail.end;
        for line in lines {
            state.apply(line.event);
        }
        Ok(state)
    }

    /// Writes the event that `choose` gives, if any. If another process wrote first, it is asked again.
    pub async fn update<R>(
        &self,
        choose: impl Fn(&JournalState) -> Result<(Option<JournalEvent>, R), Error>,
    ) -> Result<R, Error> {
        loop {
            let state = self.read().await?;
            let (event, result) = choose(&state)?;
            let Some(event) = event else {
                return Ok(result);
            };
            let version = VERSION;
            let line = serde_json::to_string(&JournalLine { version, event });
            let line = line.ok().filter(|line| line.len() <= MAX_LINE_BYTES);
            let too_large = || Error::Request("the decision is too large".to_owned());
            let line = line.ok_or_else(too_large)?;
            // The next reading applies the line, with those of other processes.
            if self
                .backend
                .append(ReviewLog::Journal, state.end, line)
                .await?
            {
                return Ok(result);
            }
        }
    }
}

impl JournalState {
    /// The letter's latest decision, unless it was undone.
    pub fn decision_on(&self, event_id: &str) -> Option<&StagedDecision> {
        let latest = &self.decisions[*self.by_letter.get(event_id)?];
        Some(latest).filter(|it| it.stage != Stage::Undone)
    }

    pub fn decision(&self, id: &str) -> Option<&StagedDecision> {
        Some(&self.decisions[*self.by_id.get(id)?])
    }

    /// The decisions that were not undone, oldest first.
    pub fn not_undone(&self) -> impl DoubleEndedIterator<Item = &StagedDecision> {
        self.decisions.iter().filter(|it| it.stage != Stage::Undone)
    }

    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    /// The decisions that were made or moved after the first `seen` events.
    pub fn changed_since(&self, seen: usize) -> impl Iterator<Item = &StagedDecision> {
        let positions = self.events.get(seen..).unwrap_or_default();
        positions.iter().map(|&position| &self.decisions[position])
    }

    fn apply(&mut self, event: JournalEvent) {
        match event {
            JournalEvent::Decided { decision } => {
                let position = self.decisions.len();
                self.by_id.insert(decision.id.clone(), position);
                self.by_letter.insert(decision.event_id.clone(), position);
                self.events.push(position);
                *self.counts.entry(decision.who.clone()).or_default() += 1;
                self.decisions.push(StagedDecision {
                    decision: decision.into(),
                    stage: Stage::Open,
                });
            }
            JournalEvent::Moved { id, stage, when } => {
                let Some(&position) = self.by_id.get(&id) else {
                    return;
                };
                self.events.push(position);
                self.decisions[position].stage = stage;
                let decision = &self.decisions[position].decision;
                if stage == Stage::Closed && decision.gives_label() {
                    self.label_times.extend(when.parse::<Timestamp>());
                }
                if let (Stage::Undone, Some(count)) = (stage, self.counts.get_mut(&decision.who)) {
                    *count = count.saturating_sub(1);
                }
            }
        }
    }
}
