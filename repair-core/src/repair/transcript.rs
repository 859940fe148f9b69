use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Missed, Settings};
use crate::issue::{Candidate, Issues, Mend, Path, Replacement};
use crate::message::{Document, Reply, Turn, Usage};
use crate::schema::Schema;

/// All that was said and spent on one document. Every outcome carries one, and so does an error.
///
/// ```
/// fn show(transcript: &repair_core::Transcript) {
///     for attempt in transcript.attempts() {
///         println!("{}\n{}", attempt.reply.text, attempt.issues);
///     }
///     println!("{} tokens", transcript.usage().total());
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Transcript(Box<TranscriptData>);

#[derive(Clone, Debug)]
struct TranscriptData {
    schema: Arc<Schema>,
    document: Document,
    system: String,
    /// What was said to the model, each after so many attempts.
    prompts: Vec<(usize, Turn)>,
    /// Made on first use, since it holds a copy of every reply.
    turns: OnceLock<Vec<Turn>>,
    attempts: Vec<Attempt>,
    second_readings: Vec<SecondReading>,
    samples: Vec<Reply>,
    cascade: Option<Transcript>,
    /// Whether this is the stronger model's conversation, which came after `cascade`.
    is_stronger: bool,
    parts: Vec<Transcript>,
    stretch: Option<Range<usize>>,
    /// The tokens that were billed for calls that gave no reply.
    lost: Usage,
    /// The record that the loop ended with. As text, it keeps key order and every digit.
    record: Option<Arc<String>>,
    /// The rules in `warn(..)` that this record breaks.
    warnings: Issues,
    /// The lines that the latest record does not use, though they could be rows.
    missed: Vec<Missed>,
    passed_over: Vec<Range<usize>>,
    replaced: Vec<Replacement>,
    candidates: Vec<Candidate>,
    skipped_model: bool,
}

/// One reply of the model, and what was made of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Its place among the document's attempts, from 1.
    pub number: u32,
    /// The reply exactly as produced, with its usage, mode and model.
    pub reply: Reply,
    /// The paths that were asked for, when the request was for a patch. Otherwise empty.
    pub patched: Vec<Path>,
    /// The record that the patch gave when merged, as JSON.
    pub merged: Option<String>,
    /// What was wrong with it. Empty for the valid reply and for a refusal.
    pub issues: Issues,
    /// What was changed in it without asking the model.
    pub mends: Vec<Mend>,
    /// The whole record that it gave, as JSON with its mends made.
    pub(crate) record: Option<Arc<String>>,
}

/// A new conversation on the document, about the values that a repair put in dispute, or about
/// [lines](crate::Expects::Lines) that could be rows of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SecondReading {
    /// The values in dispute, or the list.
    pub paths: Vec<Path>,
    /// What the model was asked, without the document.
    pub question: String,
    /// What it answered, or `None` if the call failed.
    pub reply: Option<Reply>,
}

impl Transcript {
    /// The schema that the record was asked for in.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// The document, with any source that was supplied later as further parts.
    pub fn document(&self) -> &Document {
        &self.0.document
    }

    /// The text that values are looked up in, and that evidence spans point into.
    ///
    /// It is `None` for a document with an image or a PDF that has no
    /// [transcript](Document::with_transcript), since a value may stand there unseen.
    pub fn source(&self) -> Option<Cow<'_, str>> {
        self.document().source()
    }

    /// The system prompt.
    pub fn system(&self) -> &str {
        &self.0.system
    }

    /// The whole conversation from the document on, even where requests held only part of it.
    pub fn turns(&self) -> &[Turn] {
        self.0.turns.get_or_init(|| {
            let replies = self
                .attempts()
                .iter()
                .map(|it| Turn::Assistant(it.reply.clone()));
            let mut turns: Vec<_> = replies.collect();
            for (attempts_before, prompt) in self.0.prompts.iter().rev() {
                turns.insert(*attempts_before, prompt.clone());
            }
            turns
        })
    }

    /// Each reply with its issues, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.0.attempts
    }

    /// The second readings and the questions on lines. They are no attempts, and no part of
    /// [`turns`](Self::turns).
    pub fn second_readings(&self) -> &[SecondReading] {
        &self.0.second_readings
    }

    /// The other answers that were asked for, to score the record by their agreement with it.
    pub fn samples(&self) -> &[Reply] {
        &self.0.samples
    }

    /// In a cascade, the conversation with the model whose record this is not.
    pub fn cascade(&self) -> Option<&Self> {
        self.0.cascade.as_ref()
    }

    /// For a document that was read in parts, the conversations on them, in the document's order.
    pub fn parts(&self) -> &[Self] {
        &self.0.parts
    }

    /// For a part or an item, the bytes of the whole document that it is about. Its own
    /// [`document`](Self::document) has those, after the headings that they fall under.
    pub fn stretch(&self) -> Option<Range<usize>> {
        self.0.stretch.clone()
    }

    /// The values that a trained gate put in place of the model's, with what the model had said.
    pub fn replaced(&self) -> &[Replacement] {
        &self.0.replaced
    }

    /// For each field that a trained gate doubts, the next best values, the best first.
    pub fn candidates(&self) -> &[Candidate] {
        &self.0.candidates
    }

    /// Whether a trained gate filled the record by itself, so that no model was called.
    pub fn skipped_model(&self) -> bool {
        self.0.skipped_model
    }

    /// The tokens of every call for this document, failed ones that were billed included.
    pub fn usage(&self) -> Usage {
        let attempts = self.attempts().iter().map(|attempt| &attempt.reply);
        let readings = self.second_readings().iter().flat_map(|one| &one.reply);
        let replies = attempts.chain(readings).chain(self.samples());
        let others = self.cascade().into_iter().chain(self.parts());
        let others = self.0.lost + others.map(Self::usage).sum();
        replies.fold(others, |sum, reply| sum + reply.usage)
    }
}

