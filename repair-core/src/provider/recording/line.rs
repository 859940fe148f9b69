//! The stored format.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::message::{Part, Reply, Turn, digest};
use crate::provider::{Fault, ModelError};
use crate::repair::{Expects, Request};
use crate::storage::lines::{LineReader, RawLine};
use crate::storage::version;

/// Version 2 added the question on lines, `window` and `overflowed`.
const VERSION: u32 = 2;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Line {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    #[serde(flatten)]
    pub question: RequestKey,
    /// The first release did not write it.
    #[serde(default)]
    pub prompt: Option<String>,
    /// Whether they were asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_probabilities: bool,
    /// The model's context window in tokens, if the run had asked for it. Parts are sized by it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub window: Option<u32>,
    /// Whether the request was refused as too long, which has its document split. The reply is then empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overflowed: bool,
    pub reply: Reply,
}

/// What a reply answered. The prompt is left out, so that a recording outlives its wording.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct RequestKey {
    schema: String,
    document: Vec<Part>,
    attempt: u32,
    expects: Expects,
    /// Without it, a reply would be played again as its own sample, and agree with itself.
    #[serde(default, skip_serializing_if = "is_default")]
    sample: u32,
}

impl From<&Request> for RequestKey {
    fn from(request: &Request) -> Self {
        Self {
            schema: request.schema.name().to_owned(),
            document: request.document.parts.clone(),
            attempt: request.attempt,
            expects: request.expects,
            sample: request.sample,
        }
    }
}

impl RequestKey {
    /// The same question about the picture alone, if the document is a picture and its transcript.
    pub fn without_transcript(mut self) -> Option<Self> {
        let [
            Part::Image { transcribed, .. } | Part::Pdf { transcribed, .. },
            Part::Text(_),
        ] = &mut *self.document
        else {
            return None;
        };
        let was_transcribed = std::mem::take(transcribed);
        self.document.pop();
        was_transcribed.then_some(self)
    }
}

impl Line {
    pub fn new(request: &Request, reply: Reply) -> Self {
        Self {
            version: VERSION,
            question: request.into(),
            prompt: Some(prompt(request)),
            log_probabilities: request.log_probabilities,
            window: None,
            overflowed: false,
            reply: Reply {
                opaque: None,
                ..request.screened(reply)
            },
        }
    }

    /// Reads every line of the recording at `path`.
    pub fn read_all(mut reader: LineReader, path: &Path) -> Result<Vec<Self>, ModelError> {
        let mut lines = Vec::new();
        while let Some(line) = reader.next().map_err(|error| unusable(path, error))? {
            let line = match line {
                RawLine::Json(json) => version::parse(json, VERSION).map_err(|it| it.to_string()),
                RawLine::TooLong => Err("it is too long".to_owned()),
            };
            let number = reader.number;
            lines.push(line.map_err(|why| unusable(path, format!("line {number}: {why}")))?);
        }
        Ok(lines)
    }
}

/// The digest of every word that the model reads.
pub(super) fn prompt(request: &Request) -> String {
    let turns = request.turns.iter().map(Turn::text);
    digest([request.system.as_str().into()].into_iter().chain(turns))
}

pub(super) fn unusable(path: &Path, error: impl fmt::Display) -> ModelError {
    let message = format!("the recording {}: {error}", path.display());
    ModelError::new(Fault::Configuration, message)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
