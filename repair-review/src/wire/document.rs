//! A letter, its pages, and places on them.

use std::ops::Range;

use repair_core::review::Summary;
use repair_core::{PageBox, SecondReading};
use serde_json::{Value, json};

use super::title;
use crate::view::{DocumentView, ViewElement, ViewNode, ViewPage};

pub(crate) fn letter(summary: &Summary, view: &DocumentView, work: &Value) -> Value {
    let letter = &view.letter;
    let pages = view.pages.iter().map(|page| {
        let Range { start, end } = view.offsets.units(&page.span);
        json!({"start": start, "end": end, "has_picture": page.picture.is_some(), "name": page.name})
    });
    let files = view
        .files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.data.is_some());
    let files = files.map(|(index, file)| json!({"index": index, "name": file.name}));
    let attachments = view.attachments.iter();
    let attachments = attachments.map(|(part, kind)| json!({"part": part, "media_type": kind}));
    let conversation = letter.history.iter().map(|it| turn(&it.role, &it.content));
    json!({
        "id": letter.event_id,
        "title": title(letter.document.id.as_deref(), &letter.event_id),
        "item": summary.item,
        "timestamp": letter.timestamp,
        "status": letter.status,
        "reason": summary.reason,
        "model": letter.model,
        "redacted": letter.redacted,
        "locale": letter.document.locale,
        "pages": pages.collect::<Value>(),
        "files": files.collect::<Value>(),
        "notices": view.notices,
        "attachments": attachments.collect::<Value>(),
        "conversation": conversation.collect::<Value>(),
        "second_readings": letter.second_readings.iter().flat_map(turns).collect::<Value>(),
        "work": work,
    })
}

fn turn(role: &str, text: &str) -> Value {
    json!({"role": role, "text": text})
}

fn turns(reading: &SecondReading) -> impl Iterator<Item = Value> {
    let reply = reading.reply.as_ref().map(|it| turn("assistant", &it.text));
    [turn("user", &reading.question)].into_iter().chain(reply)
}

pub(crate) fn page(page: &ViewPage, view: &DocumentView) -> Value {
    let words = view.words_in(&page.span).iter().map(|word| {
        let Range { start, end } = view.offsets.units(&word.span);
        json!({
            "start": start,
            "end": end,
            "text": view.text.get(word.span.clone()).unwrap_or_default(),
            "box": edges(word.bounds),
            "is_doubtful": word.is_doubtful,
        })
    });
    json!({"words": words.collect::<Value>(), "nodes": nodes(&view.nodes(page), view)})
}

fn nodes(all: &[ViewNode], view: &DocumentView) -> Value {
    let nodes = all.iter().map(|node| match node {
        ViewNode::Run { text, span } => {
            let Range { start, end } = view.offsets.units(span);
            json!({"text": text, "start": start, "end": end})
        }
        ViewNode::Element(ViewElement {
            tag,
            spans,
            children,
        }) => {
            let mut element = json!({"tag": tag, "children": nodes(children, view)});
            for (name, count) in ["colspan", "rowspan"].into_iter().zip(spans) {
                if let Some(count) = count {
                    element[name] = json!(count);
                }
            }
            element
        }
    });
    nodes.collect()
}

/// A span that is on no page marks nothing.
pub(super) fn places(spans: &[Range<usize>], view: &DocumentView) -> Value {
    let places = spans.iter().filter_map(|span| {
        let page = view.page_at(span)?;
        let on_page = span.start..span.end.min(view.pages[page].span.end);
        let Range { start, end } = view.offsets.units(span);
        let boxes = view.pages[page]
            .picture
            .iter()
            .flat_map(|_| boxes(&on_page, view));
        Some(json!({"page": page, "start": start, "end": end, "boxes": boxes.collect::<Vec<_>>()}))
    });
    places.collect()
}

/// A box around the span's words on each line.
fn boxes(span: &Range<usize>, view: &DocumentView) -> Vec<[f64; 4]> {
    let lines = view.words_in(span).chunk_by(|a, b| {
        let between = view.text.get(a.span.end..b.span.start);
        between.is_some_and(|it| !it.contains('\n'))
    });
    let around = |a: [f64; 4], b: [f64; 4]| {
        [
            a[0].min(b[0]),
            a[1].min(b[1]),
            a[2].max(b[2]),
            a[3].max(b[3]),
        ]
    };
    let boxes = lines.filter_map(|words| words.iter().map(|it| edges(it.bounds)).reduce(around));
    boxes.collect()
}

/// To the four decimals that a box has, which keeps a page of words short.
fn edges(bounds: PageBox) -> [f64; 4] {
    let edges = [bounds.left(), bounds.top(), bounds.right(), bounds.bottom()];
    edges.map(|edge| (f64::from(edge) * 1e4).round() / 1e4)
}
