use futures_util::StreamExt;
use repair_core::provider::{BoxFuture, Fault, Model, ModelError, Scripted};
use repair_core::{Event, Extractable, Extractor, Reply, Request};
use serde_json::json;

use crate::pipeline::{fault, status};

#[derive(Debug, Extractable)]
struct Order {
    #[extract(length = 2..)]
    items: Vec<Item>,
    #[serde(default)]
    #[extract(each(length = 2..))]
    tags: Vec<String>,
}

#[derive(Debug, Extractable, PartialEq)]
struct Item {
    #[extract(grounded)]
    sku: String,
    #[extract(range = 1..)]
    qty: u8,
}

const NOTE: &str = "12 of A1 and 3 of B2";
const RIGHT: &str = r#"{"items":[{"sku":"A1","qty":"12"},{"sku":"B2","qty":3}]}"#;

async fn events<T: Extractable + Send>(model: impl Model + 'static) -> Vec<Event<T>> {
    Extractor::new(model)
        .stream::<T>(NOTE)
        .map(Result::unwrap)
        .collect()
        .await
}

/// Every event but the snapshots.
fn outline<T>(events: &[Event<T>]) -> Vec<String> {
    let line = |event: &Event<T>| match event {
        Event::Element(element) => Some(element.path().to_string()),
        Event::Repairing(failed) => Some(format!("repairing {}", failed.number)),
        Event::Restarted => Some("restarted".into()),
        Event::Done(outcome) => Some(status(outcome).into()),
        _ => None,
    };
    events.iter().filter_map(line).collect()
}

#[tokio::test]
async fn snapshots_hold_finished_values_only_and_stay_as_they_were() {
    let events = events::<Order>(Scripted::new([RIGHT])).await;
    let snapshots = events.iter().filter_map(|event| match event {
        Event::Unvalidated(snapshot) => Some(snapshot.to_json()),
        _ => None,
    });
    let first = json!({"sku": "A1", "qty": "12"});
    assert_eq!(
        snapshots.collect::<Vec<_>>(),
        [
            json!({"items": [{"sku": "A1"}]}),
            json!({"items": [first]}),
            json!({"items": [first, {"sku": "B2"}]}),
            json!({"items": [first, {"sku": "B2", "qty": 3}]}),
        ]
    );
    let Event::Element(element) = &events[2] else {
        panic!("the first element comes before the second begins")
    };
    assert_eq!(
        element.read(),
        Ok(Item {
            sku: "A1".into(),
            qty: 12
        })
    );
}

#[tokio::test]
async fn only_elements_that_pass_their_rules_are_reported() {
    let wrong = json!({
        "items": [{"sku": "A1", "qty": 0}, {"sku": "B2", "qty": 3}, {"sku": "Z9", "qty": 1}],
        "tags": ["x", "urgent"],
        "unknown": [1],
    });
    let events = events::<Order>(Scripted::new([&*wrong.to_string(), RIGHT])).await;
    assert_eq!(
        outline(&events),
        [
            "items.1",
            "tags.1",
            "repairing 1",
            "items.0",
            "items.1",
            "valid"
        ]
    );
}

#[tokio::test]
async fn a_list_at_the_root_gives_elements_wrapped_or_not() {
    for reply in [RIGHT, &RIGHT[9..RIGHT.len() - 1]] {
        assert_eq!(
            outline(&events::<Vec<Item>>(Scripted::new([reply])).await),
            ["0", "1", "valid"]
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_breaks_off_is_taken_back() {
    struct Flaky(Scripted);
    impl Model for Flaky {
        fn name(&self) -> &str {
            self.0.name()
        }

        fn complete<'a>(
            &'a self,
            request: &'a Request,
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            self.0.complete(request)
        }

        fn stream<'a>(
            &'a self,
            request: &'a Request,
            on_text: &'a mut (dyn FnMut(&str) + Send),
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            on_text(if self.0.requests().is_empty() {
                &RIGHT[..40]
            } else {
                RIGHT
            });
            self.complete(request)
        }
    }
    let model = Flaky(
        Scripted::default()
            .then_fail(fault(Fault::Interrupted))
            .then_reply(RIGHT),
    );
    assert_eq!(
        outline(&events::<Order>(model).await),
        ["items.0", "restarted", "items.0", "items.1", "valid"]
    );
}

#[tokio::test]
async fn an_error_ends_the_stream() {
    let extractor = Extractor::new(Scripted::default().then_fail(fault(Fault::Authentication)));
    let results: Vec<_> = extractor.stream::<Order>(NOTE).collect().await;
    assert!(matches!(results[..], [Err(_)]));
}

#[tokio::test]
async fn an_element_is_validated_under_an_alias_and_never_inside_an_enum() {
    #[derive(Debug, Extractable)]
    struct Aliased {
        #[serde(alias = "rows")]
        items: Vec<Item>,
    }
    #[derive(Debug, Extractable)]
    #[serde(tag = "kind")]
    enum Tagged {
        Order { rows: Vec<Item> },
        Return { rows: Vec<Item> },
    }
    let reply = r#"{"rows":[{"sku":"A1","qty":12},{"sku":"B2","qty":0}],"kind":"Order"}"#;
    let aliased = events::<Aliased>(Scripted::new([reply; 3])).await;
    assert_eq!(outline(&aliased)[..2], ["items.0", "repairing 1"]);
    let tagged = events::<Tagged>(Scripted::new([reply; 3])).await;
    assert_eq!(outline(&tagged)[0], "repairing 1");
}
