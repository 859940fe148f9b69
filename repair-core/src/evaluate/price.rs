use super::Options;
use super::statistics::real;
use crate::message::Usage;

/// What a model costs, in US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Price {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Price {
    /// A price under which cached tokens cost as much as other input.
    pub fn per_million(input: f64, output: f64) -> Self {
        Self {
            input,
            output,
            cache_read: input,
            cache_write: input,
        }
    }

    /// Sets what input costs when it is read from the provider's cache, and when it is written to it.
    pub fn with_cache(mut self, read: f64, write: f64) -> Self {
        self.cache_read = read;
        self.cache_write = write;
        self
    }

    pub(crate) fn of(self, usage: Usage) -> f64 {
        let read = usage.cache_read_tokens;
        let written = usage.cache_write_tokens;
        let fresh = usage
            .input_tokens
            .saturating_sub(read.saturating_add(written));
        let input = real(fresh) * self.input
            + real(read) * self.cache_read
            + real(written) * self.cache_write;
        (input + real(usage.output_tokens) * self.output) / 1e6
    }
}

impl Options {
    /// What one call cost, if the model's price is known.
    pub(super) fn cost(&self, model: &str, usage: Usage) -> Option<f64> {
        let own = self.prices.get(model).map(|price| price.of(usage));
        #[cfg(feature = "prices")]
        let own = own.or_else(|| listed(model, usage));
        own
    }
}

#[cfg(feature = "prices")]
fn listed(model: &str, usage: Usage) -> Option<f64> {
    use genai_prices::{PriceRequest, UsageKey};

    let (provider, model) = model.split_once('/')?;
    let counts = [
        (UsageKey::INPUT_TOKENS, usage.input_tokens),
        (UsageKey::OUTPUT_TOKENS, usage.output_tokens),
        (UsageKey::CACHE_READ_TOKENS, usage.cache_read_tokens),
        (UsageKey::CACHE_WRITE_TOKENS, usage.cache_write_tokens),
    ];
    let usage = counts.map(|(key, count)| (key, real(count))).into();
    let request = PriceRequest::new(model, &usage).with_provider_id(provider);
    Some(genai_prices::calculate(&request).ok()?.total_price)
}
