//! Strings, numbers and lists of allowed values.

use std::collections::HashSet;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::fault::{LoadFault, LoadResult, refuse};
use super::fit::keeps;
use super::javascript::in_rust_syntax;
use super::keywords::{OF_PYDANTIC, is_of_numbers};
use super::loader::{LoadedValue, Loader, type_description};
use super::parts::{SchemaPart, all, members, number, string, text};
use crate::json::{Number, Ordered};
use crate::schema::declaration::{Body, Enum, Form, Record, Style};
use crate::schema::rules::{Counts, Formatted, Length, MaxDigits, MultipleOf, OneOf, Range, Regex};
use crate::schema::{Format, Kind, Literal, Rule};

/// zod bounds every integer by this. Such a bound is the type's, and is not told to a model.
const LARGEST_SAFE: f64 = 9_007_199_254_740_991.0;

/// As many as an exact `Number` holds.
const MAX_DIGITS: u8 = 38;

/// How pydantic's pattern for a `Decimal` begins, and how those of schemars and this crate do.
const DECIMALS: [&str; 3] = [
    r"^(?!^[-+.]*$)[+-]?0*",
    r"^-?\d+(\.\d+)?([eE]",
    r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE]",
];
const DURATION: &str =
    r"^(?!-?PT?$)(?!.*T$)-?P(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$";
const HOSTNAME: &str = r"^(?!.{254})([A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?\.)*[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?$";
/// The other formats that JSON Schema defines. Those it does not are annotations.
const UNENFORCED: [&str; 9] = [
    "idn-email",
    "idn-hostname",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "uri-reference",
    "uri-template",
];

impl<'a> Loader<'a> {
    pub(super) fn scalar(
        &mut self,
        parts: &[SchemaPart<'a>],
        name: &str,
    ) -> LoadResult<'a, LoadedValue> {
        match name {
            "null" => Ok(Form::Unit.into()),
            "boolean" => Ok(Form::Bool.into()),
            "string" => self.text(parts),
            _ => numeric(parts, name == "integer"),
        }
    }

