//! The rules that stand on one value.

use std::ops::Bound;

use crate::constant::{Constant, Value};
use crate::cursor::Cursor;
use crate::expression::{Name, Term};
use crate::format::Format;
use crate::mistake::{Mistake, Parsed, refuse};
use crate::parser;
use crate::token::{Span, Token};

/// What follows when a rule is broken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Severity {
    /// The model is asked to repair the record.
    #[default]
    Repair,
    /// `warn(..)`: the record is valid, with a warning.
    Warn,
    /// `review(..)`: the record goes to a person.
    Review,
}

impl Severity {
    /// Whether the model is told of the rule.
    pub fn is_repair(&self) -> bool {
        *self == Self::Repair
    }

    /// Fingerprints hold these names, so they never change.
    pub fn name(self) -> &'static str {
        match self {
            Self::Repair => "repair",
            Self::Warn => "warn",
            Self::Review => "review",
        }
    }
}

/// What `grounded` asks of a number's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// `grounded`.
    Plain,
    /// `grounded(abs)`.
    Abs,
    /// `grounded(signed)`.
    Signed,
}

impl Sign {
    /// The attribute as it is written. Fingerprints hold this, so it never changes.
    pub const fn attribute(self) -> &'static str {
        match self {
            Self::Plain => "grounded",
            Self::Abs => "grounded(abs)",
            Self::Signed => "grounded(signed)",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub key: Name,
    pub kind: RuleKind,
}

/// However the attributes nest, `When` is outermost here, then `Each`, and then `Soft`.
#[derive(Clone, Debug)]
pub enum RuleKind {
    /// Also `positive`.
    Range(Interval),
    MultipleOf(Constant),
    Length(Interval),
    /// Its source, which is not yet known to be valid.
    Regex(String, Span),
    Format(Format),
    OneOf(Vec<Constant>),
    Unique,
    /// `unique = sku`, with the path from a row to its key.
    UniqueBy(Vec<Name>),
    Example(Constant),
    Hint(String),
    /// With the span of the word that names the sign, or else of the key.
    Grounded(Sign, Span),
    Conflict,
    Each(Vec<Rule>),
    When(Term, Vec<Rule>),
    /// One of the rules inside `warn(..)` or `review(..)`.
    Soft(Severity, Box<Rule>),
}

#[derive(Clone, Debug)]
pub struct Interval {
    pub ends: Ends,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Ends {
    Written(Bound<Constant>, Bound<Constant>),
    /// A Rust constant that is itself a range.
    Range(Constant),
    /// One exact length, or a Rust constant that is either that or a range.
    Length(Constant),
}

impl Rule {
    /// The keys of the rules that hold no others.
    pub(crate) const KEYS: [&str; 12] = [
        "range",
        "positive",
        "multiple_of",
        "length",
        "regex",
        "format",
        "one_of",
        "unique",
        "example",
        "hint",
        "grounded",
        "conflict",
    ];

    /// Reads what follows one of [`Self::KEYS`].
    pub(crate) fn parse(key: Name, rest: Cursor<'_>) -> Parsed<Self> {
        let value = || rest.value(&key);
        let kind = match key.text.as_str() {
            "range" => RuleKind::Range(range(value()?)?),
            "multiple_of" => RuleKind::MultipleOf(Constant::number(value()?)?),
            "length" => RuleKind::Length(length(value()?)?),
            "regex" => RuleKind::Regex(value()?.text()?, value()?.span()),
            "format" => RuleKind::Format(format(value()?)?),
            "one_of" => {
                let allowed = rest.arguments(&key)?.into_iter().map(Constant::parse);
                RuleKind::OneOf(allowed.collect::<Parsed<_>>()?)
            }
            "unique" if rest.is_empty() => RuleKind::Unique,
            "unique" => RuleKind::UniqueBy(row_key(value()?)?),
            "example" => RuleKind::Example(Constant::parse(value()?)?),
            "hint" => RuleKind::Hint(value()?.text()?),
            "grounded" => grounded(&key, rest)?,
            "positive" => {
                rest.end()?;
                let above_zero = Bound::Excluded(Constant::zero(key.span));
                RuleKind::Range(Interval {
                    ends: Ends::Written(above_zero, Bound::Unbounded),
                    span: key.span,
                })
            }
            "conflict" => rest.end().map(|()| RuleKind::Conflict)?,
            other => return Err(Mistake::new(key.span, format!("`{other}` is no rule"))),
        };
        Ok(Self { key, kind })
    }

