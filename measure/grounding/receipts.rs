//! Receipts, whose `company`, `address`, `date` and `total` are labelled as printed.

use std::collections::BTreeMap;

use repair_core::{DateOrder, ReadOptions};
use serde::Deserialize;

use crate::Table;
use crate::trial::{Trial, amount_trial, day_trial, squeezed, text_trial};

#[derive(Deserialize)]
pub struct Receipt {
    pub id: String,
    pub text: String,
    gold: BTreeMap<String, String>,
}

impl Receipt {
    /// The labels are sought in `source`, which is the receipt's text or OCR's reading of it.
    pub fn measure(&self, source: &str, row_suffix: &str, table: &mut Table) {
        let Self { text, gold, .. } = self;
        let options = ReadOptions::new()
            .source(source)
            .date_order(DateOrder::DayFirst);
        for (field, printed) in gold {
            let (kind, trial) = match field.as_str() {
                "date" => ("date", date_trial(printed, text)),
                "total" => ("number", total_trial(printed, text)),
                _ if squeezed(text).contains(&squeezed(printed)) => {
                    ("text", text_trial(printed, text))
                }
                _ => ("text", None),
            };
            table.add(&format!("{field}{row_suffix}"), kind, trial, &options);
        }
    }
}

fn total_trial(printed: &str, text: &str) -> Option<Trial> {
    let amount = |word: &str| word.replace(',', "").trim_matches('.').parse::<f64>().ok();
    let words = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    let amounts: Vec<_> = words
        .filter_map(amount)
        .map(|amount| format!("{amount:.4}"))
        .collect();
    let is_printed = |value: f64| amounts.contains(&format!("{value:.4}"));
    let total = amount(printed.trim_matches(|c: char| !c.is_ascii_digit()))
        .filter(|&total| is_printed(total))?;
    let is_negated = squeezed_signs(text).contains(&format!("-{total:.2}"));
    Some(amount_trial(total, is_printed, is_negated))
}

fn squeezed_signs(text: &str) -> String {
    text.replace("RM", "").replace([' ', ',', '$'], "")
}

/// Receipts print the day first.
fn date_trial(printed: &str, text: &str) -> Option<Trial> {
    const MONTHS: [&str; 12] = [
        "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC",
    ];
    let number = |part: &str| {
        part.parse().ok().or(MONTHS
            .iter()
            .position(|name| *name == part)
            .map(|at| at + 1))
    };
    let parts: Vec<_> = printed
        .split(['/', '-', '.', ' '])
        .map(number)
        .collect::<Option<_>>()?;
    let (year, month, day) = match parts[..] {
        [year @ 1000..=9999, month, day] | [day, month, year] => (2000 + year % 100, month, day),
        _ => return None,
    };
    text.contains(printed)
        .then(|| day_trial((year, month, day), |_| false))
}
