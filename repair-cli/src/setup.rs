//! The options that the commands which call a model share, and the extractor that they describe.

use std::env;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum, value_parser};
use repair_core::evaluate::Price;
use repair_core::provider::{Client, Model, Recorder, Recording};
use repair_core::{DateOrder, Extractor, Mode, OpenOptions};

use crate::files;

#[derive(Args)]
pub struct Setup {
    /// A JSON Schema of the record, or a schema that a Rust program has stored
    #[arg(short, long, value_name = "FILE")]
    pub schema: PathBuf,
    /// Show no progress and no summary
    #[arg(short, long)]
    pub quiet: bool,

    #[command(flatten)]
    client: ClientOptions,
    /// A model that takes a document over when the first keeps failing to answer
    #[arg(long, value_name = "PROVIDER/MODEL", help_heading = "Model")]
    fallback: Option<String>,
    /// Documents under way at once. Use 1 for a local server
    #[arg(
        short = 'j',
        long,
        value_name = "N",
        default_value_t = 4,
        help_heading = "Model"
    )]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    pub concurrency: u16,
    /// The most calls to start in a minute
    #[arg(long, value_name = "CALLS", help_heading = "Model")]
    per_minute: Option<NonZeroU32>,
    /// Add the model's replies to this file, and do not ask again for those that are in it
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    record: Option<PathBuf>,
    /// Take every reply from this recording, and call no model
    #[arg(long, value_name = "FILE", help_heading = "Model")]
    #[arg(conflicts_with_all = ["record", "model", "mode", "fallback"])]
    replay: Option<PathBuf>,

    /// A paragraph to add to the prompt
    #[arg(long, value_name = "TEXT", help_heading = "Reading")]
    instructions: Option<String>,
    /// Show the model the most similar of these labelled documents
    #[arg(long, value_name = "FILE", help_heading = "Reading")]
    approved: Option<PathBuf>,
    /// How the documents print 03/04/2026
    #[arg(long, value_name = "ORDER", help_heading = "Reading")]
    date_order: Option<OrderName>,
    /// Replies for each document [default: 3]
    #[arg(long, value_name = "N", help_heading = "Reading")]
    max_attempts: Option<NonZeroU32>,
    /// The first cap on a reply, which grows if a reply is cut off [default: 4096]
    #[arg(long, value_name = "TOKENS", help_heading = "Reading")]
    max_tokens: Option<NonZeroU32>,
    /// The most tokens to spend on one document
    #[arg(long, value_name = "TOKENS", help_heading = "Reading")]
    token_budget: Option<NonZeroU64>,
    /// Accept grounded values that cannot be checked, since OCR gave no text for an image or a scan
    #[arg(long, help_heading = "Files")]
    allow_unchecked: bool,

    /// Score each value by its log-probabilities. Training and calibration imply it, unless there are --samples
    #[arg(long, help_heading = "Confidence")]
    confidence: bool,
    /// Score each value by its agreement with this many more answers
    #[arg(long, value_name = "N", help_heading = "Confidence")]
    #[arg(value_parser = value_parser!(u32).range(1..=100))]
    samples: Option<u32>,
    /// Escalate each record that does not pass this gate
    #[arg(long, value_name = "FILE", help_heading = "Confidence")]
    gate: Option<PathBuf>,
}

