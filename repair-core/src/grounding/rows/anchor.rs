//! Gives each row its home line.
//!
//! Rows that stand as most rows do choose first: each takes the next free occurrence of its key
//! whose line fits all its values. The other rows then take the line that fits them best.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::list::{Fit, ListRow, RowCell, RowList};
use crate::document::source::LexemeKind;

/// How many lines may be tried in all, and how many more for each row. A list in the document's
/// order needs about one try a row, and the limit keeps any other list linear too.
const BASE_TRIES: usize = 1 << 20;
const TRIES_PER_ROW: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub line: usize,
    /// The index of the key's occurrence, unless the row's other values chose the line.
    pub key: Option<usize>,
}

/// The anchor of each row, or `None` if all the places that it could have are other rows'.
pub(super) fn choose(list: &RowList<'_>, foreign: &HashSet<usize>) -> Vec<Option<Anchor>> {
    let mut search = AnchorSearch {
        list,
        foreign,
        free: HashMap::new(),
        taken: HashSet::new(),
        homes: HashSet::new(),
        tries_left: BASE_TRIES,
    };
    let mut anchors = vec![None; list.rows.len()];
    for choose_one in [AnchorSearch::regular_anchor, AnchorSearch::best_anchor] {
        let mut cursor = 0;
        for (row, anchor) in list.rows.iter().zip(&mut anchors) {
            if anchor.is_none() {
                search.tries_left += TRIES_PER_ROW;
                *anchor = choose_one(&mut search, row, cursor);
                search.take(row, *anchor);
            }
            cursor = anchor.map_or(cursor, |anchor| anchor.line);
        }
    }
    anchors
}

struct AnchorSearch<'a> {
    list: &'a RowList<'a>,
    foreign: &'a HashSet<usize>,
    /// For each value that is a key, the indexes of the occurrences that no row has taken.
    free: HashMap<usize, BTreeSet<usize>>,
    /// The first bytes of the keys that are taken.
    taken: HashSet<usize>,
    homes: HashSet<usize>,
    tries_left: usize,
}

/// The greater, the better an occurrence of a row's key suits the row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct AnchorRank {
    /// Whether each value fits the line as well as its field usually does.
    is_regular: bool,
    /// The sum of the values' fits, for a line that is not regular.
    fit: usize,
    /// Whether no other list has the occurrence, and no other row has its line.
    is_vacant: bool,
}

