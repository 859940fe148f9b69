//! Accounts for the rows of real statements: with the right reply, and with each row left out.
//!
//! usage: `rows STATEMENTS.jsonl [PROVIDER/MODEL [RECORDING [PART/PARTS]]]`
//!
//! A line of the file has `id`, `text`, `opening`, `closing` and `rows`, each with its `line`, `date`,
//! `text` and `amount`. Lines without `rows` are skipped. The replies are always made from those
//! labels. Only the question on lines goes to the model, or without one to a truthful stand-in.
//!
//! A question is paid for once: its answer is kept in RECORDING. So `1/3` to `3/3` can each do a
//! third of the statements, and a last run without a part prints the figures for all of them.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::sync::{Arc, Mutex};

use repair_core::provider::{BoxFuture, Client, Model, ModelError, Recorder, Retries};
use repair_core::{Expects, Extractor, Reply, Request, Schema, Usage};
use repair_tests::statement::asked_lines;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Clone, Deserialize)]
struct Statement {
    id: String,
    text: String,
    opening: Option<f64>,
    closing: Option<f64>,
    #[serde(default)]
    rows: Vec<Label>,
}

#[derive(Clone, Deserialize)]
struct Label {
    line: usize,
    date: String,
    text: String,
    amount: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    List,
    Record,
}

#[derive(Clone, Copy, Default)]
struct Share {
    hits: usize,
    all: usize,
}

#[derive(Default)]
struct Figures {
    right_and_valid: Share,
    left_out_and_valid: Share,
    /// Those of the runs with the right reply.
    questions: usize,
    question_tokens: u64,
    document_bytes: usize,
    question_bytes: usize,
}

/// The answers so far, by their questions, and how good they were.
#[derive(Default)]
struct Answers {
    replies: HashMap<String, Reply>,
    on_rows: Share,
    on_other_lines: Share,
}

/// Gives the labelled rows but one, and passes the question on lines to `model`.
#[derive(Clone)]
struct Labeller {
    statement: Arc<Statement>,
    form: Form,
    left_out: Option<usize>,
    model: Option<Arc<dyn Model>>,
    answers: Arc<Mutex<Answers>>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("name the file of statements")?;
    let model: Option<Arc<dyn Model>> = match (arguments.next(), arguments.next()) {
        (None, _) => None,
        (Some(name), recording) => {
            let client = Client::from_env(&name)?.body_field("temperature", 0);
            let recording = recording.unwrap_or_else(|| "rows.replies.jsonl".to_owned());
            Some(Arc::new(Recorder::resume(recording, client)?))
        }
    };
    let part = arguments.next().unwrap_or_else(|| "1/1".to_owned());
    let (part, parts) = part.split_once('/').ok_or("a part is written as 1/3")?;
    let (part, parts): (usize, usize) = (part.parse()?, parts.parse()?);

    let mut statements = Vec::<Statement>::new();
    for line in std::fs::read_to_string(path)?.lines() {
        statements.push(serde_json::from_str(line)?);
    }
    statements.retain(|statement| !statement.rows.is_empty());
    let answers = Arc::<Mutex<Answers>>::default();
    let mut figures = BTreeMap::<Form, Figures>::new();
    for statement in statements
        .into_iter()
        .skip(part.saturating_sub(1))
        .step_by(parts)
    {
        let statement = Arc::new(statement);
        for form in [Form::List, Form::Record] {
            let labeller = Labeller {
                statement: Arc::clone(&statement),
                form,
                left_out: None,
                model: model.clone(),
                answers: Arc::clone(&answers),
            };
            measure(&labeller, figures.entry(form).or_default()).await?;
        }
    }

    println!(
        "| Form | Right reply, valid | A row left out, valid | Questions | Their tokens | Their bytes, of the documents' |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (form, it) in figures {
        println!(
            "| {form:?} | {} | {} | {} | {} | {} of {} |",
            it.right_and_valid,
            it.left_out_and_valid,
            it.questions,
            it.question_tokens,
            it.question_bytes,
            it.document_bytes
        );
    }
    let answers = answers.lock().unwrap();
    let usage: Usage = answers.replies.values().map(|reply| reply.usage).sum();
    println!(
        "\n{} different questions, {} tokens",
        answers.replies.len(),
        usage.total()
    );
    println!("Right on the lines of rows: {}", answers.on_rows);
    println!("Right on other lines: {}", answers.on_other_lines);
    Ok(())
}

