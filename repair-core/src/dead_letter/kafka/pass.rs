use std::collections::HashMap;
use std::time::Instant;

use rdkafka::consumer::Consumer as _;
use rdkafka::error::KafkaError;
use rdkafka::error::RDKafkaErrorCode::{BadCompression, BadMessage, NotImplemented};
use rdkafka::message::OwnedMessage;
use rdkafka::producer::FutureRecord;
use rdkafka::{Message, Offset, TopicPartitionList};
use tokio::runtime::Handle;

use super::Kafka;
use super::topic::{Consumer, Topic};
use crate::dead_letter::blocking::{self, BlockingPass};
use crate::dead_letter::ledger::{Ledger, error_key};
use crate::dead_letter::link::StoreServer;
use crate::dead_letter::settlement::Settlement;
use crate::dead_letter::{Error, Filter, Letter, Pass};

const SETTLED_SUFFIX: &str = ".settled";

// A committed offset cannot step over a letter that stays, so the topic is read as a log: once for
// what is settled or replaced, and again for the other letters.
struct TopicPass {
    store: Kafka,
    filter: Filter,
    ledger: Ledger,
    scan: TopicScan,
    partition: i32,
}

/// Reads what a topic holds now.
struct TopicScan {
    consumer: Consumer,
    /// The end offset of each partition that is not read to its end.
    ends: HashMap<i32, i64>,
}

pub(super) fn start(store: Kafka, filter: Filter) -> Result<Box<dyn Pass>, Error> {
    let topic = &store.link.server;
    let named = |error: Error| error.at(topic.name());
    let ledger = ledger_of(topic).map_err(named)?;
    let scan = TopicScan::start(topic).map_err(named)?;
    Ok(blocking::pass(TopicPass {
        store,
        filter,
        ledger,
        scan,
        partition: 0,
    }))
}

fn ledger_of(topic: &Topic) -> Result<Ledger, Error> {
    let mut scan = TopicScan::start(topic)?;
    let mut ledger = Ledger::default();
    while let Some(message) = scan.next(topic)? {
        let settled = match message.payload() {
            None => message
                .key()
                .map(|key| String::from_utf8_lossy(key).into_owned()),
            Some(json) if is_settlement(&message) => Settlement::id_in(json)?,
            Some(json) => {
                if let Ok(letter) = Letter::from_json(json) {
                    ledger.note(&letter);
                }
                None
            }
        };
        if let Some(key) = settled {
            ledger.note_settled(&key);
        }
    }
    Ok(ledger)
}

fn is_settlement(message: &OwnedMessage) -> bool {
    let key = message.key().unwrap_or_default();
    key.ends_with(SETTLED_SUFFIX.as_bytes())
}

impl BlockingPass for TopicPass {
    fn next(&mut self) -> Result<Option<Letter>, Error> {
        let topic = &self.store.link.server;
        while let Some(message) = self.scan.next(topic).map_err(|e| e.at(topic.name()))? {
            let Some(json) = message.payload().filter(|_| !is_settlement(&message)) else {
                continue;
            };
            let (partition, offset) = (message.partition(), message.offset());
            let place = || format!("{}, partition {partition}, offset {offset}", topic.name());
            let letter = Letter::from_json(json).map_err(|error| error.at(place()))?;
            if self.filter.matches(&letter) && self.ledger.claim(&letter) {
                self.partition = partition;
                return Ok(Some(letter));
            }
        }
        Ok(None)
    }

    fn settle(&mut self, event_id: String) -> Result<(), Error> {
        // Compaction drops a tombstone in time, or when its key is written again. A settlement stays.
        let settlement = Settlement::json_for(&event_id);
        let records = [
            (
                format!("{event_id}{SETTLED_SUFFIX}"),
                Some(settlement.as_str()),
            ),
            (error_key(&event_id), None),
            (event_id, None),
        ];
        for (key, payload) in records {
            // Compaction works within a partition, and adding partitions moves a key to another.
            let record = FutureRecord::to(&self.store.link.server.name).partition(self.partition);
            let record = FutureRecord {
                payload,
                ..record.key(key.as_str())
            };
            Handle::current().block_on(self.store.send(record))?;
        }
        Ok(())
    }
}

impl TopicScan {
    fn start(topic: &Topic) -> Result<Self, Error> {
        let failed = |cause| topic.failed("cannot read", &cause);
        let consumer = topic.consumer()?;
        let mut ends = HashMap::new();
        let mut assignment = TopicPartitionList::new();
        for partition in topic.partitions(consumer.client())? {
            let bounds = consumer.fetch_watermarks(&topic.name, partition, topic.client_timeout);
            let (start, end) = bounds.map_err(failed)?;
            if start < end {
                ends.insert(partition, end);
                let from = Offset::Offset(start);
                let added = assignment.add_partition_offset(&topic.name, partition, from);
                added.map_err(failed)?;
            }
        }
        consumer.assign(&assignment).map_err(failed)?;
        Ok(Self { consumer, ends })
    }

    fn next(&mut self, topic: &Topic) -> Result<Option<OwnedMessage>, Error> {
        let mut last_progress = Instant::now();
        while !self.ends.is_empty() {
            match self.consumer.poll(topic.client_timeout) {
                Some(Ok(message)) => {
                    let (partition, offset) = (message.partition(), message.offset());
                    let end = self.ends.get(&partition).copied().unwrap_or_default();
                    if offset >= end - 1 {
                        self.ends.remove(&partition);
                    }
                    if offset < end {
                        return Ok(Some(message.detach()));
                    }
                    last_progress = Instant::now();
                }
                // The last offsets may hold no message, after compaction or a transaction.
                Some(Err(KafkaError::PartitionEOF(partition))) => _ = self.ends.remove(&partition),
                // librdkafka would skip these messages, and the pass would look complete.
                Some(Err(
                    cause @ KafkaError::MessageConsumption(
                        BadCompression | BadMessage | NotImplemented,
                    ),
                )) => return Err(topic.failed("cannot unpack its messages", &cause)),
                // The client reconnects by itself.
                _ if last_progress.elapsed() < topic.client_timeout => {}
                Some(Err(cause)) => return Err(topic.failed("cannot read", &cause)),
                None => return Err(Error::timed_out(topic.client_timeout)),
            }
        }
        Ok(None)
    }
}
