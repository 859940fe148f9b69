//! Reads a refusal of the cap on a reply's tokens. No provider has a code for one.

use crate::provider::{Fault, ModelError};

const CAP_WORDS: [&str; 10] = [
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "maxoutputtokens",
    "output tokens",
    "completion tokens",
    "in the completion",
    "for the completion",
    "in the output",
];
const EXCESS_WORDS: [&str; 10] = [
    "too large",
    "too high",
    "at most",
    "maximum",
    "less than",
    "exceed",
    "range",
    "cannot be greater",
    " > ",
    "<=",
];
/// What stands before the size of the window, and after that of the input.
const WINDOW_WORDS: [&str; 4] = [
    "context length",
    "context limit",
    "context window",
    "max_model_len",
];
const INPUT_WORDS: [&str; 7] = [
    " input tokens",
    " in the messages",
    " in your prompt",
    " of text input",
    " of tool input",
    " of image input",
    " + ",
];
/// A smaller number is a status, a version or the start of a range.
const SMALLEST_LIMIT: u32 = 500;

pub(in crate::provider) enum RefusedCap {
    /// The model never writes so much. It has this limit, if the server says.
    Above(Option<u32>),
    /// The window does not hold it beside the input, which the server may have counted.
    BesideInput {
        window: Option<u32>,
        counted: Option<u32>,
    },
}

impl RefusedCap {
    pub fn of(error: &ModelError, cap: u32) -> Option<Self> {
        let message = error.message().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let is_refusal = matches!(
            error.fault(),
            Fault::InvalidRequest | Fault::ContextOverflow
        );
        if !is_refusal || error.status() == Some(429) || !says(&CAP_WORDS) || !says(&EXCESS_WORDS) {
            return None;
        }
        let mut windows = WINDOW_WORDS.iter();
        let Some((_, rest)) = windows.find_map(|words| message.split_once(words)) else {
            let limits = numbers(&message).map(|(_, number, after)| {
                number.saturating_sub(after.starts_with(" (excl").into())
            });
            let limit = limits.filter(|limit| (SMALLEST_LIMIT..cap).contains(limit));
            return Some(Self::Above(limit.max()));
        };
        // Anthropic writes `input + cap > window`.
        let is_term =
            |before: &str, after: &str| after.starts_with(" + ") || before.ends_with(" + ");
        let window = numbers(rest).find(|&(before, _, after)| !is_term(before, after));
        let inputs = numbers(&message).filter(|&(before, _, after)| {
            let is_bound = before.ends_with("at least ") || before.ends_with("bound for ");
            !is_bound && INPUT_WORDS.iter().any(|words| after.starts_with(words))
        });
        Some(Self::BesideInput {
            window: window.map(|(_, window, _)| window),
            counted: inputs
                .map(|(_, tokens, _)| tokens)
                .reduce(u32::saturating_add),
        })
    }
}

/// Each number that is no part of a name, with the text before and after it.
fn numbers(text: &str) -> impl Iterator<Item = (&str, u32, &str)> {
    let mut end = 0;
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_');
    text.split_inclusive(is_gap).filter_map(move |piece| {
        let (start, word) = (end, piece.trim_end_matches(is_gap));
        end += piece.len();
        let number = word.parse().ok()?;
        Some((&text[..start], number, &text[start + word.len()..]))
    })
}
