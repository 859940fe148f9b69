//! Documents from files, folders, JSON Lines and standard input.

mod folder;
mod lines;
mod opening;
mod reader;

use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use clap::Args;
use futures_util::{Stream, stream};
use repair_core::run::DocumentIdentity;
use repair_core::{Document, Schema};
use tokio::sync::mpsc;

pub use self::opening::Opening;
use self::reader::InputReader;

const STANDARD_INPUT: &str = "-";

#[derive(Args, Clone)]
pub struct Inputs {
    /// Text, PDF, image, Office or mail files, folders of them, or .jsonl files of {"id", "text"}
    /// [default: -, which is standard input]
    #[arg(value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Read every input as JSON Lines of {"id", "text"}, whatever its name
    #[arg(long)]
    jsonl: bool,
    #[command(flatten)]
    pub opening: Opening,
}

/// A file or a line, which is to end in a row.
pub struct Input {
    /// What its row is called.
    pub id: String,
    /// The [real name](real_name) of its file.
    pub source: String,
    pub identity: DocumentIdentity,
    /// Names where it stands. An input that cannot be read keeps this when it is mended.
    pub place: DocumentIdentity,
    pub content: Content,
}

pub enum Content {
    Document(Document),
    /// It is done, or an earlier input is the same document, so it was not opened.
    Known,
    Unreadable(String),
}

impl Inputs {
    /// Puts its files in the place of each folder, but for those of the command itself.
    pub fn listed(&self, own: &[&Path]) -> Result<Self> {
        let mut paths = Vec::new();
        for path in &self.paths {
            if path.is_dir() && path != STANDARD_INPUT {
                let found = folder::documents_in(path, own);
                paths.extend(found.with_context(|| format!("cannot read {}", path.display()))?);
            } else {
                paths.push(path.clone());
            }
        }
        if self.paths.is_empty() {
            let hint = "name a file, or pipe a document to standard input";
            ensure!(!io::stdin().is_terminal(), hint);
            paths.push(STANDARD_INPUT.into());
        }
        Ok(Self {
            paths,
            ..self.clone()
        })
    }

    /// Each path as it was written, and its real name.
    pub fn names(&self) -> Vec<String> {
        if self.paths.is_empty() {
            return vec![name(STANDARD_INPUT.as_ref())];
        }
        let names = |path: &PathBuf| [name(path), real_name(path)];
        self.paths.iter().flat_map(names).collect()
    }

    /// How many documents there are, unless some come from a pipe, which can be read only once.
    pub fn count(&self) -> Option<usize> {
        let count = |path: &PathBuf| match lines::document_list(path) {
            Some(list) => Some(list.len()),
            None if !self.has_lines(path) => Some(1),
            None => is_file(path).then(|| lines::of_file(path).count()),
        };
        self.paths.iter().map(count).sum()
    }

    /// Reads on a thread of its own, a little ahead of the consumer.
    pub fn read<F>(
        self,
        schema: Schema,
        is_list: bool,
        is_done: F,
    ) -> impl Stream<Item = Input> + use<F>
    where
        F: Fn(DocumentIdentity) -> bool + Send + 'static,
    {
        let (sender, mut receiver) = mpsc::channel(1);
        thread::spawn(move || {
            let mut reader = InputReader::new(&self.opening, &schema, is_list, &is_done);
            let send = |input| sender.blocking_send(input).is_ok();
            self.paths.iter().all(|path| {
                let mut lines: Box<dyn Iterator<Item = _>> = match lines::document_list(path) {
                    Some(list) => Box::new((1..).zip(list)),
                    None if self.has_lines(path) => Box::new(lines::of_file(path)),
                    None => return send(reader.file(path)),
                };
                let source = real_name(path);
                lines.all(|(number, line)| send(reader.line(path, &source, number, line)))
            })
        });
        stream::poll_fn(move |context| receiver.poll_recv(context))
    }

    fn has_lines(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        self.jsonl || extension == "jsonl" || extension == "ndjson"
    }
}

/// Whether it is a file that can be read again, as a pipe cannot.
fn is_file(path: &Path) -> bool {
    path != STANDARD_INPUT && path.is_file()
}

/// A byte that is not UTF-8 is shown as `\xe9`, so that two names stay two.
fn name(path: &Path) -> String {
    if path == STANDARD_INPUT {
        return "stdin".to_owned();
    }
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name.push_str(chunk.valid());
        for byte in chunk.invalid() {
            _ = write!(name, "\\x{byte:02x}");
        }
    }
    name
}

/// The name that a file has however its path is written.
pub fn real_name(path: &Path) -> String {
    if path == STANDARD_INPUT {
        return name(path);
    }
    name(&crate::files::real_path(path))
}
