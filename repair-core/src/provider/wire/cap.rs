//! Reads a refusal of the cap on a reply's tokens. No provider has a code for one.

use crate::provider::{Fault, ModelError};

const CAP_WORDS: [&str; 11] = [
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "maxoutputtokens",
    "maximum tokens",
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
/// The size of the window follows one of these.
const WINDOW_WORDS: [&str; 4] = [
    "context length",
    "context limit",
    "context window",
    "max_model_len",
];
/// One of these follows each count of input tokens.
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
const MIN_PLAUSIBLE_LIMIT: u32 = 500;

pub(in crate::provider) enum RefusedCap {
    /// The cap is above the model's limit on output, which the server may have named.
    Above(Option<u32>),
    /// The cap and the input together exceed the window. The server may have named either size.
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
            let limits = numbers(&message).map(|number| {
                let is_exclusive = number.after.starts_with(" (excl");
                number.value.saturating_sub(is_exclusive.into())
            });
            let limit = limits.filter(|limit| (MIN_PLAUSIBLE_LIMIT..cap).contains(limit));
            return Some(Self::Above(limit.max()));
        };
        // Anthropic writes `input + cap > window`.
        let is_summand =
            |it: &NumberInText| it.after.starts_with(" + ") || it.before.ends_with(" + ");
        let window = numbers(rest).find(|number| !is_summand(number));
        let inputs = numbers(&message).filter(|NumberInText { before, after, .. }| {
            let is_bound = before.ends_with("at least ") || before.ends_with("bound for ");
            !is_bound && INPUT_WORDS.iter().any(|words| after.starts_with(words))
        });
        Some(Self::BesideInput {
            window: window.map(|number| number.value),
            counted: inputs
                .map(|number| number.value)
                .reduce(u32::saturating_add),
        })
    }
}

struct NumberInText<'a> {
    before: &'a str,
    value: u32,
    after: &'a str,
}

/// Each number that is not part of a name such as `gpt-5`.
fn numbers(text: &str) -> impl Iterator<Item = NumberInText<'_>> {
    let mut end = 0;
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '-' | '_');
    text.split_inclusive(is_gap).filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let word = piece.trim_end_matches(is_gap);
        Some(NumberInText {
            before: &text[..start],
            value: word.parse().ok()?,
            after: &text[start + word.len()..],
        })
    })
}
