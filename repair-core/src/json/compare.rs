//! Equality of values: exact for JSON, and loose for what a model or a label says.

use unicode_normalization::UnicodeNormalization;

use super::syntax::{Json, Member, Members, Value};
use super::{Exact, Ordered};

/// A number or a text in one spelling, so that values which mean the same are equal.
///
/// `1240`, `1240.00` and `"1240.0"` are equal, and so are `"Oak  Ltd"` and `"OAK LTD"`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparable {
    Number(Exact),
    Text(String),
}

impl Comparable {
    /// `None` for all but a number and a text.
    pub fn of(json: &Ordered) -> Option<Self> {
        match json {
            Ordered::Text(text) if !is_decimal(text) => Some(Self::text(text)),
            Ordered::Number(number) | Ordered::Text(number) => Some(Self::number(number)),
            _ => None,
        }
    }

    /// An integer keeps every digit, and a fraction the 15 that survive a float.
    pub fn number(json: &str) -> Self {
        let Some(exact) = Exact::parse(json) else {
            return Self::text(json);
        };
        if exact.is_integer() {
            return Self::Number(exact);
        }
        let rounded = json.parse().map(|float: f64| format!("{float:.14e}"));
        let rounded = rounded.ok().and_then(|digits| Exact::parse(&digits));
        Self::Number(rounded.unwrap_or(exact))
    }

    /// Letter case, Unicode form and the width of gaps do not count.
    pub fn text(text: &str) -> Self {
        let words: Vec<_> = text.split_whitespace().collect();
        Self::Text(words.join(" ").to_lowercase().nfc().collect())
    }

    pub fn is(&self, number: &str) -> bool {
        matches!(self, Self::Number(own) if Exact::parse(number).as_ref() == Some(own))
    }
}

impl std::fmt::Display for Comparable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<&Comparable> for Ordered {
    fn from(value: &Comparable) -> Self {
        match value {
            Comparable::Number(number) => Self::Number(number.to_string()),
            Comparable::Text(text) => Self::Text(text.clone()),
        }
    }
}

/// Whether a string holds a decimal number. `007` and `12E3` are codes.
pub(crate) fn is_decimal(text: &str) -> bool {
    let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
    !is_padded && !text.contains(['e', 'E']) && Exact::parse(text).is_some()
}

impl Json<'_> {
    /// Whether two values are equal, apart from the order of keys and the spelling of numbers.
    pub(crate) fn same_as(self, other: Json<'_>) -> bool {
        let mut pending = Vec::new();
        let mut next = Some((self, other));
        while let Some((left, right)) = next {
            match (left.value(), right.value()) {
                (Value::Null, Value::Null) => {}
                (Value::Bool(a), Value::Bool(b)) if a == b => {}
                (Value::Text(a), Value::Text(b)) if a == b => {}
                (Value::Number(a), Value::Number(b)) if same_number(a, b) => {}
                (Value::List(a), Value::List(b)) if a.len() == b.len() => pending.extend(a.zip(b)),
                (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
                    for (a, b) in by_name(a).into_iter().zip(by_name(b)) {
                        if a.name != b.name {
                            return false;
                        }
                        pending.push((a.value, b.value));
                    }
                }
                _ => return false,
            }
            next = pending.pop();
        }
        true
    }
}

fn by_name(members: Members<'_>) -> Vec<Member<'_>> {
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|member| member.name);
    members
}

/// Compares exactly: floats would call two long integers equal.
fn same_number(a: &str, b: &str) -> bool {
    a == b || Exact::parse(a).is_some_and(|a| Some(a) == Exact::parse(b))
}

#[cfg(test)]
mod tests {
    use super::{Comparable, Ordered};

    fn are_equal(a: &str, b: &str) -> bool {
        let read = |json| Comparable::of(&Ordered::parse(json).unwrap());
        read(a) == read(b)
    }

    #[test]
    fn spellings_of_one_value_are_equal() {
        assert!(are_equal("1240", r#""1240.00""#));
        assert!(are_equal("0.3", "0.30000000000000004"));
        assert!(are_equal(r#""Caf\u00e9  Oak""#, r#"" CAFE\u0301 oak""#));
    }

    #[test]
    fn codes_and_long_integers_keep_every_digit() {
        assert!(!are_equal(r#""01234""#, r#""1234""#));
        assert!(!are_equal(r#""12E3""#, r#""12000""#));
        assert!(!are_equal("9007199254740993", "9007199254740992"));
    }
}
