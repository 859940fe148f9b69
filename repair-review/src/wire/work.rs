//! A record under its draft, with its reasons and alternatives.

use repair_core::review::{Alternative, Doubt, Phrase, SuppliedBy, Work};
use serde_json::{Value, json};

use super::document::places;
use super::standing_decision;
use crate::view::DocumentView;

pub(crate) fn work(work: &Work, view: &DocumentView, claim: Option<&Value>) -> Value {
    let doubt = |it: &Doubt| json!({"path": it.path, "message": sentence(&it.phrases, view)});
    let fields = work.candidates.chunk_by(|(a, _), (b, _)| a.path == b.path);
    let candidates = fields.map(|field| {
        let options = each(field, |(candidate, score)| {
            let mut option = reading(candidate, view);
            option["score"] = json!(score);
            option
        });
        json!({"path": field[0].0.path, "options": options})
    });
    json!({
        "revision": work.revision,
        "note": work.note,
        "claim": claim,
        "decision": work.decision.as_ref().map(standing_decision),
        "can_approve": work.can_be_approved(),
        "record": work.record,
        "rows": each(&work.rows, |(path, keys)| json!({"path": path, "keys": keys})),
        "edited": each(&work.changes, |it| json!({"path": it.path, "before": it.before})),
        "removed": each(&work.removed, |it| json!({"path": it.path, "json": it.json})),
        "results": each(&work.supplied, |it| json!({"path": it.path, "json": it.json, "why": why(it.by)})),
        "clashes": each(&work.clashes, |(it, who)| json!({"path": it.path, "json": it.json, "who": who})),
        "places": each(&work.evidence, |it| json!({"path": it.path(), "places": places(it.spans(), view)})),
        "problems": each(&work.problems, |it| json!({
            "name": it.name,
            "path": it.issue.path(),
            "message": sentence(&it.phrases, view),
            "can_be_waived": it.can_be_waived,
            "waiver": it.waiver,
        })),
        "doubts": each(&work.doubts, doubt),
        "warnings": each(&work.warnings, doubt),
        "disputes": each(&work.disputes, |[earlier, repair]| json!({
            "path": earlier.path,
            "earlier": reading(earlier, view),
            "repair": reading(repair, view),
            "before": repair.before,
        })),
        "replaced": each(&work.replaced, |it| json!({"path": it.path, "model": reading(it, view)})),
        "candidates": candidates.collect::<Value>(),
        "missed": work.missed.iter().filter_map(|it| missed(it, view)).collect::<Value>(),
    })
}

fn each<I>(items: &[I], to_json: impl Fn(&I) -> Value) -> Value {
    items.iter().map(to_json).collect()
}

fn sentence(phrases: &[Phrase], view: &DocumentView) -> Value {
    each(phrases, |phrase| match &phrase.path {
        Some(path) => {
            json!({"text": phrase.text, "path": path, "places": places(&phrase.spans, view)})
        }
        None => json!({"text": phrase.text}),
    })
}

fn reading(value: &Alternative, view: &DocumentView) -> Value {
    json!({"json": value.json, "places": places(&value.spans, view), "is_printed": value.is_printed})
}

fn missed(row: &Alternative, view: &DocumentView) -> Option<Value> {
    let place = places(&row.spans, view).get_mut(0)?.take();
    Some(json!({
        "path": row.path,
        "before": row.before,
        "text": view.words_at(row.spans.first()?),
        "place": place,
        "json": row.json,
    }))
}

fn why(by: SuppliedBy) -> &'static str {
    match by {
        SuppliedBy::Default => "default",
        SuppliedBy::Formula => "computed",
        _ => "mended",
    }
}
