use lapin::Channel;
use lapin::message::Delivery;
use lapin::options::{BasicAckOptions, BasicGetOptions, BasicQosOptions};

use super::Amqp;
use crate::dead_letter::link::StoreServer;
use crate::dead_letter::{Error, Filter, Letter, Pass};
use crate::provider::BoxFuture;

struct AmqpPass {
    store: Amqp,
    filter: Filter,
    /// When it closes, the broker puts back the message that is held.
    channel: Channel,
    /// How many of the messages that were there at the start have not been taken.
    left: u32,
    held: Option<Delivery>,
    holds_letter: bool,
}

pub(super) async fn start(store: Amqp, filter: Filter) -> Result<Box<dyn Pass>, Error> {
    let inspected = store.link.run(|session| async move {
        let queue = session.inspect_queue().await;
        queue.map_err(|cause| Error::unavailable("cannot open the queue", &cause))
    });
    let (channel, left) = inspected.await?;
    Ok(Box::new(AmqpPass {
        store,
        filter,
        channel,
        left,
        held: None,
        holds_letter: false,
    }))
}

impl AmqpPass {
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
        self.call("cannot acknowledge", acknowledged).await
    }

    async fn call<T>(
        &self,
        doing: &str,
        call: impl Future<Output = lapin::Result<T>>,
    ) -> Result<T, Error> {
        let call = async { call.await.map_err(|e| Error::unavailable(doing, &e)) };
        self.store.link.in_time(call).await
    }
}

impl Pass for AmqpPass {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        Box::pin(async {
            self.holds_letter = false;
            loop {
                self.move_to_back().await?;
                if self.left == 0 {
                    return Ok(None);
                }
                self.left -= 1;
                let broker = &self.store.link.server;
                let options = BasicGetOptions::default();
                let get = self.channel.basic_get(broker.queue.clone(), options);
                let Some(message) = self.call("cannot take a letter", get).await? else {
                    return Ok(None);
                };
                let delivery = self.held.insert(message.delivery);
                let letter = Letter::from_json(&delivery.data).map_err(|e| e.at(broker.name()))?;
                if self.filter.matches(&letter) {
                    self.holds_letter = true;
                    return Ok(Some(letter));
                }
            }
        })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            if !std::mem::take(&mut self.holds_letter) {
                return Err(Error::nothing_held());
            }
            self.acknowledge().await
        })
    }

    fn close(mut self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async move { self.move_to_back().await })
    }
}
