//! Picks the answer out of a reply, by keys alone: a draft that passes the rules is still a draft.

use std::collections::HashMap;
use std::mem;

use super::canonical;
use super::root_shape::{Fit, RootShape};
use crate::issue::{Code, Issue, Mend, quoted};
use crate::json::syntax::{Findings, Json, Member, Syntax, Tree, Value};

/// Most replies are read without the root shape, so it is looked up only on demand.
pub(super) type LazyRootShape<'s> = &'s dyn Fn() -> &'s RootShape;

/// How many partial answers are compared with the whole one. Each comparison walks its keys.
const MAX_ECHOES: usize = 16;

/// The tree of `text` with the answer as its root.
pub(super) fn answer<'a>(
    text: &'a str,
    syntax: Syntax,
    root_shape: LazyRootShape<'_>,
    mends: &mut Vec<Mend>,
) -> Result<Tree<'a>, Issue> {
    let (mut tree, findings) = Tree::locate(text, syntax)?;
    if let Some(findings) = findings {
        let id = choose(&tree, &findings, root_shape)?;
        tree.choose(id, mends);
    }
    if !syntax.strict && wrapped(tree.root(), root_shape).is_some() {
        tree.unwrap_root(mends);
    }
    tree.list_mends(mends);
    Ok(tree)
}

/// The issue for an answer that is a JSON Schema. Only one with unknown keys can be.
pub(super) fn schema_sent_back(answer: Json<'_>, root_shape: LazyRootShape<'_>) -> Option<Issue> {
    let expected = "must be the data that the schema describes, not the schema itself";
    is_schema(answer, root_shape).then(|| about(answer, Code::TypeMismatch, expected))
}

fn choose(
    tree: &Tree<'_>,
    findings: &Findings<'_>,
    root_shape: LazyRootShape<'_>,
) -> Result<usize, Issue> {
    let values = findings.values(tree);
    if let Some(rival) = findings.broken.iter().find(|b| root_shape().may_be(b)) {
        return Err(rival.issue(tree));
    }
    // One list or object in a fence or a sentence is the usual case, and needs no weighing.
    let is_container = |json: &Json<'_>| json.raw().starts_with(['{', '[']);
    let mut substantial = values.clone().filter(|json| !json.is_aside());
    if let (1, [], Some(only)) = (
        values.len(),
        &*findings.broken,
        substantial.next().filter(is_container),
    ) {
        return Ok(only.id());
    }

    let candidates = values
        .clone()
        .filter(|&json| !is_schema(json, root_shape))
        .map(|json| {
            let answer = wrapped(json, root_shape).unwrap_or(json);
            PossibleAnswer {
                json,
                answer,
                fit: root_shape().fit(answer),
            }
        });
    let candidates: Vec<_> = candidates.collect();
    let fitting = candidates
        .iter()
        .filter(|c| c.fit > Fit::None && !c.json.is_aside());
    if let Some(best) = fitting.max_by_key(|candidate| candidate.fit) {
        return match rival(best, &candidates, tree.text(), root_shape()) {
            None if may_go_on(best.json, tree.text()) => Err(about(
                best.json,
                Code::Truncated,
                "must be complete, but stops inside its fence",
            )),
            None => Ok(best.json.id()),
            Some(rival) => Err(ambiguous(best.json, rival)),
        };
    }

    // Nothing fits, so all that is left to decide is which complaint will help most.
    if let Some(broken) = findings.broken.iter().find(|broken| broken.is_json) {
        return Err(broken.issue(tree));
    }
    let misfits = values.filter(|json| !json.is_aside());
    let largest = misfits.max_by_key(|json| json.span().len());
    largest.map(Json::id).ok_or_else(|| no_json(tree.text()))
}

struct PossibleAnswer<'a> {
    json: Json<'a>,
    /// The value without its wrapper key.
    answer: Json<'a>,
    fit: Fit,
}

/// A value that could as well be the answer, and says something else.
fn rival<'a>(
    best: &PossibleAnswer<'a>,
    all: &[PossibleAnswer<'a>],
    text: &str,
    root_shape: &RootShape,
) -> Option<Json<'a>> {
    let mut latest = best.answer;
    let mut echoes = 0;
    for other in all.iter().filter(|other| other.json.id() != best.json.id()) {
        let is_harmless = match other.fit {
            Fit::None => true,
            // `{}` in a sentence is no answer, but `[2]` may be a list of numbers.
            _ if other.json.is_aside() && is_empty(other.json) => true,
            // Comparing neighbours keeps one long candidate from being walked many times.
            fit if fit == best.fit => mem::replace(&mut latest, other.answer).same_as(other.answer),
            Fit::Slight => true,
            Fit::Partial | Fit::Full => {
                echoes += 1;
                echoes <= MAX_ECHOES && repeats(other.answer, best.answer)
            }
        };
        if !is_harmless {
            return Some(other.json);
        }
    }
    // A list that closed too early leaves its last elements just after it.
    let next = all.iter().find(|other| other.json.id() > best.json.id())?;
    let gap = &text[best.json.span().end..next.json.span().start];
    let adjoins = gap.chars().all(|c| c == ',' || c.is_whitespace());
    (adjoins && root_shape.fits_element(next.json)).then_some(next.json)
}