impl AnchorSearch<'_> {
    /// A row that lacks the amount which other rows have waits, or it could take one of their lines.
    fn regular_anchor(&mut self, row: &ListRow, cursor: usize) -> Option<Anchor> {
        if self.lacks_amount(row) {
            return None;
        }
        let (rank, anchor) = self.by_key(row, cursor)?;
        rank.is_regular.then_some(anchor)
    }

    fn best_anchor(&mut self, row: &ListRow, cursor: usize) -> Option<Anchor> {
        let by_key = self.by_key(row, cursor);
        if let Some((rank, anchor)) = by_key
            && rank.is_regular
        {
            return Some(anchor);
        }
        let by_key = by_key.map(|(_, anchor)| anchor);
        if row.copy_of.is_some() {
            return by_key.filter(|anchor| self.is_wrapped_around(row, anchor.line));
        }
        let by_others = self.by_other_values(row, cursor);
        let (Some(key), Some(others)) = (by_key, by_others) else {
            return by_key
                .or(by_others)
                .or_else(|| self.by_shared_key(row, cursor));
        };
        // Where both lines have as many values, the one with an amount of its own is the row.
        let is_amount = |lexeme: &_| matches!(lexeme, LexemeKind::Amount);
        let mut kinds = self
            .list
            .source
            .lexemes(others.line)
            .iter()
            .map(|it| &it.kind);
        let for_others =
            self.list.count_on_line(row, others.line) + usize::from(kinds.any(is_amount));
        let is_better = for_others > self.list.count_on_line(row, key.line);
        Some(if is_better { others } else { key })
    }

    /// The best free occurrence of the row's key. Of several as good, the first from `cursor` on.
    fn by_key(&mut self, row: &ListRow, cursor: usize) -> Option<(AnchorRank, Anchor)> {
        let list = self.list;
        let key = &list.values[row.cells[0].value];
        let free = self.free.entry(row.cells[0].value);
        let free = free.or_insert_with(|| (0..key.lines.len()).collect());
        let next = key.within(cursor..cursor).start;
        let mut best: Option<(AnchorRank, Anchor)> = None;
        for &index in free.range(next..).chain(free.range(..next)) {
            let line = key.lines[index];
            let start = key.occurrences[index].start;
            let fits = || row.cells.iter().map(|&cell| (cell, list.fit(cell, line)));
            let is_regular = fits().all(|(cell, fit)| fit >= list.fields[cell.field].usual_fit);
            // In `1  Fee  1.00`, the first is the row's number.
            let is_serial = key.lines.get(index + 1) == Some(&line) && {
                let lexeme = list.source.lexeme_in(&(start..key.occurrences[index].end));
                lexeme.is_some_and(|lexeme| lexeme.kind == LexemeKind::Number)
            };
            let is_occupied = is_serial || self.homes.contains(&line);
            let rank = AnchorRank {
                is_regular,
                fit: if is_regular {
                    0
                } else {
                    fits().map(|(_, fit)| fit as usize).sum()
                },
                is_vacant: !self.foreign.contains(&start) && !is_occupied,
            };
            if !self.taken.contains(&start) && best.is_none_or(|(best, _)| rank > best) {
                let key = Some(index);
                best = Some((rank, Anchor { line, key }));
                if rank.is_regular && rank.is_vacant {
                    break;
                }
            }
            if self.tries_left == 0 {
                break;
            }
            self.tries_left -= 1;
        }
        best
    }

    /// The line, no other row's, that has most of the values which usually stand beside the key.
    fn by_other_values(&mut self, row: &ListRow, cursor: usize) -> Option<Anchor> {
        let list = self.list;
        let key = &list.values[row.cells[0].value];
        let others = self
            .usually_on_line(row)
            .map(|cell| &list.values[cell.value].lines);
        let lines = others.min_by_key(|lines| lines.len())?;
        let (before, after) = lines.split_at(lines.partition_point(|&line| line < cursor));
        self.tries_left += TRIES_PER_ROW;
        let tries = lines.len().min(self.tries_left);
        self.tries_left -= tries;
        let candidates = after.iter().chain(before).take(tries).copied();
        let line = candidates
            .filter(|line| !self.homes.contains(line))
            .min_by_key(|&line| {
                let has_key_near = !key.within(line.saturating_sub(1)..line + 3).is_empty();
                Reverse((list.count_on_line(row, line), has_key_near))
            })?;
        Some(Anchor { line, key: None })
    }

    /// Different rows may share any key but an amount, as two tasks do the name of their owner.
    fn by_shared_key(&self, row: &ListRow, cursor: usize) -> Option<Anchor> {
        let field = &self.list.fields[row.cells[0].field];
        let lines = &self.list.values[row.cells[0].value].lines;
        let (before, after) = lines.split_at(lines.partition_point(|&line| line < cursor));
        let tried = after.iter().chain(before).take(TRIES_PER_ROW).copied();
        let line = tried.min_by_key(|&line| Reverse(self.list.count_on_line(row, line)))?;
        (!field.is_amount || !field.is_per_row).then_some(Anchor { line, key: None })
    }

    /// Whether the values that usually share the key's line are on it, or on a free line next to it.
    fn is_wrapped_around(&self, row: &ListRow, line: usize) -> bool {
        let beside = [line.wrapping_sub(1), line + 1].into_iter();
        let lines: Vec<_> = beside
            .filter(|it| !self.homes.contains(it))
            .chain([line])
            .collect();
        let mut cells = self.usually_on_line(row).peekable();
        cells.peek().is_some()
            && cells.all(|cell| {
                lines
                    .iter()
                    .any(|&it| self.list.values[cell.value].is_on(it))
            })
    }

    fn usually_on_line(&self, row: &ListRow) -> impl Iterator<Item = RowCell> {
        let others = row.cells[1..].iter().copied();
        others.filter(|cell| self.list.fields[cell.field].usual_fit == Fit::OnLine)
    }

    fn lacks_amount(&self, row: &ListRow) -> bool {
        let fields = &self.list.fields;
        !fields[row.cells[0].field].is_amount
            && fields
                .iter()
                .any(|field| field.is_amount && field.is_per_row)
    }

    fn take(&mut self, row: &ListRow, anchor: Option<Anchor>) {
        let Some(Anchor { line, key }) = anchor else {
            return;
        };
        self.homes.insert(line);
        let value = row.cells[0].value;
        if let (Some(index), Some(free)) = (key, self.free.get_mut(&value)) {
            free.remove(&index);
            self.taken
                .insert(self.list.values[value].occurrences[index].start);
        }
    }
}
