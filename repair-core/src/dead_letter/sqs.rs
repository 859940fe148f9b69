use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use aws_sdk_sqs::Client;
use aws_sdk_sqs::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_sqs::types::Message;

use super::{Error, ErrorKind, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;

/// A poll that waits asks all of the queue's servers, so an empty answer means an empty queue.
const WAIT_SECONDS: u8 = 1;

/// Keeps letters in an Amazon SQS queue, standard or FIFO.
///
/// SQS deletes a message after the queue's retention period, 14 days at most, settled or not.
///
/// ```no_run
/// # fn run(client: aws_sdk_sqs::Client) {
/// use repair_core::dead_letter::Sqs;
///
/// let store = Sqs::new(client, "https://sqs.eu-west-1.amazonaws.com/123456789012/dlq_events");
/// # }
/// ```
#[derive(Clone)]
pub struct Sqs {
    client: Client,
    queue_url: String,
    timeout: Duration,
    lease_seconds: i32,
}

struct QueuePass {
    store: Sqs,
    filter: Filter,
    /// The receipt of each unsettled message, by its id. They stay hidden until the pass ends.
    receipts: HashMap<String, String>,
    held: Option<String>,
}

impl Sqs {
    /// A store for the queue at `queue_url`, which must exist. Credentials, region and retries are
    /// the client's.
    pub fn new(client: Client, queue_url: impl Into<String>) -> Self {
        Self {
            client,
            queue_url: queue_url.into(),
            timeout: Duration::from_secs(10),
            lease_seconds: 15 * 60,
        }
    }

    /// How long one call may take, the client's retries included. The default is 10 seconds.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How long a letter that a pass has taken is hidden from other passes, between a second and
    /// 12 hours. It is not renewed, so make it longer than one replay. The default is 15 minutes.
    #[must_use]
    pub fn lease(mut self, lease: Duration) -> Self {
        let seconds = i32::try_from(lease.as_secs()).unwrap_or(i32::MAX);
        self.lease_seconds = seconds.clamp(1, 12 * 60 * 60);
        self
    }

    async fn call<T, E>(
        &self,
        doing: &str,
        call: impl Future<Output = Result<T, SdkError<E>>>,
    ) -> Result<T, Error>
    where
        E: ProvideErrorMetadata + std::error::Error + 'static,
    {
        let limit = self
            .timeout
            .saturating_add(Duration::from_secs(WAIT_SECONDS.into()));
        let error = match tokio::time::timeout(limit, call).await {
            Ok(Ok(output)) => return Ok(output),
            Ok(Err(cause)) => refusal(doing, &cause),
            Err(_) => Error::timed_out(limit),
        };
        Err(error.at(format_args!("{self:?}")))
    }
}

fn refusal<E>(doing: &str, cause: &SdkError<E>) -> Error
where
    E: ProvideErrorMetadata + std::error::Error + 'static,
{
    let error = Error::unavailable(doing, cause);
    let status = cause.raw_response().map(|reply| reply.status().as_u16());
    // The code, InvalidParameterValue, stands for other faults too.
    let too_long = |text: &str| text.contains("must be shorter than");
    if status == Some(413) || cause.message().is_some_and(too_long) {
        return Error::new(ErrorKind::TooLarge, error);
    }
    error
}

impl Store for Sqs {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        // The only characters that JSON leaves bare and SQS refuses.
        let body = letter.to_json();
        let body = body
            .replace('\u{fffe}', r"\ufffe")
            .replace('\u{ffff}', r"\uffff");
        // A group for each letter, so that one which stays does not hold up the rest.
        let is_fifo = self.queue_url.rsplit('.').next() == Some("fifo");
        let fifo_id = is_fifo.then(|| letter.event_id.clone());
        let request = self.client.send_message().queue_url(&self.queue_url);
        let request = request
            .message_body(body)
            .set_message_group_id(fifo_id.clone())
            .set_message_deduplication_id(fifo_id);
        Box::pin(async { self.call("cannot send", request.send()).await.map(drop) })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        let pass = QueuePass {
            store: self.clone(),
            filter,
            receipts: HashMap::new(),
            held: None,
        };
        Box::pin(async { Ok(Box::new(pass) as _) })
    }
}

impl fmt::Debug for Sqs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SQS queue {}", self.queue_url)
    }
}

impl QueuePass {
    /// The id and body of a message that this pass has not had.
    async fn receive_new(&mut self) -> Result<Option<(String, String)>, Error> {
        let store = &self.store;
        // In a pass that outlasts its leases, each earlier message may come round again.
        for _ in 0..=self.receipts.len() {
            let request = store.client.receive_message().queue_url(&store.queue_url);
            let request = request
                .wait_time_seconds(WAIT_SECONDS.into())
                .visibility_timeout(store.lease_seconds);
            let output = store.call("cannot receive", request.send()).await?;
            let Some(Message {
                message_id: Some(id),
                receipt_handle: Some(receipt),
                body,
                ..
            }) = output.messages.into_iter().flatten().next()
            else {
                break;
            };
            if self.receipts.insert(id.clone(), receipt).is_none() {
                return Ok(Some((id, body.unwrap_or_default())));
            }
        }
        Ok(None)
    }

    async fn give_back(&mut self) {
        let store = &self.store;
        for (_, receipt) in self.receipts.drain() {
            let request = store.client.change_message_visibility();
            let request = request
                .queue_url(&store.queue_url)
                .receipt_handle(receipt)
                .visibility_timeout(0);
            // It fails once the lease has ended, and otherwise the lease will.
            if let Err(error) = store.call("cannot end a lease", request.send()).await {
                tracing::debug!(%error, "a dead letter was not given back");
            }
        }
    }
}

impl Pass for QueuePass {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        Box::pin(async {
            self.held = None;
            while let Some((id, body)) = self.receive_new().await? {
                let place = || format!("{:?}, message {id}", self.store);
                let letter = Letter::from_json(body).map_err(|error| error.at(place()))?;
                if self.filter.matches(&letter) {
                    self.held = Some(id);
                    return Ok(Some(letter));
                }
            }
            self.give_back().await;
            Ok(None)
        })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            let receipt = self.held.take().and_then(|id| self.receipts.remove(&id));
            let store = &self.store;
            let request = store.client.delete_message().queue_url(&store.queue_url);
            let request = request.receipt_handle(receipt.ok_or_else(Error::nothing_held)?);
            store.call("cannot delete", request.send()).await.map(drop)
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            self.give_back().await;
            Ok(())
        })
    }
}
