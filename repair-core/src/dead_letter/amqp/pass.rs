use std::mem;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use lapin::Channel;
use lapin::message::Delivery;
use lapin::options::BasicGetOptions;

use super::Amqp;
use super::broker::acknowledge;
use crate::dead_letter::ledger::Ledger;
use crate::dead_letter::link::StoreServer;
use crate::dead_letter::{Error, Filter, Letter, Pass};
use crate::provider::BoxFuture;

// The broker confirms many messages with one write to its disk, so those that stay are moved
// together. Other passes do not see them meanwhile.
const MAX_PASSED: usize = 32;
const MAX_PASSED_TIME: Duration = Duration::from_millis(100);

// The queue is gone round twice: once to learn which letter of each id stands, and once to give it.
struct AmqpPass {
    store: Amqp,
    filter: Filter,
    ledger: Ledger,
    /// When it closes, the broker puts back the messages that are held or passed.
    channel: Channel,
    /// How many of the messages that were there at the start of this round have not been taken.
    left: u32,
    held: Option<Delivery>,
    /// The id of the held message, if it was given as a letter.
    given: Option<String>,
    /// Messages that stay, and are yet to be moved to the back.
    passed: Vec<Delivery>,
    last_moved: Instant,
}

pub(super) async fn start(store: Amqp, filter: Filter) -> Result<Box<dyn Pass>, Error> {
    let ledger = store.read_settlements().await?;
    let (channel, left) = store.letters.inspect_queue().await?;
    let mut pass = AmqpPass {
        store,
        filter,
        ledger,
        channel,
        left,
        held: None,
        given: None,
        passed: Vec::new(),
        last_moved: Instant::now(),
    };
    loop {
        match pass.take().await {
            Ok(Some(letter)) => pass.ledger.note(&letter),
            Ok(None) => break,
            Err(error) if error.is_unreadable_letter() => {}
            Err(error) => return Err(error),
        }
    }
    (pass.channel, pass.left) = pass.store.letters.inspect_queue().await?;
    Ok(Box::new(pass))
}

impl AmqpPass {
    /// Holds the next letter of this round, and removes the obsolete ones on the way.
    async fn take(&mut self) -> Result<Option<Letter>, Error> {
        loop {
            self.passed.extend(self.held.take());
            let is_due =
                self.passed.len() >= MAX_PASSED || self.last_moved.elapsed() > MAX_PASSED_TIME;
            if is_due || self.left == 0 {
                self.move_to_back().await?;
            }
            if self.left == 0 {
                return Ok(None);
            }
            self.left -= 1;
            let link = &self.store.letters;
            let options = BasicGetOptions::default();
            let get = self.channel.basic_get(link.server.queue.clone(), options);
            let Some(message) = link.call("cannot take a letter", get).await? else {
                self.left = 0;
                continue;
            };
            let delivery = self.held.insert(message.delivery);
            let letter = Letter::from_json(&delivery.data).map_err(|e| e.at(link.server.name()))?;
            if !self.ledger.is_obsolete(&letter) {
                return Ok(Some(letter));
            }
            self.remove_held().await?;
        }
    }

    /// Publishes the passed messages anew before it acknowledges them. Requeueing would put them first
    /// again, and would count towards the delivery limit at which a quorum queue drops them.
    async fn move_to_back(&mut self) -> Result<(), Error> {
        let passed = self.passed.iter();
        try_join_all(passed.map(|it| self.store.publish(&it.data, it.properties.clone()))).await?;
        let moved = mem::take(&mut self.passed);
        self.acknowledge(&moved).await?;
        self.last_moved = Instant::now();
        Ok(())
    }

    async fn remove_held(&mut self) -> Result<(), Error> {
        let held = self.held.take();
        self.acknowledge(held.as_slice()).await
    }

    async fn acknowledge(&self, messages: &[Delivery]) -> Result<(), Error> {
        let acknowledged = acknowledge(&self.channel, messages);
        self.store
            .letters
            .call("cannot acknowledge", acknowledged)
            .await
    }
}

impl Pass for AmqpPass {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        Box::pin(async {
            self.given = None;
            while let Some(letter) = self.take().await? {
                if self.filter.matches(&letter) && self.ledger.claim(&letter) {
                    self.given = Some(letter.event_id.clone());
                    return Ok(Some(letter));
                }
            }
            Ok(None)
        })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            let event_id = self.given.take().ok_or_else(Error::nothing_held)?;
            self.store.write_settlement(&event_id).await?;
            self.ledger.note_settled(&event_id);
            self.remove_held().await
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move {
            self.passed.extend(self.held.take());
            self.move_to_back().await
        })
    }
}
