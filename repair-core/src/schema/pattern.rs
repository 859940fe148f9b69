//! Runs a declared regex.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::meta::Regex;
use regex_automata::util::primitives::StateID;
use regex_automata::util::start;

use super::lookahead::LookaheadRegex;
use super::{Shared, ecma};
use crate::issue::excerpt;

/// A pattern whose table would be larger goes to the general engine.
const MAX_TABLE_BYTES: usize = 64 << 10;

/// The limits on the patterns of a run-time schema: as written, as compiled, and all together.
const MAX_SOURCE_BYTES: usize = 4 << 10;
const MAX_COMPILED_BYTES: usize = 5 << 20;
const MAX_TOTAL_BYTES: usize = 32 << 20;
/// What even the smallest pattern counts as, for the time that it takes to compile.
const MIN_BYTES: usize = 64 << 10;

/// A regex that is known to be valid, compiled on first use.
#[derive(Debug)]
pub struct Pattern {
    source: Shared<str>,
    ascii: Shared<str>,
    compiled: OnceLock<Option<CompiledRegex>>,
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
    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    #[inline]
    pub(crate) fn is_match(&self, text: &str) -> bool {
        let compiled = self
            .compiled
            .get_or_init(|| CompiledRegex::new(&self.ascii));
        compiled.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

#[derive(Clone, Debug)]
enum CompiledRegex {
    /// On a short field, walking a table takes less time than the general engine needs to start.
    Table {
        dfa: Box<dense::DFA<Vec<u32>>>,
        start: StateID,
    },
    General(Regex),
    Lookahead(Arc<LookaheadRegex>),
}

impl CompiledRegex {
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
            Self::Lookahead(regex) => return regex.is_match(text),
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

/// Compiles the patterns of one run-time schema, within the limits.
#[derive(Default)]
pub(crate) struct PatternCompiler {
    known: HashMap<String, CompiledRegex>,
    bytes: usize,
}

impl PatternCompiler {
    pub fn pattern(&mut self, source: &str) -> Result<Shared<Pattern>, String> {
        let pattern = Pattern::new(source.into(), source.into());
        self.compile(&pattern)?;
        Ok(Shared::new(pattern))
    }

    pub fn compile(&mut self, pattern: &Pattern) -> Result<(), String> {
        let source = pattern.source();
        if !self.known.contains_key(source) {
            let refused = |why| format!("the regex /{}/ cannot be used: {why}", excerpt(source));
            let matcher = self.build(source).map_err(refused)?;
            self.known.insert(source.to_owned(), matcher);
        }
        _ = pattern.compiled.set(Some(self.known[source].clone()));
        Ok(())
    }

    fn build(&mut self, source: &str) -> Result<CompiledRegex, String> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(format!("it is longer than {MAX_SOURCE_BYTES} bytes"));
        }
        let compiled = compile_within_limit(&ecma::translate(source)?);
        let (matcher, bytes) = compiled.ok_or("it is too large once it is compiled")?;
        self.bytes += bytes.max(MIN_BYTES);
        if self.bytes > MAX_TOTAL_BYTES {
            return Err("the schema's regexes are too many or too large".to_owned());
        }
        Ok(matcher)
    }
}

/// The matcher and its size in bytes, unless it is too large.
fn compile_within_limit(translated: &ecma::Translated) -> Option<(CompiledRegex, usize)> {
    if translated.has_lookahead {
        let mut bytes_left = MAX_COMPILED_BYTES;
        let regex = LookaheadRegex::new(&translated.regex, &mut bytes_left)?;
        let bytes = MAX_COMPILED_BYTES - bytes_left;
        return Some((CompiledRegex::Lookahead(Arc::new(regex)), bytes));
    }
    let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_BYTES));
    let built = Regex::builder()
        .configure(config)
        .build_from_hir(&translated.regex);
    let regex = built.ok()?;
    let bytes = regex.memory_usage();
    Some((CompiledRegex::General(regex), bytes))
}
