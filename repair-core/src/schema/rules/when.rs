use super::prelude::*;
use super::{Range, Rule};
use crate::schema::Expr;

/// `when(condition, ..)`. The condition names the fields beside this one, so the rules are tested once
/// the whole record has been read.
#[derive(Clone, Debug)]
pub struct When(pub Shared<Expr>, pub Shared<[Rule]>);

impl Constraint for When {
    const NEEDS: Fits = Fits::ANY;

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::Kept
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        String::new()
    }

    fn note(&self, context: RuleContext<'_>) -> Option<String> {
        let rules = Range::ALL.joined(&self.1);
        let notes: Vec<_> = rules.iter().filter_map(|rule| rule.note(context)).collect();
        // The brackets keep these notes apart from those that always hold.
        (!notes.is_empty()).then(|| format!("(if {}: {})", self.0, notes.join(", ")))
    }

    /// JSON Schema has no way to name a value beside this one.
    fn add_keywords(&self, json: &mut Ordered, context: RuleContext<'_>) {
        append(json, self.note(context));
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("when", [&self.0]);
        digest.rules(&self.1);
    }
}
