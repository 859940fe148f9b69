use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Recording;
use super::line::{Line, unusable};
use crate::message::Reply;
use crate::provider::scripted::play;
use crate::provider::{BoxFuture, Fault, Model, ModelError};
use crate::repair::Request;
use crate::storage::file::{self, append_whole, end_last_line, truncate};
use crate::storage::lines::{LineReader, torn_tail};
use crate::storage::version::LINE_START;

/// Passes calls on to a model, and writes each reply to a file that [`Recording`] can open.
///
/// The file is JSON Lines. It holds the documents and the replies, and no keys. Of failed calls it has only
/// those that were refused as too long, so that a replay splits the document in the same way. On Unix, it
/// is created for its owner alone.
///
/// ```no_run
/// use repair_core::Extractor;
/// use repair_core::provider::{Model, ModelError, Recorder, Recording};
/// # fn run(model: impl Model + 'static) -> Result<(), ModelError> {
///
/// let once = Extractor::new(Recorder::create("replies.jsonl", model)?);
/// let in_tests = Extractor::new(Recording::open("replies.jsonl")?);
/// # Ok(()) }
/// ```
pub struct Recorder {
    model: Box<dyn Model>,
    path: PathBuf,
    file: Mutex<File>,
    earlier: Recording,
    /// What the model said when it was last asked for its context window.
    window: Mutex<Option<u32>>,
}

impl Recorder {
    /// Starts a recording of `model` at `path`, in place of any file that is there.
    pub fn create(path: impl AsRef<Path>, model: impl Model + 'static) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let failed = |error| unusable(path, error);
        let file = file::open(path).map_err(failed)?;
        if file.metadata().map_err(failed)?.len() > 0 {
            truncate(path, 0).map_err(failed)?;
        }
        Ok(Self::new(path, file, Box::new(model), Vec::new()))
    }

    /// Goes on with the recording at `path`, or starts it. A request that this model has answered
    /// there, word for word, is answered from the file. So a run that was stopped can be run again.
    pub fn resume(path: impl AsRef<Path>, model: impl Model + 'static) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let failed = |error| unusable(path, error);
        let file = file::open(path).map_err(failed)?;

        let torn_at = torn_tail(&file, LINE_START).map_err(failed)?;
        let whole_lines = File::open(path).map_err(failed)?;
        let whole_lines = LineReader::with_limit(whole_lines, torn_at.unwrap_or(u64::MAX));
        let mut lines = Line::read_all(whole_lines, path)?;
        // A refusal costs nothing to get again, and the window may have grown since.
        lines.retain(|line| !line.overflowed && line.reply.model.as_deref() == Some(model.name()));

        // The file is changed only once it is known to be a recording.
        match torn_at {
            Some(length) => truncate(path, length).map_err(failed)?,
            None => end_last_line(&file).map_err(failed)?,
        }
        Ok(Self::new(path, file, Box::new(model), lines))
    }

    fn new(path: &Path, file: File, model: Box<dyn Model>, earlier: Vec<Line>) -> Self {
        Self {
            model,
            path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
            file: Mutex::new(file),
            earlier: Recording::of(earlier),
            window: Mutex::default(),
        }
    }

    fn record(
        &self,
        request: &Request,
        result: Result<Reply, ModelError>,
    ) -> Result<Reply, ModelError> {
        let reply = match &result {
            Ok(reply) => reply.clone(),
            Err(error) if error.fault() == Fault::ContextOverflow => Reply::new(""),
            Err(_) => return result,
        };
        let usage = reply.usage;
        let mut line = Line::new(request, reply);
        line.overflowed = result.is_err();
        line.window = *self.window.lock().unwrap_or_else(PoisonError::into_inner);
        line.reply.model.get_or_insert_with(|| self.name().into());
        let written = serde_json::to_string(&line)
            .map_err(Into::into)
            .and_then(|text| {
                let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
                append_whole(&file, &self.path, (text + "\n").as_bytes())
            });
        written.map_err(|error| unusable(&self.path, error).with_usage(usage))?;
        result
    }
}

impl Model for Recorder {
    fn name(&self) -> &str {
        self.model.name()
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            match self.earlier.exact(request) {
                Some(result) => result,
                None => self.record(request, self.model.complete(request).await),
            }
        })
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            match self.earlier.exact(request) {
                Some(result) => Ok(play(result?, on_text).await),
                None => self.record(request, self.model.stream(request, on_text).await),
            }
        })
    }

    fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
        Box::pin(async {
            let window = self.model.context_window().await;
            *self.window.lock().unwrap_or_else(PoisonError::into_inner) = window;
            window
        })
    }

    fn has_log_probabilities(&self) -> bool {
        self.model.has_log_probabilities()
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
