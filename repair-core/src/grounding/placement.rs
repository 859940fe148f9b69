//! Chooses, of the occurrences of each value, the one that its evidence points to.
//!
//! Records are placed one by one, those inside lists first. The rarest value of a record takes the
//! free occurrence around which the others lie closest, and each of those the nearest free one.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use crate::document::source::{Occurrence, Occurrences};
use crate::issue::{Evidence, Path, Segment};

/// How many occurrences of its rarest value a record tries, and how many siblings a value heeds.
const MAX_TRIED: usize = 16;

/// A grounded value, with its occurrences if there was a source to look in.
#[derive(Clone)]
pub(crate) struct Claim {
    pub(crate) path: Path,
    pub(crate) occurrences: Option<Occurrences>,
}

/// The evidence for each claim, in their order.
pub(crate) fn place(claims: Vec<Claim>) -> Vec<Evidence> {
    if claims.is_empty() {
        return Vec::new();
    }
    let mut chosen = vec![0; claims.len()];
    if claims.iter().any(|claim| found(claim).len() > 1) {
        let mut placing = Placing {
            claims: &claims,
            free: HashMap::new(),
        };
        let mut last = (0, 0);
        for (depth, record) in records(&claims) {
            let from = if depth == last.0 { last.1 } else { 0 };
            last = (depth, placing.place(record, from, &mut chosen));
        }
    }
    let evidence = claims.into_iter().zip(chosen).map(|(claim, chosen)| {
        match claim.occurrences.as_ref().and_then(|all| all.get(chosen)) {
            Some(one) => Evidence::at(
                claim.path,
                one.start..one.end,
                one.pieces.to_vec(),
                one.page,
            ),
            None => Evidence::unverified(claim.path),
        }
    });
    evidence.collect()
}

fn found(claim: &Claim) -> &[Occurrence] {
    claim.occurrences.as_deref().unwrap_or_default()
}

/// The claims under each innermost element of a list, with the number of lists around it.
fn records(claims: &[Claim]) -> Vec<(usize, Vec<usize>)> {
    let is_index = |segment: &Segment<'_>| matches!(segment, Segment::Index(_));
    let (mut records, mut numbers) = (Vec::new(), HashMap::new());
    for (number, claim) in claims
        .iter()
        .enumerate()
        .filter(|(_, claim)| !found(claim).is_empty())
    {
        let mut element: Vec<_> = claim.path.segments().collect();
        element.truncate(
            element
                .iter()
                .rposition(is_index)
                .map_or(0, |last| last + 1),
        );
        let depth = element.iter().filter(|segment| is_index(segment)).count();
        let record = *numbers.entry(element).or_insert_with(|| {
            records.push((depth, Vec::new()));
            records.len() - 1
        });
        records[record].1.push(number);
    }
    records.sort_by_key(|(depth, _)| Reverse(*depth));
    records
}

struct Placing<'a> {
    claims: &'a [Claim],
    /// The occurrences that no value has taken. A value is known by its first and their count.
    free: HashMap<(usize, usize, usize), BTreeSet<usize>>,
}

impl<'a> Placing<'a> {
    /// Places a record, from the byte `from` on if it can, and gives the byte where it stands.
    fn place(&mut self, mut record: Vec<usize>, from: usize, chosen: &mut [usize]) -> usize {
        record.sort_by_key(|&claim| self.all(claim).len());
        let (rarest, others) = (record[0], &record[1..]);
        let all = self.all(rarest);
        let (next, free) = (
            all.partition_point(|one| one.start < from),
            self.free(rarest),
        );
        let tried = free.range(next..).chain(free.range(..next)).take(MAX_TRIED);
        let tried: Vec<_> = tried.copied().collect();
        let spread = |number: &usize| -> usize {
            let others = others.iter().take(MAX_TRIED);
            others
                .map(|&other| self.nearest(other, &all[*number]).0.0)
                .sum()
        };
        chosen[rarest] = tried.into_iter().min_by_key(spread).unwrap_or(0);
        self.free(rarest).remove(&chosen[rarest]);
        let mut placed = vec![&all[chosen[rarest]]];
        for &claim in others {
            let siblings = placed.iter().rev().take(MAX_TRIED);
            let nearest = siblings.map(|sibling| self.nearest(claim, sibling)).min();
            chosen[claim] = nearest.map_or(0, |(_, number)| number);
            self.free(claim).remove(&chosen[claim]);
            placed.push(&self.all(claim)[chosen[claim]]);
        }
        placed[0].start
    }

    /// The free occurrence nearest to `sibling`, or the nearest of all if none is free.
    ///
    /// Distance is in lines. Of two as near, the later wins, since a row's amounts follow its name.
    fn nearest(&mut self, claim: usize, sibling: &Occurrence) -> ((usize, bool, usize), usize) {
        let all = self.all(claim);
        let (next, free) = (
            all.partition_point(|one| one.start < sibling.start),
            self.free(claim),
        );
        let around = if free.is_empty() {
            [
                next.checked_sub(1),
                Some(next).filter(|&next| next < all.len()),
            ]
        } else {
            [
                free.range(..next).next_back().copied(),
                free.range(next..).next().copied(),
            ]
        };
        let distance = |one: &Occurrence| {
            (
                one.line.abs_diff(sibling.line),
                one.start < sibling.start,
                one.start.abs_diff(sibling.start),
            )
        };
        let around = around.into_iter().flatten();
        around
            .map(|number| (distance(&all[number]), number))
            .min()
            .unwrap_or_default()
    }

    fn all(&self, claim: usize) -> &'a [Occurrence] {
        found(&self.claims[claim])
    }

    fn free(&mut self, claim: usize) -> &mut BTreeSet<usize> {
        let all = self.all(claim);
        let free = self.free.entry((all[0].start, all[0].end, all.len()));
        free.or_insert_with(|| (0..all.len()).collect())
    }
}
