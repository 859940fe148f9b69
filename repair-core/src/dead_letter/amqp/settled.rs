//! The ids that are settled, in a queue beside the letters, since the broker forgets what is acknowledged.

use std::time::Duration;

use futures_util::StreamExt;
use lapin::options::{BasicAckOptions, BasicConsumeOptions, BasicQosOptions};
use lapin::types::FieldTable;
use lapin::{BasicProperties, Channel, Consumer};

use super::Amqp;
use crate::dead_letter::ledger::Ledger;
use crate::dead_letter::link::StoreServer;
use crate::dead_letter::settlement::Settlement;
use crate::dead_letter::{Error, ErrorKind, new_id};

const REPLY_SUCCESS: u16 = 200;
const WAIT_FOR_OTHER_READER: Duration = Duration::from_millis(25);

impl Amqp {
    pub(super) async fn write_settlement(&self, event_id: &str) -> Result<(), Error> {
        let json = Settlement::json_for(event_id);
        let properties = BasicProperties::default().with_content_type("application/json".into());
        self.settlements.publish(json.as_bytes(), properties).await
    }

    /// Reads every settlement, and leaves them in their queue.
    ///
    /// A consumer hides what it holds, so only one reads at a time. It knows the queue's end by an
    /// empty message of its own.
    pub(super) async fn read_settlements(&self) -> Result<Ledger, Error> {
        let link = &self.settlements;
        let (channel, mut messages) = self.consume_settlements().await?;
        let end = new_id();
        let properties = BasicProperties::default().with_message_id(end.as_str().into());
        link.publish(&[], properties).await?;
        let mut ledger = Ledger::default();
        loop {
            let next = async { messages.next().await.transpose() };
            let Some(message) = link.call("cannot read", next).await? else {
                let gone = Error::new(ErrorKind::Unavailable, "the queue no longer exists");
                return Err(gone.at(link.server.name()));
            };
            if !message.data.is_empty() {
                match Settlement::id_in(&message.data).map_err(|e| e.at(link.server.name()))? {
                    Some(event_id) => ledger.note_settled(&event_id),
                    None => tracing::warn!("a damaged settlement was skipped"),
                }
                continue;
            }
            let acknowledged = message.ack(BasicAckOptions::default());
            link.call("cannot acknowledge", acknowledged).await?;
            let id = message.properties.message_id().as_ref();
            if id.is_some_and(|id| id.as_str() == end) {
                let closed = channel.close(REPLY_SUCCESS, "read".into());
                link.call("cannot close a channel", closed).await?;
                return Ok(ledger);
            }
        }
    }

    async fn consume_settlements(&self) -> Result<(Channel, Consumer), Error> {
        let queue = &self.settlements.server.queue;
        let options = BasicConsumeOptions {
            exclusive: true,
            ..BasicConsumeOptions::default()
        };
        let consuming = self.settlements.run(|session| async move {
            loop {
                let consumed = async {
                    let (channel, _) = session.inspect_queue().await?;
                    channel.basic_qos(0, BasicQosOptions::default()).await?;
                    let arguments = FieldTable::default();
                    let consumer =
                        channel.basic_consume(queue.clone(), "".into(), options, arguments);
                    let consumer = consumer.await?;
                    lapin::Result::Ok((channel, consumer))
                };
                match consumed.await {
                    // The protocol has no code of its own for this.
                    Err(cause) if cause.to_string().contains("in exclusive use") => {}
                    consumed => return consumed.map_err(|e| Error::unavailable("cannot read", &e)),
                }
                tokio::time::sleep(WAIT_FOR_OTHER_READER).await;
            }
        });
        consuming.await
    }
}
