//! The stored form of a schema. A release reads every earlier version.

use std::ops::Bound;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::limits;
use crate::issue::printable;
use crate::json::Number;
use crate::schema::declaration::{Declaration, Form, Type};
use crate::schema::rules::{
    Computed, Conflict, Counts, Each, Example, Formatted, Grounded, Hint, Length, MaxDigits,
    MultipleOf, OneOf, Quotation, Range, Regex, Severity, Sign, Soft, Unique, UniqueBy, When,
};
use crate::schema::{
    Constant, Expr, Format, Literal, Moment, Pattern, Rule, Scalar, Schema, Shared, Tolerance,
};

/// The newest version. Version 2 only adds to version 1, so one reader serves both.
const VERSION: u64 = 2;
/// The key and the value that tell a stored schema from a JSON Schema.
pub(super) const MARK: (&str, &str) = ("repair", "schema");

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSchema {
    repair: String,
    version: u64,
    name: String,
    path: String,
    root: Form,
    types: Vec<Type>,
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Declaration { root, types } = self.declaration().clone();
        let stored = StoredSchema {
            repair: MARK.1.to_owned(),
            version: oldest_version(self.declaration()),
            name: self.name.clone(),
            path: self.type_path.clone(),
            root,
            types,
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The version comes first, whatever a database has done to the order of the keys.
        load(Value::deserialize(deserializer)?).map_err(|why| D::Error::custom(printable(&why)))
    }
}

fn load(json: Value) -> Result<Schema, String> {
    match json["version"].as_u64().filter(|_| json[MARK.0] == MARK.1) {
        Some(1..=VERSION) => {}
        Some(version) => {
            return Err(format!(
                "the schema is of version {version}, and this release reads up to version {VERSION}"
            ));
        }
        None => {
            let advice = "read a JSON Schema with `Schema::from_json_schema`";
            return Err(format!("this is no stored schema; {advice}"));
        }
    }
    let stored: StoredSchema = serde_json::from_value(json).map_err(|error| error.to_string())?;
    let (root, types) = (stored.root, stored.types);
    let declaration = Declaration { root, types };
    limits::admit(&declaration)?;
    limits::compile_patterns(&declaration)?;
    Ok(Schema::declared(stored.name, stored.path, declaration))
}

/// The oldest version that can hold the declaration, so that as many releases as possible read it.
fn oldest_version(declaration: &Declaration) -> u64 {
    let mut checks = declaration.records().flat_map(|record| &record.checks);
    let mut conditions = declaration.fields().flat_map(|field| &field.required_if);
    let needs_version_2 = declaration.rules().any(is_rule_of_version_2)
        || conditions.any(is_expression_of_version_2)
        || checks.any(|check| {
            !check.severity.is_repair()
                || matches!(check.tolerance, Some(Tolerance::Computed(_)))
                || check.expressions().any(is_expression_of_version_2)
        });
    if needs_version_2 { 2 } else { 1 }
}

fn is_rule_of_version_2(rule: &Rule) -> bool {
    matches!(
        rule,
        Rule::UniqueBy(_)
            | Rule::MaxDigits(_)
            | Rule::When(_)
            | Rule::Soft(_)
            | Rule::Computed(_)
            | Rule::Grounded(Grounded(Sign::Signed))
            | Rule::Formatted(Formatted(
                Format::Isin | Format::Currency | Format::Country,
                _
            ))
    )
}

fn is_expression_of_version_2(expr: &Expr) -> bool {
    let is_new = |part: &Expr| {
        matches!(
            part,
            Expr::If(..) | Expr::Call(..) | Expr::Aggregate(_) | Expr::Previous(_)
        )
    };
    expr.find(&is_new).is_some()
}

/// Serializes a type as its stored form, like `#[serde(into, try_from)]` on the type.
macro_rules! stored_as {
    ($type:ty, $stored:ty) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$stored>::from(self.clone()).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::try_from(<$stored>::deserialize(deserializer)?).map_err(D::Error::custom)
            }
        }
    };
}

stored_as!(Rule, StoredRule);
stored_as!(Constant, StoredConstant);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum StoredRule {
    Range(Bound<Number>, Bound<Number>),
    MultipleOf(Number),
    MaxDigits(u8),
    Length {
        min: usize,
        max: Option<usize>,
    },
    Regex(Shared<str>),
    Format(Format),
    OneOf(Shared<[Literal]>),
    Unique,
    Each(Shared<[Rule]>),
    Example(Literal),
    Hint(Shared<str>),
    Grounded {
        abs: bool,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        signed: bool,
    },
    Conflict,
    Quotation,
    UniqueBy(Shared<[Option<Shared<str>>]>),
    When(Shared<Expr>, Shared<[Rule]>),
    Soft(Severity, Shared<Rule>),
    Computed(Shared<Expr>),
}

