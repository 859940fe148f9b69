use super::prelude::*;
use crate::schema::Literal;

/// `example = ..`, which is only shown.
#[derive(Clone, Debug)]
pub struct Example(pub Literal);

impl Constraint for Example {
    const NEEDS: Fits = Fits::ANY;

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::Kept
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        String::new()
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(format!("e.g. {}", self.0))
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        json.set("examples", Ordered::list([&self.0]));
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("example", [&self.0]);
    }
}
