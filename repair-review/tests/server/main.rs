//! The page's server, called without a socket.

mod decisions;
#[cfg(feature = "pictures")]
mod documents;
mod guards;
mod letters;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, StatusCode, request};
use repair_core::dead_letter::Jsonl;
use repair_core::provider::Scripted;
use repair_core::review::{Delivery, Review};
use repair_core::{Document, Extractable, Extractor};
use repair_review::Page;
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower::ServiceExt;

const TOKEN: &str = "a-token-for-tests";
const NOTE: &str = "Parcel 9007199254740993 for Oak Ltd weighs 1.10 kg, in 0 boxes";
const NO_BOXES: &str = r#"{"id":9007199254740993,"to":"Oak Ltd","kg":1.10,"boxes":0}"#;

#[derive(Debug, PartialEq, Extractable)]
struct Parcel {
    id: u64,
    to: String,
    kg: f64,
    #[extract(range = 1..)]
    boxes: u32,
}

/// The letter's record has no boxes.
async fn add_letter(folder: &TempDir, document: Document) -> Jsonl {
    let store = Jsonl::open(folder.path().join("letters.jsonl")).unwrap();
    let extractor = Extractor::new(Scripted::new([NO_BOXES; 2])).dead_letters(store.clone());
    _ = extractor.extract::<Parcel>(document).await.unwrap();
    store
}

async fn review_of(document: impl Into<Document>) -> (Review<Parcel>, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let store = add_letter(&folder, document.into()).await;
    (Review::open(store, folder.path()).unwrap(), folder)
}

fn page_of(review: Review<Parcel>) -> (Page<Parcel>, UnboundedReceiver<Delivery<Parcel>>) {
    let (sender, received) = unbounded_channel();
    let page = Page::new(review, move |delivery| {
        _ = sender.send(delivery);
        async { Ok(()) }
    });
    (page.unwrap().token(TOKEN).unwrap(), received)
}

async fn site_of(document: impl Into<Document>) -> (Site, TempDir) {
    let (review, folder) = review_of(document).await;
    (Site(page_of(review).0.into_router()), folder)
}

struct Site(Router);

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    text: String,
}

impl Site {
    async fn send(&self, request: request::Builder, body: &str) -> Answer {
        let request = request.body(Body::from(body.to_owned())).unwrap();
        let (head, body) = self.0.clone().oneshot(request).await.unwrap().into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap();
        Answer {
            status: head.status,
            headers: head.headers,
            text: String::from_utf8_lossy(&body).into_owned(),
        }
    }

    async fn visit(&self, path: &str) -> Answer {
        let request = Request::get(path).header("host", "localhost");
        self.send(request, "").await
    }

    async fn get(&self, call: &str) -> Answer {
        self.visit(&format!("/{TOKEN}/api/{call}")).await
    }

    async fn post(&self, call: &str, body: &Value) -> Answer {
        let request = Request::post(format!("/{TOKEN}/api/{call}"))
            .header("host", "localhost")
            .header("content-type", "application/json");
        self.send(request, &body.to_string()).await
    }

    async fn only_id(&self) -> String {
        let queue = self.get("queue").await.json();
        queue["letters"][0]["id"].as_str().unwrap().to_owned()
    }

    async fn only_letter(&self) -> Value {
        let call = format!("letter?id={}", self.only_id().await);
        self.get(&call).await.json()
    }
}

impl Answer {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.text.parse().unwrap()
    }
}
