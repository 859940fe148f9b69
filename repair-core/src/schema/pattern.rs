//! Runs a declared regex.

use std::sync::OnceLock;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::meta::Regex;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use super::Shared;

/// A pattern whose table would be larger goes to the general engine.
const MAX_TABLE_BYTES: usize = 64 << 10;

/// A regex that is known to be valid, compiled on first use.
#[derive(Debug)]
pub struct Pattern {
    source: Shared<str>,
    ascii: Shared<str>,
    compiled: OnceLock<Option<Matcher>>,
}

impl Pattern {
    /// `ascii` is `source` with `\d`, `\w` and `\b` narrowed to their meaning in JSON Schema.
    pub const fn new(source: Shared<str>, ascii: Shared<str>) -> Self {
        Self {
            source,
            ascii,
            compiled: OnceLock::new(),
        }
    }

    /// The pattern as it was declared.
    pub(super) fn source(&self) -> &str {
        &self.source
    }

    #[inline]
    pub(super) fn is_match(&self, text: &str) -> bool {
        let compiled = self.compiled.get_or_init(|| Matcher::new(&self.ascii));
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

#[derive(Debug)]
enum Matcher {
    /// On a short field, walking a table takes less time than the general engine needs to start.
    Table {
        dfa: Box<dense::DFA<Vec<u32>>>,
        start: StateID,
    },
    General(Regex),
}

impl Matcher {
    fn new(pattern: &str) -> Option<Self> {
        Self::table(pattern).or_else(|| Regex::new(pattern).ok().map(Self::General))
    }

    fn table(pattern: &str) -> Option<Self> {
        let config = dense::Config::new()
            .start_kind(StartKind::Unanchored)
            .accelerate(false)
            .dfa_size_limit(Some(MAX_TABLE_BYTES))
            .determinize_size_limit(Some(4 * MAX_TABLE_BYTES));
        let dfa = dense::Builder::new()
            .configure(config)
            .build(pattern)
            .ok()?;
        // An empty match could fall inside a character, which only the general engine rules out.
        if dfa.has_empty() {
            return None;
        }
        let start = dfa.start_state(&start::Config::new()).ok()?;
        Some(Self::Table {
            dfa: Box::new(dfa),
            start,
        })
    }

    fn is_match(&self, text: &str) -> bool {
        let (dfa, mut state) = match self {
            Self::Table { dfa, start } => (dfa, *start),
            Self::General(regex) => return regex.is_match(text),
        };
        for byte in text.bytes() {
            state = dfa.next_state(state, byte);
            // With no acceleration and no bytes to quit on, a special state is a match or dead.
            if dfa.is_special_state(state) {
                return dfa.is_match_state(state);
            }
        }
        dfa.is_match_state(dfa.next_eoi_state(state))
    }
}
