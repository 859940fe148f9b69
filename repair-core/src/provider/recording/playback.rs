use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::line::{Line, RequestKey, prompt, unusable};
use crate::issue::{excerpt, quoted};
use crate::message::{Document, Origin, Recorded, Reply};
use crate::provider::scripted::play;
use crate::provider::{BoxFuture, Fault, Model, ModelError};
use crate::repair::{Expects, Request, Transcript};
use crate::storage::lines::LineReader;

/// A model that answers from a [`Recorder`](super::Recorder)'s file, with no network.
///
/// A request gets the reply that was recorded for the same type, document and attempt, in whatever
/// order the documents come. Any other request is a lasting error. The prompt may have changed, and
/// a [report](crate::evaluate::Report::warnings) and the [transcript](Transcript::has_outdated_replies)
/// then say so.
#[derive(Debug)]
pub struct Recording {
    name: String,
    window: Option<u32>,
    has_tokens: bool,
    /// A question that was asked several times has its replies in order, and the last one stays.
    answers: Mutex<HashMap<RequestKey, Vec<Answer>>>,
}

#[derive(Debug)]
struct Answer {
    prompt: Option<String>,
    log_probabilities: bool,
    overflowed: bool,
    reply: Reply,
}

impl Recording {
    /// Reads the recording at `path`. Recordings that are joined into one file are one recording.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|error| unusable(path, error))?;
        Ok(Self::of(Line::read_all(LineReader::new(file), path)?))
    }

    pub(super) fn of(lines: Vec<Line>) -> Self {
        let model = lines.iter().find_map(|line| line.reply.model.as_deref());
        let name = format!("replay/{}", model.unwrap_or("unknown"));
        let window = lines.iter().find_map(|line| line.window);
        let has_tokens = lines.iter().any(|line| !line.reply.tokens.is_empty());
        let mut answers = HashMap::<_, Vec<_>>::new();
        for line in lines {
            answers.entry(line.question).or_default().push(Answer {
                prompt: line.prompt,
                log_probabilities: line.log_probabilities,
                overflowed: line.overflowed,
                reply: line.reply,
            });
        }
        let answers = Mutex::new(answers);
        Self {
            name,
            window,
            has_tokens,
            answers,
        }
    }

    /// The reply to this very request, word for word.
    pub(super) fn exact(&self, request: &Request) -> Option<Result<Reply, ModelError>> {
        let prompt = Some(prompt(request));
        self.take(request, prompt.as_deref(), |answer| {
            answer.prompt == prompt && (answer.log_probabilities || !request.log_probabilities)
        })
    }

    fn take(
        &self,
        request: &Request,
        prompt: Option<&str>,
        fits: impl Fn(&Answer) -> bool,
    ) -> Option<Result<Reply, ModelError>> {
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut question = RequestKey::from(request);
        // A scan may have been recorded without OCR.
        if !answers.contains_key(&question) {
            question = question.without_transcript()?;
        }
        let answers = answers.get_mut(&question)?;
        let next = answers.iter().position(&fits)?;
        let mut reply = answers[next].reply.clone();
        reply.origin = Origin(Some(match answers[next].prompt.as_deref() {
            None => Recorded::Unknown,
            recorded if recorded == prompt => Recorded::Same,
            Some(_) => Recorded::Changed,
        }));
        let overflowed = answers[next].overflowed;
        if answers[next + 1..].iter().any(fits) {
            answers.remove(next);
        }
        let too_long = || {
            ModelError::new(
                Fault::ContextOverflow,
                "it was too long when it was recorded",
            )
        };
        Some(if overflowed {
            Err(too_long())
        } else {
            Ok(reply)
        })
    }

    fn answer(&self, request: &Request) -> Result<Reply, ModelError> {
        let any = || self.take(request, Some(&prompt(request)), |_| true);
        self.exact(request)
            .or_else(any)
            .unwrap_or_else(|| Err(lacking(request)))
    }
}

impl Transcript {
    /// Whether a [`Recording`] gave a reply that had answered another prompt, as when a field's
    /// description has changed since. The model might answer the present one otherwise.
    pub fn has_outdated_replies(&self) -> bool {
        let mut replies = self.replies();
        replies.any(|reply| reply.origin.0 == Some(Recorded::Changed))
    }
}

/// The error for a request that was not recorded, which says what to record.
fn lacking(request: &Request) -> ModelError {
    let schema = request.schema.name();
    let document = describe(&request.document);
    let message = if request.expects == Expects::Lines {
        format!(
            "the recording has no answer to the question on which lines of {document} hold an item \
             of {schema}; record it again, or add that answer with `Recorder::resume`"
        )
    } else {
        let attempt = request.attempt;
        format!(
            "the recording has no reply for attempt {attempt} at {schema} from {document}; \
             record it again"
        )
    };
    ModelError::new(Fault::InvalidRequest, message)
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

    fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
        Box::pin(async { self.window })
    }

    fn has_log_probabilities(&self) -> bool {
        self.has_tokens
    }
}

fn describe(document: &Document) -> String {
    let id = document.id.as_deref().map(quoted);
    id.map_or_else(|| "this document".to_owned(), |id| excerpt(&id))
}
