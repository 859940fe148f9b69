//! A report's tables.

use std::collections::{BTreeMap, BTreeSet};

use super::report::dollars;
use super::row::{Call, Ending, Mark, Purpose, Row};
use super::statistics::real;
use super::table::{Table, cells};
use super::{Rate, Report};
use crate::issue::printable;
use crate::learn::matching::Verdict;
use crate::message::Usage;

impl Report {
    pub(super) fn title(&self) -> String {
        let (schema, model) = (printable(&self.setup.schema), printable(&self.setup.model));
        format!("{schema} on {model}, {} documents", self.documents())
    }

    pub(super) fn tables(&self) -> [Table; 7] {
        [
            self.outcomes(),
            self.quality(),
            self.paths(),
            self.rules(),
            self.spending(),
            self.faults(),
            self.not_valid(),
        ]
    }

    /// The figures that matter most, each with its name.
    pub(super) fn headline(&self) -> [(&'static str, Rate); 5] {
        let of_all = |count| Rate::new(count, self.documents());
        let scored = self.count(Row::is_right) + self.valid_but_wrong();
        [
            ("valid", of_all(self.valid())),
            ("valid and right", of_all(self.count(Row::is_right))),
            ("valid but wrong", Rate::new(self.valid_but_wrong(), scored)),
            ("false alarms", of_all(self.false_alarms())),
            ("harmed", of_all(self.harmed())),
        ]
    }

    fn outcomes(&self) -> Table {
        let mut counts = BTreeMap::<_, usize>::new();
        for row in &self.rows {
            let attempt = (row.ending == Ending::Valid).then_some(row.attempts);
            *counts.entry((row.ending, attempt)).or_default() += 1;
        }
        let rows = counts.into_iter().map(|((ending, attempt), count)| {
            let name = match attempt {
                Some(attempt) => format!("valid at attempt {attempt}"),
                None => name(ending).to_owned(),
            };
            cells![name, count, Rate::new(count, self.documents()).percent()]
        });
        Table::new(&["Outcome", "documents", "share (95% interval)"], rows)
    }

    fn quality(&self) -> Table {
        let rows = self.headline().into_iter();
        let rows = rows.map(|(name, it)| cells![name, it.count, it.total, it.percent()]);
        Table::new(&["Records", "count", "of", "share (95% interval)"], rows)
    }

    fn paths(&self) -> Table {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for row in &self.rows {
            for mark in &row.marks {
                let marks = columns.entry(mark.column.as_str()).or_default();
                marks.push((mark, row.is_valid()));
            }
        }
        let all: Vec<_> = columns.values().flatten().copied().collect();
        let all = (columns.len() > 1).then_some(("all paths", all));
        let rows = all.into_iter().chain(columns).map(|(column, marks)| {
            let count = |counts: &dyn Fn(&Mark, bool) -> bool| {
                marks
                    .iter()
                    .filter(|(mark, is_valid)| counts(mark, *is_valid))
                    .count()
            };
            let passed = |verdict| count(&|mark, is_valid| is_valid && mark.verdict == verdict);
            let right = Rate::new(passed(Verdict::Right), count(&|mark, _| mark.is_labelled()));
            cells![
                column,
                right.count,
                passed(Verdict::Wrong),
                passed(Verdict::Missing),
                passed(Verdict::Invented),
                passed(Verdict::Empty),
                count(&|mark, is_valid| !is_valid && mark.is_labelled()),
                right.percent(),
            ]
        });
        let header = [
            "Values",
            "right",
            "wrong",
            "missing",
            "invented",
            "both null",
            "withheld",
            "right, of the labelled",
        ];
        Table::new(&header, rows)
    }

    fn rules(&self) -> Table {
        let blamed = self
            .rows
            .iter()
            .flat_map(|row| row.false_alarm.iter().chain(&row.harm));
        let repairing = self.each_call().flat_map(|call| &call.rules);
        let rules: BTreeSet<_> = blamed.chain(repairing).collect();
        let rows = rules.into_iter().map(|rule| {
            let repairs = || self.each_call().filter(|call| call.rules.contains(rule));
            cells![
                rule,
                self.count(|row| row.false_alarm.contains(rule)),
                self.count(|row| row.harm.contains(rule)),
                repairs().count(),
                repairs().map(|call| call.usage).sum::<Usage>().total(),
            ]
        });
        Table::new(
            &["Rule", "false alarms", "harmed", "repairs", "their tokens"],
            rows,
        )
    }

    fn spending(&self) -> Table {
        let mut purposes = BTreeMap::<_, Vec<_>>::new();
        for call in self.each_call() {
            purposes.entry(call.purpose).or_default().push(call);
        }
        let line = |name: &str, calls: Vec<&Call>| {
            let usage: Usage = calls.iter().map(|call| call.usage).sum();
            let replied = calls
                .iter()
                .filter(|call| call.purpose != Purpose::Failed)
                .count();
            let cost = dollars(calls.into_iter());
            cells![
                name,
                replied,
                usage.input_tokens,
                usage.cache_read_tokens,
                usage.output_tokens,
                usage.total(),
                cost.map_or_else(|| "unknown".to_owned(), |cost| format!("${cost:.4}")),
            ]
        };
        let rows = purposes
            .into_iter()
            .map(|(it, calls)| line(purpose(it), calls));
        let rows = rows.chain([line("all", self.each_call().collect())]);
        let header = [
            "Spent on",
            "calls",
            "input",
            "of it cached",
            "output",
            "tokens",
            "cost",
        ];
        let notes: Vec<_> = self.fixed_input().into_iter().chain(self.time()).collect();
        Table {
            note: Some(notes.join("\n")),
            ..Table::new(&header, rows)
        }
    }

    /// Where a straight line through the first requests meets a document of no length. That needs
    /// no tokenizer, and takes in what the server adds.
    fn fixed_input(&self) -> Option<String> {
        let points = self.rows.iter().filter_map(|row| {
            let first = row
                .calls
                .iter()
                .find(|call| call.purpose == Purpose::First)?;
            Some((real(row.bytes?), real(first.usage.input_tokens)))
        });
        let points: Vec<_> = points.collect();
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / real(points.len())
        };
        let (bytes, tokens) = (mean(&|x, _| x), mean(&|_, y| y));
        let slope = mean(&|x, y| (x - bytes) * (y - tokens)) / mean(&|x, _| (x - bytes).powi(2));
        let fixed = tokens - slope * bytes;
        (points.len() >= 10 && slope > 0.0 && fixed > 0.0).then(|| {
            format!("Of a first request's {tokens:.0} input tokens, about {fixed:.0} do not grow with the document.")
        })
    }

