//! The schemas that apply to one value, and their keywords.

use std::collections::HashSet;
use std::rc::Rc;

use super::attribute::{Attributes, KEYWORD};
use super::fault::{Fault, Loaded, refuse};
use super::loader::Loader;
use crate::json::{Number, Ordered};

/// Each JSON type, and the keywords that say nothing of any other.
pub(super) const OF_TYPE: [(&str, &[&str]); 4] = [
    (
        "object",
        &[
            "properties",
            "required",
            "additionalProperties",
            "unevaluatedProperties",
            "patternProperties",
            "propertyNames",
            "minProperties",
            "maxProperties",
        ],
    ),
    (
        "array",
        &[
            "items",
            "prefixItems",
            "additionalItems",
            "minItems",
            "maxItems",
            "uniqueItems",
        ],
    ),
    ("string", &["minLength", "maxLength", "pattern"]),
    (
        "number",
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
];
const OF_ANY_TYPE: [&str; 8] = [
    "type", "nullable", "enum", "const", "format", "anyOf", "oneOf", "not",
];
const UNENFORCED: [&str; 8] = [
    "if",
    "contains",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedItems",
    "$dynamicRef",
    "$recursiveRef",
];
/// As keywords these would pass for annotations, and their rule would be lost without a word.
const MISPLACED: [&str; 6] = [
    "extract",
    "grounded",
    "conflict",
    "check",
    "checks",
    "required_if",
];

#[derive(Clone)]
pub(super) struct Part<'a> {
    pub json: &'a Ordered,
    pub attributes: Rc<Attributes<'a>>,
    /// The name that a `$ref` gave it. Such a part describes a type, and not one use of it.
    pub name: Option<&'a str>,
    /// How many of its unions have been taken apart.
    pub unions_taken: usize,
    /// Whether its description and attributes stand on a union around this value.
    pub is_told: bool,
}

impl Part<'_> {
    /// Whether it says anything about the form of the value.
    pub fn is_shaping(&self) -> bool {
        self.shaping_keywords().next().is_some() || !self.attributes.checks.is_empty()
    }

    pub fn shaping_keywords(&self) -> impl Iterator<Item = &'static str> {
        let keywords = OF_TYPE.iter().flat_map(|(_, all)| *all).chain(&OF_ANY_TYPE);
        keywords.copied().filter(|key| self.json.get(key).is_some())
    }

    pub fn admits_nothing(&self) -> bool {
        *self.json == Ordered::Bool(false) || self.json.get("not").is_some()
    }
}

impl<'a> Loader<'a> {
    /// These schemas, each with those that its `$ref` and `allOf` bring in.
    pub(super) fn parts(
        &mut self,
        schemas: impl IntoIterator<Item = &'a Ordered>,
    ) -> Loaded<'a, Vec<Part<'a>>> {
        let mut parts = Vec::new();
        for schema in schemas {
            self.gather(schema, None, &mut Vec::new(), &mut parts)?;
        }
        Ok(parts)
    }

    fn gather(
        &mut self,
        json: &'a Ordered,
        name: Option<&'a str>,
        way: &mut Vec<&'a Ordered>,
        parts: &mut Vec<Part<'a>>,
    ) -> Loaded<'a, ()> {
        if way.iter().any(|outer| std::ptr::eq(*outer, json)) {
            return refuse(json, "it is defined as itself");
        }
        self.spend(json, parts.len(), way.len())?;
        if parts.iter().any(|part| std::ptr::eq(part.json, json)) {
            return Ok(());
        }
        check_keywords(json)?;
        let part = Part {
            json,
            attributes: Rc::new(Attributes::of(json, &mut self.patterns)?),
            name,
            unions_taken: 0,
            is_told: false,
        };
        parts.push(part);
        way.push(json);
        if let Some(reference) = json.get("$ref") {
            let Ordered::Text(pointer) = reference else {
                return refuse(reference, "must be a string");
            };
            let Some(target) = resolve(self.document, pointer) else {
                return refuse(
                    reference,
                    "must point into this schema, as `#/$defs/Name` does; nothing is fetched",
                );
            };
            self.gather(target, pointer.rsplit('/').next(), way, parts)?;
        }
        for schema in list(json, "allOf")? {
            self.gather(schema, name, way, parts)?;
        }
        way.pop();
        Ok(())
    }
}

fn check_keywords(json: &Ordered) -> Loaded<'_, ()> {
    if matches!(json, Ordered::Bool(_)) {
        return Ok(());
    }
    for (keyword, value) in members(json)? {
        let is_never = *value == Ordered::Bool(true) || members(value).is_ok_and(<[_]>::is_empty);
        if UNENFORCED.contains(&&**keyword) || (keyword == "not" && !is_never) {
            let advice = format!("a `check` or `required_if` in `{KEYWORD}` may say the same");
            return refuse(value, format!("this keyword cannot be enforced; {advice}"));
        }
        let name = keyword.trim_start_matches("x-").replace('-', "_");
        if keyword != KEYWORD && MISPLACED.contains(&&*name) {
            let example = format!(r#""{KEYWORD}": "grounded" or "{KEYWORD}": "check(a == b)""#);
            return refuse(value, format!("write this as in {example}"));
        }
    }
    Ok(())
}

/// The members of what must be an object with no key twice.
pub(super) fn members(json: &Ordered) -> Loaded<'_, &[(String, Ordered)]> {
    let Ordered::Object(members) = json else {
        return refuse(json, "must be an object");
    };
    let mut seen = HashSet::new();
    match members.iter().find(|(key, _)| !seen.insert(key)) {
        Some((_, repeat)) => refuse(repeat, "this key stands twice"),
        None => Ok(members),
    }
}

/// The value that a local `$ref` points to.
pub(super) fn resolve<'a>(document: &'a Ordered, reference: &str) -> Option<&'a Ordered> {
    let pointer = percent_decoded(reference.strip_prefix('#')?)?;
    let mut steps = pointer.split('/');
    steps.next().filter(|anchor| anchor.is_empty())?;
    steps.try_fold(document, |json, step| match json {
        Ordered::List(items) => items.get(step.parse::<usize>().ok()?),
        _ => json.get(&step.replace("~1", "/").replace("~0", "~")),
    })
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next()?);
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// The value of a keyword in each part that has it.
pub(super) fn all<'a>(parts: &[Part<'a>], keyword: &str) -> Vec<&'a Ordered> {
    parts.iter().filter_map(|it| it.json.get(keyword)).collect()
}

pub(super) fn text<'a>(json: &'a Ordered, keyword: &str) -> Option<&'a str> {
    match json.get(keyword)? {
        Ordered::Text(text) => Some(text),
        _ => None,
    }
}

/// The items of a keyword that must be a list if it is there.
pub(super) fn list<'a>(json: &'a Ordered, keyword: &str) -> Loaded<'a, &'a [Ordered]> {
    match json.get(keyword) {
        None => Ok(&[]),
        Some(Ordered::List(items)) => Ok(items),
        Some(other) => refuse(other, "must be a list"),
    }
}

pub(super) fn string(json: &Ordered) -> Loaded<'_, &str> {
    match json {
        Ordered::Text(text) => Ok(text),
        _ => refuse(json, "must be a string"),
    }
}

pub(super) fn number(json: &Ordered) -> Loaded<'_, Number> {
    let number = match json {
        Ordered::Number(text) => super::tokens::number(text),
        _ => None,
    };
    number.ok_or_else(|| Fault::at(json, "must be a number of ordinary size"))
}
