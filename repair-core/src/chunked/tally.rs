//! What became of each line, and which of those that gave nothing look like rows that gave items.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::Missed;
use super::place::Seat;
use crate::document::outline::{Cut, Outline, Shape};
use crate::issue::Path;

/// So many rows of a table in a run are suspect if they are as wide as those that gave items.
const LONG_RUN: usize = 8;
/// How many lines on either side of a row may belong to its item.
const NEAR: usize = 6;
const GAVE_NOTHING: &str = "it looks like a row of the list, and gave no item";

#[derive(Clone, PartialEq)]
enum State {
    Covered,
    /// It was asked about again, and gave nothing.
    Spent,
    Unread(Arc<str>),
}

#[derive(Default)]
pub(super) struct Tally {
    /// A line that has no state has given nothing so far.
    states: HashMap<usize, State>,
    /// What all the rows of each list have in common.
    shapes: BTreeMap<Path, Shape>,
    anchors: HashSet<usize>,
    spots: HashSet<usize>,
    /// Whether a table is suspect although nothing has given an item.
    pub expects_rows: bool,
}

impl Tally {
    /// An empty tally that knows what this one's rows look like.
    pub fn fork(&self) -> Self {
        Self {
            shapes: self.shapes.clone(),
            ..Self::default()
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (line, state) in other.states {
            self.set(line, state);
        }
        for (list, shape) in other.shapes {
            self.learn(&list, shape);
        }
        self.anchors.extend(other.anchors);
        self.spots.extend(other.spots);
    }

    pub fn learn(&mut self, list: &Path, row: Shape) {
        let shape = self.shapes.entry(list.clone()).or_insert(row);
        *shape = shape.common(row);
    }

    pub fn knows(&self, list: &Path) -> bool {
        self.shapes.contains_key(list)
    }

    pub fn enter(&mut self, seat: &Seat) {
        self.cover(&seat.lines);
        self.anchors.insert(seat.anchor);
        self.spots.extend(&seat.spots);
    }

    /// Whether an item from another reply stands in this place.
    pub fn has(&self, seat: &Seat) -> bool {
        let is_taken = |spot| self.spots.contains(spot);
        self.anchors.contains(&seat.anchor)
            || (!seat.spots.is_empty() && seat.spots.iter().all(is_taken))
    }

    pub fn cover(&mut self, lines: &[usize]) {
        self.set_all(lines, &State::Covered);
    }

    pub fn spend(&mut self, lines: &[usize]) {
        self.set_all(lines, &State::Spent);
    }

    pub fn give_up(&mut self, lines: &[usize], reason: &str) {
        self.set_all(lines, &State::Unread(reason.into()));
    }

    pub fn count_open(&self, lines: &[usize]) -> usize {
        lines.iter().filter(|&&line| self.is_open(line)).count()
    }

    /// What to ask about again: the suspects among `lines`, with the open lines around them.
    pub fn gaps(&self, outline: &Outline, lines: &[usize]) -> Vec<usize> {
        let mut gaps = BTreeSet::new();
        let open: Vec<_> = lines
            .iter()
            .copied()
            .filter(|&it| self.is_open(it))
            .collect();
        for run in open.chunk_by(|line, next| line + 1 == *next) {
            for line in self.suspects(outline, run) {
                let at = line - run[0];
                gaps.extend(&run[at.saturating_sub(NEAR)..run.len().min(at + NEAR + 1)]);
            }
            // In a long line, the model may have stopped in the middle of the piece before.
            if gaps.contains(&run[0]) && outline.lines[run[0]].cut == Cut::Sentences {
                gaps.extend(
                    run[0]
                        .checked_sub(1)
                        .filter(|it| lines.binary_search(it).is_ok()),
                );
            }
        }
        gaps.into_iter().collect()
    }

    /// The stretches that were not read, or that look like rows and gave nothing.
    pub fn missed(&self, outline: &Outline) -> Vec<Missed> {
        let state = |line: &usize| self.states.get(line).filter(|it| **it != State::Spent);
        let lines: Vec<_> = (0..outline.lines.len()).collect();
        let runs = lines.chunk_by(|line, next| state(line) == state(next));
        let missed = runs.filter_map(|run| {
            let (span, reason) = match state(&run[0]) {
                Some(State::Unread(reason)) => (outline.span(run), &**reason),
                Some(_) => return None,
                None => match self.suspects(outline, run).as_slice() {
                    [] => return None,
                    suspects => (outline.span(suspects), GAVE_NOTHING),
                },
            };
            let reason = reason.to_owned();
            Some(Missed { span, reason })
        });
        missed.collect()
    }

    fn suspects(&self, outline: &Outline, run: &[usize]) -> Vec<usize> {
        if self.expects_rows && self.shapes.is_empty() {
            let lines = run.iter().copied();
            return lines
                .filter(|&it| outline.shape(it).is_table_row())
                .collect();
        }
        let shapes = || self.shapes.values().copied();
        let is_row = |line: &usize| {
            let shape = outline.shape(*line);
            shape.is_table_row()
                && shapes().any(|row| row.is_table_row() && shape.is_as_wide_as(row))
        };
        let mut suspects = Vec::new();
        for table in run.chunk_by(|line, next| is_row(line) && is_row(next)) {
            let is_long = table.len() >= LONG_RUN;
            let is_like = |&&line: &&usize| shapes().any(|row| outline.shape(line).looks_like(row));
            suspects.extend(table.iter().filter(|line| is_long || is_like(line)));
        }
        suspects
    }

    fn is_open(&self, line: usize) -> bool {
        !self.states.contains_key(&line)
    }

    fn set_all(&mut self, lines: &[usize], state: &State) {
        for &line in lines {
            self.set(line, state.clone());
        }
    }

    /// A line that has given an item stays so.
    fn set(&mut self, line: usize, state: State) {
        let old = self.states.entry(line).or_insert(State::Spent);
        if *old != State::Covered && state != State::Spent {
            *old = state;
        }
    }
}
