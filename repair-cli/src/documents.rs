//! Documents from files, folders, JSON Lines and standard input.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::{env, iter, thread};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use futures_util::{Stream, stream};
use repair_core::{Document, Locale, OpenOptions, Part, Pictures};
use serde_json::{Map, Value};
use tokio::sync::mpsc;

use crate::setup::with;
use crate::{files, terminal};

const STANDARD_INPUT: &str = "-";
const MAX_LINE_BYTES: u64 = 64 << 20;

#[derive(Args, Clone)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Inputs {
    /// Text, PDF, image, Office or mail files, folders of them, or .jsonl files of {"id", "text"}
    /// [default: -, which is standard input]
    #[arg(value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// Read every input as JSON Lines of {"id", "text"}, whatever its name
    #[arg(long)]
    jsonl: bool,
    /// Send a PDF that needs OCR as it is, beside its text, to a model that reads scans
    #[arg(long, help_heading = "Files")]
    scans: bool,
    /// Send only the text of an image, to a model that does not see
    #[arg(long, conflicts_with_all = ["scans", "no_ocr"], help_heading = "Files")]
    text_only: bool,
    /// The languages for OCR, as Tesseract names them, such as deu,eng [default: eng]
    #[arg(
        long,
        value_name = "CODES",
        value_delimiter = ',',
        help_heading = "Files"
    )]
    ocr_language: Vec<String>,
    /// Run no OCR
    #[arg(long, conflicts_with = "ocr_language", help_heading = "Files")]
    no_ocr: bool,
    #[expect(clippy::doc_markdown, reason = "it is the help text")]
    /// The password of encrypted PDFs [default: $REPAIR_PASSWORD]
    #[arg(long, value_name = "TEXT", help_heading = "Files")]
    password: Option<String>,
    /// The documents' language and country, as in de-CH, which settles 1,250 and 03/04/2026
    #[arg(long, value_name = "TAG", value_parser = locale, help_heading = "Reading")]
    locale: Option<Locale>,
}

pub enum Next {
    Document(Document),
    /// An earlier run has its result.
    Finished,
    Unreadable(anyhow::Error),
}

fn locale(tag: &str) -> Result<Locale, &'static str> {
    Locale::new(tag).ok_or("it must name a known language and country, as de-CH does")
}

