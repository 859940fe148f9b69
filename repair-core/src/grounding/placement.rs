//! Chooses, of the occurrences of each value of a record, the one that its evidence points to.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::claim::Claim;
use super::rows::{self, RowFault, Table};
use crate::document::source::{Occurrence, Source};
use crate::issue::{Evidence, Path};

/// How many occurrences of a value outside lists are tried, and how many other values it heeds.
const MAX_TRIED: usize = 16;

/// Where the values of a record stand.
#[derive(Default)]
pub(crate) struct Placement {
    /// For each claim, in their order.
    pub evidence: Vec<Evidence>,
    /// The rows of each list. Lists that differ only in an index, as `accounts.0.rows` and
    /// `accounts.1.rows` do, are one table.
    pub tables: Vec<Table>,
    pub faults: Vec<RowFault>,
}

impl Placement {
    /// Aligns the rows of each list, inner lists first, and then places the values outside lists.
    pub fn new(source: Option<&Source>, claims: &[Claim]) -> Self {
        let mut placement = Self::default();
        if claims.is_empty() {
            return placement;
        }
        let mut chosen = vec![0; claims.len()];
        if let Some(source) = source {
            let (lists, outside) = group_by_list(claims);
            let mut taken = HashSet::new();
            for list in lists {
                let alignment = rows::align(source, claims, &list, &taken);
                for (claim, occurrence) in alignment.chosen {
                    chosen[claim] = occurrence;
                    taken.insert(claims[claim].found()[occurrence].start);
                }
                placement.faults.extend(alignment.faults);
                placement.tables.push(alignment.table);
            }
            place_together(claims, outside, &mut taken, &mut chosen);
        }
        let evidence = claims.iter().zip(chosen);
        placement.evidence = evidence.map(|(claim, one)| claim.evidence(one)).collect();
        placement
    }
}

/// The indexes of the claims that were found: those of each list, and those outside all lists.
fn group_by_list(claims: &[Claim]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut lists = HashMap::<Path, Vec<usize>>::new();
    let mut outside = Vec::new();
    for (index, claim) in claims.iter().enumerate() {
        match claim.path.element() {
            _ if claim.found().is_empty() => {}
            Some(row) => lists.entry(row.column()).or_default().push(index),
            None => outside.push(index),
        }
    }
    let mut lists: Vec<_> = lists.into_iter().collect();
    lists.sort_by_key(|(path, list)| (Reverse(path.segments().len()), list[0]));
    (lists.into_iter().map(|(_, list)| list).collect(), outside)
}

/// The rarest value takes the free occurrence around which the others lie closest, and each of
/// those then takes the free one that is nearest to a value already placed.
fn place_together(
    claims: &[Claim],
    mut indexes: Vec<usize>,
    taken: &mut HashSet<usize>,
    chosen: &mut [usize],
) {
    indexes.sort_by_key(|&index| claims[index].found().len());
    let Some((&rarest, others)) = indexes.split_first() else {
        return;
    };
    let spread = |one: &Occurrence| -> usize {
        let others = others.iter().take(MAX_TRIED);
        let nearest = others.filter_map(|&other| nearest(claims[other].found(), one, taken));
        nearest.map(|(distance, _)| distance.lines).sum()
    };
    let all = claims[rarest].found();
    let free = (0..all.len()).filter(|&index| !taken.contains(&all[index].start));
    let best = free
        .take(MAX_TRIED)
        .min_by_key(|&index| spread(&all[index]));
    chosen[rarest] = best.unwrap_or(0);

    let mut placed = vec![&all[chosen[rarest]]];
    taken.insert(placed[0].start);
    for &index in others {
        let all = claims[index].found();
        let siblings = placed.iter().rev().take(MAX_TRIED);
        let best = siblings
            .filter_map(|sibling| nearest(all, sibling, taken))
            .min();
        chosen[index] = best.map_or(0, |(_, occurrence)| occurrence);
        taken.insert(all[chosen[index]].start);
        placed.push(&all[chosen[index]]);
    }
}

/// Orders occurrences from the likeliest to the least likely.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_taken: bool,
    lines: usize,
    /// Of two that are as near, the later is likelier, since amounts follow their names.
    is_before: bool,
    bytes: usize,
}

/// The likeliest of the occurrences around `sibling`, by its index.
fn nearest(
    all: &[Occurrence],
    sibling: &Occurrence,
    taken: &HashSet<usize>,
) -> Option<(Distance, usize)> {
    let next = all.partition_point(|one| one.start < sibling.start);
    let around = next.saturating_sub(MAX_TRIED)..all.len().min(next + MAX_TRIED);
    let distance = |one: &Occurrence| Distance {
        is_taken: taken.contains(&one.start),
        lines: one.line.abs_diff(sibling.line),
        is_before: one.start < sibling.start,
        bytes: one.start.abs_diff(sibling.start),
    };
    around.map(|index| (distance(&all[index]), index)).min()
}