    fn time(&self) -> Option<String> {
        let mut seconds: Vec<_> = self
            .rows
            .iter()
            .map(|row| real(row.milliseconds) / 1e3)
            .collect();
        seconds.sort_by(f64::total_cmp);
        let (median, most) = (seconds.get(seconds.len() / 2)?, seconds.last()?);
        let sum: f64 = seconds.iter().sum();
        let replayed = self
            .each_call()
            .filter(|call| call.recorded.is_some())
            .count();
        let replayed = match replayed {
            0 => String::new(),
            calls => format!(" {calls} replies came from a recording."),
        };
        Some(format!(
            "A document took {median:.1} s at the median and {most:.1} s at most; together {sum:.1} s.{replayed}"
        ))
    }

    fn faults(&self) -> Table {
        let rows = self.rows.iter().flat_map(|row| {
            let faults = row.passed().iter().filter(|mark| mark.verdict.is_fault());
            faults.map(|mark| {
                let score = mark.score.map(|score| format!("{score:.3}"));
                cells![
                    row.id,
                    mark.path,
                    mark.value,
                    mark.label,
                    score.unwrap_or_default()
                ]
            })
        });
        Table {
            words: 4,
            ..Table::new(
                &["Valid but wrong", "path", "value", "label", "score"],
                rows,
            )
        }
    }

    fn not_valid(&self) -> Table {
        let rows = self.rows.iter().filter_map(|row| {
            let first = if row.false_alarm.is_empty() {
                ""
            } else {
                "right"
            };
            Some(cells![
                row.id,
                name(row.ending),
                first,
                row.reason.as_ref()?
            ])
        });
        Table {
            words: 4,
            ..Table::new(&["Not valid", "outcome", "first answer", "reason"], rows)
        }
    }
}

fn name(ending: Ending) -> &'static str {
    match ending {
        Ending::Valid => "valid",
        Ending::Cascaded => "valid from the stronger model",
        Ending::Case(status) => status.as_str(),
        Ending::Error => "error",
    }
}

fn purpose(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::First => "first attempts",
        Purpose::Repair => "repairs",
        Purpose::SecondReading => "second readings",
        Purpose::Agreement => "agreement",
        Purpose::Cascade => "the stronger model",
        Purpose::Failed => "failed calls",
    }
}
