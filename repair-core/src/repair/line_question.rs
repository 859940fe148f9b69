//! The question on lines as a request: a new conversation, for a record's list and a listing alike.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Expects, Request, SecondReading, Settings, Transcript};
use crate::document::source::Source;
use crate::grounding::rows::{AskedLine, UnusedLine};
use crate::issue::Path;
use crate::message::{Part, Reply, Stop, Turn};
use crate::prompt::{line_question, read_line_answer};
use crate::validate::{ReadOptions, read_untyped};

/// Lines have many figures, which take more tokens than prose.
const BYTES_PER_TOKEN: usize = 3;

/// A stretch of a document that holds an item, or may, and gave none.
///
#[doc = include_str!("missed.md")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Missed {
    /// Its bytes in the whole document.
    pub span: Range<usize>,
    /// Why, in one line for a person.
    pub reason: String,
}

impl Missed {
    /// A line that holds an item by the model's own word.
    pub(crate) fn item(source: &Source, line: &UnusedLine) -> Self {
        Self {
            span: line.span(source),
            reason: "it holds an item that the list lacks".to_owned(),
        }
    }

    /// A doubtful line that no answer has cleared. `cause` is why the question got no reply.
    pub(crate) fn unanswered(source: &Source, line: &UnusedLine, cause: Option<&str>) -> Self {
        let cause =
            cause.unwrap_or("the model gave no clear answer about it, or denied a sound row");
        Self {
            span: line.span(source),
            reason: format!("it may or may not hold an item: {cause}"),
        }
    }
}

/// The request that asks whether `lines` hold an item like the one at the path `item`. It is noted
/// in the transcript. `None` if the token budget leaves no room for it.
pub(crate) fn ask(
    source: &Source,
    item: &Path,
    lines: &[AskedLine],
    transcript: &mut Transcript,
    settings: &Settings,
) -> Option<Request> {
    let question = line_question(source, transcript.schema(), item, lines);
    let left = settings.token_budget.after(transcript.usage());
    let max_tokens = left.cap_reply(
        settings.max_tokens,
        (question.len() / BYTES_PER_TOKEN) as u64,
    )?;
    transcript.add_second_reading(SecondReading {
        paths: vec![item.parent().clone()],
        question: question.clone(),
        reply: None,
    });
    Some(Request {
        system: settings.task().second_reading(),
        turns: vec![Turn::User(vec![Part::Text(question)])],
        document: transcript.document().clone(),
        schema: Arc::clone(transcript.shared_schema()),
        expects: Expects::Lines,
        max_tokens,
        attempt: 1,
        is_last: false,
        log_probabilities: false,
        sample: 0,
        example: None,
    })
}

/// Notes the reply in the transcript, and gives what it says of each line's number.
pub(crate) fn receive(
    reply: Reply,
    transcript: &mut Transcript,
    options: &ReadOptions,
) -> HashMap<usize, bool> {
    let answer = read_untyped(&reply.text, options).ok();
    let answer = answer.filter(|_| reply.stop == Stop::Finished);
    transcript.answer_second_reading(reply);
    answer
        .map(|(answer, _)| read_line_answer(&answer))
        .unwrap_or_default()
}
