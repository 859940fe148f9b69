//! Aligns a reply's tokens with its text.
//!
//! Only visible ASCII is compared, since servers garble characters that are split over tokens, and
//! change the spacing. The nth visible byte has the position `2n + 1`, and the other bytes before
//! it share the position `2n`.

use std::ops::{Range, RangeInclusive};

use crate::message::{Reply, Token};

/// How likely each stretch of a reply was.
pub(super) struct AlignedTokens {
    /// For each offset of the text, the visible bytes that the tokens spell before it.
    visible_before: Vec<usize>,
    /// Each token's positions and probability, in order.
    tokens: Vec<(RangeInclusive<usize>, f64)>,
}

impl AlignedTokens {
    /// `None` if the tokens do not end in the reply's text, or claim to be certain of all of it.
    pub fn of(reply: &Reply) -> Option<Self> {
        let (last, _) = reply.tokens.split_last()?;
        if reply.tokens.iter().all(|it| it.log_probability() == 0.0) {
            return None;
        }
        let spelled: String = reply
            .tokens
            .iter()
            .flat_map(|it| visible(it.bytes()))
            .collect();
        let text: String = visible(reply.text.as_bytes()).collect();
        let start = spelled.rfind(&text)?;
        // Only the end of a wrapper and a closing token may follow. Otherwise the match is a draft in
        // the reasoning.
        let before_last = spelled.len() - visible(last.bytes()).count();
        let following = spelled.get(start + text.len()..before_last).unwrap_or("");
        if following.contains(|c| c != '}') {
            return None;
        }

        let mut visible_before = vec![start];
        visible_before.extend(reply.text.bytes().scan(start, |seen, byte| {
            *seen += usize::from(byte.is_ascii_graphic());
            Some(*seen)
        }));
        let tokens = reply.tokens.iter().scan(0, |seen, token| {
            let positions = positions(*seen, token.bytes());
            *seen += visible(token.bytes()).count();
            Some((positions, probability(token)))
        });
        Some(Self {
            tokens: tokens.collect(),
            visible_before,
        })
    }

    /// The probability of the least likely token that spells any of these bytes of `text`.
    pub fn lowest(&self, text: &str, span: Range<usize>) -> Option<f64> {
        let wanted = positions(self.visible_before[span.start], &text.as_bytes()[span]);
        let first = self
            .tokens
            .partition_point(|(positions, _)| positions.end() < wanted.start());
        let tokens = self.tokens[first..].iter();
        let spelling = tokens.take_while(|(positions, _)| positions.start() <= wanted.end());
        spelling.map(|(_, chance)| *chance).reduce(f64::min)
    }
}

fn visible(bytes: &[u8]) -> impl Iterator<Item = char> {
    let visible = bytes.iter().filter(|byte| byte.is_ascii_graphic());
    visible.map(|&byte| char::from(byte))
}

fn positions(visible_before: usize, bytes: &[u8]) -> RangeInclusive<usize> {
    let is_visible = |byte: Option<&u8>| usize::from(byte.is_some_and(u8::is_ascii_graphic));
    let visible_after = visible_before + visible(bytes).count();
    2 * visible_before + is_visible(bytes.first())..=2 * visible_after - is_visible(bytes.last())
}

/// A choice between ` Oak` and `OAK` is no doubt about the value, so the probabilities of such
/// alternatives are added.
fn probability(token: &Token) -> f64 {
    let spelling = |token: &Token| {
        let text = str::from_utf8(token.bytes()).ok()?;
        (!text.contains(char::REPLACEMENT_CHARACTER)).then(|| text.trim().to_lowercase())
    };
    let own = spelling(token);
    let others = token.alternatives().iter();
    let same =
        others.filter(|it| it.bytes() != token.bytes() && own.is_some() && spelling(it) == own);
    let chances = same.chain([token]).map(|it| it.log_probability().exp());
    chances.sum::<f64>().min(1.0)
}
