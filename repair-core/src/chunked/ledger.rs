//! What has become of each line of a document that is read in parts.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::placing::{RowId, RowPlace};
use crate::document::outline::{Cut, Outline};
use crate::document::source::{LexemeKind, Source};
use crate::grounding::rows::{Coverage, PlacedRow, RowPattern, Table, UnusedLine};
use crate::issue::Path;

/// How many lines on either side of a row are read again with it, since they may be its too.
const NEAR: usize = 6;

pub(super) struct LineLedger {
    /// The pattern of a list that has no row yet.
    blank: RowPattern,
    lists: BTreeMap<Path, ListRows>,
    ids: HashSet<RowId>,
    /// The lines that have given a value or an item, be it valid or not.
    covered: HashSet<usize>,
    /// The lines that were read again and gave nothing new.
    exhausted: HashSet<usize>,
    /// The lines on which a part saw an item that it left to their own part.
    mentioned: BTreeSet<usize>,
    /// The lines of the parts that were answered in words alone.
    unanswered: BTreeSet<usize>,
    /// The lines that could not be read, each with the reason.
    unread: HashMap<usize, Arc<str>>,
}

struct ListRows {
    pattern: RowPattern,
    coverage: Coverage,
    rows: Vec<PlacedRow>,
}

impl LineLedger {
    pub fn new(blank: RowPattern) -> Self {
        Self {
            blank,
            lists: BTreeMap::new(),
            ids: HashSet::new(),
            covered: HashSet::new(),
            exhausted: HashSet::new(),
            mentioned: BTreeSet::new(),
            unanswered: BTreeSet::new(),
            unread: HashMap::new(),
        }
    }

    /// An empty ledger for one part, which knows what this one's rows look like.
    pub fn fork(&self) -> Self {
        let mut fork = Self::new(self.blank.clone());
        for (path, list) in &self.lists {
            fork.list(path).pattern = list.pattern.clone();
        }
        fork
    }

    pub fn absorb(&mut self, part: Self, source: &Source) {
        for (path, list) in part.lists {
            for row in list.rows {
                self.list(&path).add(source, row);
            }
        }
        self.ids.extend(part.ids);
        self.covered.extend(part.covered);
        self.exhausted.extend(part.exhausted);
        self.mentioned.extend(part.mentioned);
        self.unanswered.extend(part.unanswered);
        self.unread.extend(part.unread);
    }

    fn list(&mut self, path: &Path) -> &mut ListRows {
        self.lists.entry(path.clone()).or_insert_with(|| ListRows {
            pattern: self.blank.clone(),
            coverage: Coverage::default(),
            rows: Vec::new(),
        })
    }

    pub fn pattern(&self, list: &Path) -> &RowPattern {
        self.lists
            .get(list)
            .map_or(&self.blank, |list| &list.pattern)
    }

    /// Notes an item's place. Only a `grounded` value shows what the list's rows look like.
    pub fn enter(&mut self, source: &Source, list: &Path, place: &RowPlace) {
        self.remember(place);
        self.covered.extend(place.row.lines(source));
        if !place.evidence.is_empty() {
            self.list(list).add(source, place.row.clone());
        }
    }

    pub fn remember(&mut self, place: &RowPlace) {
        self.ids.insert(place.id.clone());
    }

    pub fn mark_mentioned(&mut self, lines: Vec<usize>) {
        self.mentioned.extend(lines);
    }

    pub fn mark_unanswered(&mut self, lines: impl Iterator<Item = usize>) {
        self.unanswered.extend(lines);
    }

    /// The lines of the whole document that are in doubt for the list of a listing. Whatever its
    /// looks, a line is in doubt if only a neighbouring part saw an item on it. While the list has no
    /// row to go by, so is each line of a part which was answered in words alone.
    pub fn doubtful_lines(&self, outline: &Outline) -> Vec<UnusedLine> {
        let list = Path::root();
        let count = outline.source.lines().len();
        let mut unused = self.unused_lines(outline, &list, &(0..count).collect::<Vec<_>>());
        let whole = |&line: &usize| UnusedLine {
            line,
            rest: None,
            is_likely_row: true,
        };
        let is_open =
            |line: &&usize| !self.covered.contains(line) && !self.unread.contains_key(line);
        unused.extend(self.mentioned.range(..count).filter(is_open).map(whole));
        if !self.pattern(&list).has_rows() {
            unused.extend(self.unanswered.range(..count).map(whole));
        }
        unused.sort_by_key(|it| it.line);
        // A row's line may have several unused rests, and each is in doubt by itself.
        unused.dedup_by(|later, earlier| later.line == earlier.line && later.rest.is_none());
        unused
    }

