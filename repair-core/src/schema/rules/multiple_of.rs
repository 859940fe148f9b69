use super::prelude::*;
use crate::json::{Amount, Number};

/// `multiple_of = 0.01`.
#[derive(Clone, Debug)]
pub struct MultipleOf(pub Number);

impl MultipleOf {
    pub(crate) fn new(step: Number) -> Result<Self, &'static str> {
        let is_sound = step.to_f64() > 0.0 && step.to_f64().is_finite();
        is_sound
            .then_some(Self(step))
            .ok_or("the step of a multiple must be more than 0")
    }
}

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

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(format!("multiple of {}", self.0))
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        require(json, "multipleOf", self.0);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("multiple_of", [self.0]);
    }
}
