//! Gives each value of an anchored row its occurrence, and finds those that are another row's.
//!
//! A row's own values stand on its home line, or between that and its neighbours' home lines. A
//! value from further away must be shared, as a heading is, or a date that is printed once a day.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::Alignment;
use super::anchor::Anchor;
use super::fault::{Problem, RowFault};
use super::list::{Fit, RowCell, RowList, Side};
use super::table::{Ownership, PlacedRow, PlacedValue, Table, are_tabular};
use crate::document::source::{Lexeme, LexemeKind, Occurrence, overlap};
use crate::grounding::claim::ValueKind;

/// How many lines from its home line a row's own values may stand. A page's margins fit in that.
const REACH: usize = 24;
/// How many occurrences of a value are tried on one line, or on one side of it.
const MAX_TRIED: usize = 64;

pub(super) fn assign(list: &RowList<'_>, anchors: &[Option<Anchor>]) -> Alignment {
    let mut assignment = Assignment::new(list, anchors);
    assignment.take_on_home_lines();
    assignment.take_beside(|usual| usual);
    assignment.take_beside(|usual| match usual {
        Side::Above => Side::Below,
        Side::Below => Side::Above,
    });
    assignment.share_the_rest();
    if are_tabular(list.source, assignment.homes.iter().copied()) {
        assignment.find_misplaced();
    }
    assignment.finish(anchors)
}

struct Assignment<'a> {
    list: &'a RowList<'a>,
    /// Every value of each anchored row, with the rows in the document's order.
    slots: Vec<Slot>,
    /// The home lines, in order.
    homes: Vec<usize>,
    /// The row that owns the occurrence at each byte.
    owners: HashMap<usize, usize>,
}

/// One value of one row.
struct Slot {
    row: usize,
    home: usize,
    cell: RowCell,
    /// The index of its occurrence.
    chosen: Option<usize>,
    is_own: bool,
    problem: Option<Problem>,
}

/// For one field, the values that rows took from each line.
type ValuesByLine = BTreeMap<usize, HashSet<usize>>;

impl<'a> Assignment<'a> {
    fn new(list: &'a RowList<'a>, anchors: &[Option<Anchor>]) -> Self {
        let anchored = anchors.iter().enumerate();
        let mut anchored: Vec<_> = anchored
            .filter_map(|(row, it)| Some((row, (*it)?)))
            .collect();
        anchored.sort_by_key(|&(row, anchor)| {
            let key = &list.values[list.rows[row].cells[0].value];
            (
                anchor.line,
                anchor.key.map(|index| key.occurrences[index].start),
            )
        });
        let mut assignment = Self {
            list,
            slots: Vec::new(),
            homes: anchored.iter().map(|(_, anchor)| anchor.line).collect(),
            owners: HashMap::new(),
        };
        assignment.homes.dedup();
        for (row, anchor) in anchored {
            let key_slot = assignment.slots.len();
            assignment
                .slots
                .extend(list.rows[row].cells.iter().map(|&cell| Slot {
                    row,
                    home: anchor.line,
                    cell,
                    chosen: None,
                    is_own: false,
                    problem: None,
                }));
            if let Some(occurrence) = anchor.key {
                assignment.take(key_slot, occurrence);
            }
        }
        assignment
    }

    fn take(&mut self, slot: usize, occurrence: usize) {
        let slot = &mut self.slots[slot];
        slot.chosen = Some(occurrence);
        slot.is_own = true;
        let start = self.list.values[slot.cell.value].occurrences[occurrence].start;
        self.owners.insert(start, slot.row);
    }

    /// The first of these occurrences that is free, or else one that the slot's own row has.
    fn first_free(&self, slot: &Slot, tried: impl Iterator<Item = usize>) -> Option<usize> {
        let occurrences = self.list.values[slot.cell.value].occurrences;
        let owner = |index: usize| self.owners.get(&occurrences[index].start);
        let allowed = tried
            .take(MAX_TRIED)
            .filter(|&it| owner(it).is_none_or(|it| *it == slot.row));
        allowed.min_by_key(|&index| owner(index).is_some())
    }

    fn take_on_home_lines(&mut self) {
        for index in 0..self.slots.len() {
            let slot = &self.slots[index];
            let on_line = self.list.values[slot.cell.value].within(slot.home..slot.home + 1);
            if slot.chosen.is_none()
                && let Some(occurrence) = self.first_free(slot, on_line)
            {
                self.take(index, occurrence);
            }
        }
    }

