//! The questions on a list's doubtful lines, and what the answers mean.
//!
//! Each question also has the lines of two sound rows, unmarked. A model that denies one of those
//! has not understood the question, and its answer clears no line.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::coverage::UnusedLine;
use super::table::Table;
use super::unlike;
use crate::document::source::Source;
use crate::issue::Path;

/// More doubts than this take several questions, which keeps each within a small model's window.
const MAX_DOUBTS_ASKED: usize = 32;
const CONTROL_ROWS: usize = 2;
/// How many lines of one row are listed.
const MAX_ROW_LINES: usize = 4;

/// A line that a question lists.
#[derive(Clone)]
pub(crate) struct AskedLine {
    pub line: usize,
    /// The bytes that are meant, if they are not the whole line.
    pub rest: Option<Range<usize>>,
}

/// What is known of the doubtful lines so far.
#[derive(Default)]
pub(crate) struct Findings {
    /// Unused lines that hold an item, by the model's word.
    pub items: Vec<UnusedLine>,
    /// Unused lines that hold none.
    pub passed_over: Vec<UnusedLine>,
    /// Rows none of whose lines holds an item, each with the line of its key.
    pub denied_rows: Vec<(Path, usize)>,
    /// Lines that stay in doubt, since no answer about them can be trusted.
    pub unanswered: Vec<UnusedLine>,
}

/// Whether each line that was asked about holds an item. The rest of a row's line has `true` in its key.
pub(crate) type Verdicts = HashMap<(usize, bool), bool>;

pub(crate) struct Inquiry {
    doubts: VecDeque<Doubt>,
    /// The lines of each row that is not in doubt, by the line of its key.
    sound_rows: BTreeMap<usize, Vec<usize>>,
    pub findings: Findings,
}

enum Doubt {
    Unused(UnusedLine),
    Row {
        path: Path,
        line: usize,
        lines: Vec<usize>,
    },
}

impl Inquiry {
    /// About these unused lines, and about the rows of `table` that are unlike the others.
    pub fn new(source: &Source, table: &Table, unused: Vec<UnusedLine>) -> Self {
        let doubtful = unlike::doubtful_rows(source, table);
        let mut doubts: Vec<_> = unused.into_iter().map(Doubt::Unused).collect();
        let mut sound_rows = BTreeMap::new();
        let has_doubts = !doubts.is_empty() || !doubtful.is_empty();
        for (index, row) in table.rows.iter().enumerate().filter(|_| has_doubts) {
            let line = source.line_at(row.anchor);
            let mut lines = row.lines(source);
            lines.sort_by_key(|other| other.abs_diff(line));
            lines.truncate(MAX_ROW_LINES);
            if doubtful.contains(&index) {
                let path = row.path.clone();
                doubts.push(Doubt::Row { path, line, lines });
            } else {
                sound_rows.insert(line, lines);
            }
        }
        doubts.sort_by_key(Doubt::line);
        Self {
            doubts: doubts.into(),
            sound_rows,
            findings: Findings::default(),
        }
    }

    /// Settles the doubts that earlier answers cover.
    pub fn recall(&mut self, known: &Verdicts) {
        for doubt in std::mem::take(&mut self.doubts) {
            match known.get(&doubt.key()) {
                Some(&is_item) => self.findings.add(doubt, Some(is_item)),
                None => self.doubts.push_back(doubt),
            }
        }
    }

    pub fn is_done(&self) -> bool {
        self.doubts.is_empty()
    }

    /// The lines of the next question, in the document's order.
    pub fn next_lines(&self, source: &Source) -> Vec<AskedLine> {
        let mut asked = self.doubtful_lines();
        let controls = self.control_rows(source).into_iter().flatten();
        asked.extend(controls.map(|&line| AskedLine { line, rest: None }));
        asked.sort_by_key(|it| it.line);
        asked.dedup_by(|a, b| a.line == b.line && a.rest == b.rest);
        asked
    }

