use std::collections::BTreeMap;
use std::fmt;

use repair_core::{DateOrder, Outcome, Usage};

use crate::score::{Mark, marks};
use crate::{Receipt, Row};

#[derive(Default)]
pub struct Tally {
    receipts: usize,
    /// The number of valid records by the attempt that gave them.
    valid: BTreeMap<usize, usize>,
    escalated: usize,
    quarantined: usize,
    /// The fields of the valid records, each with its receipt's id.
    marks: Vec<(String, Mark)>,
    calls: usize,
    usage: Usage,
}

impl Tally {
    pub fn add(&mut self, id: &str, row: &Row, outcome: &Outcome<Receipt>, order: DateOrder) {
        let attempts = outcome.transcript().attempts().len();
        self.receipts += 1;
        self.calls += attempts;
        self.usage += outcome.transcript().usage();
        match outcome {
            Outcome::Valid(done) => {
                *self.valid.entry(attempts).or_default() += 1;
                let marks = marks(&done.value, &row.gold, &row.text, order).into_iter();
                self.marks.extend(marks.map(|mark| (id.to_owned(), mark)));
            }
            Outcome::Escalated(_) => self.escalated += 1,
            Outcome::Quarantined(_) => self.quarantined += 1,
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wrong: Vec<_> = self
            .marks
            .iter()
            .filter(|(_, mark)| !mark.is_right)
            .collect();
        for (
            id,
            Mark {
                field, got, gold, ..
            },
        ) in &wrong
        {
            writeln!(
                f,
                "{}  {field:<8} {got:?}, labelled {gold:?}",
                id.escape_debug()
            )?;
        }
        let valid_at = |attempt| self.valid.get(&attempt).copied().unwrap_or_default();
        let invented = wrong.iter().filter(|(_, mark)| !mark.is_printed).count();
        writeln!(f)?;
        for (name, count) in [
            ("receipts", self.receipts),
            ("  valid at attempt 1", valid_at(1)),
            ("  valid at attempt 2", valid_at(2)),
            ("  valid at attempt 3", valid_at(3)),
            ("  escalated", self.escalated),
            ("  quarantined", self.quarantined),
            (
                "correct fields in valid records",
                self.marks.len() - wrong.len(),
            ),
            ("wrong values passed as valid", wrong.len()),
            ("  that stand nowhere in the receipt", invented),
            ("calls", self.calls),
        ] {
            writeln!(f, "{name:<36}{count:>8}")?;
        }
        let Usage {
            input_tokens,
            output_tokens,
            ..
        } = self.usage;
        writeln!(
            f,
            "{:<36}{:>8}  ({input_tokens} in, {output_tokens} out)",
            "tokens",
            self.usage.total()
        )
    }
}
