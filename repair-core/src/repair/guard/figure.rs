//! The values that an answer's checks work on.

use std::collections::HashSet;

use super::roles::Roles;
use crate::issue::{Code, Issue, Path};
use crate::json::Ordered;
use crate::repair::answer::{self, column, is_element};
use crate::validate::{CheckRun, CheckVerdict, Operand, Reading, Role};

/// How many of a line's other numbers are tried as its quantity.
const MOST_NUMBERS: usize = 8;

/// One value that takes part in a check.
#[derive(Clone, Debug)]
pub(super) struct Figure {
    pub path: Path,
    /// The path without its indexes, which survives lines being added, dropped or moved.
    pub column: Path,
    /// The innermost list element that holds the value.
    pub element: Option<Path>,
    pub value: Value,
    /// The value as JSON.
    pub written: String,
    /// The keys and texts beside it in that element, such as a line's description.
    pub labels: Vec<(String, String)>,
    /// The other numbers in that element, such as a quantity, if the value is summed.
    pub numbers: Vec<Value>,
    /// A formula gave the value here. One that lacked an operand vouches for nothing.
    pub is_result: bool,
    /// The value broke a rule of its own, so the model was told to change it.
    pub is_faulty: bool,
}

/// A value in one spelling, so that `1240`, `1240.00` and `"1240.0"` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Number(String),
    Text(String),
}

impl Value {
    fn of(value: &Ordered) -> Option<Self> {
        let (Ordered::Number(text) | Ordered::Text(text)) = value else {
            return None;
        };
        Some(match (text.parse::<i128>(), text.parse::<f64>()) {
            (Ok(integer), _) => Self::Number(integer.to_string()),
            (_, Ok(float)) if float.is_finite() => Self::Number(float.to_string()),
            _ => Self::Text(text.clone()),
        })
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Self::Number(number) if !number.contains('.'))
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Number(number) if number == "0")
    }

    pub fn is_one(&self) -> bool {
        matches!(self, Self::Number(number) if number == "1")
    }

    pub fn negated(&self) -> Option<Self> {
        let Self::Number(number) = self else {
            return None;
        };
        let positive = number.strip_prefix('-');
        Some(Self::Number(
            positive.map_or_else(|| format!("-{number}"), str::to_owned),
        ))
    }

    pub fn divided_by(&self, divisor: &Self) -> Option<Self> {
        let (Self::Number(a), Self::Number(b)) = (self, divisor) else {
            return None;
        };
        let quotient = a.parse::<f64>().ok()? / b.parse::<f64>().ok()?;
        // Six places hold any price, and drop the noise of the division.
        Self::of(&Ordered::Number(format!("{quotient:.6}"))).filter(Self::is_number)
    }

    /// The amount that this is in hundredths, if it is an integer.
    pub fn as_cents(&self) -> Option<Self> {
        let Self::Number(number) = self else {
            return None;
        };
        number.parse::<i64>().ok()?;
        Self::of(&Ordered::Number(format!("{number}e-2")))
    }
}

impl Figure {
    /// What lays claim to a printing: a line claims one only once, for its price and its amount.
    pub fn owner(&self) -> &Path {
        self.element.as_ref().unwrap_or(&self.path)
    }

    pub fn label(&self, key: &str) -> Option<Value> {
        let label = self.labels.iter().find(|(name, _)| name == key);
        label.map(|(_, text)| Value::Text(text.clone()))
    }
}

pub(super) fn column_of(check: &CheckRun, operand: &Operand) -> Path {
    let keys = operand.keys.iter();
    keys.fold(column(&check.record), |column, key| column.key(key.clone()))
}

/// A condition is the declared way out of a check, so it is free to change.
pub(super) fn terms(check: &CheckRun) -> impl Iterator<Item = &Operand> {
    let operands = check.operands.iter();
    operands.filter(|operand| !matches!(operand.role, Role::Condition))
}

pub(super) fn collect<T>(answer: &Ordered, reading: &Reading<T>, roles: &Roles) -> Vec<Figure> {
    let own = reading
        .issues
        .iter()
        .filter(|issue| issue.code() != Code::CrossField);
    let faulty: HashSet<_> = own.map(Issue::path).collect();
    let mut results = HashSet::new();
    let mut seen = HashSet::new();
    let mut figures = Vec::new();
    for check in &reading.checks {
        let Some(record) = answer::at(answer, &check.record) else {
            continue;
        };
        for operand in terms(check) {
            let column = column_of(check, operand);
            let mut leaves = Vec::new();
            fan_out(check.record.clone(), record, &operand.keys, &mut leaves);
            for (path, leaf) in leaves {
                if operand.alone
                    && matches!(check.verdict, CheckVerdict::Passed | CheckVerdict::Failed)
                {
                    results.insert(path.clone());
                }
                if let Some(value) = Value::of(leaf).filter(|_| seen.insert(path.clone())) {
                    let element = answer::ancestry(&path).into_iter().rfind(is_element);
                    let beside = beside(answer, element.as_ref(), leaf);
                    let numbers = beside
                        .clone()
                        .map(|(_, value)| value)
                        .filter(Value::is_number);
                    let wanted = if roles.is_summed(&column) {
                        MOST_NUMBERS
                    } else {
                        0
                    };
                    figures.push(Figure {
                        labels: beside.filter_map(label).collect(),
                        numbers: numbers.take(wanted).collect(),
                        is_result: false,
                        is_faulty: faulty.contains(&path),
                        column: column.clone(),
                        written: leaf.to_string(),
                        path,
                        element,
                        value,
                    });
                }
            }
        }
    }
    for figure in &mut figures {
        figure.is_result = results.contains(&figure.path);
    }
    figures
}

fn fan_out<'a>(
    path: Path,
    value: &'a Ordered,
    keys: &[String],
    out: &mut Vec<(Path, &'a Ordered)>,
) {
    match (value, keys.split_first()) {
        (Ordered::List(items), _) => {
            for (index, item) in items.iter().enumerate() {
                fan_out(path.index(index), item, keys, out);
            }
        }
        (_, Some((key, rest))) => {
            if let Some(member) = value.get(key) {
                fan_out(path.key(key.clone()), member, rest, out);
            }
        }
        // An element that is only counted is known by its first value.
        (Ordered::Object(members), None) if is_element(&path) => {
            let first = members
                .iter()
                .find(|(_, member)| Value::of(member).is_some());
            out.extend(first.map(|(key, member)| (path.key(key.clone()), member)));
        }
        (Ordered::Object(members), None) => {
            out.extend(
                members
                    .iter()
                    .map(|(key, member)| (path.key(key.clone()), member)),
            );
        }
        (_, None) => out.push((path, value)),
    }
}

/// The other values of the element that holds `leaf`, with their keys.
fn beside<'a>(
    answer: &'a Ordered,
    element: Option<&Path>,
    leaf: &'a Ordered,
) -> impl Iterator<Item = (&'a str, Value)> + Clone + use<'a> {
    let members = match element.and_then(|element| answer::at(answer, element)) {
        Some(Ordered::Object(members)) => &members[..],
        _ => &[],
    };
    let others = members
        .iter()
        .filter(move |(_, member)| !std::ptr::eq(member, leaf));
    others.filter_map(|(key, member)| Some((key.as_str(), Value::of(member)?)))
}

fn label((key, value): (&str, Value)) -> Option<(String, String)> {
    match value {
        Value::Text(text) => Some((key.to_owned(), text)),
        Value::Number(_) => None,
    }
}
