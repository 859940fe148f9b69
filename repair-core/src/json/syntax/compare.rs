//! Equality of JSON values.

use super::{Json, Member, Members, Value};
use crate::json::Exact;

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
