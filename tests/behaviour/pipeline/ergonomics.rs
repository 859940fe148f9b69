//! Code that a user writes without thinking twice, and that must compile.

use futures_util::{Stream, StreamExt, stream};
use repair_core::dead_letter::{self, Filter, Jsonl};
use repair_core::provider::Scripted;
use repair_core::{Error, ErrorKind, Event, Extractor};

use crate::pipeline::{Crate, GOOD, NOTE};

#[tokio::test]
async fn a_batch_outlives_its_extractor() {
    let results = Extractor::new(Scripted::new([GOOD])).batch::<Crate>(stream::iter([NOTE]), 1);
    assert_eq!(tokio::spawn(results.count()).await.unwrap(), 1);
}

#[tokio::test]
async fn a_stream_is_returned_from_the_function_that_owns_its_extractor_and_document() {
    fn events() -> impl Stream<Item = Result<Event<u8>, Error>> {
        let (extractor, document) = (Extractor::new(Scripted::new(["40"])), NOTE.to_owned());
        extractor.stream(&document)
    }
    let events: Vec<_> = events().map(Result::unwrap).collect().await;
    assert!(matches!(events.last().cloned(), Some(Event::Done(_))));
}

#[test]
fn errors_convert_upwards() {
    let folder = tempfile::tempdir().unwrap();
    let missing = folder.path().join("missing/dlq.jsonl");
    let open = || -> Result<_, Error> { Ok(Jsonl::open(&missing)?) };
    assert_eq!(open().unwrap_err().kind(), ErrorKind::Store);

    let error = dead_letter::Error::from(std::io::Error::other("disk full"));
    assert_eq!(
        (error.kind(), &*error.to_string()),
        (dead_letter::ErrorKind::Unavailable, "disk full")
    );
}

#[test]
fn a_store_can_read_what_a_filter_wants() {
    let filter = Filter::all().schema("Crate");
    assert_eq!(
        (filter.wanted_schema(), filter.wanted_event_id()),
        (Some("Crate"), None)
    );
    assert_eq!(filter.event_id("a").wanted_event_id(), Some("a"));
}
