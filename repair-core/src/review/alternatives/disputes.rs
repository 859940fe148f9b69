//! Where a repair read the document otherwise than the letter's record, value by value and row by row.

use super::{Alternative, FIRST_DISPUTED_KEY, PlacedRecord};
use crate::issue::Path;
use crate::json::Ordered;
use crate::review::change::{self, Rows};

/// Of more pairs of rows than this, each row is taken for the one at its position.
const MAX_COMPARED_PAIRS: usize = 250_000;

struct DisputeSearch<'a> {
    own: &'a PlacedRecord<'a>,
    repair: &'a PlacedRecord<'a>,
    found: Vec<[Alternative; 2]>,
}

pub(super) fn between<'a>(
    own: &'a PlacedRecord<'a>,
    repair: &'a PlacedRecord<'a>,
) -> Vec<[Alternative; 2]> {
    let found = Vec::new();
    let mut search = DisputeSearch { own, repair, found };
    search.compare(&Path::root(), &Path::root());
    search.found
}

impl DisputeSearch<'_> {
    /// Compares the letter's value at `ours` with the repair's at `theirs`.
    fn compare(&mut self, ours: &Path, theirs: &Path) {
        let [own, repair] = [self.own.record.at(ours), self.repair.record.at(theirs)];
        match [own, repair].map(|it| it.unwrap_or(&Ordered::Null)) {
            [own, repair] if change::between(own, repair, Rows::Whole).is_empty() => {}
            [Ordered::Object(own), Ordered::Object(repair)] => {
                let added = repair.iter().filter(|(key, _)| own.get(key).is_none());
                for (key, _) in own.iter().chain(added) {
                    self.compare(&ours.key(key.clone()), &theirs.key(key.clone()));
                }
            }
            [Ordered::List(own), Ordered::List(repair)] => {
                self.compare_rows(ours, theirs, own, repair);
            }
            _ => self.add(self.own.offer(ours, ours), self.repair.offer(theirs, ours)),
        }
    }

    fn compare_rows(&mut self, ours: &Path, theirs: &Path, own: &[Ordered], repair: &[Ordered]) {
        let (mut next_own, mut next_repair) = (0, 0);
        let end = (own.len(), repair.len());
        for (at_own, at_repair) in pair(own, repair).into_iter().chain([end]) {
            for dropped in (next_own..at_own).map(|at| ours.index(at)) {
                let row = self.own.offer(&dropped, &dropped);
                self.add(row, Alternative::of(dropped, None));
            }
            for added in next_repair..at_repair {
                let path = ours.index(FIRST_DISPUTED_KEY + added);
                let row = Alternative {
                    before: (at_own < own.len()).then_some(at_own),
                    ..self.repair.offer(&theirs.index(added), &path)
                };
                self.add(Alternative::of(path, None), row);
            }
            self.compare(&ours.index(at_own), &theirs.index(at_repair));
            (next_own, next_repair) = (at_own + 1, at_repair + 1);
        }
    }

    fn add(&mut self, own: Alternative, repair: Alternative) {
        self.found.push([own, repair]);
    }
}

/// Pairs each row of the shorter list with one of the longer, in order, so that most values agree.
fn pair(own: &[Ordered], repair: &[Ordered]) -> Vec<(usize, usize)> {
    if own.len() < repair.len() {
        let swapped = pair(repair, own).into_iter();
        return swapped.map(|(repair, own)| (own, repair)).collect();
    }
    let (long, short, extra) = (own, repair, own.len() - repair.len());
    if short.len() * (extra + 1) > MAX_COMPARED_PAIRS {
        return (0..short.len()).map(|at| (at, at)).collect();
    }
    // `best[row][skipped]` is the agreement of `short[row..]`, once so many rows of `long` are left out.
    let mut best = vec![vec![0; extra + 2]; short.len() + 1];
    let taking = |best: &[Vec<usize>], row: usize, skipped: usize| {
        agreement(&long[row + skipped], &short[row]) + best[row + 1][skipped]
    };
    for row in (0..short.len()).rev() {
        for skipped in (0..=extra).rev() {
            best[row][skipped] = taking(&best, row, skipped).max(best[row][skipped + 1]);
        }
    }
    let mut skipped = 0;
    let pairs = (0..short.len()).map(|row| {
        while taking(&best, row, skipped) < best[row][skipped] {
            skipped += 1;
        }
        (row + skipped, row)
    });
    pairs.collect()
}

/// How many values two rows share.
fn agreement(a: &Ordered, b: &Ordered) -> usize {
    match a {
        Ordered::Object(members) => {
            let shared = |(key, value): &(String, _)| Some(agreement(value, b.get(key)?));
            members.iter().filter_map(shared).sum()
        }
        _ => usize::from(a == b),
    }
}
