use super::prelude::*;

/// `hint = ".."`, which is told only with the issues of the value and of its parts.
#[derive(Clone, Debug)]
pub struct Hint(pub Shared<str>);

impl Constraint for Hint {
    const NEEDS: Fits = Fits::ANY;

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::Kept
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        String::new()
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        None
    }

    fn add_keywords(&self, _: &mut Ordered, _: RuleContext<'_>) {}

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("hint", [&self.0]);
    }
}
