//! The rule that an id has one letter, for the stores that can only be added to.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Letter;
use crate::repair::Status;

/// What a pass knows of each id. It notes what the store holds, and then claims letters to give.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    ids: HashMap<Box<str>, IdState>,
}

#[derive(Debug)]
enum IdState {
    /// With the highest rank among its letters.
    Waiting(Rank),
    Given(Rank),
    Settled,
}

/// Of the letters of one id, the highest stands: the first outcome, or else the last error. It goes
/// by their timestamps, since a queue does not keep its order.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Error(Box<str>),
    Outcome(Reverse<Box<str>>),
}

impl Rank {
    pub fn of(letter: &Letter) -> Self {
        let time = letter.timestamp.as_str().into();
        match letter.status {
            Status::Error => Self::Error(time),
            _ => Self::Outcome(Reverse(time)),
        }
    }
}

/// Names a letter where the store itself merges what has one name, which must not let an error
/// take the place of an outcome.
pub(super) fn key_of(letter: &Letter) -> String {
    match letter.status {
        Status::Error => error_key(&letter.event_id),
        _ => letter.event_id.clone(),
    }
}

pub(super) fn error_key(event_id: &str) -> String {
    format!("{event_id}.error")
}

impl Ledger {
    pub fn note(&mut self, letter: &Letter) {
        let rank = Rank::of(letter);
        match self.ids.get_mut(letter.event_id.as_str()) {
            Some(IdState::Waiting(highest)) if rank > *highest => *highest = rank,
            Some(_) => {}
            None => self.set(&letter.event_id, IdState::Waiting(rank)),
        }
    }

    /// Settles all letters of an id, or by an [`error_key`] only its errors.
    pub fn note_settled(&mut self, key: &str) {
        self.set(key, IdState::Settled);
    }

    /// Whether no pass will ever give the letter, so that it can be removed.
    pub fn is_obsolete(&self, letter: &Letter) -> bool {
        self.has_overtaken(&letter.event_id, &Rank::of(letter))
    }

    /// Whether the id is settled for a letter of this rank, or has a higher one.
    pub fn has_overtaken(&self, event_id: &str, rank: &Rank) -> bool {
        let is_settled = |key: &str| matches!(self.ids.get(key), Some(IdState::Settled));
        let is_outranked = matches!(
            self.ids.get(event_id),
            Some(IdState::Waiting(highest) | IdState::Given(highest)) if highest > rank
        );
        let is_error = matches!(rank, Rank::Error(_));
        is_outranked || is_settled(event_id) || (is_error && is_settled(&error_key(event_id)))
    }

    /// Whether the pass should give the letter, which is true once for an id at most.
    pub fn claim(&mut self, letter: &Letter) -> bool {
        let state = self.ids.get(letter.event_id.as_str());
        if matches!(state, Some(IdState::Given(_))) || self.is_obsolete(letter) {
            return false;
        }
        self.set(&letter.event_id, IdState::Given(Rank::of(letter)));
        true
    }

    fn set(&mut self, key: &str, state: IdState) {
        self.ids.insert(key.into(), state);
    }
}
