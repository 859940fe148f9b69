//! What a repair did to one column.

use std::collections::HashMap;

use super::figure::{Figure, Value};
use crate::issue::Path;

pub(super) struct Change<'a> {
    pub kept: Vec<&'a Figure>,
    pub gone: Vec<&'a Figure>,
    pub new: Vec<&'a Figure>,
}

type Likeness<'a> = (&'a Value, &'a [(String, String)]);

impl<'a> Change<'a> {
    /// Pairs figures by value and labels first, so that of two equal amounts the right one is new.
    pub fn new(column: &Path, before: &'a [Figure], after: &'a [Figure]) -> Self {
        let [gone, new] = [before, after]
            .map(|figures| figures.iter().filter(|one| one.column == *column).collect());
        let mut change = Self {
            kept: Vec::new(),
            gone,
            new,
        };
        change.pair(|one| (&one.value, one.labels.as_slice()));
        change.pair(|one| (&one.value, &[]));
        change
    }

    /// The figures of the later answer.
    pub fn later(&self) -> impl Iterator<Item = &'a Figure> {
        self.kept.iter().chain(&self.new).copied()
    }

    /// Moves figures that are both gone and new, by this likeness, to those kept.
    fn pair(&mut self, likeness: impl Fn(&'a Figure) -> Likeness<'a>) {
        let mut waiting: HashMap<_, Vec<&Figure>> = HashMap::new();
        for old in self.gone.drain(..).rev() {
            waiting.entry(likeness(old)).or_default().push(old);
        }
        let is_paired =
            |new: &mut &'a Figure| waiting.get_mut(&likeness(new)).and_then(Vec::pop).is_some();
        self.kept.extend(self.new.extract_if(.., is_paired));
        self.gone = waiting.into_values().flatten().collect();
        self.gone.sort_by(|a, b| a.path.cmp(&b.path));
    }
}
