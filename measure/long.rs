//! Measures a real model on a long list, and on agreements that are read whole or in parts.
//!
//! usage: `long PROVIDER/MODEL RECORDING list [ROWS [MAX_TOKENS]]`
//!        `long PROVIDER/MODEL RECORDING agreements FILE WINDOW [FIRST_DOCUMENTS]`
//!
//! Replies are added to the recording, so a run that was stopped goes on where it was. A lower cap
//! gives a list shorter parts.

use std::collections::HashMap;
use std::error::Error;
use std::fmt::Write;
use std::time::Duration;

use jiff::civil::Date;
use repair_core::provider::{Client, Recorder};
use repair_core::{Extractable, Extractor, Transcript};
use serde::Deserialize;

type Failure = Box<dyn Error>;

const USAGE: &str = "usage: long PROVIDER/MODEL RECORDING (list [ROWS [MAX_TOKENS]] | agreements FILE WINDOW [FIRST_DOCUMENTS])";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Extractable)]
struct Stock {
    /// The heading that the row stands under.
    #[extract(grounded)]
    room: String,
    #[extract(grounded)]
    item: String,
    #[extract(grounded)]
    count: u32,
}

#[derive(Debug, Extractable, Deserialize)]
struct Agreement {
    /// The day on which the agreement takes effect.
    #[extract(grounded)]
    effective_date: Date,
    /// The name of the state whose law governs the agreement.
    #[extract(grounded)]
    jurisdiction: String,
    /// The names of the companies and people who make the agreement.
    #[extract(grounded)]
    parties: Vec<String>,
}

#[derive(Deserialize)]
struct Labelled {
    id: String,
    text: String,
    record: Agreement,
}

#[tokio::main]
async fn main() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [model, recording, kind, rest @ ..] = &arguments[..] else {
        return Err(USAGE.into());
    };
    let mut client = Client::from_env(model)?.timeout(Duration::from_mins(30));
    if let Some(window) = rest.get(1).filter(|_| kind == "agreements") {
        client = client.window(window.parse()?);
    }
    let extractor = Extractor::new(Recorder::resume(recording, client)?)
        .parts_at_once(1)
        .on_progress(|_, it| eprintln!("  {} of {} bytes", it.read, it.total));
    let number = |at: usize, default| rest.get(at).map_or(Ok(default), |it| it.parse());
    match (&**kind, rest.first()) {
        ("list", _) => {
            let extractor = extractor.max_tokens(number(1, 4096)?.try_into()?);
            list(&extractor, number(0, 150)?).await
        }
        ("agreements", Some(file)) => agreements(&extractor, file, number(2, usize::MAX)?).await,
        _ => Err(USAGE.into()),
    }
}

/// Rows under five headings, with a twin now and then.
fn inventory(count: usize) -> (Vec<Stock>, String) {
    let [rooms, kinds, things] = [
        "Attic Cellar Garage Kitchen Office",
        "red blue green black white small large old new steel oak glass",
        "box lamp chair cup rope brush clock plate bag hook key jar mat pan nail",
    ]
    .map(|words| words.split(' ').collect::<Vec<_>>());
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut rows, mut text) = (
        Vec::<Stock>::new(),
        "Inventory\n\nItem          Count\n".to_owned(),
    );
    for at in 0..count {
        let room = rooms[at * rooms.len() / count];
        let above = rows.last().filter(|above| above.room == room);
        if above.is_none() {
            _ = writeln!(text, "\n## {room}");
        }
        let row = above
            .filter(|_| at % 37 == 36)
            .cloned()
            .unwrap_or_else(|| Stock {
                room: room.to_owned(),
                item: [&kinds, &things]
                    .map(|words| words[rng.usize(..words.len())])
                    .join(" "),
                count: rng.u32(1..100),
            });
        _ = writeln!(text, "{:14}{:5}", row.item, row.count);
        rows.push(row);
    }
    (rows, text)
}