    /// Whether another reply has given this item.
    pub fn has(&self, place: &RowPlace) -> bool {
        self.ids.contains(&place.id)
    }

    pub fn cover(&mut self, lines: &[usize]) {
        self.covered.extend(lines);
    }

    pub fn is_uncovered(&self, mut lines: Range<usize>) -> bool {
        !lines.any(|line| self.covered.contains(&line))
    }

    pub fn exhaust(&mut self, lines: &[usize]) {
        self.exhausted.extend(lines);
    }

    pub fn give_up(&mut self, lines: &[usize], reason: &str) {
        let reason = Arc::<str>::from(reason);
        self.unread
            .extend(lines.iter().map(|&line| (line, Arc::clone(&reason))));
    }

    /// The runs of lines that were not read and gave no item, each with its reason.
    pub fn unread_runs(&self) -> Vec<(Vec<usize>, &str)> {
        let mut lines: Vec<_> = self
            .unread
            .keys()
            .copied()
            .filter(|it| !self.covered.contains(it))
            .collect();
        lines.sort_unstable();
        let runs = lines
            .chunk_by(|line, next| line + 1 == *next && self.unread[line] == self.unread[next]);
        runs.map(|run| (run.to_vec(), &*self.unread[&run[0]]))
            .collect()
    }

    /// Those of `lines` that were read, and could hold an item which the list lacks.
    fn unused_lines(&self, outline: &Outline, list: &Path, lines: &[usize]) -> Vec<UnusedLine> {
        let source = &*outline.source;
        // A header may have years for names, and then has the form of its rows.
        let is_header = |line: usize| {
            outline.shape(line).is_heading()
                && source.lines()[line].cells > 1
                && source
                    .lexemes(line)
                    .iter()
                    .all(|it| it.kind != LexemeKind::Amount)
        };
        let no_rows = Coverage::default();
        let coverage = self.lists.get(list).map_or(&no_rows, |list| &list.coverage);
        let mut unused = coverage.unused_lines(source, self.pattern(list), lines.iter().copied());
        unused.retain(|it| {
            (it.rest.is_some() || !self.covered.contains(&it.line))
                && !self.unread.contains_key(&it.line)
                && !is_header(it.line)
        });
        unused
    }

    /// Marks the sums of a list's numbers, which are no rows.
    pub fn add_totals(&mut self, source: &Source, list: &Path, table: &Table) {
        let list = self.list(list);
        list.coverage.add_totals(source, &list.pattern, table);
    }

    /// The lines among `lines` that are just like the rows of a list, and gave no item.
    pub fn likely_rows(&self, outline: &Outline, lines: &[usize]) -> Vec<usize> {
        let known = self
            .lists
            .iter()
            .filter(|(_, list)| list.pattern.has_rows());
        let unused = known.flat_map(|(path, _)| self.unused_lines(outline, path, lines));
        unused
            .filter(|it| it.is_likely_row)
            .map(|it| it.line)
            .collect()
    }

    /// What to read again: the `wanted` lines that are not exhausted, with the free lines around them.
    /// It stays within `lines`, which are in order.
    pub fn gaps(&self, outline: &Outline, wanted: &[usize], lines: &[usize]) -> Vec<usize> {
        let is_allowed = |line: &usize| lines.binary_search(line).is_ok();
        let is_free = |line: &usize| {
            is_allowed(line) && !self.covered.contains(line) && !self.unread.contains_key(line)
        };
        let mut gaps = BTreeSet::new();
        for &line in wanted.iter().filter(|line| !self.exhausted.contains(line)) {
            let first = (0..line)
                .rev()
                .take(NEAR)
                .take_while(is_free)
                .last()
                .unwrap_or(line);
            gaps.extend(first..=line);
            gaps.extend((line + 1..).take(NEAR).take_while(is_free));
            // In a long line, the model may have stopped in the middle of the piece before.
            if outline.lines[first].cut == Cut::Sentences {
                gaps.extend(first.checked_sub(1).filter(is_allowed));
            }
        }
        gaps.into_iter().collect()
    }
}

impl ListRows {
    fn add(&mut self, source: &Source, row: PlacedRow) {
        self.pattern.learn(source, &row);
        self.coverage.add_row(source, &row);
        self.rows.push(row);
    }
}
