//! Gives a regex the meaning that it has in JSON Schema.

use std::convert::Infallible;
use std::ops::Range;

use regex_syntax::ast::{self, AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSetItem};
use regex_syntax::hir::translate::Translator;

/// Of groups, classes and repetitions, each inside the last.
const MAX_NESTING: u32 = 64;

/// The error is a message.
pub fn parse(source: &str) -> Result<Ast, String> {
    let mut parser = ast::parse::ParserBuilder::new()
        .nest_limit(MAX_NESTING)
        .build();
    parser
        .parse(source)
        .map_err(|error| error.kind().to_string())
}

/// `source` with `\d`, `\w` and `\b` narrowed to ASCII. The error is a message.
pub fn narrowed(source: &str) -> Result<String, String> {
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