    /// Those of the `allowed` values that are of the JSON type `name` and keep its rules.
    pub(super) fn among(
        &mut self,
        parts: &[SchemaPart<'a>],
        name: &str,
        allowed: &[&'a Ordered],
    ) -> LoadResult<'a, Option<LoadedValue>> {
        let mut own = Vec::new();
        for &json in allowed {
            match (name, json, literal(json)) {
                ("object", Ordered::Object(_), _) | ("array", Ordered::List(_), _) => {
                    return refuse(json, "a list or an object cannot be enforced as a constant");
                }
                ("null", Ordered::Null, _) => return Ok(Some(Form::Unit.into())),
                ("integer", _, Some(Literal::Number(number))) if !number.is_whole() => {}
                ("string", _, Some(value @ Literal::Text(_)))
                | ("boolean", _, Some(value @ Literal::Bool(_)))
                | ("integer" | "number", _, Some(value @ Literal::Number(_))) => own.push(value),
                _ => {}
            }
        }
        if own.is_empty() {
            return Ok(None);
        }
        let mut value = self.scalar(parts, name)?;
        self.count_work(self.text_type, own.len() * value.rules.len(), 0)?;
        own.retain(|literal| value.rules.iter().all(|rule| keeps(literal, rule)));
        if own.is_empty() {
            return Ok(None);
        }
        let variants = own.iter().filter_map(|literal| match literal {
            Literal::Text(name) => Some(Record {
                name: name.to_string(),
                style: Style::Unit,
                ..Record::default()
            }),
            _ => None,
        });
        if name == "string" {
            return Ok(Some(self.names(parts, variants.collect()).into()));
        }
        value.rules = vec![Rule::OneOf(OneOf(own.into()))];
        Ok(Some(value))
    }

    /// An enum of unit variants.
    pub(super) fn names(&mut self, parts: &[SchemaPart<'a>], mut variants: Vec<Record>) -> Form {
        let mut seen = HashSet::new();
        variants.retain(|variant| seen.insert(variant.name.clone()));
        let declared = Enum {
            description: type_description(parts),
            tagged: variants.len(),
            variants,
            ..Enum::default()
        };
        self.define(parts, Body::Enum(declared))
    }

    pub(super) fn regex(&mut self, source: &str, at: &'a Ordered) -> LoadResult<'a, Rule> {
        let pattern = self.patterns.pattern(&in_rust_syntax(source));
        Ok(Rule::Regex(Regex(
            pattern.map_err(|why| LoadFault::at(at, why))?,
        )))
    }

    fn text(&mut self, parts: &[SchemaPart<'a>]) -> LoadResult<'a, LoadedValue> {
        let mut value = LoadedValue::new(Form::Text, length(parts, &CHARACTERS)?);
        let patterns = all(parts, "pattern");
        for &json in &patterns {
            let source = string(json)?;
            match DECIMALS.iter().find_map(|start| source.strip_prefix(start)) {
                Some(rest) => {
                    value.form = Form::DecimalText;
                    value.rules.extend(digit_rules(rest));
                }
                None => value.rules.push(self.regex(source, json)?),
            }
        }
        for json in all(parts, "format") {
            match string(json)? {
                "decimal" => value.form = Form::DecimalText,
                "ipv4" => value.form = Form::Parsed(Format::Ipv4),
                "ipv6" => value.form = Form::Parsed(Format::Ipv6),
                "ip" | "ipvanyaddress" => value.form = Form::Parsed(Format::Ip),
                "partial-time" => value.form = Form::Parsed(Format::LocalTime),
                "partial-date-time" => value.form = Form::Parsed(Format::LocalDateTime),
                name if let Some(rule) = format(name) => value.rules.push(Rule::Formatted(rule)),
                // The writer has spelled the format out.
                _ if !patterns.is_empty() => {}
                "duration" => value.rules.push(self.regex(DURATION, json)?),
                "hostname" => value.rules.push(self.regex(HOSTNAME, json)?),
                name if UNENFORCED.contains(&name) => {
                    return refuse(
                        json,
                        "this format cannot be enforced; give a `pattern` for it",
                    );
                }
                _ => {}
            }
        }
        let is_plain = matches!(value.form, Form::Text) && value.rules.is_empty();
        let mut of_pydantic = OF_PYDANTIC.iter().flat_map(|keyword| all(parts, keyword));
        // pydantic writes a `Decimal` as a number or a string, and its bounds hold for both.
        if is_plain && of_pydantic.next().is_some() {
            value.form = Form::DecimalText;
        }
        if matches!(value.form, Form::DecimalText) {
            value.rules.extend(numeric(parts, false)?.rules);
        } else {
            refuse_bounds_on_text(parts)?;
        }
        let is_of_text = |rule: &Rule| {
            !matches!(
                rule,
                Rule::Range(_) | Rule::MultipleOf(_) | Rule::MaxDigits(_)
            )
        };
        let is_text = !matches!(
            value.form,
            Form::DecimalText | Form::Parsed(Format::LocalTime | Format::LocalDateTime)
        );
        if !is_text && value.rules.iter().any(is_of_text) {
            return refuse(
                parts[0].json,
                "a length or a pattern cannot be enforced on this format",
            );
        }
        Ok(value)
    }
}

/// Refuses a keyword for numbers that is meant for a string, such as a bound on a date.
fn refuse_bounds_on_text<'a>(parts: &[SchemaPart<'a>]) -> LoadResult<'a, ()> {
    for part in parts {
        let is_of_string = text(part.json, "type") == Some("string");
        for (key, value) in members(part.json)? {
            if OF_PYDANTIC.contains(&&**key) || (is_of_string && is_of_numbers(key)) {
                let advice = r#"add "format": "decimal" to a number, or write a `check` on a date"#;
                return refuse(
                    value,
                    format!("this cannot be enforced on a string; {advice}"),
                );
            }
        }
    }
    Ok(())
}

pub(super) fn format(name: &str) -> Option<Formatted> {
    Formatted::new(match name {
        "date" => Format::Date,
        "time" => Format::Time,
        "date-time" => Format::DateTime,
        "email" => Format::Email,
        "uri" => Format::Uri,
        "uuid" | "uuid1" | "uuid3" | "uuid4" | "uuid5" | "uuid6" | "uuid7" | "uuid8" => {
            Format::Uuid
        }
        "iban" => Format::Iban,
        "isin" => Format::Isin,
        _ => return None,
    })
}

/// The digits before and after the point, from the rest of pydantic's pattern for a `Decimal`.
fn digit_rules(pattern: &str) -> Vec<Rule> {
    let count = |digits: &str| {
        digits
            .parse()
            .ok()
            .filter(|count: &u8| *count <= MAX_DIGITS)
    };
    let whole = pattern
        .strip_prefix(r"(?:\d{0,")
        .and_then(|it| count(it.split_once('}')?.0));
    let places = pattern
        .trim_end_matches(')')
        .strip_suffix("}0*$")
        .and_then(|it| count(it.rsplit_once(r"\d{0,")?.1));
    digit_limits(whole, places)
}

/// The rules that allow so many digits before the point, and so many after it.
fn digit_limits(whole: Option<u8>, places: Option<u8>) -> Vec<Rule> {
    let range = whole.map(|digits| {
        let limit = Number::unsigned(10_u128.pow(digits.into()));
        Rule::Range(Range(Excluded(-limit), Excluded(limit)))
    });
    let step = places.map(|places| Rule::MultipleOf(MultipleOf(Number::decimal(false, 1, places))));
    range.into_iter().chain(step).collect()
}

/// The rules of pydantic's `max_digits` and `decimal_places`.
fn declared_digit_rules(schema: &Ordered) -> LoadResult<'_, Vec<Rule>> {
    let count = |json| match u8::try_from(count(json)?) {
        Ok(count) if count <= MAX_DIGITS => Ok(count),
        _ => refuse(json, format!("must be at most {MAX_DIGITS}")),
    };
    let digits = schema.get("max_digits").map(count).transpose()?;
    let places = schema.get("decimal_places").map(count).transpose()?;
    if let (Some(digits), None) = (digits, places) {
        return Ok(vec![Rule::MaxDigits(MaxDigits(digits))]);
    }
    let whole = digits
        .zip(places)
        .map(|(digits, places)| digits.saturating_sub(places));
    Ok(digit_limits(whole, places))
}

fn numeric<'a>(parts: &[SchemaPart<'a>], is_integer: bool) -> LoadResult<'a, LoadedValue> {
    let mut min = Number::signed(i64::MIN.into());
    let mut max = Number::unsigned(u64::MAX.into());
    let mut rules = Vec::new();
    for part in parts {
        for (inclusive, exclusive) in [("minimum", "exclusiveMinimum"), ("ge", "gt")] {
            let lows = bounds(part.json, inclusive, exclusive)?.into_iter();
            rules.extend(lows.map(|low| Rule::Range(Range(low, Unbounded))));
        }
        for (inclusive, exclusive) in [("maximum", "exclusiveMaximum"), ("le", "lt")] {
            let highs = bounds(part.json, inclusive, exclusive)?.into_iter();
            rules.extend(highs.map(|high| Rule::Range(Range(Unbounded, high))));
        }
        rules.extend(declared_digit_rules(part.json)?);
    }
    for json in [all(parts, "multipleOf"), all(parts, "multiple_of")].concat() {
        let step = MultipleOf::new(number(json)?).map_err(|why| LoadFault::at(json, why))?;
        rules.push(Rule::MultipleOf(step));
    }
    let mut rules = Range::ALL.joined(&rules);
    if let Rule::Range(Range(low, high)) = &mut rules[0] {
        let kind = if is_integer {
            Kind::integer(min, max)
        } else {
            Kind::float(f64::MAX)
        };
        if !kind.has_value_in(*low, *high) {
            return refuse(parts[0].json, "this range is empty");
        }
        for (bound, own, sign) in [(low, &mut min, -1.0), (high, &mut max, 1.0)] {
            if let Included(limit @ Number::Exact { .. }) = *bound
                && is_integer
                && limit.to_f64() * sign >= LARGEST_SAFE
            {
                if limit.to_f64().abs() <= own.to_f64().abs() {
                    *own = limit;
                }
                *bound = Unbounded;
            }
        }
    }
    rules.retain(|rule| !matches!(rule, Rule::Range(Range(Unbounded, Unbounded))));
    let zero = true;
    let form = if is_integer {
        Form::Integer { min, max, zero }
    } else {
        Form::Double
    };
    Ok(LoadedValue::new(form, rules))
}