impl From<Rule> for StoredRule {
    fn from(rule: Rule) -> Self {
        match rule {
            Rule::Range(Range(low, high)) => Self::Range(low, high),
            Rule::MaxDigits(MaxDigits(digits)) => Self::MaxDigits(digits),
            Rule::MultipleOf(MultipleOf(step)) => Self::MultipleOf(step),
            Rule::Length(Length(Counts { min, max })) => Self::Length { min, max },
            Rule::Regex(Regex(pattern)) => Self::Regex(pattern.source().into()),
            Rule::Formatted(Formatted(format, _)) => Self::Format(format),
            Rule::OneOf(OneOf(allowed)) => Self::OneOf(allowed),
            Rule::Unique(Unique) => Self::Unique,
            Rule::Each(Each(rules)) => Self::Each(rules),
            Rule::Example(Example(value)) => Self::Example(value),
            Rule::Hint(Hint(hint)) => Self::Hint(hint),
            Rule::Grounded(Grounded(sign)) => Self::Grounded {
                abs: sign != Sign::Plain,
                signed: sign == Sign::Signed,
            },
            Rule::UniqueBy(UniqueBy(key)) => Self::UniqueBy(key),
            Rule::When(When(condition, rules)) => Self::When(condition, rules),
            Rule::Soft(Soft(severity, rule)) => Self::Soft(severity, rule),
            Rule::Computed(Computed(formula)) => Self::Computed(formula),
            Rule::Conflict(Conflict) => Self::Conflict,
            Rule::Quotation(Quotation) => Self::Quotation,
        }
    }
}

impl TryFrom<StoredRule> for Rule {
    type Error = &'static str;

    fn try_from(rule: StoredRule) -> Result<Self, Self::Error> {
        Ok(match rule {
            StoredRule::Range(low, high) => Self::Range(Range(low, high)),
            StoredRule::MaxDigits(digits) => Self::MaxDigits(MaxDigits(digits)),
            StoredRule::MultipleOf(step) => Self::MultipleOf(MultipleOf::new(step)?),
            StoredRule::Length { min, max } => Self::Length(Length(Counts { min, max })),
            StoredRule::Regex(source) => {
                Self::Regex(Regex(Shared::new(Pattern::new(source.clone(), source))))
            }
            StoredRule::Format(format) => {
                Self::Formatted(Formatted::new(format).ok_or("no rule has this format")?)
            }
            StoredRule::OneOf(allowed) => Self::OneOf(OneOf(allowed)),
            StoredRule::Unique => Self::Unique(Unique),
            StoredRule::Each(rules) => Self::Each(Each(rules)),
            StoredRule::Example(value) => Self::Example(Example(value)),
            StoredRule::Hint(hint) => Self::Hint(Hint(hint)),
            StoredRule::Grounded { signed: true, .. } => Self::Grounded(Grounded(Sign::Signed)),
            StoredRule::Grounded { abs: true, .. } => Self::Grounded(Grounded(Sign::Abs)),
            StoredRule::Grounded { .. } => Self::Grounded(Grounded(Sign::Plain)),
            StoredRule::UniqueBy(key) => Self::UniqueBy(UniqueBy(key)),
            StoredRule::When(condition, rules) => Self::When(When(condition, rules)),
            StoredRule::Soft(severity, rule) => Self::Soft(Soft(severity, rule)),
            StoredRule::Computed(formula) => Self::Computed(Computed(formula)),
            StoredRule::Conflict => Self::Conflict(Conflict),
            StoredRule::Quotation => Self::Quotation(Quotation),
        })
    }
}

/// A named constant keeps its kind, since it is displayed, and so fingerprinted, by that.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredConstant {
    Literal(Literal),
    Null,
    Bool(bool),
    Amount(Number),
    Text(String),
    Moment(Format, String),
}

impl From<Constant> for StoredConstant {
    fn from(constant: Constant) -> Self {
        match (&constant, constant.value()) {
            (Constant::Literal(literal), _) => Self::Literal(literal.clone()),
            (_, None) => Self::Null,
            (_, Some(Scalar::Bool(value))) => Self::Bool(value),
            (_, Some(Scalar::Amount(amount))) => Self::Amount(amount.origin()),
            (_, Some(Scalar::Text(text))) => Self::Text(text.into_owned()),
            (_, Some(Scalar::Moment(moment))) => Self::Moment(moment.format(), moment.to_string()),
        }
    }
}

impl TryFrom<StoredConstant> for Constant {
    type Error = &'static str;

    fn try_from(constant: StoredConstant) -> Result<Self, Self::Error> {
        Ok(Self::Value(Some(match constant {
            StoredConstant::Literal(literal) => return Ok(Self::Literal(literal)),
            StoredConstant::Null => return Ok(Self::Value(None)),
            StoredConstant::Bool(value) => Scalar::Bool(value),
            StoredConstant::Amount(number) => Scalar::Amount(number.into()),
            StoredConstant::Text(text) => Scalar::Text(text.into()),
            StoredConstant::Moment(format, text) => {
                Scalar::Moment(Moment::from_iso(&text, format).ok_or("this is no date or time")?)
            }
        })))
    }
}

/// A number is a string, as `12.50` or `0.1f32`, which keeps its type and every digit.
impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let suffix = match self {
            Self::Exact { .. } => "",
            Self::Double(_) => "f64",
            Self::Single(_) => "f32",
        };
        serializer.collect_str(&format_args!("{self}{suffix}"))
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let number = match (text.strip_suffix("f64"), text.strip_suffix("f32")) {
            (Some(double), _) => double.parse().ok().map(Self::Double),
            (_, Some(single)) => single.parse().ok().map(Self::Single),
            _ => exact(&text),
        };
        number.ok_or_else(|| D::Error::custom("expected a number, as in \"12.50\" or \"0.1f64\""))
    }
}

fn exact(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix('-');
    let digits = unsigned.unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let scale = u8::try_from(fraction.len()).ok().filter(|it| *it <= 38)?;
    let digits = [whole, fraction].concat().parse().ok()?;
    Some(Number::decimal(unsigned.is_some(), digits, scale))
}