/// A number has no closing mark, so only its open fence shows that digits may have been cut off.
fn may_go_on(json: Json<'_>, text: &str) -> bool {
    matches!(json.value(), Value::Number(_))
        && json.span().end == text.len()
        && text.matches("```").count() % 2 == 1
}

/// Whether `part` only quotes members of `whole`.
fn repeats(part: Json<'_>, whole: Json<'_>) -> bool {
    let (Value::Object(mut part), Value::Object(whole)) = (part.value(), whole.value()) else {
        return false;
    };
    let whole: HashMap<_, _> = whole.map(|m| (m.name, m.value)).collect();
    part.all(|member| {
        whole
            .get(member.name)
            .is_some_and(|value| value.same_as(member.value))
    })
}

/// The answer inside an object whose only key is unknown.
fn wrapped<'a>(json: Json<'a>, root_shape: LazyRootShape<'_>) -> Option<Json<'a>> {
    let Value::Object(mut members) = json.value() else {
        return None;
    };
    let Member { name, value, .. } = members.next().filter(|_| members.is_empty())?;
    let root_shape = root_shape();
    // `{"error": "no such order"}` and `{"filter": {}}` would fit, and say nothing of the kind.
    let is_excuse = name.eq_ignore_ascii_case("error")
        && (root_shape.takes_only_scalars() || !value.raw().contains('{'));
    let is_blank = is_empty(value) && value.raw().starts_with('{');
    let holds_answer =
        !root_shape.knows(name) && !is_excuse && !is_blank && root_shape.fit(value) > Fit::None;
    holds_answer.then_some(value)
}

/// Whether the model sent back a JSON Schema, whose `title` or `type` could pass for a field.
fn is_schema(json: Json<'_>, root_shape: LazyRootShape<'_>) -> bool {
    let Value::Object(members) = json.value() else {
        return false;
    };
    let is_structure = |member: &Member<'_>| {
        matches!(member.name, "properties" | "anyOf" | "oneOf" | "$defs")
            && member.value.raw().starts_with(['{', '['])
    };
    let confirms = |member: Member<'_>| match (member.name, member.value.value()) {
        ("type", Value::Text(name)) => name == "object",
        ("$schema" | "$ref", Value::Text(_)) | ("required", Value::List(_)) => true,
        _ => false,
    };
    let structure = members.clone().find(is_structure);
    structure
        .is_some_and(|member| members.clone().any(confirms) && !root_shape().knows(member.name))
}

fn is_empty(json: Json<'_>) -> bool {
    match json.value() {
        Value::List(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}

fn ambiguous(a: Json<'_>, b: Json<'_>) -> Issue {
    let later = if a.id() > b.id() { a } else { b };
    let expected = "must hold one answer, but holds two that differ";
    about(later, Code::Ambiguous, expected)
}

fn about(json: Json<'_>, code: Code, expected: &'static str) -> Issue {
    let issue = Issue::new(code, expected).with_span(Some(json.span()));
    issue.with_received(canonical::start_of(json))
}

fn no_json(text: &str) -> Issue {
    let issue = Issue::new(Code::Syntax, "expected a JSON value, but found none");
    issue
        .with_span(Some(0..text.len()))
        .with_received(quoted(text.trim()))
}
