use super::prelude::*;

/// `conflict`: the flag by which a model says that the source contradicts itself.
#[derive(Clone, Debug)]
pub struct Conflict;

impl Constraint for Conflict {
    const NEEDS: Fits = Fits::only(&[Family::Bool], "a `bool`");

    #[inline]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        Ruling::unless(!matches!(subject, Subject::Bool(true)), Code::Conflict)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        "the source contradicts itself".to_owned()
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some("true if the source contradicts itself".to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        append(json, ["True if the source contradicts itself.".to_owned()]);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word("conflict");
    }
}
