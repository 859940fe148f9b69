//! `repair extract --batch`.

use std::process::{Child, Command};
use std::time::Duration;
use std::{fs, thread};

use repair_tests::batches::{BatchService, Fate, KEY, Mishap, turns};
use serde_json::{Value, json};

use crate::support::{Desk, Ran, rows};

const EXTRACT: &str = "extract -s bill.json bills -o out.jsonl -d letters.jsonl";

struct BatchDesk {
    desk: Desk,
    service: BatchService,
    provider: &'static str,
}

/// Every tenth bill needs a repair, and the shop `Void` is never read.
fn read_bill(body: &Value) -> Fate {
    let turns = turns(body);
    let mut words = turns[0].rsplit("Shop ").next().unwrap().split_whitespace();
    let (shop, amount) = (words.next().unwrap(), words.nth(1).unwrap());
    match amount.parse::<i32>().unwrap() {
        _ if shop == "Void" => Fate::Fail(400, "not this one".to_owned()),
        amount if amount % 10 == 0 && turns.len() == 1 => {
            Fate::say(json!({"shop": shop, "amount": "?"}))
        }
        amount => Fate::say(json!({"shop": shop, "amount": amount})),
    }
}

impl BatchDesk {
    fn new(provider: &'static str, bills: usize) -> Self {
        let service = BatchService::new(read_bill);
        let served = service.clone();
        let desk = Desk::with(move |request| served.handle(request));
        for amount in 1..=bills {
            let text = format!("Shop Oak wants {amount} now");
            desk.write(&format!("bills/{amount}.txt"), text);
        }
        Self {
            desk,
            service,
            provider,
        }
    }

    fn command(&self, options: &str) -> Command {
        let mut command = self.desk.command(format!("{EXTRACT} {options}").trim());
        command
            .env("REPAIR_MODEL", format!("{}/small", self.provider))
            .env("ANTHROPIC_BASE_URL", self.desk.server.url())
            .envs([("ANTHROPIC_API_KEY", KEY), ("OPENAI_API_KEY", KEY)]);
        command
    }

    fn run(&self, options: &str) -> Ran {
        Ran::of(self.command(options).spawn().unwrap())
    }

    fn start_until(&self, is_time: impl Fn() -> bool) -> Child {
        let mut child = self.command("--batch").spawn().unwrap();
        while !is_time() && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(2));
        }
        child
    }

    /// The amounts of the valid rows, in order of size.
    fn amounts(&self) -> Vec<u64> {
        let rows = rows(&self.desk.read("out.jsonl"));
        let valid = rows.iter().filter(|row| row["status"] == "valid");
        let amounts = valid.map(|row| row["record"]["amount"].as_u64().unwrap());
        let mut amounts: Vec<_> = amounts.collect();
        amounts.sort_unstable();
        amounts
    }
}

#[test]
fn thirty_bills_take_two_batches_at_half_the_price() {
    for provider in ["anthropic", "openai"] {
        let desk = BatchDesk::new(provider, 30);
        let ran = desk.run("--batch --price 1000,10000").exits(0);
        let ran = ran.says("batch_0, of 30 requests").says("3 of 3 requests");
        ran.says("30 valid")
            .says("3960 tokens at the batch price, 0 live; $4.9500");
        assert_eq!(desk.service.sizes(), [30, 3]);
        assert_eq!(desk.amounts(), (1..=30).collect::<Vec<_>>());
        assert!(desk.service.is_tidy());
    }
}

#[test]
fn every_input_has_the_row_and_the_letter_of_a_live_run() {
    let results = ["--batch --finish-live 1", ""].map(|options| {
        let desk = BatchDesk::new("openai", 10);
        desk.desk.write("bills/copy.txt", "Shop Oak wants 10 now");
        desk.desk
            .write("bills/refused.txt", "Shop Void wants 1 now");
        desk.desk.write("bills/damaged.pdf", "%PDF-1.7 and no more");
        desk.run(options).exits(1);
        let mut rows = rows(&desk.desk.read("out.jsonl"));
        rows.sort_by_key(|row| row["id"].to_string());
        let rows = rows
            .iter()
            .map(|row| json!([row["id"], row["status"], row["record"]]));
        let letters = desk.desk.read("letters.jsonl").lines().count();
        (rows.collect::<Vec<_>>(), letters)
    });
    assert_eq!((results[0].0.len(), results[0].1), (13, 2));
    assert_eq!(results[0], results[1]);
}

#[test]
fn a_list_goes_through_batches_too() {
    let service = BatchService::new(|_| Fate::say(r#"[{"shop":"Oak","amount":1}]"#));
    let served = service.clone();
    let mut desk = BatchDesk::new("openai", 0);
    desk.desk = Desk::with(move |request| served.handle(request));
    desk.desk.write("bills/1.txt", "Shop Oak wants 1 now");
    desk.run("--batch --list").exits(0);
    assert_eq!((desk.amounts(), service.sizes()), (vec![1], vec![1]));
}

#[test]
fn after_a_kill_at_any_call_the_same_command_finishes_the_job() {
    let killed_at = |provider, call| {
        let desk = BatchDesk::new(provider, 2);
        let service = &desk.service;
        service.set_mishaps(move |request| (request.index == call).then_some(Mishap::HangsAfter));
        let mut child = desk.start_until(|| service.account().has_hung);
        assert!(service.account().has_hung, "{provider} has no call {call}");
        child.kill().unwrap();
        child.wait().unwrap();

        desk.run("--batch").exits(0);
        let found = (desk.amounts(), service.sizes(), service.is_tidy());
        assert_eq!(found, (vec![1, 2], vec![2], true), "{provider} at {call}");
    };
    thread::scope(|scope| {
        for (provider, calls) in [("anthropic", 6), ("openai", 8)] {
            for call in 0..calls {
                scope.spawn(move || killed_at(provider, call));
            }
        }
    });
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_batch_running_and_says_how_to_come_back_or_to_cancel() {
    let desk = BatchDesk::new("openai", 4);
    desk.service.account().is_held = true;
    let child = desk.start_until(|| desk.desk.server.calls() > 3);
    crate::support::interrupt(&child);
    let ran = Ran::of(child).exits(130).says("keeps running");
    ran.says("--batch again").says("--cancel-batches");
    assert!(!desk.service.account().batches[0].is_cancelled);

    // The output is still empty, and to remove it must not lose the batch.
    fs::remove_file(desk.desk.path("out.jsonl")).unwrap();
    desk.run("").exits(1).says("would pay for again");
    desk.run("--cancel-batches").exits(130).says("2 valid");
    assert!(desk.service.is_tidy());
    desk.run("").exits(0);
    assert_eq!(desk.amounts(), [1, 2, 3, 4]);
    assert_eq!(desk.service.account().billed, 4);
}

#[test]
fn what_cannot_go_through_batches_is_refused_before_any_call() {
    let desk = BatchDesk::new("ollama", 1);
    let mut local = desk.command("--batch");
    let local = local.env("OLLAMA_HOST", desk.desk.server.url()).spawn();
    let ran = Ran::of(local.unwrap()).exits(1);
    ran.says("ollama/small has no batch API");
    let ran = desk.desk.run("extract -s bill.json bills --batch");
    assert_ne!(ran.says("--output").code, 0);
    assert_eq!(desk.desk.server.calls(), 0);
}

#[test]
fn a_batch_that_is_refused_fails_the_run() {
    let desk = BatchDesk::new("anthropic", 1);
    desk.service.set_mishaps(|_| Some(Mishap::Refused(401)));
    let ran = desk.run("--batch").exits(1);
    ran.says("a batch was not created: authentication failed");
}
