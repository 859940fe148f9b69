//! Finds the lines of an id, without parsing every letter of the file.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use serde::Deserialize;

use crate::dead_letter::Letter;
use crate::storage::lines::{LineReader, RawLine};

const ID_KEY: &[u8] = br#""event_id":"#;
/// The id is a letter's second field.
const HEAD_BYTES: u64 = 512;

/// Where each id's lines start. These are hints: a line counts only once it is read as a letter.
#[derive(Debug, Default)]
pub(super) struct LineIndex {
    starts: HashMap<String, Vec<u64>>,
    /// The start and id of the last line with an id. If it is no longer there, the file was replaced.
    last: Option<(u64, String)>,
}

impl LineIndex {
    /// Takes in the lines that were added since the last call.
    pub fn catch_up(&mut self, file: &File) -> io::Result<()> {
        let end = file.metadata()?.len();
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut start = 0;
        if let Some((last_start, last_id)) = &self.last {
            reader.seek(SeekFrom::Start(*last_start))?;
            match next_line(&mut reader)? {
                (bytes, Some(id)) if id == *last_id => start = last_start + bytes,
                _ => *self = Self::default(),
            }
        }
        if start == 0 && end > 0 {
            reader.rewind()?;
        }
        while start < end {
            let (bytes, id) = next_line(&mut reader)?;
            if bytes == 0 {
                break;
            }
            if let Some(id) = id {
                self.starts.entry(id.clone()).or_default().push(start);
                self.last = Some((start, id));
            }
            start += bytes;
        }
        Ok(())
    }

    pub fn starts_of(&self, event_id: &str) -> &[u64] {
        self.starts.get(event_id).map_or(&[], Vec::as_slice)
    }

    /// The start of each line whose id is on another line too.
    pub fn repeats(&self) -> impl Iterator<Item = u64> {
        let repeated = self.starts.values().filter(|starts| starts.len() > 1);
        repeated.flatten().copied()
    }
}

/// The letter on the line at `start`, if that is one.
pub(super) fn letter_at(mut file: &File, start: u64) -> io::Result<Option<Letter>> {
    file.seek(SeekFrom::Start(start))?;
    Ok(match LineReader::new(file.try_clone()?).next()? {
        Some(RawLine::Json(json)) => Letter::from_json(json).ok(),
        _ => None,
    })
}

/// Steps over a line, and gives its length and the id near its start.
fn next_line(reader: &mut impl BufRead) -> io::Result<(u64, Option<String>)> {
    let mut head = Vec::new();
    let mut bytes = reader.take(HEAD_BYTES).read_until(b'\n', &mut head)?;
    if !head.ends_with(b"\n") {
        bytes += reader.skip_until(b'\n')?;
    }
    let key = head.windows(ID_KEY.len()).position(|it| it == ID_KEY);
    let id = key.and_then(|key| {
        let mut value = serde_json::Deserializer::from_slice(&head[key + ID_KEY.len()..]);
        String::deserialize(&mut value).ok()
    });
    Ok((bytes as u64, id))
}
