//! What the page is sent, as `page/api.js` describes it.
//!
//! A record and its values are JSON text inside a string, which no browser rounds.

mod document;
mod work;

use repair_core::review::{Claimant, Decision, ReviewProgress, StandingDecision, Summary};
use serde_json::{Value, json};

pub(crate) use document::{letter, page};
pub(crate) use work::work;

pub(crate) fn progress(progress: &ReviewProgress, troubles: &[String]) -> Value {
    json!({
        "waiting": progress.waiting,
        "claimed": progress.claimed,
        "decided": progress.decided,
        "decided_by_me": progress.decided_by_me,
        "passed_over": progress.passed_over,
        "unreadable": progress.unreadable,
        "new_labels": progress.new_labels,
        "labels_wanted": progress.labels_wanted,
        "can_train": progress.can_train(),
        "troubles": troubles,
    })
}

pub(crate) fn summary(summary: &Summary, holder: Option<&Claimant>, asker: &Claimant) -> Value {
    json!({
        "id": summary.event_id,
        "title": title(summary.document_id.as_deref(), &summary.event_id),
        "item": summary.item,
        "timestamp": summary.timestamp,
        "status": summary.status,
        "preview": summary.preview,
        "reason": summary.reason,
        "claim": holder.map(|holder| claim(holder, asker)),
        "has_draft": summary.has_draft,
    })
}

pub(crate) fn claim(holder: &Claimant, asker: &Claimant) -> Value {
    json!({"who": holder.who, "is_mine": holder.is_same_person(asker)})
}

pub(crate) fn standing_decision(standing: &StandingDecision) -> Value {
    decision(&standing.decision, standing.can_be_undone)
}

pub(crate) fn decision(decision: &Decision, can_be_undone: bool) -> Value {
    let waivers = decision.waivers.iter().map(|waiver| {
        let told = Some(waiver.message.as_str()).filter(|it| !it.is_empty());
        let message = told.unwrap_or(waiver.issue.expected());
        json!({"path": waiver.issue.path(), "message": message, "reason": waiver.reason})
    });
    json!({
        "id": decision.id,
        "letter": decision.event_id,
        "title": title(decision.document_id.as_deref(), &decision.event_id),
        "item": decision.item,
        "who": decision.who,
        "when": decision.when,
        "why": decision.why,
        "is_approval": decision.record.is_some(),
        "record": decision.record,
        "waivers": waivers.collect::<Value>(),
        "can_be_undone": can_be_undone,
    })
}

fn title<'a>(document_id: Option<&'a str>, event_id: &'a str) -> &'a str {
    let document_id = document_id.filter(|id| !id.trim().is_empty());
    document_id.unwrap_or(event_id)
}