    /// `each(rules)`, with their conditions moved outside it.
    pub(crate) fn each(key: &Name, rules: Vec<Self>) -> Vec<Self> {
        let mut conditional = Vec::new();
        let mut plain = Vec::new();
        for rule in rules {
            match rule.kind {
                RuleKind::When(condition, inner) => conditional.push(Self {
                    key: rule.key,
                    kind: RuleKind::When(condition, Self::each(key, inner)),
                }),
                _ => plain.push(rule),
            }
        }
        let each = (!plain.is_empty() || conditional.is_empty()).then(|| Self {
            key: key.clone(),
            kind: RuleKind::Each(plain),
        });
        each.into_iter().chain(conditional).collect()
    }

    /// The rules directly inside this one.
    pub fn inner(&self) -> &[Self] {
        match &self.kind {
            RuleKind::Each(rules) | RuleKind::When(_, rules) => rules,
            RuleKind::Soft(_, rule) => std::slice::from_ref(rule),
            _ => &[],
        }
    }

    /// The key of the first `grounded` in this rule, at any depth.
    pub fn grounding(&self) -> Option<&Name> {
        match self.kind {
            RuleKind::Grounded(..) => Some(&self.key),
            _ => self.inner().iter().find_map(Self::grounding),
        }
    }

    /// Whether this is `range = ..` or `length = ..`, of which there is nothing to check or tell.
    pub fn allows_all(&self) -> bool {
        match &self.kind {
            RuleKind::Range(interval) | RuleKind::Length(interval) => matches!(
                interval.ends,
                Ends::Written(Bound::Unbounded, Bound::Unbounded)
            ),
            RuleKind::Soft(_, rule) => rule.allows_all(),
            _ => false,
        }
    }
}

fn grounded(key: &Name, rest: Cursor<'_>) -> Parsed<RuleKind> {
    let inside = rest.unwrapped();
    let is_wrapped = rest.is_at("(");
    match inside.rest() {
        _ if rest.is_empty() => Ok(RuleKind::Grounded(Sign::Plain, key.span)),
        [Token::Word(word)] if is_wrapped && word == "abs" => {
            Ok(RuleKind::Grounded(Sign::Abs, inside.span()))
        }
        [Token::Word(word)] if is_wrapped && word == "signed" => {
            Ok(RuleKind::Grounded(Sign::Signed, inside.span()))
        }
        _ => refuse(
            inside.span(),
            "expected `grounded`, `grounded(abs)`, `grounded(signed)` or `grounded = false`",
        ),
    }
}

fn format(value: Cursor<'_>) -> Parsed<Format> {
    let name = value.text()?;
    let known = Format::ALL.map(Format::name);
    Format::named(&name).ok_or_else(|| Mistake::unknown(value.span(), "format", &name, &known))
}

fn row_key(value: Cursor<'_>) -> Parsed<Vec<Name>> {
    parser::path(value).or_else(|_| {
        let message = "expected a field of the rows, without quotes, as in `unique = sku`";
        refuse(value.span(), message)
    })
}

fn range(value: Cursor<'_>) -> Parsed<Interval> {
    let span = value.span();
    let ends = match (written(value, Constant::number), Constant::parse(value)) {
        (Some(ends), _) => ends?,
        (None, Ok(constant)) if matches!(constant.value, Value::Rust) => Ends::Range(constant),
        (None, _) => return refuse(span, "expected a range, such as `1..=10` or `0..`"),
    };
    Ok(Interval { ends, span })
}

/// A range, or one exact length.
fn length(value: Cursor<'_>) -> Parsed<Interval> {
    let ends = match written(value, Constant::count) {
        Some(ends) => ends?,
        None => Ends::Length(Constant::count(value)?),
    };
    let span = value.span();
    Ok(Interval { ends, span })
}

/// `None` if the value has no `..`.
fn written(value: Cursor<'_>, end: fn(Cursor<'_>) -> Parsed<Constant>) -> Option<Parsed<Ends>> {
    let (low, dots, high) = value.unwrapped().split_at(&["..", "..="])?;
    let bound = |cursor: Cursor<'_>, is_included| match (cursor.is_empty(), is_included) {
        (true, _) => Ok(Bound::Unbounded),
        (false, true) => end(cursor).map(Bound::Included),
        (false, false) => end(cursor).map(Bound::Excluded),
    };
    let is_closed = dots == "..=";
    if is_closed && high.is_empty() {
        return Some(Err(high.expected("the end of the range")));
    }
    Some(bound(low, true).and_then(|low| Ok(Ends::Written(low, bound(high, is_closed)?))))
}
