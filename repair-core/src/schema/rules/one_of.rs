use std::cmp::Ordering;

use super::prelude::*;
use crate::json::Number;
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

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let holds = match subject {
            Subject::Text(text) => self.has_text(text),
            Subject::Number(number) => self.has_number(number),
            Subject::Bool(value) => self.has_bool(value),
            Subject::Items(_) | Subject::Other => true,
        };
        Ruling::unless(holds, Code::EnumViolation)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must be one of {}", listed(&self.0))
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(format!("one of {}", listed(&self.0)))
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        require(json, "enum", Ordered::list(&*self.0));
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("one_of", &*self.0);
    }
}

impl OneOf {
    fn has_text(&self, text: &str) -> bool {
        (self.0.iter())
            .any(|allowed| matches!(allowed, Literal::Text(allowed) if **allowed == *text))
    }

    fn has_number(&self, number: Number) -> bool {
        let equals = |allowed: &Number| allowed.compare(number).is_some_and(Ordering::is_eq);
        (self.0.iter())
            .any(|allowed| matches!(allowed, Literal::Number(allowed) if equals(allowed)))
    }

    fn has_bool(&self, value: bool) -> bool {
        (self.0.iter())
            .any(|allowed| matches!(allowed, Literal::Bool(allowed) if *allowed == value))
    }
}
