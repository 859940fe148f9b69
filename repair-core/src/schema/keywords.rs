//! Small pieces of JSON Schema, and ways to add to them.

use super::{Format, Ordered};
use crate::issue::quoted;

pub(super) fn literals(names: &[(&str, Option<&str>)], aliases: &[&str], open: bool) -> Ordered {
    let offered = names.iter().map(|&(name, _)| name);
    let mut json = if open {
        with(typed("string"), "examples", Ordered::list(offered))
    } else {
        with(
            typed("string"),
            "enum",
            Ordered::list(offered.chain(aliases.iter().copied())),
        )
    };
    let described = names
        .iter()
        .filter_map(|&(name, description)| Some(format!("{}: {}", quoted(name), description?)));
    append(&mut json, described);
    json
}

pub(super) fn text(format: Option<Format>) -> Ordered {
    let mut json = typed("string");
    match (format, format.and_then(format_name)) {
        (_, Some(name)) => json.set("format", name),
        (Some(Format::Ip), _) => {
            json.set(
                "anyOf",
                Ordered::list(["ipv4", "ipv6"].map(|name| one("format", name))),
            );
        }
        (Some(format), _) => append(&mut json, Some(format.brief().to_owned())),
        (None, _) => {}
    }
    json
}

pub(super) fn format_name(format: Format) -> Option<&'static str> {
    match format {
        Format::Date => Some("date"),
        Format::DateTime => Some("date-time"),
        Format::Email => Some("email"),
        Format::Uri => Some("uri"),
        Format::Uuid => Some("uuid"),
        Format::Ipv4 => Some("ipv4"),
        Format::Ipv6 => Some("ipv6"),
        // JSON Schema's `time` demands an offset.
        Format::Time | Format::LocalTime | Format::LocalDateTime | Format::Ip => None,
    }
}

pub(super) fn or_null(mut json: Ordered) -> Ordered {
    let refuses_null = |keyword| json.get(keyword).is_some();
    match json.get("type").cloned() {
        Some(Ordered::List(_)) => json,
        Some(name) if name == "null".into() => json,
        Some(name) if !["allOf", "oneOf"].into_iter().any(refuses_null) => {
            json.set("type", Ordered::list([name, "null".into()]));
            if let Some(Ordered::List(mut values)) = json.get("enum").cloned() {
                values.push(Ordered::Null);
                json.set("enum", Ordered::List(values));
            }
            json
        }
        _ => one("anyOf", Ordered::list([json, typed("null")])),
    }
}

/// Sets a keyword, under `allOf` if it already has another value.
pub(super) fn require(json: &mut Ordered, keyword: &str, value: impl Into<Ordered>) {
    let value = value.into();
    if json.get(keyword).is_none_or(|old| *old == value) {
        return json.set(keyword, value);
    }
    let mut all = match json.get("allOf") {
        Some(Ordered::List(all)) => all.clone(),
        _ => Vec::new(),
    };
    all.push(one(keyword, value));
    json.set("allOf", Ordered::List(all));
}

/// Puts a line before the description.
pub(super) fn describe(json: &mut Ordered, line: Option<&str>) {
    match (line, json.get("description")) {
        (Some(line), Some(Ordered::Text(old))) if !old.starts_with(line) => {
            json.set("description", format!("{line}\n{old}"));
        }
        (Some(line), None) => json.set("description", line),
        _ => {}
    }
}

/// Puts lines after the description.
pub(super) fn append(json: &mut Ordered, lines: impl IntoIterator<Item = String>) {
    for line in lines {
        match json.get("description") {
            Some(Ordered::Text(old)) => json.set("description", format!("{old}\n{line}")),
            _ => json.set("description", line),
        }
    }
}

pub(super) fn typed(name: &str) -> Ordered {
    one("type", name)
}

pub(super) fn one(keyword: &str, value: impl Into<Ordered>) -> Ordered {
    Ordered::object([(keyword, value.into())])
}

pub(super) fn with(mut json: Ordered, keyword: &str, value: impl Into<Ordered>) -> Ordered {
    json.set(keyword, value);
    json
}
