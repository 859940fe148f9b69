use super::Rule;
use super::prelude::*;
use crate::schema::Expr;

/// `computed = qty * price`: the field is worked out from this formula, and is in no prompt.
#[derive(Clone, Debug)]
pub struct Computed(pub Shared<Expr>);

impl Constraint for Computed {
    const NEEDS: Fits = Fits::ANY;

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::Kept
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must be {}", self.0)
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        None
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        json.set("readOnly", true);
        append(json, [format!("Computed as {}.", self.0)]);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("computed", [&self.0]);
    }
}

impl Computed {
    /// The formula among the rules of a field.
    pub(crate) fn formula(rules: &[Rule]) -> Option<&Expr> {
        rules.iter().find_map(|rule| match rule {
            Rule::Computed(Self(formula)) => Some(&**formula),
            _ => None,
        })
    }
}