/// Runs one statement in one form: with the right reply, and then without each of its rows.
async fn measure(labeller: &Labeller, figures: &mut Figures) -> Result<(), Box<dyn Error>> {
    let Labeller {
        statement, form, ..
    } = labeller;
    let (fault, transcript) = run(labeller.clone()).await?;
    figures.right_and_valid.add(fault.is_none());
    if let Some(fault) = fault {
        eprintln!(
            "{} as a {form:?}, right and not valid: {fault}",
            statement.id
        );
    }
    figures.document_bytes += statement.text.len();
    for question in transcript.second_readings() {
        figures.questions += 1;
        figures.question_bytes += question.question.len();
        figures.question_tokens += question.reply.as_ref().map_or(0, |it| it.usage.total());
    }
    for (index, row) in statement.rows.iter().enumerate() {
        let left_out = Some(index);
        let (fault, _) = run(Labeller {
            left_out,
            ..labeller.clone()
        })
        .await?;
        figures.left_out_and_valid.add(fault.is_none());
        if fault.is_none() {
            eprintln!(
                "{} as a {form:?}, valid without line {}",
                statement.id, row.line
            );
        }
    }
    Ok(())
}

/// Why the result is not valid or not complete, if it is not. The record has no check on its sum,
/// which would notice a missing row by itself.
async fn run(
    labeller: Labeller,
) -> Result<(Option<String>, repair_core::Transcript), Box<dyn Error>> {
    let amount = json!({"type": ["number", "null"], "x-extract": "grounded(abs)"});
    let row = json!({
        "title": "Transaction",
        "description": "One booked movement of money on the account.",
        "type": "object",
        "properties": {
            "date": {"type": "string", "format": "date", "x-extract": "grounded"},
            "text": {"type": "string", "x-extract": "grounded"},
            "amount": {"type": "number", "description": "Negative for money that leaves the account.", "x-extract": "grounded(abs)"},
        },
        "required": ["date", "text", "amount"],
    });
    let (text, form) = (labeller.statement.text.clone(), labeller.form);
    let extractor = Extractor::new(labeller).retries(Retries::new(0));
    if form == Form::List {
        let listing = extractor
            .extract_all_json(&Schema::from_json_schema(&row.to_string())?, text)
            .await?;
        let failed = listing.failed.iter().map(ToString::to_string);
        let missed = listing.missed.iter().map(|it| format!("{it:?}"));
        let fault = failed.chain(missed).collect::<Vec<_>>().join("; ");
        return Ok((
            (!listing.is_complete()).then_some(fault),
            listing.transcript,
        ));
    }
    let record = json!({
        "title": "Statement",
        "type": "object",
        "properties": {"opening": amount, "transactions": {"type": "array", "items": row}, "closing": amount},
        "required": ["transactions"],
    });
    let outcome = extractor
        .extract_json(&Schema::from_json_schema(&record.to_string())?, text)
        .await?;
    Ok((
        outcome.case().map(ToString::to_string),
        outcome.transcript().clone(),
    ))
}

impl Labeller {
    /// The rows whose lines are shown, in the order and as often as they are.
    fn reply(&self, shown: &str) -> Value {
        let lines: Vec<_> = self.statement.text.split('\n').map(str::trim).collect();
        let mut shown = shown.split('\n').map(str::trim);
        let mut rows = Vec::new();
        for (index, row) in self.statement.rows.iter().enumerate() {
            let mut ahead = shown.clone();
            if ahead.any(|line| line == lines[row.line - 1]) {
                shown = ahead;
                if Some(index) != self.left_out {
                    rows.push(json!({"date": row.date, "text": row.text, "amount": row.amount}));
                }
            }
        }
        let Statement {
            opening, closing, ..
        } = *self.statement;
        match self.form {
            Form::List => rows.into(),
            Form::Record => json!({"opening": opening, "transactions": rows, "closing": closing}),
        }
    }

    async fn answer(&self, request: &Request) -> Result<Reply, ModelError> {
        let question = request.turns[0].text().into_owned();
        if let Some(known) = self.answers.lock().unwrap().replies.get(&question) {
            return Ok(known.clone());
        }
        let is_row = |line: usize| self.statement.rows.iter().any(|row| row.line == line);
        let asked = asked_lines(request).into_iter();
        let truth: Vec<_> = asked
            .map(|(line, _)| (format!("L{line}"), is_row(line)))
            .collect();
        let reply = match &self.model {
            Some(model) => model.complete(request).await?,
            None => Value::from_iter(truth.clone()).to_string().into(),
        };

        let given = <Value as repair_core::Extractable>::from_reply(&reply.text);
        let given = given.map(|parsed| parsed.value).unwrap_or_default();
        let mut answers = self.answers.lock().unwrap();
        for (key, is_row) in truth {
            let share = if is_row {
                &mut answers.on_rows
            } else {
                &mut answers.on_other_lines
            };
            share.add(given[&key] == is_row);
        }
        answers.replies.insert(question, reply.clone());
        Ok(reply)
    }
}

impl Model for Labeller {
    fn name(&self) -> &'static str {
        "measure/labels"
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            if request.expects == Expects::Lines {
                return self.answer(request).await;
            }
            Ok(self
                .reply(&request.document.text().unwrap_or_default())
                .to_string()
                .into())
        })
    }
}

impl Share {
    fn add(&mut self, is_hit: bool) {
        self.hits += usize::from(is_hit);
        self.all += 1;
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}", self.hits, self.all)
    }
}