    /// Takes the answer to that question: for each line's number, whether it holds an item. What it
    /// settles is added to `known`.
    pub fn answer(&mut self, source: &Source, answer: &HashMap<usize, bool>, known: &mut Verdicts) {
        let of_line = |line: usize| answer.get(&source.lines()[line].number).copied();
        let of_row = |lines: &[usize]| {
            let is_item = lines.iter().any(|&line| of_line(line) == Some(true));
            (is_item || lines.iter().all(|&line| of_line(line).is_some())).then_some(is_item)
        };
        let controls = self.control_rows(source);
        let is_trusted = controls.iter().all(|lines| of_row(lines) == Some(true));
        for doubt in self.doubts.drain(..self.doubts.len().min(MAX_DOUBTS_ASKED)) {
            let is_item = match &doubt {
                Doubt::Unused(unused) => of_line(unused.line),
                Doubt::Row { lines, .. } => of_row(lines),
            };
            let is_item = is_item.filter(|_| is_trusted);
            known.extend(is_item.map(|is_item| (doubt.key(), is_item)));
            self.findings.add(doubt, is_item);
        }
    }

    /// For a list that is known to be incomplete: takes the lines that are just like its rows for
    /// items, and drops the other doubts.
    pub fn assume_likely_rows(&mut self) {
        let lines = self.doubts.drain(..).map(Doubt::into_line);
        let likely = lines.filter(|line| line.is_likely_row);
        if self.findings.unanswered.is_empty() {
            self.findings.items.extend(likely);
        } else {
            self.findings.unanswered.extend(likely);
        }
    }

    /// Leaves all that is still in doubt unanswered.
    pub fn give_up(&mut self) {
        self.findings
            .unanswered
            .extend(self.doubts.drain(..).map(Doubt::into_line));
    }

    fn doubtful_lines(&self) -> Vec<AskedLine> {
        let mut asked = Vec::new();
        for doubt in self.doubts.iter().take(MAX_DOUBTS_ASKED) {
            match doubt {
                Doubt::Unused(UnusedLine { line, rest, .. }) => asked.push(AskedLine {
                    line: *line,
                    rest: rest.clone(),
                }),
                Doubt::Row { lines, .. } => {
                    asked.extend(lines.iter().map(|&line| AskedLine { line, rest: None }));
                }
            }
        }
        asked
    }

    /// The sound rows nearest to the first doubt. An answer is by line number, so a row that shares
    /// its number with a doubtful line cannot serve.
    fn control_rows(&self, source: &Source) -> Vec<&[usize]> {
        const MAX_TRIED: usize = 4 * MAX_DOUBTS_ASKED;

        let number = |line: usize| source.lines()[line].number;
        let doubtful: HashSet<_> = self
            .doubtful_lines()
            .iter()
            .map(|it| number(it.line))
            .collect();
        let first = self.doubts.front().map_or(0, Doubt::line);
        let after = self.sound_rows.range(first..).take(MAX_TRIED);
        let before = self.sound_rows.range(..first).rev().take(MAX_TRIED);
        let rows = after.chain(before).map(|(_, lines)| lines.as_slice());
        let rows = rows.filter(|lines| !lines.iter().any(|&line| doubtful.contains(&number(line))));
        rows.take(CONTROL_ROWS).collect()
    }
}

impl Findings {
    fn add(&mut self, doubt: Doubt, is_item: Option<bool>) {
        match (doubt, is_item) {
            (Doubt::Unused(unused), Some(true)) => self.items.push(unused),
            (Doubt::Unused(unused), Some(false)) => self.passed_over.push(unused),
            (Doubt::Row { .. }, Some(true)) => {}
            (Doubt::Row { path, line, .. }, Some(false)) => self.denied_rows.push((path, line)),
            (doubt, None) => self.unanswered.push(doubt.into_line()),
        }
    }
}

impl Doubt {
    fn key(&self) -> (usize, bool) {
        let is_rest = matches!(self, Self::Unused(UnusedLine { rest: Some(_), .. }));
        (self.line(), is_rest)
    }

    fn line(&self) -> usize {
        match self {
            Self::Unused(UnusedLine { line, .. }) | Self::Row { line, .. } => *line,
        }
    }

    fn into_line(self) -> UnusedLine {
        match self {
            Self::Unused(unused) => unused,
            Self::Row { line, .. } => UnusedLine {
                line,
                rest: None,
                is_likely_row: false,
            },
        }
    }
}
