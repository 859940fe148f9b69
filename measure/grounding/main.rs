//! Measures grounding: `cargo run -p repair-measure --example grounding -- FILE [FOLDER]`.
//!
//! Each line of FILE is a labelled receipt or invoice. Every label of an invoice is tried, and those of a
//! receipt that plain string search finds in its text. With a FOLDER, the labels are sought in the
//! originals that it has: `ID.pdf` of an invoice, or `receipt-ID.jpg` by OCR.

mod invoices;
mod receipts;
mod scans;
mod trial;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use repair_core::{Extractable, ReadOptions};
use repair_tests::grounded::AnyValue;
use serde::Deserialize;
use serde_json::{Value, json};

use trial::Trial;

#[derive(Deserialize)]
#[serde(untagged)]
enum Labelled {
    Receipt(receipts::Receipt),
    Invoice(invoices::Invoice),
}

/// For each row: labels, those tried, those found, altered values, and those refused.
#[derive(Default)]
struct Table(BTreeMap<String, [usize; 5]>);

impl Table {
    /// Counts a label, which has no `trial` if it is not tried.
    fn add(&mut self, row: &str, kind: &str, trial: Option<Trial>, options: &ReadOptions) {
        self.count(row, [1, 0, 0, 0, 0]);
        if let Some(Trial { right, altered }) = trial {
            let is_found = is_grounded(kind, &right, options);
            if !is_found {
                eprintln!("{row}: missed {right}");
            }
            self.count(row, [0, 1, is_found.into(), 0, 0]);
            self.add_altered(row, kind, &altered, options);
        }
    }

    fn add_altered(&mut self, row: &str, kind: &str, altered: &[Value], options: &ReadOptions) {
        for value in altered {
            let is_refused = !is_grounded(kind, value, options);
            if !is_refused {
                eprintln!("{row}: passed {value}");
            }
            self.count(row, [0, 0, 0, 1, is_refused.into()]);
        }
    }

    fn count(&mut self, row: &str, counts: [usize; 5]) {
        let sums = self.0.entry(row.to_owned()).or_default();
        for (sum, count) in sums.iter_mut().zip(counts) {
            *sum += count;
        }
    }
}

fn is_grounded(kind: &str, value: &Value, options: &ReadOptions) -> bool {
    AnyValue::from_reply_with(&json!({kind: value}).to_string(), options).is_ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args()
        .nth(1)
        .ok_or("name a file of labelled receipts or invoices")?;
    let folder = env::args().nth(2).map(PathBuf::from);
    let file = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    let mut table = Table::default();
    let mut misreadings = scans::Misreadings::default();
    for labelled in
        serde_json::Deserializer::from_str(file.trim_start_matches('\u{feff}')).into_iter()
    {
        match labelled? {
            Labelled::Receipt(receipt) if let Some(folder) = &folder => {
                if let Some(page) = scans::read(folder, &receipt.id)? {
                    receipt.measure(&page.text, "", &mut table);
                    receipt.measure(&scans::sure_text(&page), ", in sure words", &mut table);
                    misreadings.add(&page, &receipt.text);
                }
            }
            Labelled::Receipt(receipt) => receipt.measure(&receipt.text, "", &mut table),
            Labelled::Invoice(invoice) => invoice.measure(folder.as_deref(), &mut table),
        }
    }
    println!(
        "| | Labels | Tried | Found | Altered | Refused |\n{}|",
        "| --- ".repeat(6)
    );
    for (name, row) in table.0 {
        println!(
            "| {name} | {} |",
            row.map(|count| count.to_string()).join(" | ")
        );
    }
    misreadings.print();
    Ok(())
}
