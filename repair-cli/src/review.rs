//! `repair review`.

use std::collections::HashSet;
use std::error::Error;
use std::future::ready;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use repair_core::Extractor;
use repair_core::dead_letter::Jsonl;
use repair_core::provider::Scripted;
use repair_core::review::{Delivery, Query, Review, Verdict};
use repair_review::Page;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::output::{Destination, Earlier, Output, Row};
use crate::setup::{OrderName, with};
use crate::terminal::note;
use crate::{Exit, files};

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// The file that `repair extract --dead-letters` wrote
    letters: PathBuf,
    /// The schema that the letters were extracted with
    #[arg(short, long, value_name = "FILE")]
    schema: PathBuf,
    #[command(flatten)]
    destination: Destination,
    /// Where the decisions and labels.jsonl are kept [default: LETTERS.review]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// How the documents print 03/04/2026
    #[arg(long, value_name = "ORDER")]
    date_order: Option<OrderName>,
    /// How long a decision can be undone, before it is written
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    undo: u32,
    /// The port to serve on [default: a free one]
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
        let review = self.open()?;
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
        let address = (self.bind, self.port.unwrap_or(0));
        tokio::select! {
            // Ctrl-C is caught before the address is printed.
            biased;
            interrupted = tokio::signal::ctrl_c() => interrupted?,
            Some(error) = failed.recv() => return Err(error),
            served = page.serve(address) => served.context("cannot serve the page")?,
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

    fn open(&self) -> Result<Review<Value>> {
        let schema = files::schema(&self.schema)?;
        let output = self.destination.output.as_deref();
        files::check_writable(output.as_slice(), &[&self.letters, &self.schema])?;
        // Opening the store would create a file whose name is mistyped.
        Jsonl::read(&self.letters)?;
        let beside = || self.letters.with_added_extension("review");
        let folder = self.folder.clone().unwrap_or_else(beside);
        let order = self.date_order.map(Into::into);
        let rules = with(
            Extractor::new(Scripted::default()),
            order,
            Extractor::date_order,
        );
        let review = Review::open_json(&schema, Jsonl::open(&self.letters)?, folder)?;
        let window = Duration::from_secs(self.undo.into());
        Ok(review.rules_of(&rules).undo_window(window))
    }

    async fn describe_queue(review: &Review<Value>) -> Result<()> {
        let queue = review.queue(&Query::all()).await?;
        let name = review.schema().name();
        let labels = review.labels();
        note(format_args!(
            "Letters of {name} that wait: {}",
            queue.waiting
        ));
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
        let waived = decision.waivers.iter().map(|it| it.issue.to_string());
        let details = [
            ("decision", decision.id.as_str().into()),
            ("who", decision.who.into()),
            ("waived", waived.collect::<Value>()),
        ];
        self.output.write(&[Row {
            id: decision.document_id.unwrap_or(decision.event_id),
            status,
            reason: Some(decision.why).filter(|why| !why.is_empty()),
            record,
            warnings: Vec::new(),
            details: details
                .map(|(key, it)| (key.to_owned(), it))
                .into_iter()
                .collect(),
        }])?;
        self.output.sync()?;
        self.written.insert(decision.id);
        Ok(())
    }
}
