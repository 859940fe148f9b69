use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Error, ErrorKind};
use crate::issue::{Candidate, Issues, Path, Replacement};
use crate::message::{Document, Mode, Reply, Stop, Usage};
use crate::repair::{Attempt, Case, SecondReading, Status, Transcript};
use crate::schema::Schema;
use crate::storage::version::{self, StoredError};

const VERSION: u32 = 2;

/// The envelope of one escalated or quarantined case: enough to replay it from the letter alone.
///
/// A valid record that is [drawn for review](crate::Extractor::review_sample) gets one too.
/// Its JSON form is a stored format, which every later release opens.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Letter {
    /// The version of the format, now 2.
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    pub version: u32,
    /// Names the letter. A letter that was stored twice has the same id both times.
    pub event_id: String,
    /// When the letter was made, in RFC 3339 and UTC.
    pub timestamp: String,
    /// Why the loop stopped.
    pub status: Status,
    /// How many replies the model gave.
    pub attempts: usize,
    /// What was wrong at the end, in words.
    pub last_error: String,
    /// The text of the first request: the system prompt, a blank line and the first turn.
    pub raw_prompt: String,
    /// The conversation, from the document on.
    pub history: Vec<Message>,
    /// What was wrong at the end, as data.
    pub issues: Issues,
    /// The rules in `warn(..)` that the record breaks.
    #[serde(default, skip_serializing_if = "Issues::is_empty")]
    pub warnings: Issues,
    /// The bytes of the document's text that hold a row which the record lacks, or may.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missed: Vec<Range<usize>>,
    /// The model's values that the gate replaced in the record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<Replacement>,
    /// The ranker's next best values for the doubted fields.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Candidate>,
    /// For one item of a list, its [stretch](Transcript::stretch) of the whole document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stretch: Option<Range<usize>>,
    /// The document, with its id, images and PDFs, and the [files](Document::files) that it came from.
    pub document: Document,
    /// The type that was asked for.
    pub schema: SchemaId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) origin: Option<Origin>,
    /// The model that gave the last reply.
    pub model: Option<String>,
    /// The tokens of all calls together.
    pub usage: Usage,
    /// Each reply, with how it ended and what was wrong with it. A sample has none.
    pub answers: Vec<Answer>,
    /// What was asked and answered about a disputed repair.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub second_readings: Vec<SecondReading>,
    /// The last record that could be read, as JSON text with mends and patches applied. Unless
    /// it is a sample, it is **not** valid; it is where a person's correction starts.
    pub record: Option<String>,
    /// Whether a [`Redacted`](super::Redacted) store changed the letter.
    #[serde(default)]
    pub redacted: bool,
}

/// One turn of a letter's conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// `user` or `assistant`.
    pub role: String,
    /// The text of the turn.
    pub content: String,
}

/// One attempt of the model, as a letter keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The reply exactly as produced.
    pub text: String,
    /// Why the model stopped writing.
    pub stop: Stop,
    /// How the model was held to the schema.
    pub mode: Mode,
    /// The paths that were asked for, when the reply is a patch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patched: Vec<Path>,
    /// The whole record with that patch applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merged: Option<String>,
    /// What was wrong with the reply.
    pub issues: Issues,
}

/// Names the type that a letter was written for, as it was then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SchemaId {
    /// The [name](crate::Schema::name) of the type.
    pub name: String,
    /// The fingerprint of its shape and rules.
    pub fingerprint: String,
}

/// Tells two types of the same name apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// The name with its crate and module, as in `shop::billing::Invoice`.
    pub path: String,
    keys: BTreeSet<String>,
}

impl Origin {
    pub fn of(schema: &Schema) -> Self {
        Self {
            path: schema.type_path.clone(),
            keys: schema.outermost_keys().map(str::to_owned).collect(),
        }
    }

    /// A type may move to another module, or change its keys. If both differ, it is another type.
    pub fn is_other_than(&self, other: &Self) -> bool {
        self.path != other.path && self.keys != other.keys
    }
}

