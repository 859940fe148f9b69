//! Sends a large batch to a loopback server, and reports results, peak memory and throughput.
//!
//! Each batch runs in a process of its own, so that its memory is not the server's. Linux only.

use std::time::{Duration, Instant};
use std::{env, fs};

use futures_util::{StreamExt, stream};
use repair_core::provider::Client;
use repair_core::{Extractable, Extractor, Outcome};
use repair_tests::server::{Received, Response, Server};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::process::Command;

const CONCURRENCY: u32 = 256;
const LATENCY: Duration = Duration::from_millis(200);

#[derive(Extractable)]
struct Parcel {
    #[extract(grounded)]
    number: u32,
    #[extract(range = 1..=99)]
    kg: u32,
}

#[derive(Debug, Default, Deserialize, Serialize)]
struct Report {
    valid: u32,
    cases: u32,
    errors: u32,
    seconds: f64,
    peak_kib: u32,
}

#[tokio::main]
async fn main() {
    if let (Ok(url), Ok(count)) = (env::var("LOAD_URL"), env::var("LOAD_DOCUMENTS")) {
        return println!("{}", json!(send(&url, count.parse().unwrap()).await));
    }
    let faulty = Server::unrecorded(with_faults);
    let mut peaks = Vec::new();
    for count in [10_000, 100_000] {
        let report = measure(&faulty, count).await;
        println!("{count} documents, 10% faults, one result each: {report:?}");
        peaks.push(f64::from(report.peak_kib));
    }
    println!(
        "peak memory, 100,000 over 10,000: {:.2}",
        peaks[1] / peaks[0]
    );

    let slow = Server::unrecorded(|received| answer(received, 40).after(LATENCY));
    let report = measure(&slow, 100 * CONCURRENCY).await;
    let rate = f64::from(report.valid) / report.seconds;
    let ideal = f64::from(CONCURRENCY) / LATENCY.as_secs_f64();
    println!(
        "{LATENCY:?} of latency: {rate:.0} a second, {:.1}% of {ideal}",
        100.0 * rate / ideal
    );
}

async fn measure(server: &Server, count: u32) -> Report {
    let mut child = Command::new(env::current_exe().unwrap());
    child
        .env("LOAD_URL", server.url())
        .env("LOAD_DOCUMENTS", count.to_string());
    let output = child.output().await.unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

async fn send(url: &str, count: u32) -> Report {
    let extractor = Extractor::new(Client::new("openai/load").unwrap().base_url(url).unwrap());
    let documents = stream::iter(0..count).map(|number| format!("Parcel #{number}# weighs 40 kg."));
    let mut results = extractor.batch::<Parcel>(documents, CONCURRENCY as usize);
    let (mut report, mut seen, start) = (
        Report::default(),
        vec![0_u8; count as usize],
        Instant::now(),
    );
    while let Some((id, result)) = results.next().await {
        let number: u32 = id.parse().unwrap();
        seen[number as usize] += 1;
        match result {
            Ok(Outcome::Valid(done)) => {
                assert_eq!((done.value.number, done.value.kg), (number, 40));
                report.valid += 1;
            }
            Ok(_) => report.cases += 1,
            Err(_) => report.errors += 1,
        }
    }
    assert!(seen.iter().all(|results| *results == 1));
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    report.peak_kib = peak.trim().trim_end_matches(" kB").parse().unwrap();
    report.seconds = start.elapsed().as_secs_f64();
    report
}

fn answer(received: &Received, kg: u32) -> Response {
    let number: u32 = received.body.split('#').nth(1).unwrap().parse().unwrap();
    Response::openai(&json!({"number": number, "kg": kg}).to_string())
}

fn with_faults(received: &Received) -> Response {
    let error = |status| Response::json(status, json!({"error": {"message": "as planned"}}));
    match fastrand::Rng::with_seed(received.index as u64).u8(0..80) {
        0 => error(429),
        1 => error(500),
        2 => error(529),
        3 => error(400),
        4 => Response::reset(),
        5 => answer(received, 40).cut_short(),
        6 => answer(received, 400),
        7 => Response::openai("I could not say."),
        _ => answer(received, 40),
    }
}
