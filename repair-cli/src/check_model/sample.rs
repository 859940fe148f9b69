//! Requests about a made-up parcel, whose right answers are known.

use repair_core::{Document, Expects, Extractable, Part, Repair, Reply, Request, Turn};
use serde_json::Value;

const NOTE: &str = "Parcel PK-2041 was booked at 12 kg, and weighed 15 kg at the depot.";
const BOOKED: (u32, &str) = (12, "booked");
const WEIGHED: (u32, &str) = (15, "weighed");
/// It reads `Parcel ZX-7395` and `Weight: 8 kg`.
const LABEL: &[u8] = include_bytes!("label.png");

// No model would guess these keys.
#[derive(Extractable)]
struct Parcel {
    tracking_code: String,
    kilograms: u32,
}

fn request_for(document: impl Into<Document>) -> Request {
    Repair::<Parcel>::new(document).request().clone()
}

pub fn first_attempt() -> Request {
    request_for(NOTE)
}

/// Its prompt lacks the schema, so only the server can make the reply fit.
pub fn without_schema_in_prompt() -> Request {
    let mut request = first_attempt();
    "Give a short record of the document.".clone_into(&mut request.system);
    request
}

pub fn fits_schema(reply: &Reply) -> bool {
    let record: Value = reply.text.parse().unwrap_or_default();
    record.get("tracking_code").is_some() && record.get("kilograms").is_some()
}

/// Sends `first` back, and asks for the weight that it did not give.
pub fn repair_of(first: &Reply, expects: Expects) -> Request {
    let (kilograms, how) = other_weight(first);
    let form = match expects {
        Expects::Patch => "Answer in JSON with that field alone.",
        _ => "Answer with the whole record again.",
    };
    let feedback = format!("Field 'kilograms' must be {kilograms}, as it was {how}. {form}");
    let mut request = first_attempt();
    request.turns.push(Turn::Assistant(first.clone()));
    request.turns.push(Turn::Feedback(feedback));
    request.expects = expects;
    request.attempt = 2;
    request
}

/// The feedback lacks the code, so the model must have seen the turns before it too.
pub fn is_repaired(first: &Reply, second: &Reply) -> bool {
    let (kilograms, _) = other_weight(first);
    parcel(second).is_some_and(|it| it.kilograms == kilograms && it.tracking_code.contains("2041"))
}

pub fn with_image() -> Request {
    request_for(Part::image("image/png", LABEL))
}

pub fn has_read_image(reply: &Reply) -> bool {
    reply.text.contains("7395")
}

fn other_weight(reply: &Reply) -> (u32, &'static str) {
    match parcel(reply) {
        Some(parcel) if parcel.kilograms == BOOKED.0 => WEIGHED,
        _ => BOOKED,
    }
}

fn parcel(reply: &Reply) -> Option<Parcel> {
    Some(Parcel::from_reply(&reply.text).ok()?.value)
}