    /// Looks between each row and its neighbour, on the side that `pick` makes of the usual one.
    fn take_beside(&mut self, pick: impl Fn(Side) -> Side) {
        for index in 0..self.slots.len() {
            let slot = &self.slots[index];
            let value = &self.list.values[slot.cell.value];
            if slot.chosen.is_some() || value.is_on(slot.home) {
                continue;
            }
            let side = pick(self.list.fields[slot.cell.field].side);
            let beside = value.within(self.gap(slot.home, side));
            let occurrence = match side {
                Side::Above => self.first_free(slot, beside.rev()),
                Side::Below => self.first_free(slot, beside),
            };
            if let Some(occurrence) = occurrence {
                self.take(index, occurrence);
            }
        }
    }

    /// The lines between a home line and the next one on this side.
    fn gap(&self, home: usize, side: Side) -> Range<usize> {
        let position = self.homes.partition_point(|&line| line < home);
        match side {
            Side::Above => {
                let start = self.homes[..position].last().map_or(0, |line| line + 1);
                start.max(home.saturating_sub(REACH))..home
            }
            Side::Below => {
                let end = self.homes.get(position + 1).copied().unwrap_or(usize::MAX);
                home + 1..end.min(home + 1 + REACH)
            }
        }
    }

    /// Points each value that has no occurrence of its own to the nearest one.
    fn share_the_rest(&mut self) {
        let mut shared = HashSet::new();
        for slot in self.slots.iter_mut().filter(|slot| slot.chosen.is_none()) {
            let field = &self.list.fields[slot.cell.field];
            let value = &self.list.values[slot.cell.value];
            let on_line = value.within(slot.home..slot.home + 1);
            let looks_below = field.usual_fit == Fit::Nearest && field.side == Side::Below;
            let nearest = if looks_below || !on_line.is_empty() {
                on_line.start.min(value.lines.len() - 1)
            } else {
                on_line.start.saturating_sub(1)
            };
            slot.chosen = Some(nearest);
            if looks_below == (value.lines[nearest] > slot.home) {
                shared.insert(value.occurrences[nearest].start);
            }
        }
        // The first row under a heading took it for its own.
        for index in 0..self.slots.len() {
            let slot = &self.slots[index];
            if self.line(slot) != slot.home && shared.contains(&self.occurrence(slot).start) {
                self.slots[index].is_own = false;
            }
        }
    }

