use lapin::Channel;
use lapin::message::Delivery;
use lapin::options::{BasicAckOptions, BasicGetOptions, BasicQosOptions};

use super::Amqp;
use crate::dead_letter::ledger::Ledger;
use crate::dead_letter::link::StoreServer;
use crate::dead_letter::{Error, Filter, Letter, Pass};
use crate::provider::BoxFuture;

// The queue is gone round twice: once to learn which letter of each id stands, and once to give it.
struct AmqpPass {
    store: Amqp,
    filter: Filter,
    ledger: Ledger,
    /// When it closes, the broker puts back the message that is held.
    channel: Channel,
    /// How many of the messages that were there at the start of this round have not been taken.
    left: u32,
    held: Option<Delivery>,
    /// The id of the held message, if it was given as a letter.
    given: Option<String>,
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
            self.move_to_back().await?;
            if self.left == 0 {
                return Ok(None);
            }
            self.left -= 1;
            let link = &self.store.letters;
            let options = BasicGetOptions::default();
            let get = self.channel.basic_get(link.server.queue.clone(), options);
            let Some(message) = link.call("cannot take a letter", get).await? else {
                return Ok(None);
            };
            let delivery = self.held.insert(message.delivery);
            let letter = Letter::from_json(&delivery.data).map_err(|e| e.at(link.server.name()))?;
            if !self.ledger.is_obsolete(&letter) {
                return Ok(Some(letter));
            }
            self.acknowledge().await?;
        }
    }

    /// Publishes the held message anew before it acknowledges it. Requeueing would put it first
    /// again, and would count towards the delivery limit at which a quorum queue drops it.
    async fn move_to_back(&mut self) -> Result<(), Error> {
        if let Some(Delivery {
            data, properties, ..
        }) = &self.held
        {
            self.store.publish(data, properties.clone()).await?;
        }
        self.acknowledge().await
    }

    async fn acknowledge(&mut self) -> Result<(), Error> {
        let Some(delivery) = self.held.take() else {
            return Ok(());
        };
        let acknowledged = async {
            let options = BasicAckOptions::default();
            self.channel
                .basic_ack(delivery.delivery_tag, options)
                .await?;
            // An acknowledgement has no reply, so a call that has one follows it.
            self.channel.basic_qos(0, BasicQosOptions::default()).await
        };
        let link = &self.store.letters;
        link.call("cannot acknowledge", acknowledged).await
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
            self.acknowledge().await
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move { self.move_to_back().await })
    }
}
