use std::collections::{HashMap, HashSet};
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
use crate::dead_letter::link::StoreServer;
use crate::dead_letter::{Error, Filter, Letter, Pass};

// A committed offset cannot step over a letter that stays, so the topic is read as a log: once for
// its tombstones, and again for the letters that have none.
struct TopicPass {
    store: Kafka,
    filter: Filter,
    settled: HashSet<Vec<u8>>,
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
    let settled = tombstones(topic).map_err(named)?;
    let scan = TopicScan::start(topic).map_err(named)?;
    Ok(blocking::pass(TopicPass {
        store,
        filter,
        settled,
        scan,
        partition: 0,
    }))
}

fn tombstones(topic: &Topic) -> Result<HashSet<Vec<u8>>, Error> {
    let mut scan = TopicScan::start(topic)?;
    let mut keys = HashSet::new();
    while let Some(message) = scan.next(topic)? {
        if message.payload().is_none() {
            keys.extend(message.key().map(<[u8]>::to_vec));
        }
    }
    Ok(keys)
}

impl BlockingPass for TopicPass {
    fn next(&mut self) -> Result<Option<Letter>, Error> {
        let topic = &self.store.link.server;
        while let Some(message) = self.scan.next(topic).map_err(|e| e.at(topic.name()))? {
            let Some(json) = message.payload() else {
                continue;
            };
            let (partition, offset) = (message.partition(), message.offset());
            let place = || format!("{}, partition {partition}, offset {offset}", topic.name());
            let letter = Letter::from_json(json).map_err(|error| error.at(place()))?;
            if !self.settled.contains(letter.event_id.as_bytes()) && self.filter.matches(&letter) {
                self.partition = partition;
                return Ok(Some(letter));
            }
        }
        Ok(None)
    }

    fn settle(&mut self, event_id: String) -> Result<(), Error> {
        // Compaction works within a partition, and adding partitions moves a key to another.
        let tombstone = FutureRecord::to(&self.store.link.server.name)
            .key(event_id.as_str())
            .partition(self.partition);
        Handle::current().block_on(self.store.send(tombstone))?;
        self.settled.insert(event_id.into_bytes());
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
