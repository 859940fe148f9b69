//! Compiles and runs a declared regex, so that a bad one or a bad example is a compile error.

use regex_automata::nfa::thompson;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use repair_grammar::Format;
use repair_grammar::regex::narrowed;

/// Half of what the engine allows at run time, where it also compiles the pattern backwards.
const MAX_COMPILED_BYTES: usize = 5 << 20;

/// The error says why `source` cannot be used.
pub fn check(source: &str) -> Result<(), String> {
    compile(source).map(drop)
}

/// A regex that cannot be used matches everything, since it has an error of its own.
pub fn is_match(source: &str, text: &str) -> bool {
    let regex = compile(source)
        .ok()
        .and_then(|nfa| PikeVM::new_from_nfa(nfa).ok());
    regex.is_none_or(|regex| regex.is_match(&mut regex.create_cache(), text))
}

pub fn has_format(text: &str, format: Format) -> bool {
    is_match(&format.pattern(), text) && format.confirms(text)
}

fn compile(source: &str) -> Result<thompson::NFA, String> {
    let limit = thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
    let nfa = thompson::Compiler::new()
        .configure(limit)
        .build(&narrowed(source)?);
    nfa.map_err(|error| error.to_string())
}
