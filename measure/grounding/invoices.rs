//! Invoices, labelled with the record that their PDF embeds. Nothing names their markup or locale.

use std::path::Path;

use repair_core::{Document, ReadOptions};
use serde::Deserialize;
use serde_json::Value;

use crate::Table;
use crate::trial::{Day, amount_trial, day_trial, squeezed, text_trial};

#[derive(Deserialize)]
pub struct Invoice {
    id: String,
    text: String,
    markdown: String,
    record: Record,
}

#[derive(Deserialize)]
struct Record {
    number: String,
    date: jiff::civil::Date,
    seller: String,
    buyer: String,
    lines: Vec<Line>,
    net: f64,
    tax: f64,
    total: f64,
}

#[derive(Deserialize)]
struct Line {
    name: String,
    amount: f64,
}

impl Invoice {
    pub fn measure(&self, pdfs: Option<&Path>, table: &mut Table) {
        self.record.measure("text", &self.text, table);
        self.record.measure("markdown", &self.markdown, table);
        let pdf = pdfs.map(|folder| folder.join(&self.id).with_extension("pdf"));
        if let Some(pdf) = pdf.filter(|pdf| pdf.exists()) {
            let document = Document::open(pdf).inspect_err(|error| eprintln!("{error}"));
            let document = document.unwrap_or_default();
            self.record
                .measure("pdf", &document.text().unwrap_or_default(), table);
        }
    }
}

impl Record {
    fn measure(&self, row: &str, text: &str, table: &mut Table) {
        if text.is_empty() {
            return eprintln!("{row}: {} has none", self.number);
        }
        let (options, letters) = (
            ReadOptions::new().source(text),
            squeezed(&text.replace("<br>", "")),
        );

        let names = self.lines.iter().map(|line| &line.name);
        for label in [&self.number, &self.seller, &self.buyer]
            .into_iter()
            .chain(names)
        {
            table.add(row, "text", text_trial(label, text), &options);
        }

        let is_printed = |amount: f64| prints_amount(text, amount);
        let amounts = self.lines.iter().map(|line| line.amount);
        for amount in amounts.chain([self.net, self.tax, self.total]) {
            let is_negated = amount == 0.0 || is_printed(-amount);
            let trial = Some(amount_trial(amount, is_printed, is_negated));
            table.add(row, "number", trial, &options);
        }

        let parts = [
            self.date.year(),
            self.date.month().into(),
            self.date.day().into(),
        ];
        let day = Day::from(parts.map(|part| part.unsigned_abs().into()));
        let is_printed = |day| prints_day(text, day);
        table.add(row, "date", Some(day_trial(day, is_printed)), &options);

        let spliced = self
            .spliced_names()
            .filter(|name| !letters.contains(&squeezed(name)));
        let spliced: Vec<_> = spliced.map(Value::from).collect();
        table.add_altered(&format!("{row}, spliced names"), "text", &spliced, &options);
    }

    /// The first words of one line's name with the last words of another's, at every cut.
    fn spliced_names(&self) -> impl Iterator<Item = String> {
        let words = |line: &Line| {
            line.name
                .split_whitespace()
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let mut spliced = Vec::new();
        for first in self.lines.iter().map(words) {
            for second in self
                .lines
                .iter()
                .map(words)
                .filter(|second| *second != first)
            {
                for head in 1..=first.len() {
                    let tails = (0..second.len()).map(|tail| &second[tail..]);
                    spliced.extend(tails.map(|tail| [&first[..head], tail].concat().join(" ")));
                }
            }
        }
        let is_a_name = |text: &str| {
            self.lines
                .iter()
                .any(|line| squeezed(&line.name).contains(&squeezed(text)))
        };
        spliced.into_iter().filter(move |text| !is_a_name(text))
    }
}

/// With either decimal mark.
fn prints_amount(text: &str, amount: f64) -> bool {
    let words = text.split(|c: char| !c.is_ascii_digit() && !".,-".contains(c));
    let readings = words.flat_map(|word| {
        let word = word.trim_matches(['.', ',']);
        [
            word.replace(',', ""),
            word.replace('.', "").replace(',', "."),
        ]
    });
    readings
        .flat_map(|reading| reading.parse::<f64>())
        .any(|printed| (printed - amount).abs() < 1e-6)
}

fn prints_day(text: &str, (year, month, day): Day) -> bool {
    let spellings = [
        format!("{day:02}.{month:02}.{year}"),
        format!("{day}.{month}.{year}"),
        format!("{year}-{month:02}-{day:02}"),
        format!("{year}{month:02}{day:02}"),
    ];
    spellings.iter().any(|spelling| text.contains(spelling))
}
