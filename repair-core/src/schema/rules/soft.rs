use super::prelude::*;
use super::{Rule, Severity};

/// One of the rules in `warn(..)` or `review(..)`. A right record may break it, so the model is never
/// told of it.
#[derive(Clone, Debug)]
pub struct Soft(pub Severity, pub Shared<Rule>);

impl Constraint for Soft {
    const NEEDS: Fits = Fits::ANY;

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::Soft
    }

    fn expectation(&self, subject: Subject<'_>) -> String {
        self.1.expectation(subject)
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        None
    }

    fn add_keywords(&self, _: &mut Ordered, _: RuleContext<'_>) {}

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word(self.0.name());
        self.1.fingerprint(digest);
    }
}
