use super::prelude::*;

/// `unique`.
#[derive(Clone, Debug)]
pub struct Unique;

impl Constraint for Unique {
    const NEEDS: Fits = Fits::only(&[Family::List], "a list");

    #[inline]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        match subject {
            Subject::Items(2..) => Ruling::IfDistinct,
            _ => Ruling::Kept,
        }
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        "must not repeat an item".to_owned()
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some("no repeats".to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        json.set("uniqueItems", true);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word("unique");
    }
}
