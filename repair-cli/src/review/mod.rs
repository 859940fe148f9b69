//! `repair review`.

mod address;

use std::collections::HashSet;
use std::error::Error;
use std::future::ready;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use repair_core::Extractor;
use repair_core::provider::Scripted;
use repair_core::review::{Decision, Delivery, Query, Review, Verdict};
use repair_review::Page;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use crate::output::{Destination, Earlier, Output, Row};
use crate::setup::{OrderName, with};
use crate::store::StoreAddress;
use crate::terminal::note;
use crate::{Exit, files, signals};

/// Each reading of a broker takes every letter, and gives it back.
const READ_BROKER_EVERY: Duration = Duration::from_mins(1);

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// The file or URL that `repair extract --dead-letters` wrote to. With PostgreSQL, decisions,
    /// drafts and claims are kept there too, and any number of servers can share them
    #[allow(clippy::doc_markdown, reason = "it is the help text")]
    letters: StoreAddress,
    /// The schema that the letters were extracted with
    #[arg(short, long, value_name = "FILE")]
    schema: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Where the decisions and labels.jsonl are kept [default: LETTERS.review, for a file]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// How the documents print 03/04/2026
    #[arg(long, value_name = "ORDER")]
    date_order: Option<OrderName>,
    /// How long a decision can be undone, before it is written
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    undo: u32,
    /// How long a letter stays with a reviewer who is no longer heard from
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    claim: u32,
    /// The gate that you train on the labels. Labels that came after it count as new [default: FOLDER/gate.json]
    #[arg(long, value_name = "FILE")]
    gate: Option<PathBuf>,
    /// How many new labels make it worth training again [default: half of the gate's, at least 30]
    #[arg(long, value_name = "LABELS")]
    train_after: Option<usize>,
    /// A folder in which to look for the files that their letters were too small to hold
    #[arg(long, value_name = "FOLDER")]
    originals: Vec<PathBuf>,
    /// The port to serve on [default: the last one, or a free one]
    #[arg(short, long)]
    port: Option<u16>,
    /// The address to serve on. The page speaks plain HTTP: beyond loopback, put TLS in front
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// A name that the page is reached by, as through a proxy
    #[arg(long, value_name = "NAME")]
    host: Vec<String>,
}

/// Writes decisions, and ends the command if it cannot.
struct DecisionWriter {
    output: Output,
    written: HashSet<String>,
    failures: mpsc::UnboundedSender<anyhow::Error>,
}

impl ReviewArgs {
    pub async fn run(self) -> Result<Exit> {
        let folder = self.folder()?;
        let review = self.open(&folder).await?;
        Self::describe_queue(&review).await?;
        let (failures, mut failed) = mpsc::unbounded_channel();
        let writer = Arc::new(Mutex::new(DecisionWriter {
            output: self.destination.open(review.schema(), Earlier::Keep)?,
            written: HashSet::new(),
            failures,
        }));
        let hand_over = move |delivery| {
            let mut writer = writer.lock().unwrap_or_else(PoisonError::into_inner);
            ready(writer.take(delivery))
        };

        let page = Page::new(review.clone(), hand_over.clone())?;
        let page = self.host.iter().fold(page, Page::host);
        let mut page = self.originals.iter().fold(page, Page::originals_in);
        if self.is_on_broker()? {
            page = page.refresh_every(READ_BROKER_EVERY);
        }
        let (page, listener) = address::bind(page, &folder, self.bind, self.port).await?;
        tokio::select! {
            // Ctrl-C is caught before the address is printed.
            biased;
            interrupted = signals::stop_requested() => interrupted?,
            Some(error) = failed.recv() => return Err(error),
            served = page.serve_on(listener) => served.context("cannot serve the page")?,
        }

        // With the page gone, nobody can undo what is still waiting.
        let review = review.undo_window(Duration::ZERO);
        let left = review.deliver(hand_over).await?.left;
        if let Ok(error) = failed.try_recv() {
            return Err(error);
        }
        for letter in &left {
            note(format_args!("error: {letter}"));
        }
        Ok(if left.is_empty() {
            Exit::Success
        } else {
            Exit::Failed
        })
    }

    fn folder(&self) -> Result<PathBuf> {
        let beside = self
            .letters
            .path()
            .map(|it| it.with_added_extension("review"));
        let folder = self.folder.clone().or(beside);
        folder.context("letters on a server need --folder, to say where the labels go")
    }

