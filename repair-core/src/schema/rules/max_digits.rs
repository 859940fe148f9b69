use super::prelude::*;

/// pydantic's `max_digits`, which only a JSON Schema can declare. It counts the digits before and
/// after the point, without leading zeros or those that end a fraction.
#[derive(Clone, Debug)]
pub struct MaxDigits(pub u8);

impl Constraint for MaxDigits {
    const NEEDS: Fits = Fits::only(&[Family::Number], "a number");

    fn test(&self, subject: Subject<'_>) -> Ruling {
        let Subject::Number(number) = subject else {
            return Ruling::Kept;
        };
        let is_short = number.exact().is_some_and(|exact| {
            let written = exact.to_string();
            let digits = written.trim_start_matches(['-', '0']).bytes();
            digits.filter(u8::is_ascii_digit).count() <= self.0.into()
        });
        Ruling::unless(is_short, Code::OutOfRange)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        format!("must have at most {} digits", self.0)
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(format!("at most {} digits", self.0))
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        append(json, [format!("At most {} digits.", self.0)]);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("max_digits", [self.0]);
    }
}
