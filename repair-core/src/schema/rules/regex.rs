use super::prelude::*;
use crate::schema::Pattern;

/// `regex = ".."`.
#[derive(Clone, Debug)]
pub struct Regex(pub Shared<Pattern>);

impl Constraint for Regex {
    const NEEDS: Fits = Fits::only(
        &[Family::Text],
        "a string; use `each(..)` for a list's elements",
    );

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let Subject::Text(text) = subject else {
            return Ruling::Kept;
        };
        Ruling::unless(self.0.is_match(text), Code::RegexFailed)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must match /{}/", self.0.source())
    }

    fn note(&self, context: RuleContext<'_>) -> Option<String> {
        // zod spells out each format as a pattern, whose name tells a model more.
        let is_needless = self.0.source().len() > 100 && context.leaf().1.is_some();
        (!is_needless).then(|| format!("matches /{}/", self.0.source()))
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        require(json, "pattern", self.0.source());
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("regex", [self.0.source()]);
    }
}
