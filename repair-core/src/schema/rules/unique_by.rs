use super::prelude::*;

/// `unique = sku`, with the wire names on the way from a row to its key. That of a flattened field is
/// `None`.
#[derive(Clone, Debug)]
pub struct UniqueBy(pub Shared<[Option<Shared<str>>]>);

impl Constraint for UniqueBy {
    const NEEDS: Fits = Fits::only(&[Family::List], "a list");

    #[inline]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        match subject {
            Subject::Items(2..) => Ruling::IfDistinct,
            _ => Ruling::Kept,
        }
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must not have two items with the same {}", self.dotted())
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(format!("no two with the same {}", self.dotted()))
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        append(
            json,
            [format!("No two items have the same {}.", self.dotted())],
        );
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("unique_by", self.keys());
    }
}

impl UniqueBy {
    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flatten().map(|key| &**key)
    }

    fn dotted(&self) -> String {
        self.keys().collect::<Vec<_>>().join(".")
    }
}
