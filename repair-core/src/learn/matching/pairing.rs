//! Finds which row of a record stands for which row of the reference, in time that grows with their
//! number and not with its square.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use super::{Grade, Matcher, ValueTree, assignment};

/// Up to this many pairs of differing rows, every pair is tried and the best pairing is found.
const MAX_PAIRS: usize = 2500;
/// Beyond that, a row is tried only with the rows that share one of its rarest values, and of those
/// only with so many before and after its own position.
const RAREST_VALUES: usize = 4;
const NEIGHBOURS: usize = 3;

/// A value with its column.
type ColumnValue<'t> = (&'t str, &'t str);

struct Pairing<'m, 't> {
    matcher: Matcher<'m>,
    wanted: &'t [ValueTree<'t>],
    rows: &'t [ValueTree<'t>],
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

/// For each wanted row, the position of its partner among `rows`. Partners share a value.
pub(super) fn partners<'t>(
    matcher: Matcher<'_>,
    wanted: &'t [ValueTree<'t>],
    rows: &'t [ValueTree<'t>],
) -> Vec<Option<usize>> {
    let mut pairing = Pairing {
        matcher,
        wanted,
        rows,
        partners: vec![None; wanted.len()],
        is_taken: vec![false; rows.len()],
    };
    pairing.pair_equal_rows();
    if !pairing.are_few_left() {
        pairing.pair_by_rare_values();
    }
    if pairing.are_few_left() {
        pairing.pair_at_best();
    } else {
        pairing.pair_in_order();
    }
    pairing.partners
}

impl Pairing<'_, '_> {
    /// Columns that no wanted row has do not count, since a label may leave them out.
    fn pair_equal_rows(&mut self) {
        let leaves = self.wanted.iter().flat_map(ValueTree::leaves);
        let columns: HashSet<_> = leaves.map(|leaf| leaf.column.as_str()).collect();
        let mut equals = HashMap::<_, VecDeque<_>>::new();
        for (position, row) in self.rows.iter().enumerate() {
            let mut values = values(row);
            values.retain(|(column, _)| columns.contains(column));
            equals.entry(values).or_default().push_back(position);
        }
        for (position, wanted) in self.wanted.iter().enumerate() {
            if let Some(equal) = equals.get_mut(&values(wanted))
                && let Some(&row) = equal.front()
                && !self.has_fault(position, row)
            {
                equal.pop_front();
                self.pair(position, row);
            }
        }
    }

    /// The most alike of the pairs that are tried go first, then those whose shared value is the
    /// rarest, and then the nearest.
    fn pair_by_rare_values(&mut self) {
        let (unpaired, free) = self.left();
        let mut having = HashMap::<_, Vec<_>>::new();
        for &row in &free {
            for value in values(&self.rows[row]) {
                having.entry(value).or_default().push(row);
            }
        }
        let mut pairs = Vec::new();
        for wanted in unpaired {
            let values = values(&self.wanted[wanted]);
            let mut sharing: Vec<_> = values.iter().filter_map(|it| having.get(it)).collect();
            sharing.sort_by_key(|rows| rows.len());
            let mut tried = HashSet::new();
            for rows in sharing.into_iter().take(RAREST_VALUES) {
                for &row in around(rows, wanted).iter().filter(|&&it| tried.insert(it)) {
                    let likeness = Reverse(self.likeness(wanted, row));
                    pairs.push((likeness, rows.len(), wanted.abs_diff(row), wanted, row));
                }
            }
        }
        pairs.sort_unstable();
        for (Reverse(likeness), _, _, wanted, row) in pairs {
            if likeness > 0 && self.partners[wanted].is_none() && !self.is_taken[row] {
                self.pair(wanted, row);
            }
        }
    }

    fn pair_at_best(&mut self) {
        let (unpaired, free) = self.left();
        let weights = |&wanted: &usize| free.iter().map(|&it| self.likeness(wanted, it)).collect();
        let best = assignment::best(&unpaired.iter().map(weights).collect::<Vec<_>>());
        for (wanted, partner) in unpaired.into_iter().zip(best) {
            if let Some(partner) = partner {
                self.pair(wanted, free[partner]);
            }
        }
    }

    /// These rows have no equal values, but the user's own comparison may find them alike.
    fn pair_in_order(&mut self) {
        let (unpaired, free) = self.left();
        for (wanted, row) in unpaired.into_iter().zip(free) {
            if self.likeness(wanted, row) > 0 {
                self.pair(wanted, row);
            }
        }
    }

    fn pair(&mut self, wanted: usize, row: usize) {
        self.partners[wanted] = Some(row);
        self.is_taken[row] = true;
    }

    /// The positions of the wanted rows, and of the others, that have no partner yet.
    fn left(&self) -> (Vec<usize>, Vec<usize>) {
        let unpaired = (0..self.wanted.len()).filter(|&it| self.partners[it].is_none());
        let free = (0..self.rows.len()).filter(|&it| !self.is_taken[it]);
        (unpaired.collect(), free.collect())
    }

    fn are_few_left(&self) -> bool {
        let (unpaired, free) = self.left();
        unpaired.len().saturating_mul(free.len()) <= MAX_PAIRS
    }

    fn has_fault(&self, wanted: usize, row: usize) -> bool {
        let pairs = self.matcher.pairs(&self.wanted[wanted], &self.rows[row]);
        pairs.iter().any(|pair| pair.verdict.is_fault())
    }

    /// The values that two rows share, with their faults as a tie-breaker. Shared nulls count for nothing.
    fn likeness(&self, wanted: usize, row: usize) -> i64 {
        const RIGHT: i64 = 1 << 24;
        let pairs = self.matcher.pairs(&self.wanted[wanted], &self.rows[row]);
        let weights = pairs.iter().map(|pair| match pair.verdict {
            Grade::Right => RIGHT,
            Grade::Empty => 0,
            _ => -1,
        });
        weights.sum::<i64>().max(0)
    }
}

fn values<'t>(row: &'t ValueTree<'t>) -> Vec<ColumnValue<'t>> {
    let leaves = row.leaves().into_iter();
    let values = leaves.filter_map(|leaf| Some((leaf.column.as_str(), leaf.canonical()?)));
    values.collect()
}

/// Of these rising positions, those nearest to `position`.
fn around(rows: &[usize], position: usize) -> &[usize] {
    let middle = rows.partition_point(|&row| row < position);
    let end = rows.len().min(middle.max(NEIGHBOURS) + NEIGHBOURS);
    &rows[end.saturating_sub(2 * NEIGHBOURS)..end]
}
