//! Pieces of the reports that the examples print.

use console::style;

use crate::show::plain;

const BAR_WIDTH: u8 = 20;

/// A share from 0 to 1, as a bar and a percentage.
pub fn share_bar(share: f64) -> String {
    let is_filled = |cell: &u8| f64::from(*cell) < share * f64::from(BAR_WIDTH);
    let filled = (0..BAR_WIDTH).filter(is_filled).count();
    let rest = "░".repeat(usize::from(BAR_WIDTH) - filled);
    let (filled, rest) = (style("█".repeat(filled)).cyan(), style(rest).dim());
    format!("{filled}{rest} {:3.0}%", share * 100.0)
}

/// Text from a model or a document, made safe and kept to one line.
pub fn one_line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}