fn bounds<'a>(
    json: &'a Ordered,
    inclusive: &str,
    exclusive: &str,
) -> LoadResult<'a, Vec<Bound<Number>>> {
    let within = json.get(inclusive).map(number).transpose()?;
    Ok(match json.get(exclusive) {
        // Draft 4 and OpenAPI 3.0 make it a flag on the other keyword.
        Some(Ordered::Bool(true)) => Vec::from_iter(within.map(Excluded)),
        Some(Ordered::Bool(false)) | None => Vec::from_iter(within.map(Included)),
        Some(limit) => [Excluded(number(limit)?)]
            .into_iter()
            .chain(within.map(Included))
            .collect(),
    })
}

/// The keywords for the size of one JSON type.
pub(super) struct SizeKeywords {
    json_type: &'static str,
    min: &'static str,
    max: &'static str,
}

const CHARACTERS: SizeKeywords = SizeKeywords {
    json_type: "string",
    min: "minLength",
    max: "maxLength",
};
pub(super) const ITEMS: SizeKeywords = SizeKeywords {
    json_type: "array",
    min: "minItems",
    max: "maxItems",
};
pub(super) const KEYS: SizeKeywords = SizeKeywords {
    json_type: "object",
    min: "minProperties",
    max: "maxProperties",
};

