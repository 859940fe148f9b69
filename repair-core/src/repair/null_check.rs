//! Finds a null that hides from a check.
//!
//! A check does not run while one of its values is null. If the document prints an unused number
//! with which the check would hold, the null is most likely a value that the model overlooked.

use std::collections::{HashMap, HashSet};

use super::record::Record;
use crate::document::source::{LexemeKind, Source};
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::{Comparable, Exact, Ordered};
use crate::schema::OperandRole;
use crate::validate::{CheckRun, CheckVerdict, ErasedSchema, ReadOptions};

/// Each try reads the whole record again. Together they read at most so many bytes, though even
/// the largest record gets a few tries.
const MAX_BYTES_READ: usize = 1 << 20;
const MIN_TRIES: usize = 16;
/// A check that holds with one of these does not single out a printed value.
const PROBES: [&str; 3] = ["0", "987654321", "-987654321"];

/// An issue for each null that the document has the value for.
pub(super) fn hidden_values(
    record: &Record,
    erased: &dyn ErasedSchema,
    options: &ReadOptions,
) -> Issues {
    let mut issues = Issues::new();
    let skipped = record.checks_that(CheckVerdict::Null);
    let mut equations = skipped.filter(|check| check.text.contains("==")).peekable();
    let (Some(source), Some(_)) = (options.indexed_source(), equations.peek()) else {
        return issues;
    };
    let mut trial = NullTrial {
        record,
        erased,
        options: options.for_building(),
        tries_left: (MAX_BYTES_READ / record.json.len().max(1)).max(MIN_TRIES),
    };
    let unused = unused_numbers(record, source);
    let lines = lines_of_elements(record, source);
    let mut reported = HashSet::new();
    for check in equations {
        // In a row, only the row's own lines count. Elsewhere a small integer is too often chance.
        let candidates: Vec<_> = match check.record.element() {
            Some(row) => {
                let lines = lines.get(row).into_iter().flatten();
                lines
                    .filter_map(|line| unused.by_line.get(line))
                    .flatten()
                    .collect()
            }
            None => unused.amounts.iter().collect(),
        };
        let nulls = null_operands(check, record.tree());
        for null in nulls.iter().filter(|_| !candidates.is_empty()) {
            if trial.has_value(check, null, &nulls, &candidates) && reported.insert(null.clone()) {
                let expected = format!(
                    "is null, which keeps the check {} from running; give it if the document states it",
                    check.text
                );
                issues.push(Issue::new(Code::Missing, expected).at(null));
            }
        }
    }
    issues
}

struct NullTrial<'a> {
    record: &'a Record,
    erased: &'a dyn ErasedSchema,
    options: ReadOptions,
    tries_left: usize,
}

impl NullTrial<'_> {
    /// Whether one of the candidates, with either sign, is what the check needs at `null`.
    fn has_value(
        &mut self,
        check: &CheckRun,
        null: &Path,
        nulls: &[Path],
        candidates: &[&Exact],
    ) -> bool {
        let mut values = candidates
            .iter()
            .flat_map(|&it| [it.to_string(), (-it.clone()).to_string()]);
        !self.holds(check, null, nulls, PROBES[0])
            && values.any(|value| self.holds(check, null, nulls, &value))
            && !PROBES[1..]
                .iter()
                .any(|probe| self.holds(check, null, nulls, probe))
    }

    /// Whether the check passes with `value` at `null`, and with 0 for its other nulls.
    fn holds(&mut self, check: &CheckRun, null: &Path, nulls: &[Path], value: &str) -> bool {
        if self.tries_left == 0 {
            return false;
        }
        self.tries_left -= 1;
        let mut tree = self.record.tree().clone();
        for path in nulls {
            let number = if path == null { value } else { "0" };
            tree.put(path, Ordered::Number(number.to_owned()));
        }
        let reading = self.erased.read(&tree.to_string(), &self.options);
        reading.checks.iter().any(|run| {
            run.verdict == CheckVerdict::Passed
                && run.text == check.text
                && run.record == check.record
        })
    }
}

fn null_operands(check: &CheckRun, record: &Ordered) -> Vec<Path> {
    let values = check
        .operands
        .iter()
        .filter(|operand| operand.role == OperandRole::Value);
    let paths = values.map(|operand| {
        let keys = operand.keys.iter();
        keys.fold(check.record.clone(), |path, key| path.key(key.clone()))
    });
    let is_null = |path: &Path| {
        matches!(record.at(path.parent()), Some(Ordered::Object(_)))
            && matches!(record.at(path), None | Some(Ordered::Null))
    };
    paths.filter(is_null).collect()
}

/// The magnitudes that the document prints more often than the record has them. None is zero.
#[derive(Default)]
struct UnusedNumbers {
    /// Those that are printed as amounts, or are too large to be a count. The ones on lines without
    /// a row come first, since a long table's running balances would use up the tries.
    amounts: Vec<Exact>,
    by_line: HashMap<usize, Vec<Exact>>,
}

fn unused_numbers(record: &Record, source: &Source) -> UnusedNumbers {
    const MIN_PLAIN_DIGITS: usize = 2;

    let mut uses = HashMap::<Exact, usize>::new();
    record
        .tree()
        .for_each_scalar(Path::root(), &mut |_, value| {
            if let Some(Comparable::Number(number)) = Comparable::of(value) {
                *uses.entry(number.abs()).or_default() += 1;
            }
        });
    let in_rows = record
        .evidence
        .iter()
        .filter(|it| it.path().element().is_some());
    let row_lines: HashSet<_> = in_rows
        .filter_map(|it| Some(source.line_at(it.span()?.start)))
        .collect();

    let mut unused = UnusedNumbers::default();
    let mut amounts = Vec::new();
    for number in source
        .magnitudes()
        .into_iter()
        .filter(|it| *it != Exact::default())
    {
        let found = source.find_magnitude(&number.to_string());
        if found.len() <= uses.get(&number).copied().unwrap_or(0) {
            continue;
        }
        let mut first_amount = None;
        for one in found.iter() {
            let line = source.line_at(one.start);
            unused.by_line.entry(line).or_default().push(number.clone());
            let is_amount = source.lexeme_in(&(one.start..one.end)).is_some_and(|it| {
                it.kind == LexemeKind::Amount
                    || (it.kind == LexemeKind::Number && it.span.len() >= MIN_PLAIN_DIGITS)
            });
            let place = is_amount.then_some((row_lines.contains(&line), one.start));
            first_amount = first_amount.into_iter().chain(place).min();
        }
        amounts.extend(first_amount.map(|place| (place, number)));
    }
    amounts.sort_by_key(|(place, _)| *place);
    unused.amounts = amounts.into_iter().map(|(_, number)| number).collect();
    unused
}

/// The lines on which each element of a list has a `grounded` value.
fn lines_of_elements<'a>(record: &'a Record, source: &Source) -> HashMap<&'a Path, HashSet<usize>> {
    let mut lines = HashMap::<_, HashSet<_>>::new();
    for evidence in &record.evidence {
        if let (Some(element), Some(span)) = (evidence.path().element(), evidence.span()) {
            lines
                .entry(element)
                .or_default()
                .insert(source.line_at(span.start));
        }
    }
    lines
}