/// The options that make a model's client.
#[derive(Args)]
pub struct ClientOptions {
    #[expect(clippy::doc_markdown, reason = "it is the help text")]
    /// The model, as in ollama/granite [default: $REPAIR_MODEL]
    #[arg(short, long, value_name = "PROVIDER/MODEL", help_heading = "Model")]
    model: Option<String>,
    /// How the model is held to the schema [default: native, else prompt]
    #[arg(long, help_heading = "Model")]
    mode: Option<ModeName>,
    /// The time that one call may take [default: 600]
    #[arg(long, value_name = "SECONDS", help_heading = "Model")]
    timeout: Option<NonZeroU32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModeName {
    Native,
    Tool,
    Prompt,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OrderName {
    Dmy,
    Mdy,
    Ymd,
}

impl From<OrderName> for DateOrder {
    fn from(name: OrderName) -> Self {
        match name {
            OrderName::Dmy => Self::DayFirst,
            OrderName::Mdy => Self::MonthFirst,
            OrderName::Ymd => Self::YearFirst,
        }
    }
}

impl ClientOptions {
    pub fn client(&self) -> Result<Client> {
        let name = self.model.clone().or(env::var("REPAIR_MODEL").ok());
        let name = name.filter(|name| !name.trim().is_empty()).context(
            "name a model with --model or REPAIR_MODEL, \
             as in anthropic/claude-sonnet-5-5 or ollama/granite",
        )?;
        Ok(with(self.client_of(&name)?, self.mode(), Client::mode))
    }

    pub fn mode(&self) -> Option<Mode> {
        self.mode.map(|mode| match mode {
            ModeName::Native => Mode::Native,
            ModeName::Tool => Mode::Tool,
            ModeName::Prompt => Mode::Prompt,
        })
    }

    /// The mode is left to the client, since another model may lack the one that was named.
    fn client_of(&self, name: &str) -> Result<Client> {
        let timeout = self.timeout.map(|it| Duration::from_secs(it.get().into()));
        Ok(with(Client::from_env(name)?, timeout, Client::timeout))
    }
}

impl Setup {
    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        let optional = [&self.replay, &self.approved, &self.gate];
        let all = optional.into_iter().flatten().chain([&self.schema]);
        all.map(PathBuf::as_path)
    }

    pub fn file_written(&self) -> Option<&Path> {
        self.record.as_deref()
    }

    pub fn model(&self) -> Result<Box<dyn Model>> {
        match &self.replay {
            Some(path) => Ok(Box::new(Recording::open(path)?)),
            None => self.recorded(self.client.client()?),
        }
    }

    fn fallback(&self) -> Result<Option<Box<dyn Model>>> {
        let model = |name| self.recorded(self.client.client_of(name)?);
        let fallback = self.fallback.as_deref().map(model).transpose();
        fallback.context("cannot use the fallback model")
    }

    fn recorded(&self, client: Client) -> Result<Box<dyn Model>> {
        Ok(match &self.record {
            Some(path) => Box::new(Recorder::resume(path, client)?),
            None => Box::new(client),
        })
    }

    pub fn extractor(&self, model: Box<dyn Model>, wants_scores: bool) -> Result<Extractor> {
        self.extractor_with(model, wants_scores, &OpenOptions::new())
    }

    /// The options are for the files that the labels of `--approved` name.
    pub fn extractor_with(
        &self,
        model: Box<dyn Model>,
        wants_scores: bool,
        opening: &OpenOptions,
    ) -> Result<Extractor> {
        let gate = self.gate.as_deref().map(|path| files::json("gate", path));
        let is_implied = wants_scores && self.samples.is_none() && model.has_log_probabilities();
        let mut it = Extractor::new(model)
            .parts_at_once(self.concurrency.into())
            .allow_unchecked(self.allow_unchecked)
            .confidence(self.confidence || is_implied);
        it = with(it, self.fallback()?, Extractor::fallback);
        it = with(it, self.samples, Extractor::samples);
        it = with(it, gate.transpose()?, Extractor::gate);
        it = with(it, self.instructions.clone(), Extractor::instructions);
        it = with(it, self.date_order.map(Into::into), Extractor::date_order);
        it = with(
            it,
            self.max_attempts.map(u32::from),
            Extractor::max_attempts,
        );
        it = with(it, self.max_tokens.map(u32::from), Extractor::max_tokens);
        it = with(
            it,
            self.token_budget.map(u64::from),
            Extractor::token_budget,
        );
        it = with(it, self.per_minute, |it, calls| {
            it.rate_limit(calls.get(), Duration::from_mins(1))
        });
        Ok(match &self.approved {
            Some(path) => it.approved_in_with(path, opening)?,
            None => it,
        })
    }
}

/// Applies an option that was given, and leaves the library's default otherwise.
pub fn with<B, V>(builder: B, option: Option<V>, set: impl FnOnce(B, V) -> B) -> B {
    match option {
        Some(value) => set(builder, value),
        None => builder,
    }
}

/// Parses a number between 0 and 1.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok().filter(|it| *it > 0.0 && *it <= 1.0);
    share.ok_or("it must be above 0 and at most 1, as 0.05 is for 5%")
}

/// Parses the dollars for a million tokens in and a million out.
pub fn price(text: &str) -> Result<Price, &'static str> {
    let dollars = |it: &str| {
        it.trim()
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite() && *it >= 0.0)
    };
    let both = text.split_once(',');
    let price = both
        .and_then(|(input, output)| Some(Price::per_million(dollars(input)?, dollars(output)?)));
    price.ok_or("it must be two amounts, as in 0.4,1.6")
}
