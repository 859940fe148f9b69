//! What the page is sent, as `page/api.js` describes it.
//!
//! A record and its values are JSON text inside a string, which no browser rounds.

use std::collections::BTreeMap;

use repair_core::review::{self, Item};
use repair_core::{Code, Part, Path, SecondReading, Status};
use serde::Serialize;

use crate::segments::{self, Segment};

/// The images that hold no script, which an SVG can.
const SAFE_IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

#[derive(Serialize)]
pub(crate) struct Session<'a> {
    pub r#type: &'a str,
    pub schema: String,
    pub reviewer: Option<String>,
}

#[derive(Serialize)]
pub(crate) struct Queue<'a> {
    letters: Vec<Summary<'a>>,
    matching: usize,
    waiting: usize,
    unreadable: usize,
    troubles: Vec<String>,
    counts: Counts<'a>,
}

#[derive(Serialize)]
struct Counts<'a> {
    status: &'a BTreeMap<Status, usize>,
    path: &'a BTreeMap<String, usize>,
    code: &'a BTreeMap<Code, usize>,
}

#[derive(Serialize)]
struct Summary<'a> {
    id: &'a str,
    title: &'a str,
    timestamp: &'a str,
    status: Status,
    preview: &'a str,
    reason: &'a str,
}

impl<'a> Queue<'a> {
    pub fn of(queue: &'a review::Queue, troubles: Vec<String>) -> Self {
        let letters = queue.letters.iter().map(|it| Summary {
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
            counts: Counts {
                status: &queue.statuses,
                path: &queue.paths,
                code: &queue.codes,
            },
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Letter<'a> {
    id: &'a str,
    title: &'a str,
    timestamp: &'a str,
    status: Status,
    reason: &'a str,
    model: Option<&'a str>,
    redacted: bool,
    checked: Checked<'a>,
    doubts: Vec<Doubt<'a>>,
    disputes: Vec<Dispute<'a>>,
    attachments: Vec<Attachment<'a>>,
    conversation: Vec<Turn<'a>>,
    second_readings: Vec<Turn<'a>>,
    decision: Option<Decision<'a>>,
}

#[derive(Serialize)]
struct Doubt<'a> {
    path: &'a Path,
    message: &'a str,
}

#[derive(Serialize)]
struct Dispute<'a> {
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
struct Turn<'a> {
    role: &'a str,
    text: &'a str,
}

impl<'a> Letter<'a> {
    /// `text` is that of the item's document.
    pub fn of(item: &'a Item, text: &'a str) -> Self {
        let letter = &*item.letter;
        let doubts = item.doubts.iter().map(|it| Doubt {
            path: &it.path,
            message: &it.message,
        });
        let disputes = item.disputes.iter().map(|it| Dispute {
            path: &it.path,
            earlier: it.earlier.as_deref(),
            repair: it.repair.as_deref(),
        });
        let parts = letter.document.parts.iter().enumerate();
        let attachments = parts.filter_map(|(part, content)| {
            file(content).map(|(media_type, _)| Attachment { part, media_type })
        });
        let conversation = letter.history.iter().map(|it| Turn {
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
            checked: Checked::of(&item.checked, text),
            doubts: doubts.collect(),
            disputes: disputes.collect(),
            attachments: attachments.collect(),
            conversation: conversation.collect(),
            second_readings: letter.second_readings.iter().flat_map(turns).collect(),
            decision: item.decision.as_ref().map(Decision::of),
        }
    }
}

fn turns(reading: &SecondReading) -> impl Iterator<Item = Turn<'_>> {
    let reply = reading.reply.as_ref().map(|it| ("assistant", &*it.text));
    let both = [("user", &*reading.question)].into_iter().chain(reply);
    both.map(|(role, text)| Turn { role, text })
}

/// The bytes of an image or a PDF, with its media type if a browser may be told that.
pub(crate) fn file(part: &Part) -> Option<(Option<&'static str>, &[u8])> {
    match part {
        Part::Pdf { data, .. } => Some((Some("application/pdf"), data)),
        Part::Image {
            media_type, data, ..
        } => {
            let is_it = |safe: &&str| safe.eq_ignore_ascii_case(media_type);
            Some((SAFE_IMAGES.into_iter().find(is_it), data))
        }
        _ => None,
    }
}

#[derive(Serialize)]
pub(crate) struct Checked<'a> {
    record: &'a str,
    problems: Vec<Problem<'a>>,
    segments: Vec<Segment<'a>>,
}

#[derive(Serialize)]
struct Problem<'a> {
    name: &'a str,
    path: &'a Path,
    message: &'a str,
    can_be_waived: bool,
    is_waived: bool,
}

impl<'a> Checked<'a> {
    pub fn of(checked: &'a review::Checked, text: &'a str) -> Self {
        let problems = checked.problems.iter().map(|it| Problem {
            name: &it.name,
            path: it.issue.path(),
            message: &it.message,
            can_be_waived: it.can_be_waived,
            is_waived: it.is_waived,
        });
        let spans = (checked.evidence.iter())
            .flat_map(|it| it.spans().iter().map(|span| (it.path(), span.clone())));
        Self {
            record: &checked.record,
            problems: problems.collect(),
            segments: segments::cut(text, spans),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Decision<'a> {
    id: &'a str,
    title: &'a str,
    who: &'a str,
    is_approval: bool,
}

impl<'a> Decision<'a> {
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
