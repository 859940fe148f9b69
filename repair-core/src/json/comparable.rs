use super::{Exact, Ordered};

/// A number or text in one spelling, so that `1240`, `1240.00` and `"1240.0"` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparable {
    Number(Exact),
    /// In lower case.
    Text(String),
}

impl Comparable {
    pub fn of(json: &Ordered) -> Option<Self> {
        let (Ordered::Number(text) | Ordered::Text(text)) = json else {
            return None;
        };
        Some(Exact::parse(text).map_or_else(|| Self::Text(text.to_lowercase()), Self::Number))
    }

    pub fn is(&self, number: &str) -> bool {
        matches!(self, Self::Number(own) if Exact::parse(number).as_ref() == Some(own))
    }
}