impl Letter {
    /// Reads a letter from its JSON.
    ///
    /// The error is [`NewerVersion`](ErrorKind::NewerVersion) or [`Damaged`](ErrorKind::Damaged).
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        version::parse(json.as_ref(), VERSION).map_err(|error| match error {
            StoredError::Newer { .. } => Error::new(ErrorKind::NewerVersion, error),
            StoredError::Torn => Error::new(ErrorKind::Damaged, "the letter is cut off"),
            StoredError::Damaged(fault) => {
                Error::new(ErrorKind::Damaged, format_args!("not a letter: {fault}"))
            }
        })
    }

    /// The letter as one line of JSON.
    #[expect(clippy::missing_panics_doc, reason = "no field can fail")]
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a letter holds only text, numbers and lists")
    }
}

/// Makes a letter with a new id and the present time.
impl<T> From<&Case<T>> for Letter {
    fn from(case: &Case<T>) -> Self {
        Self {
            last_error: case.reason.clone(),
            issues: case.issues.clone(),
            missed: case.missed().iter().map(|it| it.span.clone()).collect(),
            ..Self::of(&case.transcript, case.status)
        }
    }
}

impl Letter {
    /// The letter of a valid record that was drawn for review.
    pub(crate) fn sample(transcript: &Transcript) -> Self {
        Self {
            last_error: "The record is valid, and was drawn at random.".to_owned(),
            // An older release would replay the last answer, and hand its record over a second time.
            answers: Vec::new(),
            ..Self::of(transcript, Status::Sampled)
        }
    }

    pub(crate) fn is_sample(&self) -> bool {
        self.status == Status::Sampled
    }

    pub(crate) fn of(transcript: &Transcript, status: Status) -> Self {
        let attempts = transcript.attempts();
        let last_reply = transcript.replies().last();
        let history = transcript.turns().iter().map(|turn| Message {
            role: turn.role().to_owned(),
            content: turn.text().into_owned(),
        });
        let history: Vec<_> = history.collect();
        let task = history.first().map_or("", |turn| &turn.content);
        Self {
            version: VERSION,
            event_id: new_id(),
            timestamp: now(),
            status,
            attempts: attempts.len(),
            last_error: String::new(),
            raw_prompt: format!("{}\n\n{task}", transcript.system()),
            history,
            issues: Issues::new(),
            warnings: transcript.warnings().clone(),
            missed: Vec::new(),
            replaced: transcript.replaced().to_vec(),
            candidates: transcript.candidates().to_vec(),
            stretch: transcript.stretch(),
            document: super::size::stored(transcript.document()),
            schema: SchemaId::of(transcript.schema()),
            origin: Some(Origin::of(transcript.schema())),
            model: last_reply.and_then(|reply| reply.model.clone()),
            usage: transcript.usage(),
            answers: attempts.iter().map(Answer::of).collect(),
            second_readings: transcript.second_readings().iter().map(stored).collect(),
            record: transcript.record().map(str::to_owned),
            redacted: false,
        }
    }
}

impl SchemaId {
    pub(crate) fn of(schema: &Schema) -> Self {
        Self {
            name: schema.name().to_owned(),
            fingerprint: schema.fingerprint(),
        }
    }
}

impl Answer {
    /// The reply, or for a patch the merged record. `None` if the patch could not be applied.
    pub(crate) fn whole_record(&self) -> Option<&str> {
        if self.patched.is_empty() {
            Some(&self.text)
        } else {
            self.merged.as_deref()
        }
    }

    fn of(attempt: &Attempt) -> Self {
        Self {
            text: attempt.reply.text.clone(),
            stop: attempt.reply.stop.clone(),
            mode: attempt.reply.mode,
            patched: attempt.patched.clone(),
            merged: attempt.merged.clone(),
            issues: attempt.issues.clone(),
        }
    }
}

/// A unique id that sorts by time.
pub(crate) fn new_id() -> String {
    let milliseconds = jiff::Timestamp::now().as_millisecond();
    format!("{milliseconds:012x}-{:016x}", crate::provider::random())
}

/// The present time in RFC 3339 and UTC.
pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}

/// A second reading without its reply's id, tokens and opaque content.
fn stored(reading: &SecondReading) -> SecondReading {
    let plain = |reply: &Reply| Reply {
        stop: reply.stop.clone(),
        model: reply.model.clone(),
        ..Reply::new(&reply.text).with_usage(reply.usage)
    };
    SecondReading {
        reply: reading.reply.as_ref().map(plain),
        ..reading.clone()
    }
}
