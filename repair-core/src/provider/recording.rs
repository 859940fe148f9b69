//! Records a model's replies to a file, and plays them back.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::scripted::play;
use super::{BoxFuture, Fault, Model, ModelError};
use crate::issue::{excerpt, quoted};
use crate::message::{Document, Part, Reply};
use crate::repair::{Expects, Request};

const VERSION: u32 = 1;

/// A line of a recording.
#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    #[serde(flatten)]
    question: Question,
    reply: Reply,
}

/// What a reply answered. The prompt is left out, so that a recording outlives its wording.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Question {
    schema: String,
    document: Vec<Part>,
    attempt: u32,
    expects: Expects,
}

impl From<&Request> for Question {
    fn from(request: &Request) -> Self {
        Self {
            schema: request.schema.name().to_owned(),
            document: request.document.parts.clone(),
            attempt: request.attempt,
            expects: request.expects,
        }
    }
}

/// Passes calls on to a model, and writes each reply to a file that [`Recording`] can open.
///
/// The file is JSON Lines. It holds the documents and the replies, and no keys or failed calls.
pub struct Recorder {
    model: Box<dyn Model>,
    path: PathBuf,
    file: Mutex<File>,
}

impl Recorder {
    /// Starts a recording of `model` at `path`, in place of any file that is there.
    pub fn create(path: impl AsRef<Path>, model: impl Model + 'static) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let file = File::create(path).map_err(|error| unusable(path, error))?;
        Ok(Self {
            model: Box::new(model),
            path: path.to_owned(),
            file: Mutex::new(file),
        })
    }

    fn record(&self, request: &Request, reply: Reply) -> Result<Reply, ModelError> {
        let mut line = Line {
            version: VERSION,
            question: request.into(),
            reply: Reply {
                opaque: None,
                ..reply.clone()
            },
        };
        line.reply.model.get_or_insert_with(|| self.name().into());
        let written = serde_json::to_string(&line)
            .map_err(Into::into)
            .and_then(|text| {
                let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
                file.write_all((text + "\n").as_bytes())
            });
        written.map_err(|error| unusable(&self.path, error).with_usage(reply.usage))?;
        Ok(reply)
    }
}

impl Model for Recorder {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.record(request, self.model.complete(request).await?) })
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.record(request, self.model.stream(request, on_text).await?) })
    }

    fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
        self.model.context_window()
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("model", &self.name())
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// A model that answers from a [`Recorder`]'s file, with no network.
///
/// A request gets the reply that was recorded for the same type, document and attempt, in whatever
/// order the documents come. Any other request is a lasting error.
#[derive(Debug)]
pub struct Recording {
    name: String,
    /// A question that was asked several times has its replies in order, and the last one stays.
    replies: Mutex<HashMap<Question, VecDeque<Reply>>>,
}

impl Recording {
    /// Reads the recording at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(|error| unusable(path, error))?;
        let mut name = None;
        let mut replies = HashMap::<_, VecDeque<_>>::new();
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
            let Line {
                question, reply, ..
            } = parse(line).map_err(|error| unusable(path, format!("line {number}: {error}")))?;
            name = name.or_else(|| reply.model.clone());
            replies.entry(question).or_default().push_back(reply);
        }
        Ok(Self {
            name: format!("replay/{}", name.as_deref().unwrap_or("unknown")),
            replies: Mutex::new(replies),
        })
    }

    fn answer(&self, request: &Request) -> Result<Reply, ModelError> {
        let mut replies = self.replies.lock().unwrap_or_else(PoisonError::into_inner);
        let reply = match replies.get_mut(&request.into()) {
            Some(queue) if queue.len() > 1 => queue.pop_front(),
            Some(queue) => queue.front().cloned(),
            None => None,
        };
        reply.ok_or_else(|| {
            let (attempt, schema) = (request.attempt, request.schema.name());
            let document = describe(&request.document);
            let message = format!(
                "the recording has no reply for attempt {attempt} at {schema} from {document}; \
                 record it again"
            );
            ModelError::new(Fault::InvalidRequest, message)
        })
    }
}

impl Model for Recording {
    fn name(&self) -> &str {
        &self.name
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.answer(request) })
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { Ok(play(self.answer(request)?, on_text).await) })
    }
}

fn parse(line: &str) -> Result<Line, String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let Versioned { version } = serde_json::from_str(line).map_err(|error| error.to_string())?;
    if version > VERSION {
        return Err(format!("version {version} needs a later release of repair"));
    }
    serde_json::from_str(line).map_err(|error| error.to_string())
}

fn describe(document: &Document) -> String {
    let id = document.id.as_deref().map(quoted);
    id.map_or_else(|| "this document".to_owned(), |id| excerpt(&id))
}

fn unusable(path: &Path, error: impl fmt::Display) -> ModelError {
    let message = format!("the recording {}: {error}", path.display());
    ModelError::new(Fault::Configuration, message)
}
