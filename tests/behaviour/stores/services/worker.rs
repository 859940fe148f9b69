use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use lapin::options::BasicGetOptions;
use repair_core::dead_letter::Letter;
use repair_tests::server::{Received, Response, Server};
use serde_json::json;
use tokio::process::Command;
use tokio::time::sleep;

use super::{amqp, unique_name};

const DOCUMENTS: usize = 300;

fn worker(queue: &str, model: &Server) -> Command {
    let tests = std::env::current_exe().unwrap();
    let mut command = Command::new(
        tests
            .parent()
            .and_then(Path::parent)
            .unwrap()
            .join("worker"),
    );
    command
        .args(["--queue", queue])
        .env_clear()
        .stderr(Stdio::null())
        .kill_on_drop(true);
    command
        .env("AMQP_URL", amqp::url())
        .env("REPAIR_MODEL", "openai/test")
        .env("OPENAI_BASE_URL", model.url());
    command
}

/// Of each ten documents, one gets no usable reply and one is refused by the server.
fn answer(request: &Received) -> Response {
    let invoice = json!({
        "invoice_number": "INV-7", "line_items": [{"description": "Paper", "amount": 12.5}],
        "stated_total": 12.5, "calculated_total": 12.5, "conflict_detected": false, "conflict_note": null,
    });
    let response = if request.body.contains("kind-0") {
        Response::openai("I would rather not.")
    } else if request.body.contains("kind-1") {
        Response::json(
            400,
            json!({"error": {"code": "context_length_exceeded", "message": "too long"}}),
        )
    } else {
        Response::openai(&invoice.to_string())
    };
    response.after(Duration::from_millis(50))
}

#[tokio::test]
#[ignore = "run by tests/system/services"]
async fn three_workers_of_which_one_is_killed_give_every_document_an_outcome() {
    let (folder, queue, model) = (
        tempfile::tempdir().unwrap(),
        unique_name(),
        Server::start(answer),
    );
    let names: Vec<_> = (0..DOCUMENTS)
        .map(|number| format!("{number}.txt"))
        .collect();
    for (number, name) in names.iter().enumerate() {
        let text = format!(
            "Invoice INV-7, kind-{}\nPaper 12.50\nTotal 12.50",
            number % 10
        );
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let sent = worker(&queue, &model)
        .current_dir(&folder)
        .arg("--send")
        .args(&names)
        .status()
        .await;
    assert!(sent.unwrap().success());

    let mut workers = [(); 3].map(|()| worker(&queue, &model).spawn().unwrap());
    let deadline = Instant::now() + Duration::from_mins(2);
    let wait = async || {
        assert!(Instant::now() < deadline, "a document has no outcome");
        sleep(Duration::from_millis(10)).await;
    };
    while model.calls() < DOCUMENTS / 3 {
        wait().await;
    }
    assert_eq!(workers[0].try_wait().unwrap(), None);
    workers[0].kill().await.unwrap();

    let channel = amqp::channel().await;
    let (mut outcomes, mut messages) = (BTreeSet::new(), 0);
    while outcomes.len() < DOCUMENTS {
        for kind in ["records", "dead-letters", "rejected"] {
            let take = || {
                channel.basic_get(
                    format!("{queue}.{kind}").into(),
                    BasicGetOptions { no_ack: true },
                )
            };
            while let Some(message) = take().await.unwrap() {
                let id = match kind {
                    "dead-letters" => Letter::from_json(&message.data).unwrap().document.id,
                    _ => message
                        .properties
                        .message_id()
                        .as_ref()
                        .map(ToString::to_string),
                };
                outcomes.insert((id.unwrap(), kind));
                messages += 1;
            }
        }
        wait().await;
    }
    let kinds = ["dead-letters", "rejected"]
        .into_iter()
        .chain(["records"; 8])
        .cycle();
    assert_eq!(outcomes, names.into_iter().zip(kinds).collect());
    println!(
        "{DOCUMENTS} documents, {messages} outcomes, {} model calls",
        model.calls()
    );
}
