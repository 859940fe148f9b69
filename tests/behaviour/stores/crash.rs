//! Writers in processes of their own, killed at random moments.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use repair_core::dead_letter::{Jsonl, Store};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::support::{letter, pending_ids, scratch_store};

const ADDRESS: &str = "REPAIR_TEST_CHILD";
const ACKNOWLEDGED: &str = "acknowledged ";

type Ids = Arc<Mutex<HashSet<String>>>;

/// Runs the calling test again in a new process, where [`child_address`] gives `address`.
pub fn child(address: &str) -> Command {
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([&test, "--exact", "--include-ignored", "--nocapture"]);
    command
        .env(ADDRESS, address)
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    command
}

pub fn child_address() -> Option<String> {
    std::env::var(ADDRESS).ok()
}

/// A child's work: it tells of each write that returned, and goes on after those that failed.
pub async fn write_until_killed(store: impl Store) -> ! {
    let writer = fastrand::u64(..);
    let mut number = 0_u64;
    loop {
        number += 1;
        let mut letter = letter(format!("{writer:x}-{number}"));
        // Some letters span many pages, which a kill can come between.
        letter.raw_prompt += &"x".repeat(if number % 50 == 7 { 300_000 } else { 0 });
        match store.write(&letter).await {
            Ok(()) => println!("\n{ACKNOWLEDGED}{}", letter.event_id),
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Keeps four writers going until `letters` are acknowledged, kills three of them over and over,
/// and calls `disturb` twice on the way. The store must then hold every one of those letters.
pub async fn check(store: &dyn Store, address: &str, letters: usize, disturb: impl AsyncFn()) {
    let (acknowledged, steady) = (Ids::default(), Ids::default());
    let count = |ids: &Ids| ids.lock().unwrap().len();
    let mut steady_writer = JoinSet::new();
    steady_writer.spawn(write(child(address), Arc::clone(&steady), Duration::MAX));

    let mut random = fastrand::Rng::with_seed(7);
    let (mut writers, mut kills) = (JoinSet::new(), 0);
    for third in 1..=3 {
        let steady_before = count(&steady);
        while count(&acknowledged) < letters * third / 3 {
            while writers.len() < 3 {
                let life = Duration::from_micros(random.u64(..100 * letters as u64));
                writers.spawn(write(child(address), Arc::clone(&acknowledged), life));
                kills += 1;
            }
            writers.join_next().await.unwrap().unwrap();
        }
        assert!(count(&steady) > steady_before, "a writer did not recover");
        if third < 3 {
            disturb().await;
        }
    }
    writers.join_all().await;
    steady_writer.shutdown().await;

    let stored = HashSet::from_iter(pending_ids(store).await);
    let all = &*acknowledged.lock().unwrap() | &*steady.lock().unwrap();
    let lost = all.difference(&stored).count();
    println!(
        "{} acknowledged, {kills} writers killed, {lost} lost",
        all.len()
    );
    assert_eq!(lost, 0);
}

/// Runs a writer, and sends it SIGKILL once it has been writing for `life`.
async fn write(mut command: Command, acknowledged: Ids, life: Duration) {
    let mut writer = command.spawn().unwrap();
    let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines();
    let mut note_next = async || {
        while let Some(line) = lines.next_line().await.unwrap() {
            if let Some(id) = line.strip_prefix(ACKNOWLEDGED) {
                acknowledged.lock().unwrap().insert(id.to_owned());
                return true;
            }
        }
        false
    };
    let first = tokio::time::timeout(Duration::from_mins(2), note_next()).await;
    assert_eq!(first, Ok(true), "a writer never stored a letter");
    _ = tokio::time::timeout(life, async { while note_next().await {} }).await;
    writer.kill().await.unwrap();
    while note_next().await {}
}

pub async fn check_jsonl(letters: usize) {
    if let Some(path) = child_address() {
        write_until_killed(Jsonl::open(path).unwrap()).await;
    }
    let (_folder, store) = scratch_store();
    check(&store, store.path().to_str().unwrap(), letters, async || ()).await;
}

#[tokio::test]
async fn killed_jsonl_writers_lose_no_acknowledged_letter() {
    check_jsonl(300).await;
}
