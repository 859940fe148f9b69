//! What can be wrong with a row whose values are all printed somewhere.

use crate::document::source::Source;
use crate::issue::{Code, Issue, Path, quoted};

/// A longer line is cut where an issue quotes it.
const MAX_QUOTED_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct RowFault {
    /// The path of the value, or of the row for a repeat.
    pub path: Path,
    /// The index of the row's home line.
    pub line: usize,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    /// The value is printed only outside its row.
    OutsideRow,
    /// The text goes on into another row, and takes words of it.
    RunsIntoRow,
    /// The amount backs another row, and this row's other values have no line of their own.
    AmountTaken,
    WrongColumn,
    /// The field holds the running balance in every row. That may be meant, so a person decides.
    RunningBalance,
    /// The amount's printed sign is not the one that was given.
    WrongSign,
    /// The sign does not fit the amount's marker or column, given the signs of the other rows.
    WrongDirection,
    /// The row's `grounded` values are those of the row at this path, and are printed once. Unless
    /// they include an amount, two different items may well share them.
    Repeat {
        of: Path,
        has_amount: bool,
    },
}

impl RowFault {
    pub fn issue(&self, source: &Source) -> Issue {
        let line = quoted_line_at(source, self.line);
        let expected = match &self.problem {
            Problem::OutsideRow => format!("must come from its own row of the document, {line}"),
            Problem::RunsIntoRow => format!("must not take words from the row after {line}"),
            Problem::AmountTaken => format!("must not be the amount of another row, {line}"),
            Problem::WrongColumn => {
                format!("must come from the same column as in the other rows, in {line}")
            }
            Problem::RunningBalance => {
                format!("must be the row's own amount, but is the running balance in {line}")
            }
            Problem::WrongSign => format!("must have the sign that is printed in {line}"),
            Problem::WrongDirection => format!(
                "must have the sign that its marker or column gives it, as debits and credits \
                 have opposite signs, in {line}"
            ),
            Problem::Repeat { of, .. } => {
                format!("must not repeat {of}, which the document prints only once")
            }
        };
        Issue::new(self.code(), expected).at(&self.path)
    }

    pub fn code(&self) -> Code {
        match self.problem {
            Problem::RunningBalance => Code::NeedsReview,
            _ => Code::Ungrounded,
        }
    }
}

/// The issue of a row whose `line` holds no item, by the model's own word.
pub(crate) fn denied_row(source: &Source, line: usize) -> Issue {
    let line = quoted_line_at(source, line);
    let expected = format!("must be an item, and a second look finds none in {line}");
    Issue::new(Code::Ungrounded, expected)
}

/// A line of the document as an issue quotes it.
pub(crate) fn quoted_line(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
    quoted(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn quoted_line_at(source: &Source, line: usize) -> String {
    quoted_line(
        source
            .lines()
            .get(line)
            .map_or("", |line| source.line_text(line)),
    )
}
