//! Takes invoices from `RabbitMQ`, and acknowledges each only when its outcome is durable.
//!
//! Start more workers to go faster, and kill any of them at any time: the broker gives what a dead
//! worker held to another. An outcome can then come twice, under the same message id.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::Parser;
use futures_util::TryStreamExt;
use lapin::message::Delivery;
use lapin::options::{
    BasicAckOptions, BasicConsumeOptions, BasicPublishOptions, BasicQosOptions,
    ConfirmSelectOptions, QueueDeclareOptions,
};
use lapin::types::{FieldTable, ShortString};
use lapin::{BasicProperties, Channel, Confirmation, Connection, ConnectionProperties};
use repair_core::dead_letter::Amqp;
use repair_core::provider::{Fault, ModelError};
use repair_core::{Document, ErrorKind, Extractor, Outcome};
use repair_examples::records::Invoice;
use repair_examples::{input, report, show};
use serde_json::json;

const PERSISTENT: u8 = 2;
const PAUSE: Duration = Duration::from_secs(2);

/// Extracts invoices from the queue QUEUE on the broker at `AMQP_URL`.
///
/// Valid records go to QUEUE.records, cases to QUEUE.dead-letters, and messages that no model
/// can take to QUEUE.rejected.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value = "invoices")]
    queue: String,
    /// How many documents this worker has under way at once
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,
    /// Put these text files on the queue, and exit
    #[arg(long, value_name = "FILE", num_args = 1..)]
    send: Vec<PathBuf>,
}

struct Broker {
    channel: Channel,
    queue: String,
}

fn main() -> ExitCode {
    show::ending(run())
}

#[tokio::main]
async fn run() -> anyhow::Result<()> {
    let Arguments {
        queue,
        concurrency,
        send,
    } = Arguments::parse();
    let url =
        std::env::var("AMQP_URL").context("set AMQP_URL, as in amqp://user:password@localhost")?;
    let dead_letters = Amqp::new(&url, &format!("{queue}.dead-letters"))?;
    dead_letters.connect().await?;
    if !send.is_empty() {
        return Broker::connect(&url, &queue).await?.send(&send).await;
    }

    let extractor = Extractor::new(repair_examples::model()?).dead_letters(dead_letters);
    loop {
        // When this ends, the channel closes and the broker takes back what was not acknowledged.
        let work = async {
            Broker::connect(&url, &queue)
                .await?
                .work(&extractor, concurrency)
                .await
        };
        match work.await {
            Err(error) if error.downcast_ref().is_some_and(is_lasting) => return Err(error),
            Err(error) => eprintln!("{}; starting again", show::plain(&error.to_string())),
            Ok(()) => eprintln!("the queue was deleted; starting again"),
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// A wrong key or a spent quota needs a person, so the worker stops.
fn is_lasting(error: &repair_core::Error) -> bool {
    error.kind() != ErrorKind::Store && !error.model_error().is_some_and(ModelError::is_passing)
}

/// To retry such a document would stop each worker in turn.
fn lies_in_the_document(error: &ModelError) -> bool {
    matches!(
        error.fault(),
        Fault::ContextOverflow | Fault::InvalidRequest
    )
}

impl Broker {
    async fn connect(url: &str, queue: &str) -> anyhow::Result<Self> {
        let connection = Connection::connect(url, ConnectionProperties::default()).await?;
        let channel = connection.create_channel().await?;
        channel
            .confirm_select(ConfirmSelectOptions::default())
            .await?;
        for suffix in ["", ".records", ".rejected"] {
            let name = format!("{queue}{suffix}").into();
            channel
                .queue_declare(name, QueueDeclareOptions::durable(), FieldTable::default())
                .await?;
        }
        Ok(Self {
            channel,
            queue: queue.to_owned(),
        })
    }

    async fn send(&self, files: &[PathBuf]) -> anyhow::Result<()> {
        for file in files {
            let document = input::document(Some(file))?;
            let text = document
                .text()
                .with_context(|| format!("{} is not text", file.display()))?;
            self.publish("", document.id.as_deref(), text.as_bytes())
                .await?;
        }
        eprintln!("{} sent to {}", files.len(), self.queue);
        Ok(())
    }

    async fn work(&self, extractor: &Extractor, concurrency: u16) -> anyhow::Result<()> {
        self.channel
            .basic_qos(concurrency, BasicQosOptions::default())
            .await?;
        let (queue, options) = (self.queue.as_str().into(), BasicConsumeOptions::default());
        let deliveries = self
            .channel
            .basic_consume(queue, "".into(), options, FieldTable::default())
            .await?;
        eprintln!("waiting for documents on {}", self.queue);
        let handle = async |delivery: Delivery| {
            let id = delivery
                .properties
                .message_id()
                .as_ref()
                .map(ShortString::as_str);
            let ending = self.make_durable(extractor, id, &delivery.data).await?;
            delivery.ack(BasicAckOptions::default()).await?;
            eprintln!(
                "{}",
                report::one_line(&format!("{}: {ending}", id.unwrap_or("(no id)")))
            );
            Ok(())
        };
        deliveries
            .map_err(|error| anyhow!(error))
            .try_for_each_concurrent(None, handle)
            .await
    }

    /// Returns once the broker has confirmed the document's outcome, and says what that was.
    async fn make_durable(
        &self,
        extractor: &Extractor,
        id: Option<&str>,
        body: &[u8],
    ) -> anyhow::Result<String> {
        let reject = async |why: String| {
            self.publish(".rejected", id, body).await?;
            Ok(format!("rejected: {why}"))
        };
        let Ok(text) = str::from_utf8(body) else {
            return reject("it is not text in UTF-8".into()).await;
        };
        let mut document = Document::from(text);
        document.id = id.map(str::to_owned);
        match extractor.extract::<Invoice>(document).await {
            Ok(Outcome::Valid(done)) => {
                let row = json!({ "id": id, "record": done.value }).to_string();
                self.publish(".records", id, row.as_bytes()).await?;
                Ok("valid".into())
            }
            // The extractor has written the dead letter.
            Ok(Outcome::Escalated(case) | Outcome::Quarantined(case)) => Ok(case.to_string()),
            Err(error)
                if error.model_error().is_some_and(lies_in_the_document)
                    || is_too_large(&error) =>
            {
                reject(error.to_string()).await
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn publish(&self, suffix: &str, id: Option<&str>, body: &[u8]) -> anyhow::Result<()> {
        let queue = format!("{}{suffix}", self.queue);
        let mut properties = BasicProperties::default().with_delivery_mode(PERSISTENT);
        if let Some(id) = id {
            properties = properties.with_message_id(id.into());
        }
        let options = BasicPublishOptions {
            mandatory: true,
            ..BasicPublishOptions::default()
        };
        let sent =
            self.channel
                .basic_publish("".into(), queue.as_str().into(), options, body, properties);
        ensure!(
            matches!(sent.await?.await?, Confirmation::Ack(None)),
            "{queue} did not take a message"
        );
        Ok(())
    }
}

/// A letter repeats its document, so it can pass a size limit that the document did not.
fn is_too_large(error: &repair_core::Error) -> bool {
    use repair_core::dead_letter::{Error, ErrorKind};
    error.get_ref().downcast_ref().map(Error::kind) == Some(ErrorKind::TooLarge)
}
