//! The token limits of a call: the cap on its reply, and the model's context window.

use std::time::Duration;

use super::Client;
use crate::message::{Part, Stop, Turn, Usage};
use crate::provider::wire::{ContextWindow, Protocol, RefusedCap};
use crate::provider::{Fault, ModelError};
use crate::repair::Request;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);
const MIN_WINDOW: u32 = 4096;
/// A cap is not lowered below this by guesswork.
const MIN_GUESSED_CAP: u32 = 128;
/// Prose has about four bytes a token, and no text has fewer than one.
const BYTES_PER_TOKEN: u32 = 3;
const TOKENS_PER_FILE: u32 = 1500;
/// A server stops a few tokens short of its window's end.
const WINDOW_MARGIN: u64 = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct TokenLimits {
    pub max_tokens: u32,
    /// Whether the server would refuse a higher cap.
    is_cap_final: bool,
    /// The window to ask for, in a protocol whose requests set one.
    pub window: Option<u32>,
    /// Whether no larger window can be had.
    is_window_final: bool,
    /// The limits that the server named when it refused this call.
    named_in_refusal: NamedLimits,
}

#[derive(Clone, Copy, Default)]
struct NamedLimits {
    cap: Option<u32>,
    window: Option<u32>,
}

/// What a client knows of its server's token limits.
#[derive(Default)]
pub(super) struct KnownLimits {
    named: NamedLimits,
    /// The largest window that has been asked for. Ollama reloads the model whenever the window
    /// changes, so no call asks for less.
    reserved: u32,
    /// The largest window that has worked.
    proven: u32,
}

impl Client {
    pub(super) async fn largest_window(&self) -> Option<u32> {
        let named = self.profile.quirks().known_limits.named.window;
        match self.users_window().or(named) {
            Some(window) => Some(window),
            None => self.reported_window().await.largest,
        }
    }

    pub(super) async fn limits(&self, request: &Request, protocol: &dyn Protocol) -> TokenLimits {
        let named = self.profile.quirks().known_limits.named;
        let input = estimated_tokens(request);
        let cap = named.cap.filter(|&cap| cap <= request.max_tokens);
        let mut limits = TokenLimits {
            max_tokens: cap.unwrap_or(request.max_tokens),
            is_cap_final: cap.is_some(),
            ..TokenLimits::default()
        };
        // A cap that fits beside the estimated input spares most documents a refusal. A later
        // attempt may need every token, so it waits for the server's exact count.
        let left = named.window.map(|window| window.saturating_sub(input));
        let is_usable = |left: &u32| (MIN_GUESSED_CAP..limits.max_tokens).contains(left);
        if let Some(left) = left.filter(|left| request.attempt == 1 && is_usable(left)) {
            limits.max_tokens = left;
            limits.is_cap_final = false;
        }
        if protocol.sets_window() {
            if let Some(window) = self.users_window() {
                limits.window = Some(window);
                limits.is_window_final = true;
            } else {
                let reported = self.reported_window().await;
                self.reserve(
                    &mut limits,
                    reported,
                    input.saturating_add(request.max_tokens),
                );
            }
        }
        limits
    }

    /// A lower cap or a larger window, if the error calls for one.
    pub(super) fn revised_limits(
        &self,
        old: &TokenLimits,
        request: &Request,
        error: &ModelError,
    ) -> Option<TokenLimits> {
        let mut limits = *old;
        let input = estimated_tokens(request);
        if let Some(window) = limits
            .window
            .filter(|_| error.fault() == Fault::ContextOverflow)
        {
            // A window with a token for each byte of the input holds it, so a larger one cannot help.
            if limits.is_window_final || window / BYTES_PER_TOKEN > input {
                return None;
            }
            let reported = self.profile.window.get().copied().unwrap_or_default();
            self.reserve(&mut limits, reported, window.saturating_add(1));
            return Some(limits);
        }

        let is_lower = |cap: &u32| (1..old.max_tokens).contains(cap);
        let half = Some(old.max_tokens / 2).filter(|&half| half >= MIN_GUESSED_CAP);
        limits.is_cap_final = true;
        match RefusedCap::of(error, old.max_tokens)? {
            RefusedCap::Above(limit) => {
                limits.max_tokens = limit.or(half)?;
                limits.named_in_refusal.cap = Some(limits.max_tokens);
            }
            RefusedCap::BesideInput { window, counted } => {
                let left = |input| Some(window?.saturating_sub(input));
                limits.named_in_refusal.window = window;
                limits.max_tokens = match counted.and_then(left) {
                    Some(0) => return None,
                    exact => {
                        let guess = left(input).filter(|&left| left >= MIN_GUESSED_CAP);
                        exact.or(guess).filter(is_lower).or(half)?
                    }
                };
            }
        }
        Some(limits)
    }

