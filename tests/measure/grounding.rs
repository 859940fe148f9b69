//! Measures grounding on labelled receipts: `cargo run -p repair-tests --example grounding -- FILE`.
//!
//! Each line of FILE has `text` and `gold`, with `company`, `address`, `date` and `total` as printed.
//! Whether a value stands in its text is judged here by plain string search, without the library.

use std::collections::BTreeMap;
use std::error::Error;
use std::{env, fs};

use repair_core::{DateOrder, Extractable, ReadOptions};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Labelled {
    text: String,
    gold: BTreeMap<String, String>,
}

#[derive(Extractable)]
struct Receipt {
    #[extract(grounded)]
    company: Option<String>,
    #[extract(grounded)]
    address: Option<String>,
    #[extract(grounded, format = "date")]
    date: Option<String>,
    #[extract(grounded)]
    total: Option<f64>,
}

/// A gold value as a model should give it, and wrong ones near it that the text does not print.
struct Trial {
    right: Value,
    altered: Vec<Value>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args()
        .nth(1)
        .ok_or("name a file of labelled receipts")?;
    let file = fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?;
    let receipts = serde_json::Deserializer::from_str(file.trim_start_matches('\u{feff}'));
    let mut rows: BTreeMap<String, [usize; 5]> = BTreeMap::new();
    for receipt in receipts.into_iter() {
        let Labelled { text, gold } = receipt?;
        let options = ReadOptions::new()
            .source(&text)
            .date_order(DateOrder::DayFirst);
        for (field, printed) in gold {
            let is_grounded = |value: &Value| {
                Receipt::from_reply_with(&json!({&field: value}).to_string(), &options).is_ok()
            };
            let trial = match &*field {
                "date" => date_trial(&printed, &text),
                "total" => total_trial(&printed, &text),
                _ => text_trial(&printed, &text),
            };
            let mut counts = [1, 0, 0, 0, 0];
            if let Some(Trial { right, altered }) = trial {
                let passed: Vec<_> = altered.iter().filter(|value| is_grounded(value)).collect();
                let found = is_grounded(&right);
                counts = [
                    1,
                    1,
                    found.into(),
                    altered.len(),
                    altered.len() - passed.len(),
                ];
                if !found {
                    eprintln!("missed {field} {right}");
                }
                for value in passed {
                    eprintln!("passed {field} {value} for {right}");
                }
            }
            for name in [&*field, "~all"] {
                let row = rows.entry(name.to_owned()).or_default();
                row.iter_mut()
                    .zip(counts)
                    .for_each(|(sum, count)| *sum += count);
            }
        }
    }
    println!(
        "| Field | Gold | In the text | Found | Altered | Refused |\n{}|",
        "| --- ".repeat(6)
    );
    for (name, row) in rows {
        let cells = row.map(|count| count.to_string()).join(" | ");
        println!("| {} | {cells} |", name.trim_start_matches('~'));
    }
    Ok(())
}

fn squeezed(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_uppercase).collect()
}

/// A letter or digit changed at three places, a word cut at either end, and a word added or moved.
fn text_trial(printed: &str, text: &str) -> Option<Trial> {
    if printed.is_empty() || !squeezed(text).contains(&squeezed(printed)) {
        return None;
    }
    let places: Vec<_> = printed
        .match_indices(|c: char| c.is_ascii_alphanumeric())
        .collect();
    let replaced = |index: usize, by: &dyn Fn(&str) -> &'static str| {
        let (at, old) = places.get(index)?;
        Some(format!(
            "{}{}{}",
            &printed[..*at],
            by(old),
            &printed[at + 1..]
        ))
    };
    let other = |old: &str| match old {
        "7" => "1",
        "Q" => "X",
        _ if old.parse::<u8>().is_ok() => "7",
        _ => "Q",
    };
    let last = places.len().checked_sub(1)?;
    let changed = [0, last / 2, last].map(|index| replaced(index, &other));
    let rotated = printed
        .split_once(' ')
        .map(|(first, rest)| format!("{rest} {first}"));
    let changed = changed
        .into_iter()
        .chain([Some(format!("{printed} HOLDINGS")), rotated])
        .flatten();
    let unprinted = changed.filter(|value| !squeezed(text).contains(&squeezed(value)));
    // Taking off a one-letter word leaves a true quotation, so only longer words are cut.
    let is_inside_word = |a: usize, b: usize| b <= last && places[a].0 + 1 == places[b].0;
    let cuts = [
        (0, is_inside_word(0, 1)),
        (last, last > 0 && is_inside_word(last - 1, last)),
    ];
    let cut = cuts
        .into_iter()
        .filter(|cut| cut.1)
        .filter_map(|(index, _)| replaced(index, &|_| ""));
    Some(Trial {
        right: printed.into(),
        altered: unprinted.chain(cut).map(Value::from).collect(),
    })
}

/// Off by a cent, by one, by ten times and by its sign, and with a digit dropped or two swapped.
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
    let digits = format!("{total:.2}");
    let mut swapped: Vec<_> = digits.chars().collect();
    swapped.swap(digits.len() - 4, digits.len() - 2);
    let rewritten = [&digits[1..], &String::from_iter(swapped)].map(|text| text.parse().ok());
    let near = [total + 0.01, total + 1.0, total * 10.0, total / 10.0];
    let near = near
        .into_iter()
        .chain(rewritten.into_iter().flatten())
        .filter(|&value| !is_printed(value));
    let negated = Some(-total).filter(|_| !squeezed_signs(text).contains(&format!("-{digits}")));
    let rounded = |value: f64| format!("{value:.4}").parse::<f64>().ok().into();
    Some(Trial {
        right: total.into(),
        altered: near.chain(negated).map(rounded).collect(),
    })
}

fn squeezed_signs(text: &str) -> String {
    text.replace("RM", "").replace([' ', ',', '$'], "")
}

/// Another day, month or year, and the day and month swapped. Receipts print the day first.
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
    let iso = |(year, month, day)| Value::from(format!("{year}-{month:02}-{day:02}"));
    let near = [
        (year, month, day % 28 + 1),
        (year, month % 12 + 1, day.min(28)),
        (year + 1, month, day.min(28)),
        (year, day, month),
    ];
    let is_other = |date: &(_, _, _)| date.1 <= 12 && *date != (year, month, day);
    text.contains(printed).then(|| Trial {
        right: iso((year, month, day)),
        altered: near.into_iter().filter(is_other).map(iso).collect(),
    })
}
