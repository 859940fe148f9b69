//! The room that a call gets: the cap on its reply, and the model's window.

use std::time::Duration;

use super::Client;
use crate::message::{Part, Stop, Turn, Usage};
use crate::provider::wire::{Protocol, RefusedCap, Window};
use crate::provider::{Fault, ModelError};
use crate::repair::Request;

const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);
const SMALLEST_WINDOW: u32 = 4096;
/// A cap is not lowered below this by guesswork.
const SMALLEST_GUESS: u32 = 128;
/// Prose has about four. No text has less than one.
const BYTES_PER_TOKEN: u32 = 3;
const TOKENS_PER_FILE: u32 = 1500;
/// A server stops a few tokens short of its window's end.
const WINDOW_MARGIN: u64 = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    pub max_tokens: u32,
    /// Whether the server would refuse a higher cap.
    is_cap_final: bool,
    /// For a protocol that sets it.
    pub window: Option<u32>,
    is_window_final: bool,
    /// What the server's refusals of this call have shown.
    shown: Limits,
}

#[derive(Clone, Copy, Default)]
struct Limits {
    cap: Option<u32>,
    window: Option<u32>,
}

/// What a client knows of its server's sizes.
#[derive(Default)]
pub(super) struct Sizes {
    limits: Limits,
    /// The largest window that has been asked for, and the largest that has worked. Ollama loads the
    /// model anew for each change, so no call asks for less.
    reserved: u32,
    proven: u32,
}

impl Client {
    pub(super) async fn largest_window(&self) -> Option<u32> {
        let shown = self.learned.lessons().sizes.limits.window;
        match self.chosen_window().or(shown) {
            Some(window) => Some(window),
            None => self.told_window().await.largest,
        }
    }

    pub(super) async fn room(&self, request: &Request, protocol: &dyn Protocol) -> Room {
        let (limits, input) = (self.learned.lessons().sizes.limits, estimate(request));
        let cap = limits.cap.filter(|&cap| cap <= request.max_tokens);
        let mut room = Room {
            max_tokens: cap.unwrap_or(request.max_tokens),
            is_cap_final: cap.is_some(),
            ..Room::default()
        };
        // This spares most documents a refusal. A later attempt needs the server's exact figure.
        let left = limits.window.map(|window| window.saturating_sub(input));
        let is_usable = |left: &u32| (SMALLEST_GUESS..room.max_tokens).contains(left);
        if let Some(left) = left.filter(|left| request.attempt == 1 && is_usable(left)) {
            (room.max_tokens, room.is_cap_final) = (left, false);
        }
        if protocol.sets_window() {
            if let Some(window) = self.chosen_window() {
                (room.window, room.is_window_final) = (Some(window), true);
            } else {
                let told = self.told_window().await;
                self.reserve(&mut room, told, input.saturating_add(request.max_tokens));
            }
        }
        room
    }

    /// A lower cap or a larger window, if the error calls for one.
    pub(super) fn other_room(
        &self,
        old: &Room,
        request: &Request,
        error: &ModelError,
    ) -> Option<Room> {
        let (mut room, input) = (*old, estimate(request));
        if let Some(window) = room
            .window
            .filter(|_| error.fault() == Fault::ContextOverflow)
        {
            // Past a token for each byte, the window is not what is lacking.
            if room.is_window_final || window / BYTES_PER_TOKEN > input {
                return None;
            }
            let told = self.learned.window.get().copied().unwrap_or_default();
            self.reserve(&mut room, told, window.saturating_add(1));
            return Some(room);
        }

        let is_lower = |cap: &u32| (1..old.max_tokens).contains(cap);
        let half = Some(old.max_tokens / 2).filter(|&half| half >= SMALLEST_GUESS);
        room.is_cap_final = true;
        match RefusedCap::of(error, old.max_tokens)? {
            RefusedCap::Above(limit) => {
                room.max_tokens = limit.or(half)?;
                room.shown.cap = Some(room.max_tokens);
            }
            RefusedCap::BesideInput { window, counted } => {
                let left = |input| Some(window?.saturating_sub(input));
                room.shown.window = window;
                room.max_tokens = match counted.and_then(left) {
                    Some(0) => return None,
                    exact => {
                        let guess = left(input).filter(|&left| left >= SMALLEST_GUESS);
                        exact.or(guess).filter(is_lower).or(half)?
                    }
                };
            }
        }
        Some(room)
    }

    /// Gives the call a window for `tokens`, in steps that double so that few calls change it.
    fn reserve(&self, room: &mut Room, told: Window, tokens: u32) {
        let sizes = &mut self.learned.lessons().sizes;
        let current = sizes.reserved.max(told.configured.unwrap_or(0));
        let window = match tokens.max(SMALLEST_WINDOW) {
            _ if tokens <= current => current,
            tokens => tokens.checked_next_power_of_two().unwrap_or(u32::MAX),
        };
        let largest = told.largest.unwrap_or(u32::MAX);
        sizes.reserved = window.min(largest);
        (room.window, room.is_window_final) = (Some(sizes.reserved), window >= largest);
    }

    fn chosen_window(&self) -> Option<u32> {
        let mut fields = self.body_fields.iter().rev();
        let protocol = self.service.protocol;
        let in_body = fields.find_map(|(name, value)| protocol.window_in(name, value));
        in_body.or(self.window)
    }

    /// Asks the server once, unless it fails for a transient reason.
    async fn told_window(&self) -> Window {
        let ask = async || {
            let mut told = Window::default();
            for lookup in (self.service.lookups)(self.target()) {
                let timeout = self.transport.timeout.min(LOOKUP_TIMEOUT);
                let answer = self.transport.fetch(lookup.endpoint, lookup.body, timeout);
                let window = answer
                    .await?
                    .and_then(|json| (lookup.read)(&json, &self.model));
                let window = window.unwrap_or_default();
                told.largest = told.largest.or(window.largest);
                told.configured = told.configured.max(window.configured);
            }
            Ok::<_, ModelError>(told)
        };
        if let Some(told) = self.learned.window.get() {
            return *told;
        }
        let told = ask().await;
        let kept = told.map(|told| *self.learned.window.get_or_init(|| told));
        kept.unwrap_or_default()
    }
}

impl Room {
    /// Tells a cut that a higher cap would avoid from one that it would not.
    pub fn explain(&self, stop: Stop, usage: Usage) -> Stop {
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

impl Sizes {
    pub fn learn(&mut self, room: &Room) {
        self.limits.cap = room.shown.cap.or(self.limits.cap);
        self.limits.window = room.shown.window.or(self.limits.window);
        self.proven = self.proven.max(room.window.unwrap_or(0));
    }

    /// A window that the server has no memory for must not stay for smaller documents.
    pub fn release(&mut self, room: &Room) {
        if room.window == Some(self.reserved) {
            self.reserved = self.proven;
        }
    }
}

/// Roughly the tokens of a request, and rather too many.
fn estimate(request: &Request) -> u32 {
    let of_text = |text: &str| (text.len() as u64).div_ceil(BYTES_PER_TOKEN.into());
    let of_part = |part: &Part| part.as_text().map_or(TOKENS_PER_FILE.into(), of_text);
    let turns = request.turns.iter().map(|turn| match turn {
        Turn::User(parts) => parts.iter().map(of_part).sum(),
        other => of_text(&other.text()),
    });
    let tokens = of_text(&request.system) + turns.sum::<u64>();
    tokens.try_into().unwrap_or(u32::MAX)
}
