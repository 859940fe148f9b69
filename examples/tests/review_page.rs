//! The `review` example needs no model, and shows letters of nine statuses.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn it_serves_its_letters_on_loopback() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_review"));
    command.env_clear().env("TMPDIR", folder.path());
    let mut program = Running(command.stderr(Stdio::piped()).spawn().unwrap());
    let lines = BufReader::new(program.0.stderr.as_mut().unwrap()).lines();
    let address = (lines.map(Result::unwrap).inspect(|line| println!("{line}")))
        .find_map(|line| Some(line.split_once("http://")?.1.to_owned()))
        .unwrap();
    let (host, path) = address.split_once('/').unwrap();
    assert!(host.starts_with("127.0.0.1:"), "{host}");

    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    write!(
        stream,
        "GET /{path}api/queue HTTP/1.0\r\nHost: {host}\r\n\r\n"
    )
    .unwrap();
    stream.read_to_string(&mut answer).unwrap();
    let queue: Value = answer.split_once("\r\n\r\n").unwrap().1.parse().unwrap();
    let statuses = json!({
        "circuit_breaker_tripped": 1, "disputed_repair": 1, "information_absent": 2, "refused": 1,
        "rows_missed": 1, "sampled": 1, "source_conflict": 1, "stalled": 2, "unreadable": 1,
    });
    assert_eq!(queue["counts"]["status"], statuses, "{queue:#}");
    let letters = queue["letters"].as_array().unwrap();
    let html = letters.iter().find(|it| it["title"] == "mill-lane.html");
    let preview = html.unwrap()["preview"].as_str().unwrap();
    assert!(preview.contains("Mill Lane Bakery Invoice"), "{preview}");
}
