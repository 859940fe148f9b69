use super::prelude::*;

/// The `quote` of a [`Cited`](crate::Cited) value. Blanks and punctuation stand in any document,
/// and so back nothing.
#[derive(Clone, Debug)]
pub struct Quotation;

impl Constraint for Quotation {
    const NEEDS: Fits = Fits::only(&[Family::Text], "a string");

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let Subject::Text(text) = subject else {
            return Ruling::Kept;
        };
        Ruling::unless(text.contains(char::is_alphanumeric), Code::Length)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        "must quote the words of the document that show the value".to_owned()
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some("the document's words that show the value".to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        require(json, "minLength", 1_usize);
        append(json, ["The words that show the value.".to_owned()]);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word("quotation");
    }
}
