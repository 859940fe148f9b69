//! A report's tables.

use std::collections::BTreeMap;

use super::report::dollars;
use super::row::{CallPurpose, GradedValue, ReportRow, ReportedCall, RowEnding};
use super::statistics::real;
use super::table::{ReportTable, cells};
use super::{Rate, Report};
use crate::issue::printable;
use crate::learn::matching::Grade;
use crate::message::Usage;

/// What followed one rule's objections.
#[derive(Default)]
struct RuleCounts {
    false_alarms: usize,
    harmed: usize,
    repairs: usize,
    usage: Usage,
}

impl Report {
    pub(super) fn title(&self) -> String {
        let schema = printable(&self.setup.schema);
        let model = printable(&self.setup.model);
        format!("{schema} on {model}, {} documents", self.documents())
    }

    pub(super) fn tables(&self) -> [ReportTable; 7] {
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
        let scored = self.count(ReportRow::is_right) + self.valid_but_wrong();
        [
            ("valid", of_all(self.valid())),
            ("valid and right", of_all(self.count(ReportRow::is_right))),
            ("valid but wrong", Rate::new(self.valid_but_wrong(), scored)),
            ("false alarms", of_all(self.false_alarms())),
            ("harmed", of_all(self.harmed())),
        ]
    }

    fn outcomes(&self) -> ReportTable {
        let mut counts = BTreeMap::<_, usize>::new();
        for row in &self.rows {
            let attempt = (row.ending == RowEnding::Valid).then_some(row.attempts);
            *counts.entry((row.ending, attempt)).or_default() += 1;
        }
        let rows = counts.into_iter().map(|((ending, attempt), count)| {
            let name = match attempt {
                Some(attempt) => format!("valid at attempt {attempt}"),
                None => name(ending).to_owned(),
            };
            cells![name, count, Rate::new(count, self.documents()).percent()]
        });
        ReportTable::new(&["Outcome", "documents", "share (95% interval)"], rows)
    }

    fn quality(&self) -> ReportTable {
        let rows = self.headline().into_iter();
        let rows = rows.map(|(name, it)| cells![name, it.count, it.total, it.percent()]);
        ReportTable::new(&["Records", "count", "of", "share (95% interval)"], rows)
    }

    fn paths(&self) -> ReportTable {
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
            let count = |counts: &dyn Fn(&GradedValue, bool) -> bool| {
                marks
                    .iter()
                    .filter(|(mark, is_valid)| counts(mark, *is_valid))
                    .count()
            };
            let passed = |verdict| count(&|mark, is_valid| is_valid && mark.verdict == verdict);
            let right = Rate::new(passed(Grade::Right), count(&|mark, _| mark.is_labelled()));
            cells![
                column,
                right.count,
                passed(Grade::Wrong),
                passed(Grade::Missing),
                passed(Grade::Invented),
                passed(Grade::Empty),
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
        ReportTable::new(&header, rows)
    }

    fn rules(&self) -> ReportTable {
        let mut rules = BTreeMap::<_, RuleCounts>::new();
        for row in &self.rows {
            for rule in &row.false_alarm {
                rules.entry(rule).or_default().false_alarms += 1;
            }
            for rule in &row.harm {
                rules.entry(rule).or_default().harmed += 1;
            }
        }
        for call in self.each_call() {
            for rule in &call.rules {
                let counts = rules.entry(rule).or_default();
                counts.repairs += 1;
                counts.usage += call.usage;
            }
        }
        let rows = rules.into_iter().map(|(rule, it)| {
            cells![
                rule,
                it.false_alarms,
                it.harmed,
                it.repairs,
                it.usage.total()
            ]
        });
        ReportTable::new(
            &["Rule", "false alarms", "harmed", "repairs", "their tokens"],
            rows,
        )
    }

    pub(super) fn spending(&self) -> ReportTable {
        let mut purposes = BTreeMap::<_, Vec<_>>::new();
        for call in self.each_call() {
            purposes.entry(call.purpose).or_default().push(call);
        }
        let line = |name: &str, calls: Vec<&ReportedCall>| {
            let usage: Usage = calls.iter().map(|call| call.usage).sum();
            let replied = calls
                .iter()
                .filter(|call| call.purpose != CallPurpose::Failed)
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
        ReportTable {
            note: Some(notes.join("\n")),
            ..ReportTable::new(&header, rows)
        }
    }

    /// Estimates the input tokens that every request pays, as the intercept of a linear regression of
    /// tokens on document length. That needs no tokenizer, and includes what the server adds.
    fn fixed_input(&self) -> Option<String> {
        let points = self.rows.iter().filter_map(|row| {
            let first = row
                .calls
                .iter()
                .find(|call| call.purpose == CallPurpose::First)?;
            Some((real(row.bytes?), real(first.usage.input_tokens)))
        });
        let points: Vec<_> = points.collect();
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            points.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / real(points.len())
        };
        let bytes = mean(&|x, _| x);
        let tokens = mean(&|_, y| y);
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
        let median = seconds.get(seconds.len() / 2)?;
        let most = seconds.last()?;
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

    fn faults(&self) -> ReportTable {
        let rows = self.rows.iter().flat_map(|row| {
            let faults = row.passed().iter().filter(|mark| mark.verdict.is_fault());
            faults.map(|mark| {
                let score = mark.score.map(|score| format!("{score:.3}"));
                cells![
                    row.name(),
                    mark.path,
                    mark.value,
                    mark.label,
                    score.unwrap_or_default()
                ]
            })
        });
        ReportTable {
            text_columns: 4,
            ..ReportTable::new(
                &["Valid but wrong", "path", "value", "label", "score"],
                rows,
            )
        }
    }

    fn not_valid(&self) -> ReportTable {
        let rows = self.rows.iter().filter_map(|row| {
            let first = if row.false_alarm.is_empty() {
                ""
            } else {
                "right"
            };
            Some(cells![
                row.name(),
                name(row.ending),
                first,
                row.reason.as_ref()?
            ])
        });
        ReportTable {
            text_columns: 4,
            ..ReportTable::new(&["Not valid", "outcome", "first answer", "reason"], rows)
        }
    }
}

fn name(ending: RowEnding) -> &'static str {
    match ending {
        RowEnding::Valid => "valid",
        RowEnding::Cascaded => "valid from the stronger model",
        RowEnding::Case(status) => status.as_str(),
        RowEnding::Error => "error",
    }
}

fn purpose(purpose: CallPurpose) -> &'static str {
    match purpose {
        CallPurpose::First => "first attempts",
        CallPurpose::Repair => "repairs",
        CallPurpose::SecondReading => "second readings",
        CallPurpose::Agreement => "agreement",
        CallPurpose::Cascade => "the stronger model",
        CallPurpose::Failed => "failed calls",
    }
}
