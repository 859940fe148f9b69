//! Stretches of the source's bytes, and searches in sorted lists of them.

use std::ops::Range;

pub(super) type Spot = Range<usize>;

/// What lies between two spots, unless they overlap.
pub(super) fn gap(a: &Spot, b: &Spot) -> Option<Spot> {
    let gap = a.end.min(b.end)..a.start.max(b.start);
    (gap.start <= gap.end).then_some(gap)
}

pub(super) fn hull(a: &Spot, b: &Spot) -> Spot {
    a.start.min(b.start)..a.end.max(b.end)
}

pub(super) fn any_in(sorted: &[usize], range: &Spot) -> bool {
    let first = sorted.partition_point(|place| *place < range.start);
    sorted.get(first).is_some_and(|place| *place < range.end)
}

/// Something that stands on the page.
pub(super) trait Placed {
    fn start(&self) -> usize;
}

impl Placed for Spot {
    fn start(&self) -> usize {
        self.start
    }
}

/// The last item before a place, and the first from there on.
pub(super) fn around<T: Placed>(sorted: &[T], place: usize) -> &[T] {
    let next = sorted.partition_point(|item| item.start() < place);
    &sorted[next.saturating_sub(1)..sorted.len().min(next + 1)]
}

/// Each item of the shorter list, with those around it in the longer.
pub(super) fn pairs<'a, A: Placed, B: Placed>(a: &'a [A], b: &'a [B]) -> Vec<(&'a A, &'a B)> {
    if a.len() < b.len() {
        let beside = |a: &'a A| around(b, a.start()).iter().map(move |b| (a, b));
        a.iter().flat_map(beside).collect()
    } else {
        let beside = |b: &'a B| around(a, b.start()).iter().map(move |a| (a, b));
        b.iter().flat_map(beside).collect()
    }
}