fn count(json: &Ordered) -> LoadResult<'_, usize> {
    match number(json)? {
        count if count.is_whole() && count.to_f64() >= 0.0 => {
            Ok(Counts::within(Included(count), Unbounded).min)
        }
        _ => refuse(json, "must be a whole number, and not negative"),
    }
}

pub(super) fn counts<'a>(
    parts: &[SchemaPart<'a>],
    keywords: &SizeKeywords,
) -> LoadResult<'a, Counts> {
    // After a validator, pydantic writes the size of a map with the keywords of a string.
    let limits = |keyword, of_strings| {
        let is_of_type = |it: &&SchemaPart<'_>| text(it.json, "type") == Some(keywords.json_type);
        let misnamed = parts
            .iter()
            .filter(is_of_type)
            .filter_map(move |it| it.json.get(of_strings));
        all(parts, keyword)
            .into_iter()
            .chain(misnamed)
            .collect::<Vec<_>>()
    };
    let mut counts = Counts { min: 0, max: None };
    for json in limits(keywords.min, CHARACTERS.min) {
        counts.min = counts.min.max(count(json)?);
    }
    for json in limits(keywords.max, CHARACTERS.max) {
        let max = count(json)?;
        if max < counts.min {
            return refuse(json, format!("is less than `{}`", keywords.min));
        }
        counts.max = Some(counts.max.map_or(max, |other| other.min(max)));
    }
    Ok(counts)
}

/// The rule on a length, if there is one.
pub(super) fn length<'a>(
    parts: &[SchemaPart<'a>],
    keywords: &SizeKeywords,
) -> LoadResult<'a, Vec<Rule>> {
    let counts = counts(parts, keywords)?;
    let is_bounded = counts.min > 0 || counts.max.is_some();
    Ok(Vec::from_iter(
        is_bounded.then_some(Rule::Length(Length(counts))),
    ))
}

pub(super) fn literal(json: &Ordered) -> Option<Literal> {
    match json {
        Ordered::Bool(value) => Some(Literal::Bool(*value)),
        Ordered::Number(_) => number(json).ok().map(Literal::Number),
        Ordered::Text(text) => Some(Literal::Text(text.as_str().into())),
        _ => None,
    }
}
