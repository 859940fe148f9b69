//! How long a reviewer waits for the next letter, in a queue of 100 and in one of 10,000.
//!
//! A turn is what the page asks between two letters: it claims the next, and loads it with its first
//! page. The two queues take their turns in alternation, so that both meet the same machine.

use std::fmt::Write;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::Request;
use repair_core::dead_letter::{Jsonl, Letter};
use repair_core::provider::Scripted;
use repair_core::review::Review;
use repair_core::{Extractable, Extractor};
use repair_review::Page;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

const SIZES: [usize; 2] = [100, 10_000];
const TURNS: usize = 45;
const LINES: usize = 20;
const TOKEN: &str = "a-token-to-measure";

#[derive(Extractable)]
#[extract(check(total == sum(lines.amount)))]
struct Invoice {
    lines: Vec<Line>,
    #[extract(grounded)]
    total: f64,
}

#[derive(Extractable)]
struct Line {
    #[extract(grounded)]
    item: String,
    #[extract(grounded)]
    amount: f64,
}

/// An invoice whose printed total is wrong.
async fn letter() -> Letter {
    let (mut text, mut lines) = (String::new(), Vec::new());
    for (number, name) in (1..=LINES).zip('A'..) {
        let item = format!("Oak shelf of type {name}, delivered and fitted");
        writeln!(text, "{item}    {number}0.50").unwrap();
        lines.push(format!(r#"{{"item":"{item}","amount":{number}0.50}}"#));
    }
    let reply = format!(r#"{{"lines":[{}],"total":9999.00}}"#, lines.join(","));
    let extractor = Extractor::new(Scripted::new([reply.as_str(); 6]));
    let outcome = extractor.extract::<Invoice>(text + "\nTotal    9,999.00");
    Letter::from(outcome.await.unwrap().case().unwrap())
}

struct Desk {
    router: Router,
    _folder: TempDir,
}

impl Desk {
    async fn with(letter: &Letter, count: usize) -> Self {
        let (folder, mut letter) = (tempfile::tempdir().unwrap(), letter.clone());
        let mut lines = String::new();
        for number in 0..count {
            letter.event_id = id(number);
            writeln!(lines, "{}", letter.to_json()).unwrap();
        }
        let path = folder.path().join("letters.jsonl");
        std::fs::write(&path, &lines).unwrap();
        let review = Review::<Invoice>::open(Jsonl::open(path).unwrap(), folder.path()).unwrap();
        let start = Instant::now();
        review.refresh().await.unwrap();
        let (megabytes, took) = (lines.len() / 1_000_000, start.elapsed());
        println!("{count} letters, {megabytes} MB: read at the start in {took:.2?}");
        let page = Page::new(review, |_| async { Ok(()) }).unwrap();
        Self {
            router: page.token(TOKEN).unwrap().into_router(),
            _folder: folder,
        }
    }

    async fn call(&self, name: &str, body: Option<Value>) -> Value {
        let request = Request::builder()
            .method(if body.is_some() { "POST" } else { "GET" })
            .uri(format!("/{TOKEN}/api/{name}"))
            .header("host", "localhost")
            .header("content-type", "application/json")
            .body(body.map_or_else(Body::empty, |it| it.to_string().into()));
        let response = self.router.clone().oneshot(request.unwrap()).await.unwrap();
        assert_eq!(response.status(), 200, "{name}");
        let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
        serde_json::from_slice(&body).unwrap()
    }

    /// Times the way to the letter after `after`, and then rejects that.
    async fn turn(&self, after: &mut String) -> Duration {
        let start = Instant::now();
        let asker = json!({"who": "clerk", "tab": "one", "after": after});
        let next = self.call("next", Some(asker)).await;
        next["id"].as_str().unwrap().clone_into(after);
        self.call(&format!("letter?id={after}"), None).await;
        self.call(&format!("page?id={after}&page=0"), None).await;
        let took = start.elapsed();
        let rejection = json!({"id": after, "who": "clerk", "why": "measured"});
        self.call("reject", Some(rejection)).await;
        took
    }
}

fn id(number: usize) -> String {
    format!("{number:05}")
}

#[tokio::main]
async fn main() {
    let letter = letter().await;
    let desks = [
        Desk::with(&letter, SIZES[0]).await,
        Desk::with(&letter, SIZES[1]).await,
    ];
    // The newest letters of the long queue are not kept in memory.
    let ends = SIZES.map(|size| size - TURNS - 1);
    for (name, starts) in [("oldest", [0; 2]), ("newest", ends)] {
        let (mut afters, mut times) = (starts.map(id), [Vec::new(), Vec::new()]);
        for _ in 0..TURNS {
            for ((desk, after), times) in desks.iter().zip(&mut afters).zip(&mut times) {
                times.push(desk.turn(after).await);
            }
        }
        let [short, long] = times.map(|mut times| {
            times.sort();
            times[TURNS / 2]
        });
        let ratio = long.as_secs_f64() / short.as_secs_f64();
        println!(
            "Median turn among the {name} letters: {short:.2?} and {long:.2?}, a ratio of {ratio:.2}"
        );
    }
}
