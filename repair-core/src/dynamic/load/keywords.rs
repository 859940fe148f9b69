//! The keywords that we know, and the check that a schema has none whose rule would be lost.

use super::attribute::KEYWORD;
use super::fault::{LoadResult, refuse};
use super::parts::{list, members, text};
use crate::document::spelling::nearly_spells;
use crate::json::Ordered;

/// Each JSON type, and the keywords that say nothing of any other.
pub(super) const OF_TYPE: [(&str, &[&str]); 5] = [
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
    ("number", OF_NUMBERS),
    ("number", OF_PYDANTIC),
];
const OF_NUMBERS: &[&str] = &[
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
];
/// pydantic writes a constraint on a number under its own name on a union, or after a validator.
pub(super) const OF_PYDANTIC: &[&str] = &[
    "ge",
    "gt",
    "le",
    "lt",
    "multiple_of",
    "max_digits",
    "decimal_places",
];
pub(super) const OF_ANY_TYPE: [&str; 8] = [
    "type", "nullable", "enum", "const", "format", "anyOf", "oneOf", "not",
];
/// The other keywords that the loader reads.
const OTHERS: [&str; 8] = [
    KEYWORD,
    "$ref",
    "allOf",
    "discriminator",
    "title",
    "description",
    "default",
    "examples",
];
/// Constraints of JSON Schema's drafts and of ajv.
const UNENFORCED: [&str; 19] = [
    "if",
    "contains",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedItems",
    "$dynamicRef",
    "$recursiveRef",
    "disallow",
    "divisibleBy",
    "extends",
    "formatMinimum",
    "formatMaximum",
    "formatExclusiveMinimum",
    "formatExclusiveMaximum",
    "patternRequired",
    "prohibited",
    "propertyDependencies",
    "uniqueItemProperties",
];
/// Well-known annotations that could be taken for a misspelling.
const ANNOTATIONS: [&str; 4] = ["example", "minContains", "maxContains", "propertyOrder"];
/// What other validators call a constraint, and JSON Schema's keyword for it.
const SYNONYMS: [(&str, &str); 9] = [
    ("min", "minimum"),
    ("max", "maximum"),
    ("gte", "minimum"),
    ("lte", "maximum"),
    ("regex", "pattern"),
    ("regexp", "pattern"),
    ("unique", "uniqueItems"),
    ("length", "maxLength"),
    ("choices", "enum"),
];
/// Our own rules. As keywords they would pass for annotations, with `x-` or without.
const RULES: [&str; 6] = [
    "extract",
    "grounded",
    "conflict",
    "check",
    "checks",
    "required_if",
];
/// Those of our rules whose names other tools may use after `x-`.
const COMMON_WORDS: [&str; 7] = [
    "computed", "each", "positive", "range", "review", "warn", "when",
];

pub(super) fn check(schema: &Ordered) -> LoadResult<'_, ()> {
    if matches!(schema, Ordered::Bool(_)) {
        return Ok(());
    }
    for (key, value) in members(schema)? {
        if let Some(why) = objection(key, value).or_else(|| type_mismatch(key, schema)) {
            return refuse(value, why);
        }
    }
    list(schema, "required").map(drop)
}

fn objection(key: &str, value: &Ordered) -> Option<String> {
    let is_any_value =
        || *value == Ordered::Bool(true) || members(value).is_ok_and(<[_]>::is_empty);
    if UNENFORCED.contains(&key) || (key == "not" && !is_any_value()) {
        let advice = format!("a `check` or `required_if` in `{KEYWORD}` may say the same");
        return Some(format!("this keyword cannot be enforced; {advice}"));
    }
    if key == "required" && matches!(value, Ordered::Bool(_)) {
        let advice = r#"name the property in its object's list, as in "required": ["total"]"#;
        return Some(format!("must be a list; {advice}"));
    }
    if known().any(|keyword| keyword == key) || ANNOTATIONS.contains(&key) {
        return None;
    }
    let name = key.trim_start_matches("x-").replace('-', "_");
    if RULES.contains(&&*name) || COMMON_WORDS.contains(&key) {
        let example = format!(r#""{KEYWORD}": "grounded" or "{KEYWORD}": "check(a == b)""#);
        return Some(format!("write this as in {example}"));
    }
    let meant = intended_keyword(key)?;
    let advice = "the name of an annotation of your own may begin with `x-`";
    Some(format!(
        "this is no keyword; did you mean `{meant}`? If not, {advice}"
    ))
}

fn known() -> impl Iterator<Item = &'static str> {
    shaping().chain(OTHERS).chain(UNENFORCED)
}

/// The keywords that say something about the form of a value.
pub(super) fn shaping() -> impl Iterator<Item = &'static str> {
    let of_types = OF_TYPE.iter().flat_map(|(_, keywords)| *keywords);
    of_types.copied().chain(OF_ANY_TYPE)
}

/// The keyword that an unknown key is a misspelling or a synonym of.
fn intended_keyword(key: &str) -> Option<&'static str> {
    if key.starts_with("x-") {
        return nearly_spells(key, KEYWORD).then_some(KEYWORD);
    }
    let letters = |name: &str| name.replace(['$', '_', '-', ' '], "").to_lowercase();
    let written = letters(key);
    let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == written);
    let is_misspelled = |keyword: &&str| {
        let right = letters(keyword);
        // One slip turns a short word into another, as `not` into `note`, and so do slips at the
        // start, as `nullable` into `callable`.
        let is_long = right.len() > 4 || (right.len() == 4 && written.len() > 2);
        let starts_alike = written.get(..1) == right.get(..1) || right.ends_with(&written);
        is_long && starts_alike && nearly_spells(key, keyword)
    };
    known()
        .find(|keyword| letters(keyword) == written)
        .or(synonym.map(|(_, keyword)| *keyword))
        .or_else(|| known().find(is_misspelled))
}

/// JSON Schema ignores a bound on a string or a pattern on a number, which their writer did not mean.
fn type_mismatch(key: &str, schema: &Ordered) -> Option<String> {
    let declared = text(schema, "type")?;
    let applies_to: &[&str] = match key {
        "pattern" => &["string"],
        // pydantic also writes these for the size of a list or a map.
        "minLength" | "maxLength" => &["string", "array", "object"],
        "minItems" | "maxItems" => &["array"],
        // A string may be a decimal, and is refused when it turns out not to be.
        _ if is_of_numbers(key) => &["number", "integer", "string"],
        _ => return None,
    };
    let is_lost = declared != "null" && !applies_to.contains(&declared);
    is_lost.then(|| format!("this keyword has no effect on the type `{declared}`"))
}

pub(super) fn is_of_numbers(key: &str) -> bool {
    OF_NUMBERS.contains(&key) || OF_PYDANTIC.contains(&key)
}
