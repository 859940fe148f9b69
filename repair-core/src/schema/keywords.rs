//! Small pieces of JSON Schema, and ways to add to them.

use super::Format;
use crate::issue::quoted;
use crate::json::Ordered;

pub(super) fn decimal() -> Ordered {
    let json = one("type", Ordered::list(["number", "string"]));
    with(
        json,
        "pattern",
        r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?$",
    )
}

/// With `any_but`, every string is accepted except those.
pub(super) fn literals(
    names: &[(String, Option<String>)],
    aliases: &[String],
    any_but: Option<&[String]>,
) -> Ordered {
    let offered = names.iter().map(|(name, _)| name.clone());
    let mut json = if let Some(reserved) = any_but {
        let mut json = with(typed("string"), "examples", Ordered::list(offered));
        if !reserved.is_empty() {
            json.set("not", one("enum", Ordered::list(reserved.iter().cloned())));
        }
        json
    } else {
        with(
            typed("string"),
            "enum",
            Ordered::list(offered.chain(aliases.iter().cloned())),
        )
    };
    let described = names.iter().filter_map(|(name, description)| {
        Some(format!("{}: {}", quoted(name), description.as_ref()?))
    });
    append(&mut json, described);
    json
}

pub(super) fn text(format: Option<Format>) -> Ordered {
    let mut json = typed("string");
    match (format, format.and_then(Format::standard_name)) {
        (_, Some(name)) => json.set("format", name),
        (Some(Format::Ip), _) => {
            json.set(
                "anyOf",
                Ordered::list(["ipv4", "ipv6"].map(|name| one("format", name))),
            );
        }
        _ => {}
    }
    format
        .and_then(moment_pattern)
        .inspect(|pattern| json.set("pattern", &**pattern));
    json
}

/// Most validators take `format` as a remark, and it has no name for a time without an offset.
fn moment_pattern(format: Format) -> Option<String> {
    const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
    const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?";
    const OFFSET: &str = "([Zz]|[+-][0-9]{2}:[0-9]{2})";
    match format {
        Format::Date => Some(format!("^{DATE}$")),
        Format::LocalTime => Some(format!("^{TIME}$")),
        Format::LocalDateTime => Some(format!("^{DATE}[Tt]{TIME}$")),
        Format::DateTime => Some(format!("^{DATE}[Tt]{TIME}{OFFSET}$")),
        _ => None,
    }
}

pub(super) fn or_null(mut json: Ordered) -> Ordered {
    let refuses_null = |keyword| json.get(keyword).is_some();
    match json.get("type").cloned() {
        Some(Ordered::List(names)) if names.contains(&"null".into()) => json,
        Some(name) if name == "null".into() => json,
        Some(name @ Ordered::Text(_)) if !["allOf", "oneOf"].into_iter().any(refuses_null) => {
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
