//! Reviewers in processes of their own, who race for the same letters and are killed at random moments.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use repair_core::evaluate::Labelled;
use repair_core::review::{Delivery, Error, Query};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::review::support::{Bill, Office, corrected, deliveries, listed, review_in};

const FOLDER: &str = "REPAIR_TEST_CHILD";
/// Starts each line by which a child tells what it did.
const NEWS: &str = "news ";
const LETTERS: usize = 60;

/// Tells of each decision that returned, and of each that it was handed.
async fn review_until_killed(folder: &Path) -> ! {
    let review = review_in::<Bill>(folder);
    review.refresh().await.unwrap();
    println!("\n{NEWS}ready");
    loop {
        for id in listed(&review, Query::all().limit(2)).await {
            match review.approve(&id, &corrected(), "clerk-1", "").await {
                Ok(decision) => println!("{NEWS}decided {id} {}", decision.id),
                Err(Error::Decided(_) | Error::NotFound) => {}
                Err(error) => println!("{NEWS}failed {error}"),
            }
        }
        let delivered = review.deliver(|delivery| async move {
            println!("{NEWS}{}", handed(&delivery));
            tokio::time::sleep(Duration::from_millis(1)).await;
            Ok(())
        });
        if let Err(error) = delivered.await {
            println!("{NEWS}failed {error}");
        }
    }
}

fn handed(delivery: &Delivery<Bill>) -> String {
    let verb = if delivery.may_be_repeat {
        "repeated"
    } else {
        "handed"
    };
    format!(
        "{verb} {} {}",
        delivery.letter.event_id, delivery.decision.id
    )
}

/// Runs a reviewer, sends it SIGKILL once it has been at work for `life`, and gives its news.
async fn live(mut command: Command, life: Duration) -> Vec<String> {
    let mut child = command
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    while lines.next_line().await.unwrap().expect("it never began") != format!("{NEWS}ready") {}
    assert!(
        timeout(life, child.wait()).await.is_err(),
        "it ended by itself"
    );
    child.kill().await.unwrap();
    let mut news = Vec::new();
    while let Some(line) = lines.next_line().await.unwrap() {
        news.extend(line.strip_prefix(NEWS).map(str::to_owned));
    }
    news
}

#[tokio::test]
async fn killed_reviewers_lose_no_decision_and_apply_none_twice() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        review_until_killed(folder.as_ref()).await;
    }
    let ids: Vec<_> = (0..LETTERS).map(|number| format!("{number:02}")).collect();
    let office = Office::with_bills(&ids.iter().map(String::as_str).collect::<Vec<_>>()).await;
    let (review, test) = (
        office.review::<Bill>(),
        std::thread::current().name().unwrap().to_owned(),
    );
    let (mut random, mut reviewers) = (fastrand::Rng::with_seed(7), JoinSet::new());
    let (mut news, mut kills) = (Vec::new(), 0);
    while review.decisions().await.unwrap().len() < LETTERS {
        while reviewers.len() < 3 {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command
                .args([&test, "--exact", "--nocapture"])
                .env(FOLDER, office.folder.path());
            // Lives grow longer, so that a slow disk gets through too.
            kills += 1;
            reviewers.spawn(live(
                command,
                Duration::from_micros(random.u64(..20_000 + 2000 * kills)),
            ));
        }
        news.extend(reviewers.join_next().await.unwrap().unwrap());
    }
    news.extend(reviewers.join_all().await.concat());
    news.extend(deliveries(&office.review()).await.iter().map(handed));

    let decisions = review.decisions().await.unwrap();
    let kept: BTreeMap<_, _> = decisions
        .iter()
        .map(|it| (&*it.event_id, &*it.id))
        .collect();
    assert_eq!((decisions.len(), kept.len()), (LETTERS, LETTERS));
    let (mut once, mut received) = (BTreeSet::new(), BTreeSet::new());
    for line in &news {
        let [verb @ ("decided" | "handed" | "repeated"), letter, id] =
            line.split(' ').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        assert_eq!(kept[letter], id, "{line}");
        assert!(verb == "repeated" || once.insert(line), "twice: {line}");
        received.extend((verb != "decided").then_some(letter));
    }
    assert_eq!(received.len(), LETTERS);
    assert_eq!(Labelled::read(review.labels()).unwrap().len(), LETTERS);
    assert!(office.unsettled().is_empty());
    let repeats = news.iter().filter(|it| it.starts_with("repeated")).count();
    println!("{kills} reviewers killed, {repeats} repeats");
}
