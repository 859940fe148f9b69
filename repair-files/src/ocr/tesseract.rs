//! The program Tesseract, found on the `PATH`.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use super::{Ocr, OcrRequest, OcrWord};
use crate::{Bounds, FileError, FileErrorKind, Picture};

const NOT_INSTALLED: &str = "OCR needs the program `tesseract` on the PATH. Install it with \
    `apt install tesseract-ocr`, `brew install tesseract` or `conda install -c conda-forge tesseract`";

pub(super) struct Tesseract;

impl Ocr for Tesseract {
    fn read(&self, request: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError> {
        let mut command = Command::new("tesseract");
        command.args(["stdin", "stdout"]);
        if !request.languages.is_empty() {
            command.arg("-l").arg(request.languages.join("+"));
        }
        // As one block of text, or it would take a table's columns for blocks and drop short ones.
        command.args(["--psm", "6", "-c", "tessedit_create_tsv=1"]);
        // Pages are read side by side, which its own threads would only slow.
        command.env("OMP_THREAD_LIMIT", "1");
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let child = command.spawn().map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => FileError::new(FileErrorKind::NoOcr, NOT_INSTALLED),
            _ => failed(cause),
        })?;

        let output = run(child, request).map_err(failed)?;
        // With one language of several missing, it would go on and misread that language.
        let lacking = |line: &str| {
            Some(
                line.strip_prefix("Failed loading language ")?
                    .replace('\'', ""),
            )
        };
        if let Some(language) = output.messages.lines().find_map(lacking) {
            let message = format!(
                "Tesseract lacks the language `{language}`. \
                 Install it, as with `apt install tesseract-ocr-{}`",
                language.replace('_', "-")
            );
            return Err(FileError::new(FileErrorKind::NoOcr, message));
        }
        if !output.is_success {
            return Err(failed(
                output
                    .messages
                    .lines()
                    .last()
                    .unwrap_or("it gave no reason"),
            ));
        }
        let words = output
            .table
            .lines()
            .filter_map(|row| word_of(row, request.picture));
        Ok(words.collect())
    }
}

fn failed(why: impl std::fmt::Display) -> FileError {
    FileError::new(FileErrorKind::Failed, format!("Tesseract failed: {why}"))
}

struct TesseractOutput {
    is_success: bool,
    table: String,
    messages: String,
}

/// Each pipe has a thread, so that none can fill up and stall the others.
fn run(mut child: Child, request: &OcrRequest<'_>) -> io::Result<TesseractOutput> {
    fn text_of(pipe: Option<impl Read>) -> String {
        let mut bytes = Vec::new();
        // A broken pipe shows in the exit status.
        drop(pipe.map(|mut pipe| pipe.read_to_end(&mut bytes)));
        String::from_utf8_lossy(&bytes).into_owned()
    }
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let png = request.picture.png.clone();
    let (sender, receiver) = mpsc::channel();
    let talk = || {
        thread::Builder::new().spawn(move || stdin.map(|mut stdin| stdin.write_all(&png)))?;
        let messages = thread::Builder::new().spawn(move || text_of(stderr))?;
        thread::Builder::new()
            .spawn(move || sender.send((text_of(stdout), messages.join())).ok())?;
        let too_slow = format!("it took more than {:?}", request.timeout);
        receiver
            .recv_timeout(request.timeout)
            .map_err(|_| io::Error::other(too_slow))
    };
    let texts = talk();
    if texts.is_err() {
        child.kill()?;
    }
    let is_success = child.wait()?.success();
    let (table, messages) = texts?;
    Ok(TesseractOutput {
        is_success,
        table,
        messages: messages.unwrap_or_default(),
    })
}

/// A row of level 5 is a word, and ends in its box, its confidence in percent, and its text.
#[expect(clippy::cast_precision_loss, reason = "a picture is small")]
fn word_of(row: &str, picture: &Picture) -> Option<OcrWord> {
    let cells: Vec<_> = row.splitn(12, '\t').collect();
    let [
        "5",
        _,
        _,
        _,
        _,
        _,
        left,
        top,
        width,
        height,
        confidence,
        text,
    ] = cells[..]
    else {
        return None;
    };
    let across = |cell: &str| Some(cell.parse::<f32>().ok()? / picture.width as f32);
    let down = |cell: &str| Some(cell.parse::<f32>().ok()? / picture.height as f32);
    let bounds = Bounds {
        left: across(left)?,
        top: down(top)?,
        right: across(left)? + across(width)?,
        bottom: down(top)? + down(height)?,
    };
    Some(OcrWord::new(
        text,
        bounds,
        confidence.parse::<f32>().ok()? / 100.0,
    ))
}