    /// Gives the call a window for `tokens`, in steps that double so that few calls change it.
    fn reserve(&self, limits: &mut TokenLimits, reported: ContextWindow, tokens: u32) {
        let known_limits = &mut self.profile.quirks().known_limits;
        let current = known_limits.reserved.max(reported.configured.unwrap_or(0));
        let window = match tokens.max(MIN_WINDOW) {
            _ if tokens <= current => current,
            tokens => tokens.checked_next_power_of_two().unwrap_or(u32::MAX),
        };
        let largest = reported.largest.unwrap_or(u32::MAX);
        known_limits.reserved = window.min(largest);
        limits.window = Some(known_limits.reserved);
        limits.is_window_final = window >= largest;
    }

    fn users_window(&self) -> Option<u32> {
        let mut fields = self.body_fields.iter().rev();
        let protocol = self.service.protocol;
        let in_body = fields.find_map(|(name, value)| protocol.window_in(name, value));
        in_body.or(self.window)
    }

    /// Asks the server for the window, and keeps the answer. A transient failure is not kept.
    async fn reported_window(&self) -> ContextWindow {
        let ask = async || {
            let mut reported = ContextWindow::default();
            for lookup in (self.service.lookups)(self.target()) {
                let timeout = self.transport.timeout.min(LOOKUP_TIMEOUT);
                let client = self.authorized().await?;
                let answer = client
                    .transport
                    .fetch(lookup.endpoint, lookup.body, timeout);
                let window = answer
                    .await?
                    .and_then(|json| (lookup.read)(&json, &self.model));
                let window = window.unwrap_or_default();
                reported.largest = reported.largest.or(window.largest);
                reported.configured = reported.configured.max(window.configured);
            }
            Ok::<_, ModelError>(reported)
        };
        if let Some(reported) = self.profile.window.get() {
            return *reported;
        }
        let reported = ask().await;
        let kept = reported.map(|reported| *self.profile.window.get_or_init(|| reported));
        kept.unwrap_or_default()
    }
}

impl TokenLimits {
    /// Turns `TokenCap` into `ContextFull` where a higher cap would not help.
    pub fn refine_stop(&self, stop: Stop, usage: Usage) -> Stop {
        let is_filled = |window: u32| usage.total().saturating_add(WINDOW_MARGIN) >= window.into();
        let is_window_full = self.is_window_final && self.window.is_some_and(is_filled);
        match stop {
            Stop::TokenCap if self.is_cap_final || is_window_full => Stop::ContextFull,
            stop => stop,
        }
    }

    pub fn leave_window_to_server(&mut self) {
        self.window = None;
    }
}

impl KnownLimits {
    pub fn learn(&mut self, limits: &TokenLimits) {
        self.named.cap = limits.named_in_refusal.cap.or(self.named.cap);
        self.named.window = limits.named_in_refusal.window.or(self.named.window);
        self.proven = self.proven.max(limits.window.unwrap_or(0));
    }

    /// A window that the server has no memory for must not stay for smaller documents.
    pub fn release(&mut self, limits: &TokenLimits) {
        if limits.window == Some(self.reserved) {
            self.reserved = self.proven;
        }
    }
}

/// The tokens of a request, estimated on the high side.
fn estimated_tokens(request: &Request) -> u32 {
    let of_text = |text: &str| (text.len() as u64).div_ceil(BYTES_PER_TOKEN.into());
    let of_part = |part: &Part| part.as_text().map_or(TOKENS_PER_FILE.into(), of_text);
    let turns = request.turns.iter().map(|turn| match turn {
        Turn::User(parts) => parts.iter().map(of_part).sum(),
        other => of_text(&other.text()),
    });
    let tokens = of_text(&request.system) + turns.sum::<u64>();
    tokens.try_into().unwrap_or(u32::MAX)
}