    fn is_on_broker(&self) -> Result<bool> {
        Ok(self.letters.path().is_none() && self.letters.postgres()?.is_none())
    }

    async fn open(&self, folder: &Path) -> Result<Review<Value>> {
        let schema = files::schema(&self.schema)?;
        let output = self.destination.output.as_deref();
        let read: Vec<_> = self
            .letters
            .path()
            .into_iter()
            .chain([&*self.schema])
            .collect();
        files::check_writable(output.as_slice(), &read)?;
        let order = self.date_order.map(Into::into);
        let rules = with(
            Extractor::new(Scripted::default()),
            order,
            Extractor::date_order,
        );
        let mut review = Review::open_json(&schema, self.letters.open_existing().await?, folder)?;
        if let Some(database) = self.letters.postgres()? {
            review = review.in_postgres(&database);
        }
        let review = self.gate.iter().fold(review, Review::gate_file);
        let review = self
            .train_after
            .into_iter()
            .fold(review, Review::train_after);
        let [undo, claim] = [self.undo, self.claim].map(|it| Duration::from_secs(it.into()));
        Ok(review.rules_of(&rules).undo_window(undo).claim_for(claim))
    }

    async fn describe_queue(review: &Review<Value>) -> Result<()> {
        let queue = review.queue(&Query::all()).await?;
        let name = review.schema().name();
        let labels = review.labels();
        note(format_args!(
            "Letters of {name} that wait: {}",
            queue.waiting
        ));
        if queue.passed_over > 0 {
            note(format_args!(
                "warning: letters of other schemas, which are passed over: {}",
                queue.passed_over
            ));
        }
        if queue.unreadable > 0 {
            note(format_args!(
                "warning: lines that are not letters: {}",
                queue.unreadable
            ));
        }
        note(format_args!(
            "Approved records also become labels in {}. Ctrl-C ends the review.",
            labels.display()
        ));
        Ok(())
    }
}

impl DecisionWriter {
    fn take(&mut self, delivery: Delivery<Value>) -> Result<(), Box<dyn Error + Send + Sync>> {
        self.write(delivery).map_err(|error| {
            let message = format!("{error:#}");
            _ = self.failures.send(error);
            message.into()
        })
    }

    fn write(&mut self, delivery: Delivery<Value>) -> Result<()> {
        let decision = delivery.decision;
        // Ctrl-C may have cut the page's own delivery short, after the row was written.
        if self.written.contains(&decision.id) {
            return Ok(());
        }
        let (status, record) = match delivery.verdict {
            Verdict::Approved(record) => ("approved", Some(record)),
            Verdict::Amended(record) => ("amended", Some(record)),
            Verdict::Rejected => ("rejected", None),
            Verdict::Withdrawn => ("withdrawn", None),
            _ => bail!("the decision {} needs a later release", decision.id),
        };
        let waivers = decision.waivers.iter();
        let waived = waivers.clone().map(|it| it.issue.to_string());
        let mut details = Map::new();
        details.insert("decision".to_owned(), decision.id.as_str().into());
        details.insert("who".to_owned(), decision.who.as_str().into());
        details.insert("waived".to_owned(), waived.collect());
        if !decision.waivers.is_empty() {
            let reasons = waivers.map(|it| it.reason.as_str());
            details.insert("waiver_reasons".to_owned(), reasons.collect());
        }
        if let Some((item, stretch)) = decision.item.as_ref().zip(decision.stretch.as_ref()) {
            let span = [stretch.start, stretch.end];
            details.insert("item".to_owned(), json!({"text": item, "span": span}));
        }
        self.output.write(&[Row {
            reason: reason(&decision),
            id: decision.document_id.unwrap_or(decision.event_id),
            status,
            record,
            warnings: Vec::new(),
            details,
        }])?;
        self.output.sync()?;
        self.written.insert(decision.id);
        Ok(())
    }
}

/// All that the person gave as reasons, since a table has no other column for them. With no record
/// to show it, this also says which item of a list was meant.
fn reason(decision: &Decision) -> Option<String> {
    let item = decision.item.iter().filter(|_| decision.record.is_none());
    let why = Some(decision.why.clone()).filter(|why| !why.is_empty());
    let waivers = decision.waivers.iter();
    let waivers = waivers.map(|it| format!("waived at {}: {}", it.issue.path(), it.reason));
    let reasons = item
        .map(|item| format!("item {item}"))
        .chain(why)
        .chain(waivers);
    reasons.reduce(|all, next| format!("{all}; {next}"))
}
