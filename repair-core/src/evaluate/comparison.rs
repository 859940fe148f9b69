use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::fmt;

use super::Report;
use super::row::Row;
use super::statistics::{RISK, sign_test};
use super::table::{Table, cells};
use crate::message::Usage;

/// Two reports on the documents that both have, from [`Report::compare`]. It displays as tables.
///
/// A right record is better than none, and none is better than a wrong one that is valid.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Each document before and after.
    pairs: Vec<(Row, Row)>,
    warnings: Vec<String>,
}

impl Report {
    /// Compares this report with an earlier one, document by document.
    pub fn compare(&self, before: &Self) -> Comparison {
        let mut earlier = HashMap::<_, VecDeque<_>>::new();
        for row in &before.rows {
            earlier.entry(&row.id).or_default().push_back(row);
        }
        let pair = |row: &Row| Some((earlier.get_mut(&row.id)?.pop_front()?.clone(), row.clone()));
        let pairs: Vec<_> = self.rows.iter().filter_map(pair).collect();
        let lone = self.documents() + before.documents() - 2 * pairs.len();
        let lone = (lone > 0).then(|| format!("{lone} documents are in one report only."));
        let of = |when, report: &Self| {
            let warnings = report.warnings().into_iter();
            warnings.map(move |warning| format!("({when}) {warning}"))
        };
        let warnings = of("before", before).chain(of("after", self));
        Comparison {
            warnings: lone.into_iter().chain(warnings).collect(),
            pairs,
        }
    }
}

impl Comparison {
    /// The ids of the documents that end better than before.
    pub fn better(&self) -> Vec<&str> {
        self.moved(rank, Ordering::Greater)
    }

    /// The ids of those that end worse.
    pub fn worse(&self) -> Vec<&str> {
        self.moved(rank, Ordering::Less)
    }

    /// How often chance alone would split [`better`](Self::better) and [`worse`](Self::worse) as
    /// unevenly, by the exact two-sided sign test.
    pub fn p_value(&self) -> f64 {
        sign_test(self.better().len(), self.worse().len())
    }

    fn moved<M: Ord>(&self, measure: impl Fn(&Row) -> M, way: Ordering) -> Vec<&str> {
        let pairs = self.pairs.iter();
        let moved = pairs.filter(|(before, after)| measure(after).cmp(&measure(before)) == way);
        moved.map(|(_, row)| row.id.as_str()).collect()
    }

    fn line(&self, name: &str, measure: impl Fn(&Row) -> usize) -> Vec<String> {
        let [up, down] =
            [Ordering::Greater, Ordering::Less].map(|way| self.moved(&measure, way).len());
        cells![
            name,
            self.pairs
                .iter()
                .map(|(row, _)| measure(row))
                .sum::<usize>(),
            self.pairs
                .iter()
                .map(|(_, row)| measure(row))
                .sum::<usize>(),
            up,
            down,
            format!("{:.3}", sign_test(up, down)),
        ]
    }
}

fn rank(row: &Row) -> i8 {
    i8::from(row.is_right()) - i8::from(row.is_valid_but_wrong())
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (better, worse, p) = (self.better().len(), self.worse().len(), self.p_value());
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
            self.line("right values", Row::right_values),
            self.line("tokens", |row| tokens(row.usage())),
        ];
        let header = ["Measure", "before", "after", "documents up", "down", "p"];
        let standing = |row: &Row| match rank(row) {
            1 => "right",
            -1 => "valid but wrong",
            _ => "not valid",
        };
        let changed = self
            .pairs
            .iter()
            .filter(|(before, after)| rank(before) != rank(after));
        let changed =
            changed.map(|(before, after)| cells![after.id, standing(before), standing(after)]);
        let changed = Table {
            words: 3,
            ..Table::new(&["Document", "before", "after"], changed)
        };
        write!(f, "{}{changed}", Table::new(&header, measures))
    }
}
