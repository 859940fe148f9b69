//! A second reading: a new conversation that asks which of two values the document means.
//!
//! It settles a repair that the guard disputes, and parts of a long document that disagree.

use std::sync::Arc;

use super::record::Record;
use super::{Expects, Request, SecondReading, Settings, Transcript};
use crate::issue::Path;
use crate::json::Ordered;
use crate::message::{Reply, Stop};
use crate::prompt::{Question, second_opening};
use crate::validate::{ErasedSchema, ReadOptions, read_untyped};

/// The request for a second reading of the transcript's document, which is noted in the transcript.
///
/// `None` if the budgets leave no room for a reply after `input_tokens`.
pub(crate) fn ask(
    questions: &[&Question],
    transcript: &mut Transcript,
    settings: &Settings,
    max_tokens: u32,
    input_tokens: u64,
) -> Option<Request> {
    let left = settings.token_budget.after(transcript.usage());
    let budget = left.min(settings.second_reading_budget);
    let max_tokens = budget.cap_reply(max_tokens, input_tokens)?;

    let (turn, question) = second_opening(transcript.document(), transcript.schema(), questions);
    transcript.add_second_reading(SecondReading {
        paths: questions.iter().map(|one| one.path.clone()).collect(),
        question,
        reply: None,
    });
    Some(Request {
        system: settings.task().second_reading(),
        turns: vec![turn],
        document: transcript.document().clone(),
        schema: Arc::clone(transcript.shared_schema()),
        expects: Expects::SecondReading,
        max_tokens,
        attempt: 1,
        is_last: false,
        log_probabilities: false,
        sample: 0,
        example: None,
    })
}

/// The values that a second reading gave. The model may answer with dotted keys or a whole record.
pub(crate) struct SecondAnswer {
    as_written: Ordered,
    /// Has its mends made, and lacks any dotted keys.
    as_record: Option<Record>,
}

impl SecondAnswer {
    /// Notes the reply in the transcript, and reads it. `None` if there is none that can be read.
    pub fn receive(
        reply: Option<Reply>,
        transcript: &mut Transcript,
        erased: &dyn ErasedSchema,
        options: &ReadOptions,
    ) -> Option<Self> {
        let reply = reply?;
        let answer = Self::read(&reply, erased, options);
        transcript.answer_second_reading(reply);
        answer
    }

    fn read(reply: &Reply, erased: &dyn ErasedSchema, options: &ReadOptions) -> Option<Self> {
        if reply.stop != Stop::Finished {
            return None;
        }
        let (as_written, _) = read_untyped(&reply.text, options).ok()?;
        let as_record = Record::new(&reply.text, erased.read(&reply.text, options)).ok();
        Some(Self {
            as_written,
            as_record,
        })
    }

    pub fn at(&self, path: &Path) -> Option<&Ordered> {
        let record = self.as_record.as_ref();
        let mended = record.and_then(|record| record.tree().at(path));
        mended.or_else(|| {
            let segments: Vec<_> = path.segments().collect();
            self.as_written.offered(&segments)
        })
    }
}
