//! `repair enqueue` and `repair worker`, which share the documents of a job among machines.

mod document;
mod enqueue;
mod run;

use std::env;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use repair_core::Schema;
use repair_core::dead_letter::{Error, ErrorKind};
use repair_core::worker::DocumentQueue;

pub use self::enqueue::EnqueueArgs;
pub use self::run::WorkerArgs;
use crate::store::{ServerUrl, broker_and_queue};
use crate::terminal::note;

/// Between two tries to reach a server.
const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
struct QueueOption {
    #[expect(clippy::doc_markdown, reason = "it is the help text")]
    /// The queue, as in amqp://user:password@host?queue=documents [default: $REPAIR_QUEUE]
    #[arg(long, value_name = "URL")]
    queue: Option<String>,
}

impl QueueOption {
    async fn open(&self, schema: &Schema) -> Result<DocumentQueue> {
        let url = url_in(self.queue.as_deref(), "REPAIR_QUEUE", &["amqp", "amqps"]).context(
            "name the queue with --queue or REPAIR_QUEUE, as in amqp://user:password@localhost",
        )?;
        let (broker, name) = broker_and_queue(&url, "documents")?;
        let queue = DocumentQueue::new(&broker, &name, schema)?;
        queue.connect().await?;
        Ok(queue)
    }
}

/// The URL in an option or else in a variable, if it has one of the schemes.
fn url_in(option: Option<&str>, variable: &str, schemes: &[&str]) -> Option<ServerUrl> {
    let text = option
        .map(str::to_owned)
        .or_else(|| env::var(variable).ok())?;
    ServerUrl::parse(&text).filter(|url| schemes.contains(&url.scheme()))
}

/// Repeats a call while its server is away, for `limit` at most.
async fn retrying<T, F>(limit: Duration, call: impl Fn() -> F) -> Result<T, Error>
where
    F: Future<Output = Result<T, Error>>,
{
    let (start, mut has_warned) = (Instant::now(), false);
    loop {
        match call().await {
            Err(error) if error.kind() == ErrorKind::Unavailable && start.elapsed() < limit => {
                if !has_warned {
                    note(format_args!("warning: {error}; trying again"));
                    has_warned = true;
                }
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            ended => return ended,
        }
    }
}
