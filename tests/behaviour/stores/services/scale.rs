//! Tests that need no server, but take too long for `cargo test`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use repair_core::dead_letter::Jsonl;
use repair_core::patterns::IssueReport;
use repair_core::{Code, Issue};

use crate::crash::{check_jsonl, child, child_address};
use crate::support::{assert_says, letter, scratch_store};

const LETTERS: u64 = 1_000_000;
const DAMAGED_LINE: u64 = 654_321;

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn killed_jsonl_writers_lose_no_acknowledged_letter() {
    check_jsonl(10_000).await;
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn a_report_over_a_million_letters_runs_in_flat_memory() {
    // A process of its own holds no other test's memory.
    if let Some(path) = child_address() {
        return report_on(&path);
    }
    let (_folder, store) = scratch_store();
    let mut letter = letter("NUMBER");
    (letter.raw_prompt, letter.history, letter.answers) = Default::default();
    // Every letter has an id and a path of its own, which a careless report would keep.
    letter
        .issues
        .push(Issue::new(Code::UnknownField, "").at("keyNUMBER"));
    let template = letter.to_json();
    let mut file = BufWriter::new(File::create(store.path()).unwrap());
    for line in 1..=LETTERS + 1 {
        let text = if line == DAMAGED_LINE {
            &template[..99]
        } else {
            &template
        };
        writeln!(file, "{}", text.replace("NUMBER", &line.to_string())).unwrap();
    }
    let megabytes = file.into_inner().unwrap().metadata().unwrap().len() / 1_000_000;

    let output = child(store.path().to_str().unwrap())
        .output()
        .await
        .unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    assert_says(&said, &["1 passed"]);
    println!(
        "{megabytes} MB, {}",
        said.lines().find(|line| line.starts_with("peak")).unwrap()
    );
}

fn report_on(path: &str) {
    let (mut report, mut damaged, mut samples) = (IssueReport::new(), Vec::new(), Vec::new());
    for letter in Jsonl::read(path).unwrap() {
        match letter {
            Ok(letter) => report.add_letter(&letter),
            Err(error) => damaged.extend(error.line()),
        }
        if report.records().is_multiple_of(10_000) {
            samples.push(allocated_kib());
        }
    }
    let (early, peak) = (samples[0], *samples.iter().max().unwrap());
    println!("\npeak memory: {early} KiB after 10,000 letters, {peak} KiB after all");
    assert!(peak < early + 1024);
    assert_eq!(damaged, [DAMAGED_LINE]);
    assert_eq!(report.groups()[0].records, LETTERS);
}

/// Leaves out the program's own code, which the kernel maps in as it sees fit.
fn allocated_kib() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, size) = status.split_once("RssAnon:").unwrap();
    size.split_whitespace().next().unwrap().parse().unwrap()
}
