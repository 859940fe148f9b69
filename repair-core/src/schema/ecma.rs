//! Parses the regex of a run-time schema, with the meaning that JSON Schema gives it.

use std::convert::Infallible;
use std::ops::Range;

use regex_syntax::ast::{self, AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSetItem};
use regex_syntax::hir::Hir;
use regex_syntax::hir::translate::Translator;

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

fn parse(source: &str) -> Result<Ast, String> {
    let parsed = ast::parse::ParserBuilder::new()
        .nest_limit(64)
        .build()
        .parse(source);
    parsed.map_err(|error| error.kind().to_string())
}

/// `source` with `\d`, `\w` and `\b` narrowed to ASCII.
fn narrowed(source: &str) -> Result<String, String> {
    let tree = parse(source)?;
    let translated = Translator::new().translate(source, &tree);
    translated.map_err(|error| error.kind().to_string())?;
    let Ok(replacements) = ast::visit(&tree, AsciiReplacements::default());
    let mut ascii = source.to_owned();
    for (span, replacement) in replacements.into_iter().rev() {
        ascii.replace_range(span, replacement);
    }
    Ok(ascii)
}

/// The byte ranges to rewrite, in order.
#[derive(Default)]
struct AsciiReplacements(Vec<(Range<usize>, &'static str)>);

impl AsciiReplacements {
    fn add(&mut self, span: ast::Span, replacement: &'static str) {
        self.0
            .push((span.start.offset..span.end.offset, replacement));
    }

    fn add_class(&mut self, class: &ClassPerl) {
        match (&class.kind, class.negated) {
            (ClassPerlKind::Digit, false) => self.add(class.span, "[0-9]"),
            (ClassPerlKind::Digit, true) => self.add(class.span, "[^0-9]"),
            (ClassPerlKind::Word, false) => self.add(class.span, "[0-9A-Za-z_]"),
            (ClassPerlKind::Word, true) => self.add(class.span, "[^0-9A-Za-z_]"),
            (ClassPerlKind::Space, _) => {}
        }
    }
}

impl ast::Visitor for AsciiReplacements {
    type Output = Vec<(Range<usize>, &'static str)>;
    type Err = Infallible;

    fn finish(self) -> Result<Self::Output, Infallible> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, tree: &Ast) -> Result<(), Infallible> {
        match tree {
            Ast::ClassPerl(class) => self.add_class(class),
            Ast::Assertion(edge) if edge.kind == AssertionKind::WordBoundary => {
                self.add(edge.span, r"(?-u:\b)");
            }
            Ast::Assertion(edge) if edge.kind == AssertionKind::NotWordBoundary => {
                self.add(edge.span, r"(?-u:\B)");
            }
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        if let ClassSetItem::Perl(class) = item {
            self.add_class(class);
        }
        Ok(())
    }
}
