//! How many tokens may still be spent.

use crate::message::Usage;

/// A limit on input and output tokens together. Repairs, second readings, parts, samples and
/// cascades all draw on the one budget of their document.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TokenBudget(Option<u64>);

impl TokenBudget {
    /// Token counts come from a server, so even the largest must not use this up.
    pub const UNLIMITED: Self = Self(None);

    pub fn of(tokens: u64) -> Self {
        Self(Some(tokens))
    }

    /// What is left once `spent` is paid.
    pub fn after(self, spent: Usage) -> Self {
        Self(self.0.map(|tokens| tokens.saturating_sub(spent.total())))
    }

    /// The smaller of two budgets.
    pub fn min(self, other: Self) -> Self {
        Self(self.0.into_iter().chain(other.0).min())
    }

    pub fn covers(self, tokens: u64) -> bool {
        self.0.is_none_or(|left| left >= tokens)
    }

    pub fn is_spent(self) -> bool {
        self.0 == Some(0)
    }

    /// Lowers `max_tokens` to what is left for a reply after `input_tokens`. `None` if nothing is.
    pub fn cap_reply(self, max_tokens: u32, input_tokens: u64) -> Option<u32> {
        let Some(tokens) = self.0 else {
            return Some(max_tokens);
        };
        let left = tokens.saturating_sub(input_tokens);
        let left = u32::try_from(left).unwrap_or(u32::MAX);
        (left > 0).then(|| max_tokens.min(left))
    }
}
