use std::collections::HashMap;
use std::time::Duration;

use aws_sdk_sqs::types::Message;
use aws_sdk_sqs::types::QueueAttributeName::ApproximateNumberOfMessages;
use tokio::time::Instant;

use super::{Sqs, WAIT_SECONDS};
use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Pass};
use crate::provider::BoxFuture;

// A poll can miss messages, and the queue's count of them can be a minute old. So the number of
// empty polls in a row that end a pass depends on that count.
const POLLS_IF_NONE_COUNTED: u32 = 2;
const POLLS_IF_COUNT_UNKNOWN: u32 = 5;
const POLLS_IF_SOME_COUNTED: u32 = 90;

struct SqsPass {
    store: Sqs,
    filter: Filter,
    /// The receipt of each unsettled message, by its id. They stay hidden until the pass ends.
    receipts: HashMap<String, MessageReceipt>,
    held: Option<String>,
}

struct MessageReceipt {
    handle: String,
    asked_at: Instant,
}

struct ReceivedMessage {
    id: String,
    body: String,
    receipt: MessageReceipt,
}

pub(super) fn start(store: Sqs, filter: Filter) -> Box<dyn Pass> {
    Box::new(SqsPass {
        store,
        filter,
        receipts: HashMap::new(),
        held: None,
    })
}

impl Sqs {
    /// The next message, or `None` once the queue is taken to be empty.
    async fn receive(&self) -> Result<Option<ReceivedMessage>, Error> {
        let mut empty_polls = 0;
        loop {
            if let Some(message) = self.poll().await? {
                return Ok(Some(message));
            }
            empty_polls += 1;
            if empty_polls < POLLS_IF_NONE_COUNTED {
                continue;
            }
            match self.count().await {
                Some(0) => return Ok(None),
                None if empty_polls >= POLLS_IF_COUNT_UNKNOWN => return Ok(None),
                Some(count) if empty_polls >= POLLS_IF_SOME_COUNTED => {
                    let message = format_args!("{self:?} counts {count} messages, but gives none");
                    return Err(Error::new(ErrorKind::Unavailable, message));
                }
                _ => {}
            }
        }
    }

    async fn poll(&self) -> Result<Option<ReceivedMessage>, Error> {
        let asked_at = Instant::now();
        let request = self.client.receive_message().queue_url(&self.queue_url);
        let request = request
            .wait_time_seconds(WAIT_SECONDS.into())
            .visibility_timeout(self.lease_seconds.into());
        let output = self.call("cannot receive", request.send()).await?;
        let received = |message: Message| {
            let handle = message.receipt_handle?;
            Some(ReceivedMessage {
                id: message.message_id?,
                body: message.body.unwrap_or_default(),
                receipt: MessageReceipt { handle, asked_at },
            })
        };
        Ok(output.messages.into_iter().flatten().find_map(received))
    }

    /// About how many messages are not hidden. A role may lack the right to ask.
    async fn count(&self) -> Option<u64> {
        let request = self
            .client
            .get_queue_attributes()
            .queue_url(&self.queue_url);
        let request = request.attribute_names(ApproximateNumberOfMessages);
        let output = self.call("cannot count", request.send()).await;
        let output =
            output.inspect_err(|error| tracing::debug!(%error, "no count of dead letters"));
        output
            .ok()?
            .attributes?
            .get(&ApproximateNumberOfMessages)?
            .parse()
            .ok()
    }

    async fn delete(&self, receipt: MessageReceipt) -> Result<(), Error> {
        let request = self.client.delete_message().queue_url(&self.queue_url);
        let request = request.receipt_handle(receipt.handle);
        self.call("cannot delete", request.send()).await?;
        // Once another pass has received the message, a delete succeeds and may delete nothing.
        let lease = Duration::from_secs(self.lease_seconds.into());
        if receipt.asked_at.elapsed() < lease {
            return Ok(());
        }
        let message = format_args!(
            "{self:?}: the letter was held past its lease of {lease:?}, and may be given again: \
             raise `lease`"
        );
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

impl SqsPass {
    /// The id and body of a message that this pass has not had.
    async fn receive_new(&mut self) -> Result<Option<(String, String)>, Error> {
        // In a pass that outlasts its leases, each earlier message may come round again.
        for _ in 0..=self.receipts.len() {
            let Some(ReceivedMessage { id, body, receipt }) = self.store.receive().await? else {
                break;
            };
            if self.receipts.insert(id.clone(), receipt).is_none() {
                return Ok(Some((id, body)));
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
                .receipt_handle(receipt.handle)
                .visibility_timeout(0);
            // A failure does no harm: the lease has ended, or will end by itself.
            if let Err(error) = store.call("cannot end a lease", request.send()).await {
                tracing::debug!(%error, "a dead letter was not given back");
            }
        }
    }
}

impl Pass for SqsPass {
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
            self.store
                .delete(receipt.ok_or_else(Error::nothing_held)?)
                .await
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            self.give_back().await;
            Ok(())
        })
    }
}
