use super::prelude::*;
use crate::json::{Amount, Number};

/// `multiple_of = 0.01`.
#[derive(Clone, Debug)]
pub struct MultipleOf(pub Number);

impl Constraint for MultipleOf {
    const NEEDS: Fits = Fits::only(&[Family::Number], "a number");

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let Subject::Number(number) = subject else {
            return Ruling::Kept;
        };
        let is_multiple = Amount::from(number).is_multiple_of(self.0.into());
        Ruling::unless(is_multiple, Code::OutOfRange)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must be a multiple of {}", self.0)
    }

    fn note(&self, _: Site<'_>) -> Option<String> {
        Some(format!("multiple of {}", self.0))
    }

    fn add_keywords(&self, json: &mut Ordered, _: Site<'_>) {
        require(json, "multipleOf", self.0);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("multiple_of", [self.0]);
    }
}
