//! What the page is sent, as `page/api.js` describes it.
//!
//! A record and its values are JSON text inside a string, which no browser rounds.

use std::collections::BTreeMap;

use repair_core::review::{self, Item};
use repair_core::{Code, Part, Path, SecondReading, Status};
use serde::Serialize;

use crate::segments::{self, TextSegment};

/// The images that hold no script, which an SVG can.
const SAFE_IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

#[derive(Serialize)]
pub(crate) struct SessionJson<'a> {
    pub r#type: &'a str,
    pub schema: String,
    pub reviewer: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct QueueJson<'a> {
    letters: Vec<SummaryJson<'a>>,
    matching: usize,
    waiting: usize,
    unreadable: usize,
    troubles: Vec<String>,
    counts: CountsJson<'a>,
}

#[derive(Serialize)]
struct CountsJson<'a> {
    status: &'a BTreeMap<Status, usize>,
    path: &'a BTreeMap<String, usize>,
    code: &'a BTreeMap<Code, usize>,
}

#[derive(Serialize)]
struct SummaryJson<'a> {
    id: &'a str,
    title: &'a str,
    timestamp: &'a str,
    status: Status,
    preview: &'a str,
    reason: &'a str,
}

impl<'a> QueueJson<'a> {
    pub fn of(queue: &'a review::Queue, troubles: Vec<String>) -> Self {
        let letters = queue.letters.iter().map(|it| SummaryJson {
            id: &it.event_id,
            title: title(it.document_id.as_deref(), &it.event_id),
            timestamp: &it.timestamp,
            status: it.status,
            preview: &it.preview,
            reason: &it.reason,
        });
        Self {
            letters: letters.collect(),
            matching: queue.matching,
            waiting: queue.waiting,
            unreadable: queue.unreadable,
            troubles,
            counts: CountsJson {
                status: &queue.statuses,
                path: &queue.paths,
                code: &queue.codes,
            },
        }
    }
}

#[derive(Serialize)]
pub(crate) struct LetterJson<'a> {
    id: &'a str,
    title: &'a str,
    timestamp: &'a str,
    status: Status,
    reason: &'a str,
    model: Option<&'a str>,
    redacted: bool,
    checked: CheckedJson<'a>,
    doubts: Vec<DoubtJson<'a>>,
    disputes: Vec<DisputeJson<'a>>,
    attachments: Vec<Attachment<'a>>,
    conversation: Vec<TurnJson<'a>>,
    second_readings: Vec<TurnJson<'a>>,
    decision: Option<DecisionJson<'a>>,
}

#[derive(Serialize)]
struct DoubtJson<'a> {
    path: &'a Path,
    message: &'a str,
}

#[derive(Serialize)]
struct DisputeJson<'a> {
    path: &'a Path,
    earlier: Option<&'a str>,
    repair: Option<&'a str>,
}

#[derive(Serialize)]
struct Attachment<'a> {
    part: usize,
    media_type: Option<&'a str>,
}

#[derive(Serialize)]
struct TurnJson<'a> {
    role: &'a str,
    text: &'a str,
}

impl<'a> LetterJson<'a> {
    /// `text` is that of the item's document.
    pub fn of(item: &'a Item, text: &'a str) -> Self {
        let letter = &*item.letter;
        let doubts = item.doubts.iter().map(|it| DoubtJson {
            path: &it.path,
            message: &it.message,
        });
        let disputes = item.disputes.iter().map(|it| DisputeJson {
            path: &it.path,
            earlier: it.earlier.as_deref(),
            repair: it.repair.as_deref(),
        });
        let parts = letter.document.parts.iter().enumerate();
        let attachments = parts.filter_map(|(part, content)| {
            file(content).map(|MediaFile { media_type, .. }| Attachment { part, media_type })
        });
        let conversation = letter.history.iter().map(|it| TurnJson {
            role: &it.role,
            text: &it.content,
        });
        Self {
            id: &letter.event_id,
            title: title(letter.document.id.as_deref(), &letter.event_id),
            timestamp: &letter.timestamp,
            status: letter.status,
            reason: &letter.last_error,
            model: letter.model.as_deref(),
            redacted: letter.redacted,
            checked: CheckedJson::of(&item.checked, text),
            doubts: doubts.collect(),
            disputes: disputes.collect(),
            attachments: attachments.collect(),
            conversation: conversation.collect(),
            second_readings: letter.second_readings.iter().flat_map(turns).collect(),
            decision: item.decision.as_ref().map(DecisionJson::of),
        }
    }
}

fn turns(reading: &SecondReading) -> impl Iterator<Item = TurnJson<'_>> {
    let reply = reading.reply.as_ref().map(|it| ("assistant", &*it.text));
    let both = [("user", &*reading.question)].into_iter().chain(reply);
    both.map(|(role, text)| TurnJson { role, text })
}

/// An image or a PDF.
pub(crate) struct MediaFile<'a> {
    /// `None` for a type that is not safe to show in a browser.
    pub media_type: Option<&'static str>,
    pub data: &'a [u8],
}

pub(crate) fn file(part: &Part) -> Option<MediaFile<'_>> {
    match part {
        Part::Pdf { data, .. } => Some(MediaFile {
            media_type: Some("application/pdf"),
            data,
        }),
        Part::Image {
            media_type, data, ..
        } => {
            let is_it = |safe: &&str| safe.eq_ignore_ascii_case(media_type);
            Some(MediaFile {
                media_type: SAFE_IMAGES.into_iter().find(is_it),
                data,
            })
        }
        _ => None,
    }
}

#[derive(Serialize)]
pub(crate) struct CheckedJson<'a> {
    record: &'a str,
    problems: Vec<ProblemJson<'a>>,
    segments: Vec<TextSegment<'a>>,
}

#[derive(Serialize)]
struct ProblemJson<'a> {
    name: &'a str,
    path: &'a Path,
    message: &'a str,
    can_be_waived: bool,
    is_waived: bool,
}

impl<'a> CheckedJson<'a> {
    pub fn of(checked: &'a review::Checked, text: &'a str) -> Self {
        let problems = checked.problems.iter().map(|it| ProblemJson {
            name: &it.name,
            path: it.issue.path(),
            message: &it.message,
            can_be_waived: it.can_be_waived,
            is_waived: it.is_waived,
        });
        let spans = checked
            .evidence
            .iter()
            .flat_map(|it| it.spans().iter().map(|span| (it.path(), span.clone())));
        Self {
            record: &checked.record,
            problems: problems.collect(),
            segments: segments::cut(text, spans),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct DecisionJson<'a> {
    id: &'a str,
    title: &'a str,
    who: &'a str,
    is_approval: bool,
}

impl<'a> DecisionJson<'a> {
    pub fn of(decision: &'a review::Decision) -> Self {
        Self {
            id: &decision.event_id,
            title: title(decision.document_id.as_deref(), &decision.event_id),
            who: &decision.who,
            is_approval: decision.record.is_some(),
        }
    }
}

fn title<'a>(document_id: Option<&'a str>, event_id: &'a str) -> &'a str {
    let document_id = document_id.filter(|id| !id.trim().is_empty());
    document_id.unwrap_or(event_id)
}
