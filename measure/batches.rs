//! The memory that 100,000 documents take in batches, for short texts and for long ones.
//!
//! `cargo run --release -p repair-measure --example batches [DOCUMENTS]`
//!
//! Each run is a process of its own, and the servers are in this one. They enforce the providers'
//! limits, so the long texts also show where a round is split. It needs Linux, and about 1.5 GB each
//! of memory and of disk in `target/`.

use std::time::{Duration, Instant};
use std::{env, fs, process};

use futures_util::{TryStreamExt, stream};
use repair_core::batches::Batches;
use repair_core::provider::Client;
use repair_core::run::{DocumentIdentity, Job, RunJournal};
use repair_core::{Document, Extractable, Extractor, Outcome, Schema};
use repair_tests::batches::{BatchService, Fate, KEY, turns};
use repair_tests::server::Server;
use serde_json::{Value, json};
use tokio::process::Command;

const SENTENCE: &str = "It was packed in straw and sent by the morning train. ";
const TEXT_BYTES: [usize; 2] = [100, 4000];

#[derive(Extractable)]
struct Crate {
    #[extract(range = 1..)]
    kg: usize,
}

#[tokio::main]
async fn main() {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match &*arguments {
        [model, url, count, bytes] => {
            run(model, url, count.parse().unwrap(), bytes.parse().unwrap()).await;
        }
        [count] => compare(count).await,
        _ => compare("100000").await,
    }
}

async fn compare(count: &str) {
    println!("| Provider | Bytes of a text | Peak memory, MB | Seconds | Batches |");
    println!("| --- | --- | --- | --- | --- |");
    for provider in ["anthropic", "openai"] {
        for bytes in TEXT_BYTES {
            let service = BatchService::new(weigh);
            let handler = service.clone();
            let server = Server::unrecorded(move |request| handler.handle(request));
            let (model, url) = (format!("{provider}/small"), format!("{}/v1", server.url()));
            let mut run = Command::new(env::current_exe().unwrap());
            let run = run.args([&model, &url, count, &bytes.to_string()]);
            let output = run.output().await.unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() && service.is_tidy(), "{errors}");
            let (figures, sizes) = (String::from_utf8_lossy(&output.stdout), service.sizes());
            println!("| {provider} | {bytes} | {} | {sizes:?} |", figures.trim());
        }
    }
}

/// One crate in a hundred needs a repair.
fn weigh(body: &Value) -> Fate {
    let turns = turns(body);
    let after = turns[0].split("weighs ").nth(1).unwrap();
    let kg: usize = after.split(' ').next().unwrap().parse().unwrap();
    let is_careless = kg.is_multiple_of(100) && turns.len() == 1;
    Fate::say(json!({"kg": if is_careless { 0 } else { kg }}))
}

async fn run(model: &str, url: &str, count: usize, bytes: usize) {
    let start = Instant::now();
    let name = format!("batches-{}.journal", process::id());
    let path = env::current_exe().unwrap().with_file_name(name);
    let client = Client::new(model).unwrap().base_url(url).unwrap();
    let extractor = Extractor::new(client.api_key(KEY).unwrap());
    let job = Job::start(&extractor, Some(RunJournal::open(&path).unwrap())).await;
    let batches = Batches::new(&job.unwrap()).unwrap().concurrency(32);

    let padding = SENTENCE.repeat(bytes / SENTENCE.len());
    let documents = (1..=count).map(|kg| {
        let document = Document::from(format!("The crate weighs {kg} kg. {padding}"));
        let identity = DocumentIdentity::of(&Schema::of::<Crate>(), &document);
        (identity, document)
    });
    let batches = batches.poll_every(Duration::from_millis(100));
    let mut results = batches.extract::<Crate>(stream::iter(documents));
    let mut total = 0;
    while let Some(ended) = results.try_next().await.unwrap() {
        if let Outcome::Valid(done) = ended.result.unwrap() {
            total += done.value.kg;
        }
    }
    assert_eq!(total, count * (count + 1) / 2);
    fs::remove_file(path).unwrap();

    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kilobytes: u64 = peak.unwrap().trim_end_matches("kB").trim().parse().unwrap();
    println!("{} | {}", kilobytes / 1000, start.elapsed().as_secs());
}
