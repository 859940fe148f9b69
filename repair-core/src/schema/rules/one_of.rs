use std::cmp::Ordering;

use super::prelude::*;
use crate::schema::Literal;
use crate::schema::literal::listed;

/// `one_of("kg", "lb")`.
#[derive(Clone, Debug)]
pub struct OneOf(pub Shared<[Literal]>);

impl Constraint for OneOf {
    const NEEDS: Fits = Fits::only(
        &[Family::Text, Family::Number, Family::Bool],
        "a string or a number",
    );

    #[inline]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let holds = matches!(subject, Subject::Items(_) | Subject::Other)
            || self.0.iter().any(|allowed| equals(allowed, subject));
        Ruling::unless(holds, Code::EnumViolation)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must be one of {}", listed(&self.0))
    }

    fn note(&self, _: Site<'_>) -> Option<String> {
        Some(format!("one of {}", listed(&self.0)))
    }

    fn add_keywords(&self, json: &mut Ordered, _: Site<'_>) {
        require(json, "enum", Ordered::list(&*self.0));
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("one_of", &*self.0);
    }
}

#[inline]
fn equals(literal: &Literal, subject: Subject<'_>) -> bool {
    match (literal, subject) {
        (Literal::Text(allowed), Subject::Text(text)) => **allowed == *text,
        (Literal::Number(allowed), Subject::Number(number)) => {
            allowed.compare(number).is_some_and(Ordering::is_eq)
        }
        (Literal::Bool(allowed), Subject::Bool(value)) => *allowed == value,
        _ => false,
    }
}
