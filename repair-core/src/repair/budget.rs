//! How many tokens the next reply may have.

use super::machine::Machine;
use crate::message::Usage;

/// With three attempts, doubling would seldom get far enough.
const CAP_GROWTH: u32 = 4;

impl Machine {
    /// False if the cap is at its ceiling.
    pub(super) fn raise_cap(&mut self) -> bool {
        let cap = self.request.max_tokens;
        let raised = (cap.saturating_mul(CAP_GROWTH)).min(self.settings.max_tokens_ceiling);
        self.request.max_tokens = raised.max(cap);
        raised > cap
    }

    /// Caps a repair to what the budget leaves, taking its input to be the conversation so far.
    pub(super) fn fit_repair(&mut self) -> bool {
        let last = self.transcript.attempts().last();
        let input = last
            .map(|last| last.reply.usage)
            .as_ref()
            .map_or(0, Usage::total);
        self.fit(input, u64::MAX)
    }

    /// Caps a second reading to what both budgets leave, taking its input to be the first one's.
    pub(super) fn fit_second_reading(&mut self) -> bool {
        let first = self.transcript.attempts().get(self.earlier);
        let input = first.map_or(0, |first| first.reply.usage.input_tokens);
        self.fit(input, self.settings.second_reading_budget)
    }

    /// False if nothing is left for a reply after this `input`.
    fn fit(&mut self, input: u64, own_budget: u64) -> bool {
        let spent = self.transcript.usage().total();
        let left = self
            .settings
            .token_budget
            .map_or(u64::MAX, |all| all.saturating_sub(spent));
        let left = left.min(own_budget);
        // The counts come from a server, and with no budget even the largest must not stop the loop.
        let left = if left == u64::MAX {
            left
        } else {
            left.saturating_sub(input)
        };
        self.request.max_tokens = capped(self.request.max_tokens, left);
        left > 0
    }
}

pub(super) fn capped(cap: u32, tokens_left: u64) -> u32 {
    u32::try_from(tokens_left).map_or(cap, |left| cap.min(left.max(1)))
}
