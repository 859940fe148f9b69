//! The sets of labelled documents, and what a gate does on them.

use std::error::Error;
use std::fmt;

use jiff::civil::Date;
use repair_core::evaluate::{Labelled, Options, Report, TrainOptions, Training};
use repair_core::provider::Model;
use repair_core::{DateOrder, Extractable, Extractor, ReadOptions, Schema};
use serde_json::{Value, json};

pub type Fallible<T> = Result<T, Box<dyn Error>>;

pub const MAX_ERROR: f64 = 0.1;

pub struct DataSet {
    pub schema: Schema,
    pub labelled: Vec<Labelled>,
    date_order: Option<DateOrder>,
    /// The fields that are compared by their letters and digits alone.
    texts: &'static [&'static str],
}

impl DataSet {
    /// Without the few receipts whose label lacks a value.
    pub fn receipts(folder: &str) -> Fallible<Self> {
        let options = ReadOptions::new().date_order(DateOrder::DayFirst);
        let typed = |mut receipt: Labelled| {
            let record = &mut receipt.record;
            let date = json!(record["date"].as_str()?.trim_matches(['(', ')'])).to_string();
            record["date"] = json!(Date::from_reply_with(&date, &options).ok()?.value);
            let is_numeral = |c: &char| c.is_ascii_digit() || *c == '.';
            let total: String = record["total"]
                .as_str()?
                .chars()
                .filter(is_numeral)
                .collect();
            record["total"] = json!(total.parse::<f64>().ok()?);
            let is_whole = ["company", "address"]
                .iter()
                .all(|it| !letters(&record[it]).is_empty());
            is_whole.then_some(receipt)
        };
        let labelled = Labelled::read(format!("{folder}/sroie.jsonl"))?;
        Ok(Self {
            schema: Schema::from_json_schema(include_str!("../receipt.schema.json"))?,
            labelled: labelled.into_iter().filter_map(typed).collect(),
            date_order: Some(DateOrder::DayFirst),
            texts: &["company", "address"],
        })
    }

    pub fn forms(folder: &str) -> Fallible<Self> {
        Ok(Self {
            schema: Schema::from_json_schema(include_str!("form.schema.json"))?,
            labelled: Labelled::read(format!("{folder}/forms.jsonl"))?,
            date_order: Some(DateOrder::MonthFirst),
            texts: &["contract_number", "advertiser"],
        })
    }

    pub fn trades(folder: &str) -> Fallible<Self> {
        Ok(Self {
            schema: Schema::from_json_schema(include_str!("trade.schema.json"))?,
            labelled: Labelled::read(format!("{folder}/trades.jsonl"))?,
            date_order: None,
            texts: &["isin", "name"],
        })
    }

    pub fn extractor(&self, model: impl Model + 'static) -> Extractor {
        match self.date_order {
            Some(order) => Extractor::new(model).date_order(order),
            None => Extractor::new(model),
        }
    }

    pub async fn train(
        &self,
        extractor: &Extractor,
        labelled: &[Labelled],
        options: TrainOptions,
    ) -> Fallible<Training> {
        let options = options.evaluation(self.comparisons());
        Ok(extractor
            .train_json(&self.schema, labelled, options)
            .await?)
    }

    pub async fn evaluate(&self, extractor: &Extractor, labelled: &[Labelled]) -> Fallible<Report> {
        Ok(extractor
            .evaluate_json(&self.schema, labelled, 4, self.comparisons())
            .await?)
    }

    fn comparisons(&self) -> Options {
        let by_letters =
            |options: Options, path: &&str| options.compare(*path, |a, b| letters(a) == letters(b));
        self.texts.iter().fold(Options::new(), by_letters)
    }
}

/// The letters and digits of a text, in upper case.
pub fn letters(text: &Value) -> String {
    let all = text.as_str().unwrap_or_default().chars();
    all.filter(|c| c.is_alphanumeric())
        .flat_map(char::to_uppercase)
        .collect()
}

/// A row of a table of gates.
pub struct GateRow<'a>(pub &'a str, pub &'a Report);

impl GateRow<'_> {
    pub const HEAD: &'static str =
        "| | Pass | Wrong among them | Calls | Tokens |\n| --- | --- | --- | --- | --- |";
}

impl fmt::Display for GateRow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(name, report) = self;
        write!(
            f,
            "| {name} | {} of {} | {} | {} | {} |",
            report.valid(),
            report.documents(),
            report.valid_but_wrong(),
            report.calls(),
            report.usage().total()
        )
    }
}

/// Trains a gate and prints its row for the `unseen` documents.
pub async fn print_trained(
    set: &DataSet,
    extractor: &Extractor,
    (labels, unseen): (&[Labelled], &[Labelled]),
    skips_model: bool,
) -> Fallible<Training> {
    let name = if skips_model {
        "Trained, and may skip the model"
    } else {
        "Trained"
    };
    let options = TrainOptions::new(MAX_ERROR).skip_model(skips_model);
    let training = set.train(extractor, labels, options).await?;
    match &training.gate {
        Ok(gate) => {
            let report = set
                .evaluate(&extractor.clone().gate(gate.clone()), unseen)
                .await?;
            println!("{}", GateRow(name, &report));
        }
        Err(error) => println!("| {name} | No gate: {error} | | | |"),
    }
    Ok(training)
}