impl Inputs {
    /// Puts its files in the place of each folder, but for hidden ones and those of the command itself.
    pub fn listed(&self, own: &[&Path]) -> Result<Self> {
        let mut paths = Vec::new();
        for path in &self.paths {
            if path.is_dir() && path != STANDARD_INPUT {
                let found = files_in(path, own);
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

    /// How many documents there are, unless some come from a pipe, which can be read only once.
    pub fn count(&self) -> Option<usize> {
        let count = |path: &PathBuf| {
            if !self.has_lines(path) {
                return Some(1);
            }
            (path != STANDARD_INPUT && path.is_file()).then(|| lines(path).count())
        };
        self.paths.iter().map(count).sum()
    }

    /// Reads on a thread of its own, a little ahead of the consumer.
    pub fn read(self, finished: HashSet<String>) -> impl Stream<Item = Next> {
        let (sender, mut receiver) = mpsc::channel(1);
        thread::spawn(move || {
            let mut seen = HashSet::new();
            let mut is_wanted = |id: &str| {
                ensure!(seen.insert(id.to_owned()), "the id {id:?} comes twice");
                Ok(!finished.contains(id))
            };
            let send = |read: Result<Option<Document>>| {
                let next = match read {
                    Ok(Some(it)) => {
                        Next::Document(with(it, self.locale.clone(), Document::with_locale))
                    }
                    Ok(None) => Next::Finished,
                    Err(error) => Next::Unreadable(error),
                };
                sender.blocking_send(next).is_ok()
            };
            self.paths.iter().all(|path| {
                let name = name(path);
                if !self.has_lines(path) {
                    let open = |is_wanted: bool| is_wanted.then(|| self.open(path)).transpose();
                    let document = is_wanted(&name).and_then(open);
                    return send(document.map(|it| it.map(|it| it.with_id(name))));
                }
                lines(path).all(|(number, line)| {
                    let place = format!("{name}:{number}");
                    let document = line.and_then(|line| {
                        let (id, text) = row(&line)?;
                        let id = id.unwrap_or_else(|| place.clone());
                        Ok(is_wanted(&id)?.then(|| Document::from(text).with_id(id)))
                    });
                    send(document.context(place))
                })
            })
        });
        stream::poll_fn(move |context| receiver.poll_recv(context))
    }

    fn has_lines(&self, path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        self.jsonl || extension == "jsonl" || extension == "ndjson"
    }

    fn open(&self, path: &Path) -> Result<Document> {
        let options = self.open_options();
        let mut document = if path == STANDARD_INPUT {
            Document::read_with(io::stdin(), &options).context("standard input")?
        } else {
            Document::open_with(path, &options)?
        };
        // A recording then fits its text with or without a last line break.
        if let [Part::Text(text)] = &mut *document.parts {
            text.truncate(text.trim_end().len());
        }
        Ok(document)
    }

    fn open_options(&self) -> OpenOptions {
        let pictures = match (self.scans, self.text_only) {
            (true, _) => Pictures::ImagesAndScans,
            (_, true) => Pictures::None,
            _ => Pictures::Images,
        };
        let options = OpenOptions::new()
            .pictures(pictures)
            .languages(&self.ocr_language);
        let options = if self.no_ocr {
            options.without_ocr()
        } else {
            options
        };
        let password = self
            .password
            .clone()
            .or_else(|| env::var("REPAIR_PASSWORD").ok());
        with(options, password, OpenOptions::password)
    }
}

fn name(path: &Path) -> String {
    if path == STANDARD_INPUT {
        return "stdin".to_owned();
    }
    path.display().to_string()
}

fn files_in(folder: &Path, own: &[&Path]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name());
        // Dead letters have a companion, whose name adds an extension to theirs.
        let is_own = |own: &&Path| {
            let is_companion = path.extension().is_some_and(|it| it == "settled");
            files::is_same(own, &path)
                || is_companion && files::is_same(own, &path.with_extension(""))
        };
        if name.as_encoded_bytes().starts_with(b".") || own.iter().any(is_own) {
            continue;
        }
        if path.is_dir() {
            terminal::note(format_args!("passed over the folder {}", path.display()));
        } else {
            found.push(path);
        }
    }
    ensure!(!found.is_empty(), "it holds no documents");
    found.sort();
    Ok(found)
}

/// The lines that are not blank, with their numbers. They end at the first that cannot be had.
fn lines(path: &Path) -> impl Iterator<Item = (usize, Result<Vec<u8>>)> {
    let source: io::Result<Box<dyn Read>> = if path == STANDARD_INPUT {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as _)
    };
    let mut rest = Some(source.map(|source| BufReader::new(files::decoded(source))));
    let lines = iter::from_fn(move || {
        let line = rest.take()?.map_err(Into::into).and_then(|mut reader| {
            let mut line = Vec::new();
            let mut limited = (&mut reader).take(MAX_LINE_BYTES);
            limited.read_until(b'\n', &mut line)?;
            let limit = MAX_LINE_BYTES >> 20;
            ensure!(limited.limit() > 0, "the line is over {limit} MiB");
            rest = (!line.is_empty()).then_some(Ok(reader));
            Ok(line)
        });
        Some(line)
    });
    let is_blank = |line: &Vec<u8>| line.trim_ascii().is_empty();
    (1..)
        .zip(lines)
        .filter(move |(_, line)| !line.as_ref().is_ok_and(is_blank))
}

/// The id and the text on a line.
fn row(line: &[u8]) -> Result<(Option<String>, String)> {
    let line = str::from_utf8(line).ok();
    let line = line.context("it is in another encoding: save the file as UTF-8")?;
    // Files that were joined have a byte order mark at each seam.
    let line = line.trim_start_matches('\u{feff}').trim_end();
    let mut fields: Map<_, _> = serde_json::from_str(line).map_err(|error| {
        let column = error.column();
        anyhow!("each line must be one JSON object, and this fails at column {column}")
    })?;
    let id = match fields.remove("id") {
        None | Some(Value::Null) => None,
        Some(Value::String(id)) => Some(id),
        Some(Value::Number(id)) => Some(id.to_string()),
        Some(_) => bail!("`id` must be text or a number"),
    };
    match fields.remove("text") {
        Some(Value::String(text)) if !text.trim().is_empty() => Ok((id, text)),
        _ => bail!("it has no `text`"),
    }
}
