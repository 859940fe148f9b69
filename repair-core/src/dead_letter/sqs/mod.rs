mod pass;

use std::fmt;
use std::time::Duration;

use aws_sdk_sqs::Client;
use aws_sdk_sqs::error::{ProvideErrorMetadata, SdkError};

use super::ledger::key_of;
use super::settlement::Settlement;
use super::{Error, ErrorKind, Filter, Letter, Pass, Store};
use crate::provider::BoxFuture;

/// A long poll asks all of the queue's servers. A short poll asks only some.
const WAIT_SECONDS: u8 = 1;

/// What a message has around a settlement, to tell it from a letter.
const SETTLEMENT_FRAME: [&str; 2] = [r#"{"settled":"#, "}"];

/// Keeps letters in an Amazon SQS queue, standard or FIFO.
///
/// It needs the feature `sqs`.
///
/// SQS deletes a message after the queue's retention period, 14 days at most, settled or not.
/// Settling a letter puts a short message in its place, which keeps the id settled for that period.
/// So a replay needs `sqs:SendMessage`, and the queue's depth is more than the letters that wait.
/// A message may have 1 MiB, or the queue's lower `MaximumMessageSize`.
///
/// A pass receives each message twice, so give the queue no redrive policy. It hides them from other
/// passes, so run one replay at a time.
///
/// A poll can miss messages, so the queue is taken to be empty after two empty polls in a row, and only
/// if it counts no message. If it counts some and gives none in 90 polls, the pass stops with an error.
/// A role without `sqs:GetQueueAttributes` cannot count, and its pass ends after five empty polls.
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
    lease_seconds: u16,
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
    /// 12 hours. It is not renewed, and settling a letter after it is an error, so make it longer
    /// than one letter's replay. The default is 15 minutes.
    #[must_use]
    pub fn lease(mut self, lease: Duration) -> Self {
        let seconds = u16::try_from(lease.as_secs()).unwrap_or(u16::MAX);
        self.lease_seconds = seconds.clamp(1, 12 * 60 * 60);
        self
    }

    /// Asks for the queue now, so that a wrong setting shows at start-up. It needs the right
    /// `sqs:GetQueueAttributes`.
    pub async fn connect(&self) -> Result<(), Error> {
        let request = self.client.get_queue_attributes();
        let request = request.queue_url(&self.queue_url).send();
        self.call("cannot find the queue", request).await.map(drop)
    }

    /// A FIFO queue takes one message of a `key` in five minutes.
    async fn send(&self, key: String, json: &str) -> Result<(), Error> {
        // The only characters that JSON leaves bare and SQS refuses.
        let body = json
            .replace('\u{fffe}', r"\ufffe")
            .replace('\u{ffff}', r"\uffff");
        let bytes = body.len();
        // A group for each message, so that one which stays does not hold up the rest.
        let is_fifo = self.queue_url.rsplit('.').next() == Some("fifo");
        let fifo_id = is_fifo.then_some(key);
        let request = self.client.send_message().queue_url(&self.queue_url);
        let request = request
            .message_body(body)
            .set_message_group_id(fifo_id.clone())
            .set_message_deduplication_id(fifo_id);
        let sent = self.call("cannot send", request.send()).await;
        sent.map(drop).map_err(|error| error.for_letter_of(bytes))
    }

    async fn send_settlement(&self, event_id: &str) -> Result<(), Error> {
        let body = SETTLEMENT_FRAME.join(&Settlement::json_for(event_id));
        self.send(format!("{event_id}.settled"), &body).await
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

fn settlement_in(body: &str) -> Option<&str> {
    let [start, end] = SETTLEMENT_FRAME;
    body.strip_prefix(start)?.strip_suffix(end)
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
        Box::pin(async { self.send(key_of(letter), &letter.to_json()).await })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        Box::pin(async { Ok(pass::start(self.clone(), filter)) })
    }
}

impl fmt::Debug for Sqs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SQS queue {}", self.queue_url)
    }
}
