//! Rules in words: in full for an issue, and in brief for a prompt.

use std::ops::Bound::{Excluded, Included, Unbounded};

use super::bounds::{Bounds, narrowed};
use super::{Format, Literal, Number, Rule, Shape};

impl Rule {
    /// What the rule allows, as an issue says it. `unit` is what a length counts, in the singular.
    pub(crate) fn expectation(&self, unit: &str) -> String {
        match self {
            Self::Range(Included(low), Included(high)) => format!("must be from {low} to {high}"),
            Self::Range(low, high) => format!("must be {}", span((*low, *high))),
            Self::MultipleOf(step) => format!("must be a multiple of {step}"),
            Self::Length { min, max } => format!("must have {}", length(*min, *max, unit)),
            Self::Regex(pattern) => format!("must match /{}/", pattern.source()),
            Self::Format(format, _) => format.expectation().to_owned(),
            Self::OneOf(values) => format!("must be one of {}", listed(values)),
            Self::Unique => "must not repeat an item".to_owned(),
            Self::Each(rules) => {
                let each: Vec<_> = rules.iter().map(|rule| rule.expectation(unit)).collect();
                format!("each item {}", each.join(" and "))
            }
            Self::Example(value) => format!("could be {value}"),
            Self::Hint(hint) => (*hint).to_owned(),
            Self::Grounded => "must stand in the source".to_owned(),
            Self::Conflict => "the source contradicts itself".to_owned(),
        }
    }

    /// Ranges are told together, and hints only in feedback.
    fn brief(&self, shape: &Shape) -> Option<String> {
        Some(match self {
            Self::Range(..) | Self::Hint(_) | Self::Length { min: 0, max: None } => return None,
            Self::MultipleOf(step) => format!("multiple of {step}"),
            Self::Length { min, max } => {
                let unit = match shape {
                    Shape::List(_) | Shape::Tuple(_) | Shape::Map { .. } => "item",
                    _ => "character",
                };
                length(*min, *max, unit)
            }
            Self::Regex(pattern) => format!("matches /{}/", pattern.source()),
            Self::Format(format, _) => format.brief().to_owned(),
            Self::OneOf(values) => format!("one of {}", listed(values)),
            Self::Unique => "no repeats".to_owned(),
            Self::Each(rules) => {
                let element = shape
                    .children()
                    .pop()
                    .map_or(&Shape::Any, |node| &node.shape);
                let each = rule_notes(element, &rules.iter().collect::<Vec<_>>());
                format!("each: {}", (!each.is_empty()).then(|| each.join(", "))?)
            }
            Self::Example(value) => format!("e.g. {value}"),
            Self::Grounded => "copied in full".to_owned(),
            Self::Conflict => "true if the source contradicts itself".to_owned(),
        })
    }
}

impl Format {
    /// What a string of the format looks like, as an issue says it.
    pub(crate) fn expectation(self) -> &'static str {
        match self {
            Self::Date => "must be a date as YYYY-MM-DD",
            Self::Time => "must be a time as HH:MM:SS",
            Self::DateTime => {
                "must be a date and time as YYYY-MM-DDTHH:MM:SS with Z or an offset ±HH:MM"
            }
            Self::LocalTime => "must be a time as HH:MM:SS with no offset",
            Self::LocalDateTime => "must be a date and time as YYYY-MM-DDTHH:MM:SS with no offset",
            Self::Email => "must be an email address",
            Self::Uri => "must be an absolute URI, with its scheme",
            Self::Uuid => "must be a UUID of 8-4-4-4-12 hexadecimal digits",
            Self::Ipv4 => "must be an IPv4 address",
            Self::Ipv6 => "must be an IPv6 address",
            Self::Ip => "must be an IP address",
        }
    }

    pub(super) fn brief(self) -> &'static str {
        match self {
            Self::Date => "YYYY-MM-DD",
            Self::Time | Self::LocalTime => "HH:MM:SS",
            Self::DateTime => "YYYY-MM-DDTHH:MM:SS with Z or ±HH:MM",
            Self::LocalDateTime => "YYYY-MM-DDTHH:MM:SS",
            Self::Email => "email address",
            Self::Uri => "absolute URI",
            Self::Uuid => "UUID",
            Self::Ipv4 => "IPv4 address",
            Self::Ipv6 => "IPv6 address",
            Self::Ip => "IP address",
        }
    }
}

#[cfg(feature = "http")]
impl super::Node {
    /// What the node's type and its own rules ask of a value, in brief.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut shape = &self.shape;
        while let Shape::Optional(inner) = shape {
            shape = &inner.shape;
        }
        notes(shape, &self.rules)
    }
}

/// What `shape` and `rules` ask of a value, beyond its JSON type.
pub(super) fn notes(shape: &Shape, rules: &[&Rule]) -> Vec<String> {
    match *shape {
        Shape::Integer { min, max, zero } => {
            let mut notes = notes_within(telling(min, max), shape, rules);
            if !zero && min.to_f64() < 0.0 {
                notes.push("not 0".to_owned());
            }
            notes
        }
        Shape::Text(Some(format)) => {
            [vec![format.brief().to_owned()], rule_notes(shape, rules)].concat()
        }
        _ => rule_notes(shape, rules),
    }
}

/// What `rules` alone ask of a value of this shape.
pub(super) fn rule_notes(shape: &Shape, rules: &[&Rule]) -> Vec<String> {
    notes_within((Unbounded, Unbounded), shape, rules)
}

fn notes_within(bounds: Bounds, shape: &Shape, rules: &[&Rule]) -> Vec<String> {
    let range = Some(span(narrowed(bounds, rules))).filter(|range| !range.is_empty());
    let others = rules.iter().filter_map(|rule| rule.brief(shape));
    range.into_iter().chain(others).collect()
}

/// The bounds of an integer type that an everyday value could pass.
fn telling(min: Number, max: Number) -> Bounds {
    let near = |bound: Number| {
        if bound.to_f64().abs() <= u16::MAX.into() {
            Included(bound)
        } else {
            Unbounded
        }
    };
    (near(min), near(max))
}

fn span(bounds: Bounds) -> String {
    if let (Included(low), Included(high)) = bounds {
        return format!("{low} to {high}");
    }
    let ends = [
        (bounds.0, "at least", "greater than"),
        (bounds.1, "at most", "less than"),
    ];
    let ends = ends
        .into_iter()
        .filter_map(|(bound, within, beyond)| match bound {
            Included(number) => Some(format!("{within} {number}")),
            Excluded(number) => Some(format!("{beyond} {number}")),
            Unbounded => None,
        });
    ends.collect::<Vec<_>>().join(" and ")
}

fn length(min: usize, max: Option<usize>, unit: &str) -> String {
    let count = match (min, max) {
        (_, None) => format!("at least {min}"),
        (_, Some(max)) if max == min => format!("exactly {max}"),
        (0, Some(max)) => format!("at most {max}"),
        (_, Some(max)) => format!("{min} to {max}"),
    };
    let plural = if max.unwrap_or(min) == 1 { "" } else { "s" };
    format!("{count} {unit}{plural}")
}

fn listed(values: &[Literal]) -> String {
    let values: Vec<_> = values.iter().map(Literal::to_string).collect();
    values.join(", ")
}
