//! Chooses the arm of an untagged enum, by shape alone.

use crate::issue::Issue;
use crate::json::syntax::{Json, Value};
use crate::validate::claims::Claims;
use crate::validate::place::Place;
use crate::validate::reader::{EnumId, FaultCounts, Reader};
use crate::validate::view::{PartialValue, Read};

type ReadArm<'a, T> = &'a dyn Fn(usize, &Place<'_>, &mut Reader<'_>) -> Read<T>;

pub(super) fn read<T>(
    id: EnumId,
    arms: usize,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read_arm: ReadArm<'_, T>,
) -> Read<T> {
    let key = (json.id(), id, at.claims.map(Claims::fingerprint));
    let (choice, value) = match reader.choices.get(&key) {
        Some(choice) => (*choice, None),
        None => choose(arms, json, at, reader, read_arm),
    };
    reader.choices.insert(key, choice);
    let (arm, tally) = choice;

    // An arm that shares an object is read even in a trial, for the keys that it takes.
    if !reader.runs_rules() && at.claims.is_none() {
        reader.tally.faults += tally.faults;
        reader.tally.dropped_keys += tally.dropped_keys;
        reader.tally.mends += tally.mends;
        reader.tally.misfit = tally.misfit;
        reader.tally.unknown_keys = tally.unknown_keys;
        return value.ok_or(PartialValue::NOTHING);
    }
    if tally.misfit == Some(json.id()) {
        return Err(explain_all(arms, json, at, reader, read_arm));
    }
    read_arm(arm, at, reader)
}

/// The first arm that fits as it is. Failing that, the one that knows most of the object's keys,
/// even if it has faults: a smaller arm would fit only by losing a value.
fn choose<T>(
    arms: usize,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read_arm: ReadArm<'_, T>,
) -> ((usize, FaultCounts), Option<T>) {
    let depth = at.depth();
    let distance = |tally: &FaultCounts| {
        let (unknown_at, unknown_keys) = tally.unknown_keys;
        (
            tally.misfit == Some(json.id()),
            tally.contradicted,
            if unknown_at == depth { unknown_keys } else { 0 },
            tally.faults > 0,
            tally.misfit.is_some_and(|id| holds_container(json, id)),
            tally.faults + tally.dropped_keys,
            tally.mends,
        )
    };
    let mut best: Option<((usize, FaultCounts), Option<T>)> = None;
    for arm in 0..arms {
        let claims = at.claims.cloned();
        let place = claims.as_ref().map(|claims| at.sharing(claims, &[]));
        let (value, mut tally) =
            reader.trial(|reader| read_arm(arm, place.as_ref().unwrap_or(at), reader));
        if let Some(claims) = &claims {
            tally.unknown_keys = (depth, claims.count_free());
        }
        if best
            .as_ref()
            .is_none_or(|((_, best), _)| distance(&tally) < distance(best))
        {
            best = Some(((arm, tally), value.ok()));
        }
        if distance(&tally) == distance(&FaultCounts::default()) {
            break;
        }
    }
    best.unwrap_or_default()
}

/// Whether node `id` is a list or object directly inside `json`. An arm that refuses one whole has
/// few faults only because it never looked inside.
fn holds_container(json: Json<'_>, id: usize) -> bool {
    let is_it = |part: Json<'_>| part.id() == id && part.raw().starts_with(['{', '[']);
    match json.value() {
        Value::Object(mut members) => members.any(|member| is_it(member.value)),
        Value::List(mut items) => items.any(is_it),
        _ => false,
    }
}

/// Where no arm is even of the right JSON type, one issue names them all.
fn explain_all<T>(
    arms: usize,
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read_arm: ReadArm<'_, T>,
) -> PartialValue {
    let mut allowed: Vec<String> = Vec::new();
    for arm in 0..arms {
        let mark = reader.mark();
        drop(read_arm(arm, at, reader));
        for expected in reader.rewind(&mark).iter().map(Issue::expected) {
            let expected = expected.trim_start_matches("must be ");
            if allowed.iter().all(|known| known != expected) {
                allowed.push(expected.to_owned());
            }
        }
    }
    reader.mismatch(json, at, format!("must be {}", allowed.join(", or ")))
}
