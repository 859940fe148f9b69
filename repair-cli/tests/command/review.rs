use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr};

use serde_json::{Value, json};

use crate::support::{Desk, Ran, interrupt, rows};

struct Page {
    child: Option<Child>,
    address: String,
    _messages: BufReader<ChildStderr>,
}

impl Page {
    fn open(desk: &Desk, options: &str) -> Self {
        let command = format!("review letters -s bill.json {options}");
        let mut child = desk.command(&command).spawn().unwrap();
        let mut messages = BufReader::new(child.stderr.take().unwrap());
        let mut lines = (&mut messages).lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.to_owned()));
        Self {
            child: Some(child),
            address: address.unwrap(),
            _messages: messages,
        }
    }

    fn call(&self, method: &str, name: &str, body: &str) -> (bool, String) {
        let (host, path) = self.address.split_once('/').unwrap();
        assert!(host.starts_with("127.0.0.1:"), "{host}");
        let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
        let head = format!(
            "Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        write!(
            stream,
            "{method} /{path}api/{name} HTTP/1.0\r\n{head}\r\n\r\n{body}"
        )
        .unwrap();
        _ = stream.read_to_string(&mut answer);
        let (head, body) = answer.split_once("\r\n\r\n").unwrap_or_default();
        (head.contains(" 200 "), body.to_owned())
    }

    fn json(&self, method: &str, name: &str, body: &Value) -> Value {
        self.call(method, name, &body.to_string())
            .1
            .parse()
            .unwrap()
    }

    /// Edits the first letter, and gives the work, with what a decision on it needs.
    fn edit(&self, mut edit: Value) -> Value {
        let id = self.json("POST", "next", &json!({"tab": "one"}))["id"].take();
        let base = self.json("POST", "claim", &json!({"id": id, "tab": "one"}))["revision"].take();
        edit["seq"] = (base.as_u64().unwrap() + 1).into();
        let edits = [edit, json!({"seq": 1, "op": "note", "text": "seen"})];
        let body = json!({"id": id, "tab": "one", "base": base, "edits": edits});
        let mut work = self.json("POST", "edit", &body);
        (work["id"], work["who"], work["why"]) = (id, "clerk".into(), "seen".into());
        work
    }

    fn set_amount(&self, amount: &str) -> Value {
        self.edit(json!({"op": "set", "path": ["amount"], "json": amount}))
    }

    /// Decides the first letter, and tells whether that was accepted.
    fn decide(&self, verb: &str, amount: &str) -> bool {
        self.call("POST", verb, &self.set_amount(amount).to_string())
            .0
    }

    fn close(mut self) -> Ran {
        let child = self.child.take().unwrap();
        interrupt(&child);
        Ran::of(child)
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            _ = child.kill();
            _ = child.wait();
        }
    }
}

fn desk() -> Desk {
    let desk = Desk::new();
    for (name, shop) in [("a", "Oak"), ("b", "Elm")] {
        desk.write(name, format!("Shop {shop} wants nothing"));
        desk.run(&format!("extract -s bill.json {name} -d letters"))
            .exits(3);
    }
    desk
}

#[test]
fn decisions_are_written_by_the_end_and_become_labels() {
    let desk = desk();
    let page = Page::open(&desk, "--undo 3600");
    assert!(!page.decide("approve", "-1"));
    assert!(page.decide("approve", "4.5") && page.decide("reject", "0"));
    let rows = rows(&page.close().exits(0).out);
    let shown: Vec<_> = rows
        .iter()
        .map(|it| json!([it["id"], it["status"], it["record"], it["who"]]))
        .collect();
    let approved = json!(["a", "approved", {"shop": "Oak", "amount": 4.5}, "clerk"]);
    assert_eq!(shown, [approved, json!(["b", "rejected", null, "clerk"])]);

    assert_eq!(Page::open(&desk, "--undo 0").close().exits(0).out, "");
    let ran = desk.run("evaluate -s bill.json letters.review/labels.jsonl");
    assert!(ran.exits(0).out.contains("information_absent"));
}

#[test]
fn a_second_review_adds_to_the_same_csv_and_to_no_other() {
    let desk = desk();
    for amount in ["1.5", "2.5"] {
        let page = Page::open(&desk, "-o out.csv --undo 0");
        assert!(page.decide("approve", amount));
        page.close().exits(0);
    }
    let expected = r#""_id","_status","_reason","shop","amount"
"a","approved","seen","Oak",1.5
"b","approved","seen","Elm",2.5
"#;
    assert_eq!(
        desk.read("out.csv"),
        format!("\u{feff}{}", expected.replace('\n', "\r\n"))
    );
    desk.write("other.csv", "a,b\n");
    desk.run("review letters -s bill.json -o other.csv")
        .exits(1)
        .says("other columns");
}

#[test]
fn a_decision_that_met_a_closed_pipe_comes_again() {
    let desk = desk();
    let mut page = Page::open(&desk, "--undo 3600");
    drop(page.child.as_mut().unwrap().stdout.take());
    assert!(page.decide("approve", "4.5"));
    page.close().exits(141);
    assert_eq!(
        Page::open(&desk, "--undo 3600")
            .close()
            .exits(0)
            .column("id"),
        ["a"]
    );
}

#[test]
fn a_killed_review_comes_back_at_its_address_with_its_drafts() {
    let desk = desk();
    let killed = Page::open(&desk, "--undo 3600");
    let (address, work) = (killed.address.clone(), killed.set_amount("-1"));
    drop(killed);

    let page = Page::open(&desk, "--undo 3600");
    assert_eq!(page.address, address);
    assert_ne!(Page::open(&desk, "--undo 3600").address, address);
    let name = &work["problems"][0]["name"];
    let waived = page.edit(json!({"op": "waive", "problem": name, "reason": "a refund"}));
    assert!(page.call("POST", "approve", &waived.to_string()).0);
    let row = rows(&page.close().exits(0).out).remove(0);
    assert_eq!(row["record"]["amount"], -1);
    assert_eq!(row["reason"], "seen; waived at amount: a refund");
    assert_eq!(row["waiver_reasons"], json!(["a refund"]));
}

#[test]
fn letters_on_a_server_need_a_folder_for_their_labels() {
    Desk::new()
        .run("review postgres://127.0.0.1/none -s bill.json")
        .exits(1)
        .says("--folder");
}

#[test]
fn a_mistyped_file_is_not_created() {
    let desk = Desk::new();
    desk.run("review leters -s bill.json")
        .exits(1)
        .says("leters");
    assert!(!desk.path("leters").exists());
}