/// What the library itself looks up.
impl Transcript {
    pub(super) fn shared_schema(&self) -> &Arc<Schema> {
        &self.0.schema
    }

    pub(super) fn next_attempt_number(&self) -> u32 {
        self.attempts().last().map_or(1, |last| last.number + 1)
    }

    pub(crate) fn record(&self) -> Option<&str> {
        self.0.record.as_deref().map(String::as_str)
    }

    pub(super) fn missed(&self) -> &[Missed] {
        &self.0.missed
    }

    pub(super) fn passed_over(&self) -> &[Range<usize>] {
        &self.0.passed_over
    }

    pub(crate) fn is_stronger(&self) -> bool {
        self.0.is_stronger
    }

    /// The replies that the record was made from: those to its parts, and then its own attempts.
    pub(crate) fn replies(&self) -> impl Iterator<Item = &Reply> {
        let conversations = self.parts().iter().chain([self]);
        let attempts = conversations.flat_map(Self::attempts);
        attempts.map(|attempt| &attempt.reply)
    }

    /// The tokens of the first attempt, which is about what one more answer would cost.
    pub(crate) fn first_attempt_tokens(&self) -> u64 {
        let first = self.attempts().first();
        first.map_or(0, |first| first.reply.usage.total())
    }
}

/// How a transcript is written.
impl Transcript {
    pub(crate) fn new(schema: &Arc<Schema>, document: Document, settings: &Settings) -> Self {
        Self(Box::new(TranscriptData {
            schema: Arc::clone(schema),
            document,
            system: settings.task().extraction(schema),
            prompts: Vec::new(),
            turns: OnceLock::new(),
            attempts: Vec::new(),
            second_readings: Vec::new(),
            samples: Vec::new(),
            cascade: None,
            is_stronger: false,
            parts: Vec::new(),
            stretch: None,
            lost: Usage::default(),
            record: None,
            warnings: Issues::new(),
            missed: Vec::new(),
            passed_over: Vec::new(),
            replaced: Vec::new(),
            candidates: Vec::new(),
            skipped_model: false,
        }))
    }

    pub(super) fn add_prompt(&mut self, turn: Turn) {
        self.0.turns.take();
        self.0.prompts.push((self.0.attempts.len(), turn));
    }

    pub(super) fn add_attempt(&mut self, attempt: Attempt) {
        self.0.turns.take();
        self.0.attempts.push(attempt);
    }

    pub(super) fn add_to_last_attempt(&mut self, issues: &Issues) {
        if let Some(last) = self.0.attempts.last_mut() {
            last.issues.extend(issues.iter().cloned());
        }
    }

    pub(super) fn add_second_reading(&mut self, asked: SecondReading) {
        self.0.second_readings.push(asked);
    }

    pub(super) fn answer_second_reading(&mut self, reply: Reply) {
        if let Some(asked) = self.0.second_readings.last_mut() {
            asked.reply = Some(reply);
        }
    }

    pub(super) fn add_source(&mut self, more: Document) {
        self.0.document.append(more);
    }

    pub(super) fn set_record(&mut self, record: Option<&Record>) {
        self.0.record = record.map(|record| Arc::clone(record.finished_json()));
        self.0.warnings = record
            .map(|record| record.warnings.clone())
            .unwrap_or_default();
    }

    /// Those of the last record that could be read.
    pub(crate) fn warnings(&self) -> &Issues {
        &self.0.warnings
    }

    pub(crate) fn set_unused_lines(&mut self, missed: Vec<Missed>, passed_over: Vec<Range<usize>>) {
        self.0.missed = missed;
        self.0.passed_over = passed_over;
    }

    /// Makes `record` the one that the document ended with.
    pub(crate) fn set_replaced(&mut self, record: &Record, replaced: Vec<Replacement>) {
        self.set_record(Some(record));
        self.0.replaced = replaced;
    }

    pub(crate) fn set_candidates(&mut self, candidates: Vec<Candidate>) {
        self.0.candidates = candidates;
    }

    pub(crate) fn set_skipped_model(&mut self) {
        self.0.skipped_model = true;
    }

    pub(crate) fn add_lost(&mut self, usage: Usage) {
        self.0.lost += usage;
    }

    pub(crate) fn add_sample(&mut self, reply: Reply) {
        self.0.samples.push(reply);
    }

    pub(crate) fn set_stretch(&mut self, stretch: Range<usize>) {
        self.0.stretch = Some(stretch);
    }

    pub(crate) fn add_parts(&mut self, parts: Vec<Self>) {
        let start = |part: &Self| part.stretch().map(|stretch| stretch.start);
        self.0.parts.extend(parts);
        self.0.parts.sort_by_key(start);
    }

    /// Makes this the stronger model's conversation, which follows the `weaker` model's.
    pub(crate) fn set_weaker(&mut self, weaker: Self) {
        self.0.cascade = Some(weaker);
        self.0.is_stronger = true;
    }

    /// Keeps the conversation in which a stronger model did no better.
    pub(crate) fn set_stronger(&mut self, stronger: Option<Self>) {
        self.0.cascade = stronger;
    }

    /// Forgets what was said and spent, and keeps the task.
    pub(super) fn clear(&mut self) {
        self.0.turns.take();
        self.0.prompts.clear();
        self.0.attempts.clear();
        self.0.second_readings.clear();
        self.0.lost = Usage::default();
    }
}
