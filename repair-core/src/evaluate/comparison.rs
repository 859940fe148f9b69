use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::fmt;

use super::Report;
use super::row::ReportRow;
use super::statistics::{RISK, sign_test};
use super::table::{ReportTable, cells};
use crate::message::Usage;

/// Two reports on the documents that both have, from [`Report::compare`]. It displays as tables.
///
/// A right record is better than none, and none is better than a wrong one that is valid.
#[derive(Clone, Debug)]
pub struct Comparison {
    pairs: Vec<RowPair>,
    warnings: Vec<String>,
}

/// One document in both reports.
#[derive(Clone, Debug)]
struct RowPair {
    before: ReportRow,
    after: ReportRow,
}

/// How a document ended, from worst to best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Quality {
    ValidButWrong,
    NotValid,
    Right,
}

impl Report {
    /// Compares this report with an earlier one, document by document.
    pub fn compare(&self, before: &Self) -> Comparison {
        let mut earlier = HashMap::<_, VecDeque<_>>::new();
        for row in &before.rows {
            earlier.entry(&row.id).or_default().push_back(row);
        }
        let pair = |row: &ReportRow| {
            Some(RowPair {
                before: earlier.get_mut(&row.id)?.pop_front()?.clone(),
                after: row.clone(),
            })
        };
        let pairs: Vec<_> = self.rows.iter().filter_map(pair).collect();
        let unpaired = self.documents() + before.documents() - 2 * pairs.len();
        let unpaired =
            (unpaired > 0).then(|| format!("{unpaired} documents are in one report only."));
        let of = |when, report: &Self| {
            let warnings = report.warnings().into_iter();
            warnings.map(move |warning| format!("({when}) {warning}"))
        };
        let warnings = of("before", before).chain(of("after", self));
        Comparison {
            warnings: unpaired.into_iter().chain(warnings).collect(),
            pairs,
        }
    }
}

impl Comparison {
    /// How many documents both reports have. If there are none, nothing is [`worse`](Self::worse).
    pub fn documents(&self) -> usize {
        self.pairs.len()
    }

    /// The ids of the documents that end better than before.
    pub fn better(&self) -> Vec<&str> {
        self.moved(quality, Ordering::Greater)
    }

    /// The ids of those that end worse.
    pub fn worse(&self) -> Vec<&str> {
        self.moved(quality, Ordering::Less)
    }

    /// How often chance alone would split [`better`](Self::better) and [`worse`](Self::worse) as
    /// unevenly, by the exact two-sided sign test.
    pub fn p_value(&self) -> f64 {
        sign_test(self.better().len(), self.worse().len())
    }

    fn moved<M: Ord>(&self, measure: impl Fn(&ReportRow) -> M, direction: Ordering) -> Vec<&str> {
        let pairs = self.pairs.iter();
        let moved = pairs
            .filter(|RowPair { before, after }| measure(after).cmp(&measure(before)) == direction);
        moved.map(|pair| pair.after.id.as_str()).collect()
    }

    fn line(&self, name: &str, measure: impl Fn(&ReportRow) -> usize) -> Vec<String> {
        let [up, down] = [Ordering::Greater, Ordering::Less]
            .map(|direction| self.moved(&measure, direction).len());
        let before: usize = self.pairs.iter().map(|pair| measure(&pair.before)).sum();
        let after: usize = self.pairs.iter().map(|pair| measure(&pair.after)).sum();
        let p_value = format!("{:.3}", sign_test(up, down));
        cells![name, before, after, up, down, p_value]
    }
}

fn quality(row: &ReportRow) -> Quality {
    if row.is_right() {
        Quality::Right
    } else if row.is_valid_but_wrong() {
        Quality::ValidButWrong
    } else {
        Quality::NotValid
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let better = self.better().len();
        let worse = self.worse().len();
        let p = self.p_value();
        let verdict = if p < RISK {
            "is unlikely to be"
        } else {
            "could be"
        };
        writeln!(
            f,
            "Of {} documents, {better} are better and {worse} worse. That {verdict} chance (p = {p:.3}).",
            self.pairs.len()
        )?;
        for warning in &self.warnings {
            writeln!(f, "Warning: {warning}")?;
        }
        let tokens = |usage: Usage| u32::try_from(usage.total()).unwrap_or(u32::MAX) as usize;
        let measures = [
            self.line("valid and right", |row| row.is_right().into()),
            self.line("valid but wrong", |row| row.is_valid_but_wrong().into()),
            self.line("right values", ReportRow::right_values),
            self.line("tokens", |row| tokens(row.usage())),
        ];
        let header = ["Measure", "before", "after", "documents up", "down", "p"];
        let in_words = |row: &ReportRow| match quality(row) {
            Quality::Right => "right",
            Quality::ValidButWrong => "valid but wrong",
            Quality::NotValid => "not valid",
        };
        let changed = self
            .pairs
            .iter()
            .filter(|RowPair { before, after }| quality(before) != quality(after));
        let changed = changed.map(|RowPair { before, after }| {
            cells![after.name(), in_words(before), in_words(after)]
        });
        let changed = ReportTable {
            text_columns: 3,
            ..ReportTable::new(&["Document", "before", "after"], changed)
        };
        write!(f, "{}{changed}", ReportTable::new(&header, measures))
    }
}