    fn occurrence(&self, slot: &Slot) -> &'a Occurrence {
        &self.list.values[slot.cell.value].occurrences[slot.chosen.unwrap_or_default()]
    }

    fn line(&self, slot: &Slot) -> usize {
        self.list.values[slot.cell.value].lines[slot.chosen.unwrap_or_default()]
    }

    fn is_home(&self, line: usize) -> bool {
        self.homes.binary_search(&line).is_ok()
    }

    fn find_misplaced(&mut self) {
        let sharing = Sharing::new(self);
        let mut problems = Vec::with_capacity(self.slots.len());
        for row in self.slots.chunk_by(|a, b| a.row == b.row) {
            problems.extend(row.iter().map(|slot| self.problem(slot, row, &sharing)));
        }
        for (slot, problem) in self.slots.iter_mut().zip(problems) {
            slot.problem = problem;
        }
        self.find_crossed();
    }

    fn problem(&self, slot: &Slot, row: &[Slot], sharing: &Sharing) -> Option<Problem> {
        let field = &self.list.fields[slot.cell.field];
        if field.kind == ValueKind::Hint || field.usual_fit == Fit::Elsewhere {
            return None;
        }
        let line = self.line(slot);
        let is_in_place = if slot.is_own {
            line == slot.home || !self.is_neighbours_date(slot, row)
        } else if field.is_amount && field.is_per_row {
            false
        } else {
            line == slot.home || self.may_share(slot, row, sharing)
        };
        if !is_in_place {
            return Some(Problem::OutsideRow);
        }
        self.runs_into_row(slot).then_some(Problem::RunsIntoRow)
    }

    /// A row that prints a date may have another below it, on a line with no amount. A date above
    /// it is that of the row before.
    fn is_neighbours_date(&self, slot: &Slot, row: &[Slot]) -> bool {
        let field = &self.list.fields[slot.cell.field];
        let line = self.line(slot);
        let lexemes = self.list.source.lexemes(line);
        field.kind == ValueKind::Date
            && field.usual_fit == Fit::OnLine
            && self.prints_its_own(slot, row)
            && (line < slot.home || lexemes.iter().any(|it| it.kind == LexemeKind::Amount))
    }

    /// A shared value holds until the next of its field, for rows that print none of their own.
    fn may_share(&self, slot: &Slot, row: &[Slot], sharing: &Sharing) -> bool {
        let field = &self.list.fields[slot.cell.field];
        let line = self.line(slot);
        let is_date = field.kind == ValueKind::Date;
        let is_from_row = self.is_home(line);
        if (is_date || is_from_row) && self.prints_its_own(slot, row) {
            return false;
        } else if field.distinct_values == 1 && !is_date {
            return true;
        }
        let between = if line < slot.home {
            line + 1..slot.home
        } else {
            slot.home + 1..line
        };
        let looks_below = field.usual_fit == Fit::Nearest && field.side == Side::Below;
        if line > slot.home && !looks_below {
            // A footnote may give a value for all rows, and a later row does not.
            return !is_from_row && !is_date;
        }
        let is_superseded = |values: &ValuesByLine| {
            let mut others = values.range(between.clone());
            let nearest = if line < slot.home {
                others.next_back()
            } else {
                others.next()
            };
            nearest.is_some_and(|(&other, values)| {
                // A legend names its values one after the other, with no row between them.
                let first_row = self.homes.partition_point(|&home| home < line.min(other));
                let has_rows = self
                    .homes
                    .get(first_row)
                    .is_some_and(|&it| it <= line.max(other));
                has_rows && !values.contains(&slot.cell.value)
            })
        };
        let by_row = (is_from_row || is_date) && is_superseded(&sharing.from_rows[slot.cell.field]);
        let by_heading = !is_from_row && is_superseded(&sharing.from_headings[slot.cell.field]);
        let by_day =
            sharing.day_headings.contains_key(&line) && is_superseded(&sharing.day_headings);
        !by_row && !by_heading && !by_day
    }

    /// Whether the home line has an unused lexeme of the slot's kind where that field stands.
    fn prints_its_own(&self, slot: &Slot, row: &[Slot]) -> bool {
        let source = self.list.source;
        let occurrence = self.occurrence(slot);
        let Some(borrowed) = source.lexeme_in(&(occurrence.start..occurrence.end)) else {
            return false;
        };
        let has_cells = |line: usize| source.lines()[line].cells > 1;
        let usual_fit = self.list.fields[slot.cell.field].usual_fit;
        let is_in_column = |lexeme: &Lexeme| {
            if self.is_home(self.line(slot)) && has_cells(slot.home) && has_cells(self.line(slot)) {
                overlap(&lexeme.columns, &borrowed.columns)
            } else {
                usual_fit == Fit::OnLine && self.list.fields[slot.cell.field].is_per_row
            }
        };
        let is_used = |lexeme: &Lexeme| {
            let mut spans = row.iter().flat_map(|other| self.occurrence(other).spans());
            spans.any(|span| overlap(&span, &lexeme.span))
        };
        let mut lexemes = source.lexemes(slot.home).iter();
        lexemes.any(|it| it.kind == borrowed.kind && is_in_column(it) && !is_used(it))
    }

    /// Whether a text goes on over a value that another row has on its home line.
    fn runs_into_row(&self, slot: &Slot) -> bool {
        let source = self.list.source;
        let occurrence = self.occurrence(slot);
        let last_line = source.line_at(occurrence.end.saturating_sub(1));
        let first = self
            .slots
            .partition_point(|other| other.home <= slot.home.max(self.line(slot)));
        let others = self.slots[first..]
            .iter()
            .take_while(|other| other.home <= last_line);
        let mut others = others.filter(|other| {
            other.is_own && self.list.fields[other.cell.field].kind != ValueKind::Hint
        });
        others.any(|other| self.occurrence(other).overlaps(occurrence))
    }

    /// Where rows share a line, each field's values must follow in the order of the keys.
    fn find_crossed(&mut self) {
        let mut crossed = Vec::new();
        let mut last_of_field = HashMap::new();
        for (index, slot) in self.slots.iter().enumerate() {
            let field = &self.list.fields[slot.cell.field];
            let is_sure = self.list.values[slot.cell.value]
                .within(self.line(slot)..self.line(slot) + 1)
                .len()
                == 1;
            if slot.is_own && is_sure && field.is_per_row && field.kind != ValueKind::Hint {
                let start = self.occurrence(slot).start;
                let place = (slot.home, self.line(slot), slot.cell.field);
                if last_of_field
                    .insert(place, start)
                    .is_some_and(|last| last > start)
                {
                    crossed.push(index);
                }
            }
        }
        for index in crossed {
            self.slots[index].problem = Some(Problem::OutsideRow);
        }
    }

    fn finish(self, anchors: &[Option<Anchor>]) -> Alignment {
        let list = self.list;
        let mut slots_of = vec![&[][..]; list.rows.len()];
        for slots in self.slots.chunk_by(|a, b| a.row == b.row) {
            slots_of[slots[0].row] = slots;
        }
        let mut alignment = Alignment {
            table: Table::default(),
            chosen: Vec::new(),
            faults: Vec::new(),
        };
        let is_tabular = are_tabular(list.source, self.homes.iter().copied());
        for (index, row) in list.rows.iter().enumerate() {
            let slots = slots_of[index];
            if anchors[index].is_some() {
                alignment.table.rows.push(self.placed_row(slots));
            } else {
                alignment
                    .faults
                    .extend(self.fault_of_unplaced(index, anchors, is_tabular));
            }
            for (position, cell) in row.cells.iter().enumerate() {
                let original = row.copy_of.map_or(slots, |original| slots_of[original]);
                let slot = slots.get(position).or(original.get(position));
                let slot = slot.filter(|slot| slot.cell.value == cell.value);
                alignment
                    .chosen
                    .push((cell.claim, slot.and_then(|it| it.chosen).unwrap_or(0)));
            }
            alignment.faults.extend(slots.iter().filter_map(|slot| {
                Some(RowFault {
                    path: list.claims[slot.cell.claim].path.clone(),
                    line: slot.home,
                    problem: slot.problem.clone()?,
                })
            }));
        }
        alignment
    }

    /// A row with no place of its own is a repeat, or has an amount that backs another row.
    fn fault_of_unplaced(
        &self,
        index: usize,
        anchors: &[Option<Anchor>],
        is_tabular: bool,
    ) -> Option<RowFault> {
        let row = &self.list.rows[index];
        let key = row.cells[0];
        let field = &self.list.fields[key.field];
        let has_amount = is_tabular && field.is_amount && field.is_per_row;
        let line = row
            .copy_of
            .and_then(|original| Some(anchors[original]?.line));
        let line = line.unwrap_or(self.list.values[key.value].lines[0]);
        let (path, problem) = match row.copy_of {
            Some(original) => {
                let of = self.list.rows[original].path.clone();
                (row.path.clone(), Problem::Repeat { of, has_amount })
            }
            None if has_amount => (
                self.list.claims[key.claim].path.clone(),
                Problem::AmountTaken,
            ),
            None => return None,
        };
        Some(RowFault {
            path,
            line,
            problem,
        })
    }

    fn placed_row(&self, slots: &[Slot]) -> PlacedRow {
        let key = &slots[0];
        let home = self
            .list
            .source
            .lines()
            .get(key.home)
            .map_or(0, |line| line.span.start);
        let has_key = key.is_own && key.problem.is_none();
        let mut slots: Vec<_> = slots.iter().collect();
        slots.sort_by_key(|slot| slot.cell.claim);
        PlacedRow {
            path: self.list.rows[key.row].path.clone(),
            home,
            has_key,
            anchor: if has_key {
                self.occurrence(key).start
            } else {
                home
            },
            values: slots
                .into_iter()
                .map(|slot| self.placed_value(slot))
                .collect(),
        }
    }

    fn placed_value(&self, slot: &Slot) -> PlacedValue {
        let claim = &self.list.claims[slot.cell.claim];
        let value = &self.list.values[slot.cell.value];
        let line = self.line(slot);
        let on_line = value.occurrences[value.within(line..line + 1)]
            .iter()
            .take(MAX_TRIED);
        PlacedValue {
            path: claim.path.clone(),
            kind: claim.kind,
            spans: self.occurrence(slot).spans().collect(),
            on_line: on_line.map(|one| one.start..one.end).collect(),
            ownership: match slot.problem {
                Some(_) => Ownership::Misplaced,
                None if slot.is_own => Ownership::Own,
                None => Ownership::Shared,
            },
        }
    }
}

/// Where each field's values were taken from, by which the reach of a shared value is known.
struct Sharing {
    from_rows: Vec<ValuesByLine>,
    from_headings: Vec<ValuesByLine>,
    /// The lines that have a date and nothing else, whether a row took it or not.
    day_headings: ValuesByLine,
}

impl Sharing {
    fn new(assignment: &Assignment<'_>) -> Self {
        let list = assignment.list;
        let mut sharing = Self {
            from_rows: vec![ValuesByLine::new(); list.fields.len()],
            from_headings: vec![ValuesByLine::new(); list.fields.len()],
            day_headings: ValuesByLine::new(),
        };
        for slot in &assignment.slots {
            let line = assignment.line(slot);
            let by_field = if assignment.is_home(line) {
                &mut sharing.from_rows
            } else {
                &mut sharing.from_headings
            };
            by_field[slot.cell.field]
                .entry(line)
                .or_default()
                .insert(slot.cell.value);
        }
        let source = list.source;
        for (index, line) in source.lines().iter().enumerate() {
            if matches!(source.lexemes(index), [only] if only.kind == LexemeKind::Date)
                && !source.layout().rows[line.row].is_margin()
            {
                sharing.day_headings.entry(index).or_default();
            }
        }
        sharing
    }
}
