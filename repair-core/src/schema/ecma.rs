//! Parses the regex of a run-time schema, with the meaning that JSON Schema gives it.

use regex_syntax::ast;
use regex_syntax::hir::Hir;
use repair_grammar::regex::narrowed;

use super::lookahead;

/// Each lookahead costs a pass over the text.
const MAX_LOOKAHEADS: usize = 32;

pub(super) struct Translated {
    pub regex: Hir,
    /// Whether it has groups that stand for lookaheads, and so needs a `LookaheadRegex`.
    pub has_lookahead: bool,
}

pub(super) fn translate(source: &str) -> Result<Translated, String> {
    let grouped = with_groups_for_lookaheads(source)?;
    let regex = regex_syntax::parse(&narrowed(&grouped)?).map_err(|error| error.to_string())?;
    Ok(Translated {
        regex,
        has_lookahead: grouped != source,
    })
}

/// The parser refuses each lookahead in turn, and says where it stands.
fn with_groups_for_lookaheads(source: &str) -> Result<String, String> {
    let mut source = source.to_owned();
    for number in 0..=MAX_LOOKAHEADS {
        let opening = match ast::parse::Parser::new().parse(&source) {
            Err(error) if *error.kind() == ast::ErrorKind::UnsupportedLookAround => {
                error.span().start.offset..error.span().end.offset
            }
            _ => return Ok(source),
        };
        let name = match &source[opening.clone()] {
            "(?=" => lookahead::POSITIVE,
            "(?!" => lookahead::NEGATIVE,
            _ => return Err("lookbehind is not supported".to_owned()),
        };
        source.replace_range(opening, &format!("(?<{name}{number}>"));
    }
    Err(format!("it has more than {MAX_LOOKAHEADS} lookaheads"))
}
