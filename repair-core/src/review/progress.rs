//! How far a review has come, and whether its labels call for another training.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use jiff::Timestamp;

use super::error::failed;
use super::{Claimant, Error, Review};
use crate::dead_letter::unblock;

/// With fewer labels, a gate passes next to nothing.
const MIN_NEW_LABELS: usize = 30;

/// What is left of a review and what is done, from [`Review::progress`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReviewProgress {
    /// How many letters are undecided.
    pub waiting: usize,
    /// How many of those are open in other windows.
    pub claimed: usize,
    /// How many decisions stand.
    pub decided: usize,
    /// How many of those are by the person who asks.
    pub decided_by_me: usize,
    /// How many of the store's unsettled letters are of other types.
    pub passed_over: usize,
    /// How many are damaged or of a newer version.
    pub unreadable: usize,
    /// How many labels were written since the [gate](Review::gate_file) was.
    pub new_labels: usize,
    /// How many new labels make it [worth training](Review::train_after) again.
    pub labels_wanted: usize,
}

impl ReviewProgress {
    /// Whether there are enough new labels to train again.
    pub fn can_train(&self) -> bool {
        self.new_labels >= self.labels_wanted
    }
}

impl<T> Review<T> {
    /// Where you save the gate that you train on the labels. Those that came after the file was
    /// last written count as new. The default is `gate.json` in the review's folder.
    #[must_use]
    pub fn gate_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.gate_file = path.into().into();
        self
    }

    /// How many new labels make it worth training again. The default is half as many as the gate
    /// had, and at least 30.
    #[must_use]
    pub fn train_after(mut self, labels: usize) -> Self {
        self.labels_wanted = Some(labels);
        self
    }

    /// The counts for the window `asker`. This takes no longer in a long queue than in a short one.
    pub async fn progress(&self, asker: &Claimant) -> Result<ReviewProgress, Error> {
        let trained_at = self.trained_at().await?;
        let claims = self.claims().await?;
        self.untyped.index.read_once().await?;
        let journal = self.untyped.journal.read().await?;
        let contents = self.untyped.index.synced_with(&journal);
        let is_waiting = |id: &&str| contents.has(id) && journal.decision_on(id).is_none();
        let old_labels = journal.label_times.partition_point(|&it| it <= trained_at);
        Ok(ReviewProgress {
            waiting: contents.waiting_count(),
            claimed: (claims.of_others(&asker.tab).into_keys())
                .filter(is_waiting)
                .count(),
            decided: journal.counts.values().sum(),
            decided_by_me: journal.counts.get(&asker.who).copied().unwrap_or(0),
            passed_over: contents.passed_over,
            unreadable: contents.unreadable,
            new_labels: journal.label_times.len() - old_labels,
            labels_wanted: (self.labels_wanted).unwrap_or(MIN_NEW_LABELS.max(old_labels / 2)),
        })
    }

    async fn trained_at(&self) -> Result<Timestamp, Error> {
        let path = Arc::clone(&self.gate_file);
        let written = unblock(move || match fs::metadata(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            found => (found.and_then(|it| it.modified()).map(Some)).map_err(failed(&path)),
        });
        let written = written.await?.and_then(|time| time.try_into().ok());
        Ok(written.unwrap_or(Timestamp::MIN))
    }
}