async fn list(extractor: &Extractor, count: usize) -> Result<(), Failure> {
    let (rows, text) = inventory(count);
    let listing = extractor.extract_all::<Stock>(&text).await?;
    let mut left = HashMap::<_, usize>::new();
    for row in &rows {
        *left.entry(row).or_default() += 1;
    }
    let mut right = 0;
    for item in &listing.items {
        match left.get_mut(&item.value).filter(|left| **left > 0) {
            Some(left) => (*left, right) = (*left - 1, right + 1),
            None => println!("wrong: {:?}", item.value),
        }
    }
    for case in &listing.failed {
        println!("failed: {case}");
    }
    for missed in &listing.missed {
        println!(
            "missed: {}: {:?}",
            missed.reason,
            &text[missed.span.clone()]
        );
    }
    let is_same = listing.items.iter().map(|item| &item.value).eq(&rows);
    println!(
        "{count} rows: {right} right, {} valid but wrong, {} failed, {} stretches missed; {:?}; all in order: {is_same}",
        listing.items.len() - right,
        listing.failed.len(),
        listing.missed.len(),
        listing.completeness(),
    );
    println!("{}", Cost::of(&listing.transcript));
    Ok(())
}

async fn agreements(extractor: &Extractor, file: &str, first: usize) -> Result<(), Failure> {
    // The answer is short, and Ollama would make room for the whole default cap.
    let extractor = extractor.clone().max_tokens(300);
    let (mut documents, mut valid, mut wrong, mut fields) = (0, 0, 0, [0; 3]);
    let mut cost = Cost::default();
    for line in std::fs::read_to_string(file)?.lines().take(first) {
        let Labelled { id, text, record } = serde_json::from_str(line)?;
        documents += 1;
        let outcome = match extractor.extract::<Agreement>(text).await {
            Ok(outcome) => outcome,
            Err(error) => {
                println!("{id}: {error}");
                error.transcript().into_iter().for_each(|it| cost.add(it));
                continue;
            }
        };
        cost.add(outcome.transcript());
        let (ending, value) = match outcome.into_result() {
            Ok(done) => (None, Some(done.value)),
            Err(case) => (Some(case.to_string()), case.value),
        };
        let marks = value.as_ref().map_or([false; 3], |it| mark(it, &record));
        valid += usize::from(ending.is_none());
        wrong += usize::from(ending.is_none() && marks.contains(&false));
        for (count, is_right) in fields.iter_mut().zip(marks) {
            *count += usize::from(is_right);
        }
        println!(
            "{id}: {}; {marks:?}; {value:?}",
            ending.as_deref().unwrap_or("valid")
        );
    }
    println!(
        "{documents} documents: {valid} valid, {wrong} of them wrong; right in records and typed cases: date, law, parties {fields:?}\n{cost}"
    );
    Ok(())
}

/// The labels shorten names, so a name is right if it has the label's letters up to its last word.
fn mark(read: &Agreement, label: &Agreement) -> [bool; 3] {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let is_read = |party: &String| {
        let stem = letters(party.rsplit_once(' ').map_or(party, |(stem, _)| stem));
        read.parties
            .iter()
            .any(|name| letters(name).contains(&stem))
    };
    [
        read.effective_date == label.effective_date,
        letters(&read.jurisdiction).contains(&letters(&label.jurisdiction)),
        read.parties.len() == label.parties.len() && label.parties.iter().all(is_read),
    ]
}

#[derive(Default)]
struct Cost {
    calls: usize,
    usage: repair_core::Usage,
}

impl Cost {
    fn of(transcript: &Transcript) -> Self {
        let mut cost = Self::default();
        cost.add(transcript);
        cost
    }

    fn add(&mut self, transcript: &Transcript) {
        for one in transcript.parts().iter().chain([transcript]) {
            let asked = one
                .attempts()
                .iter()
                .filter(|it| it.reply.usage.total() > 0);
            self.calls += asked.count() + one.second_readings().len();
        }
        self.usage += transcript.usage();
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (input, output) = (self.usage.input_tokens, self.usage.output_tokens);
        write!(f, "{} calls, {input} tokens in, {output} out", self.calls)
    }
}
