//! A folder to work in, with a schema and a model on loopback.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use repair_core::dead_letter::{Filter, Jsonl, Store};
use repair_tests::server::{Received, Response, Server};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub const BILL: &str = r#"{
  "title": "Bill",
  "type": "object",
  "properties": {
    "shop": {"type": "string", "x-extract": "grounded"},
    "amount": {"type": "number", "minimum": 0, "x-extract": "grounded"}
  },
  "required": ["shop", "amount"]
}"#;

pub struct Desk {
    pub server: Server,
    folder: TempDir,
    pub runtime: Runtime,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// All that the user's side has said.
pub fn asked(request: &Received) -> String {
    let body = request.json();
    let messages = body["messages"].as_array().into_iter().flatten();
    let said = messages.filter(|message| message["role"] == "user");
    said.filter_map(|it| it["content"].as_str()).collect()
}

/// Reads the last `Shop NAME wants AMOUNT` that it is shown.
pub fn read_bill(request: &Received) -> Value {
    let asked = asked(request);
    let mut words = asked.rsplit("Shop ").next().unwrap().split_whitespace();
    let (shop, amount) = (words.next(), words.nth(1));
    json!({"shop": shop, "amount": amount.and_then(|it| it.parse::<f64>().ok())})
}

pub fn reply(record: &Value) -> Response {
    Response::openai(&record.to_string())
}

pub fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

impl Desk {
    pub fn new() -> Self {
        Self::with(|request| reply(&read_bill(request)))
    }

    pub fn with(model: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let runtime = Runtime::new().unwrap();
        let desk = Self {
            server: runtime.block_on(async { Server::start(model) }),
            folder: tempfile::tempdir().unwrap(),
            runtime,
        };
        desk.write("bill.json", BILL);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The document and the status of each letter that is not settled.
    pub fn waiting_letters(&self, name: &str) -> Vec<String> {
        let store = Jsonl::open(self.path(name)).unwrap();
        self.runtime.block_on(async {
            let (mut pass, mut letters) = (store.browse(Filter::all()).await.unwrap(), Vec::new());
            while let Some(letter) = pass.next().await.unwrap() {
                letters.push(format!("{} {}", letter.document.id.unwrap(), letter.status));
            }
            letters
        })
    }

    /// The arguments are parted by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_repair"));
        command
            .args(arguments.split(' '))
            .current_dir(self.folder.path())
            .env_clear()
            .env("REPAIR_MODEL", "openai/small")
            .env("OPENAI_BASE_URL", format!("{}/v1", self.server.url()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.pipe("", arguments)
    }

    pub fn pipe(&self, input: &str, arguments: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        Ran::of(child)
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Ran {
    pub fn of(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.err.contains(words), "{words:?} in {self:#?}");
        self
    }

    pub fn column(&self, key: &str) -> Vec<Value> {
        rows(&self.out).iter().map(|row| row[key].clone()).collect()
    }
}

#[cfg(unix)]
pub fn interrupt(child: &Child) {
    signal(child, "INT");
}

#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}
