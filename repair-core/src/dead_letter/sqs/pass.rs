use std::collections::{HashMap, HashSet};
use std::time::Duration;

use aws_sdk_sqs::types::Message;
use aws_sdk_sqs::types::QueueAttributeName::ApproximateNumberOfMessages;
use tokio::time::Instant;

use super::{Sqs, WAIT_SECONDS, settlement_in};
use crate::dead_letter::ledger::{Ledger, Rank};
use crate::dead_letter::settlement::Settlement;
use crate::dead_letter::{Error, ErrorKind, Filter, Letter, Pass};
use crate::provider::BoxFuture;

// A poll can miss messages, and the queue's count of them can be a minute old. So the number of
// empty polls in a row that end a pass depends on that count.
const POLLS_IF_NONE_COUNTED: u32 = 2;
const POLLS_IF_COUNT_UNKNOWN: u32 = 5;
const POLLS_IF_SOME_COUNTED: u32 = 90;

// The queue is received twice: once to learn which letter of each id stands, and once to give it.
struct SqsPass {
    store: Sqs,
    filter: Filter,
    ledger: Ledger,
    /// The messages that the first round found for the second. `None` before the first.
    wanted: Option<HashSet<String>>,
    /// The receipt of each unsettled message, by its id. They stay hidden until the round ends.
    receipts: HashMap<String, MessageReceipt>,
    /// The id of the message that was given last, and of its letter.
    held: Option<(String, String)>,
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
        ledger: Ledger::default(),
        wanted: None,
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

    async fn delete(&self, receipt: &MessageReceipt) -> Result<(), Error> {
        let request = self.client.delete_message().queue_url(&self.queue_url);
        let request = request.receipt_handle(&receipt.handle);
        self.call("cannot delete", request.send()).await.map(drop)
    }

    /// Once a lease has ended, another pass may have been given the letter.
    fn check_lease(&self, receipt: &MessageReceipt) -> Result<(), Error> {
        let lease = Duration::from_secs(self.lease_seconds.into());
        if receipt.asked_at.elapsed() < lease {
            return Ok(());
        }
        let message = format_args!(
            "{self:?}: the letter was held past its lease of {lease:?}, and may have been given again: \
             raise `lease`"
        );
        Err(Error::new(ErrorKind::Unavailable, message))
    }
}

impl SqsPass {
    /// The first round, which gives the messages that the second must look at.
    ///
    /// It deletes what is obsolete, or a copy could outlast the settlement of its id.
    async fn survey(&mut self) -> Result<HashSet<String>, Error> {
        let (mut wanted, mut letters) = (HashSet::new(), Vec::new());
        while let Some((id, body)) = self.receive_new().await? {
            if let Some(json) = settlement_in(&body) {
                let settled = Settlement::id_in(json.as_bytes());
                // It must end the pass, which an unreadable letter does not.
                let stop = |error| Error::new(ErrorKind::Invalid, error).at(self.place_of(&id));
                if let Some(event_id) = settled.map_err(stop)? {
                    self.ledger.note_settled(&event_id);
                    continue;
                }
            }
            let letter = Letter::from_json(body).ok();
            if let Some(letter) = &letter {
                self.ledger.note(letter);
                letters.push((id.clone(), letter.event_id.clone(), Rank::of(letter)));
            }
            if letter.is_none_or(|letter| self.filter.matches(&letter)) {
                wanted.insert(id);
            }
        }
        for (id, event_id, rank) in letters {
            if self.ledger.has_overtaken(&event_id, &rank)
                && let Some(receipt) = self.receipts.remove(&id)
            {
                wanted.remove(&id);
                self.store.delete(&receipt).await?;
            }
        }
        self.give_back().await;
        Ok(wanted)
    }

    async fn take(&mut self) -> Result<Option<Letter>, Error> {
        if self.wanted.is_none() {
            self.wanted = Some(self.survey().await?);
        }
        while self.wanted.as_ref().is_some_and(|it| !it.is_empty())
            && let Some((id, body)) = self.receive_new().await?
        {
            if !self.wanted.as_mut().is_some_and(|it| it.remove(&id)) {
                continue;
            }
            let letter = Letter::from_json(body).map_err(|error| error.at(self.place_of(&id)))?;
            if self.ledger.claim(&letter) {
                self.held = Some((id, letter.event_id.clone()));
                return Ok(Some(letter));
            }
        }
        self.give_back().await;
        Ok(None)
    }

    fn place_of(&self, message_id: &str) -> String {
        format!("{:?}, message {message_id}", self.store)
    }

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
            self.take().await
        })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            let (id, event_id) = self.held.take().ok_or_else(Error::nothing_held)?;
            let receipt = self.receipts.remove(&id).ok_or_else(Error::nothing_held)?;
            self.store.send_settlement(&event_id).await?;
            self.store.delete(&receipt).await?;
            self.store.check_lease(&receipt)
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            self.give_back().await;
            Ok(())
        })
    }
}
