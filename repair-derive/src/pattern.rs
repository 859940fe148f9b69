//! Checks a regex, and gives it JSON Schema's meaning.

use std::convert::Infallible;
use std::ops::Range;

use regex_automata::nfa::thompson;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_syntax::ast::{self, AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSetItem};
use regex_syntax::hir::translate::Translator;
use syn::LitStr;

use crate::errors::suggestion;

/// Half of what the engine allows at run time, where it also compiles the pattern backwards.
const MAX_COMPILED_BYTES: usize = 5 << 20;

const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?";
const OFFSET: &str = "([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const MAILBOX_WORD: &str = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
const DOMAIN_LABEL: &str = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?";
const URI: &str = r"[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})+";
const UUID: &str = "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}";
/// Check digits are never 00, 01 or 99, though those leave the same remainders as 97, 98 and 02.
const CHECK_DIGITS: &str = "(0[2-9]|[1-8][0-9]|9[0-8])";
/// A space, as typed or as typeset.
const SPACE: &str = r"[ \u00A0\u2009\u202F]";

pub struct Pattern {
    pub source: String,
    /// `source` with `\d`, `\w` and `\b` narrowed to ASCII.
    pub ascii: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Date,
    Time,
    DateTime,
    Email,
    Uri,
    Uuid,
    Iban,
}

impl Pattern {
    pub fn parse(literal: &LitStr) -> syn::Result<Self> {
        let invalid = |why: &dyn std::fmt::Display| {
            syn::Error::new_spanned(literal, format!("invalid regex: {why}"))
        };
        let source = literal.value();
        let tree = ast::parse::Parser::new()
            .parse(&source)
            .map_err(|error| invalid(error.kind()))?;
        Translator::new()
            .translate(&source, &tree)
            .map_err(|error| invalid(error.kind()))?;

        let Ok(replacements) = ast::visit(&tree, AsciiReplacements::default());
        let mut ascii = source.clone();
        for (span, replacement) in replacements.into_iter().rev() {
            ascii.replace_range(span, replacement);
        }
        let limit = thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES));
        thompson::Compiler::new()
            .configure(limit)
            .build(&ascii)
            .map_err(|error| invalid(&error))?;
        Ok(Self { source, ascii })
    }

    pub fn is_match(&self, text: &str) -> bool {
        PikeVM::new(&self.ascii).is_ok_and(|regex| regex.is_match(&mut regex.create_cache(), text))
    }
}

impl Format {
    const NAMED: [(&str, Self); 7] = [
        ("date", Self::Date),
        ("time", Self::Time),
        ("date-time", Self::DateTime),
        ("email", Self::Email),
        ("uri", Self::Uri),
        ("uuid", Self::Uuid),
        ("iban", Self::Iban),
    ];

    pub fn parse(literal: &LitStr) -> syn::Result<Self> {
        let name = literal.value();
        let found = Self::NAMED
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, format)| *format);
        found.ok_or_else(|| {
            let advice = suggestion(&name, &Self::NAMED.map(|(known, _)| known));
            syn::Error::new_spanned(literal, format!("unknown format `{name}`; {advice}"))
        })
    }

    pub fn admits(self, text: &str) -> bool {
        self.pattern().is_match(text)
            && match self {
                Self::Date | Self::DateTime => is_in_calendar(text),
                Self::Iban => check_digits_hold(text),
                Self::Time | Self::Email | Self::Uri | Self::Uuid => true,
            }
    }

    pub fn pattern(self) -> Pattern {
        let body = match self {
            Self::Date => DATE.to_owned(),
            Self::Time => format!("{TIME}{OFFSET}?"),
            Self::DateTime => format!("{DATE}[Tt]{TIME}{OFFSET}?"),
            Self::Email => {
                format!(r"{MAILBOX_WORD}(\.{MAILBOX_WORD})*@({DOMAIN_LABEL}\.)+{DOMAIN_LABEL}")
            }
            Self::Uri => URI.to_owned(),
            Self::Uuid => UUID.to_owned(),
            Self::Iban => format!("[A-Z]{{2}}{SPACE}?{CHECK_DIGITS}({SPACE}?[A-Z0-9]){{11,30}}"),
        };
        let source = format!("^{body}$");
        Pattern {
            ascii: source.clone(),
            source,
        }
    }
}

/// Whether the month of `date`, which begins as [`DATE`] does, has its day.
fn is_in_calendar(date: &str) -> bool {
    let [year, month, day] = [0..4, 5..7, 8..10].map(|part| date[part].parse().unwrap_or(0_u16));
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    day <= match month {
        2 => 28 + u16::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The test of ISO 13616, for an `example`. `repair-core` makes it on replies.
fn check_digits_hold(iban: &str) -> bool {
    let mut values: Vec<_> = iban.chars().filter_map(|c| c.to_digit(36)).collect();
    values.rotate_left(4);
    let append = |rest: u32, value: u32| (rest * if value < 10 { 10 } else { 100 } + value) % 97;
    values.into_iter().fold(0, append) == 1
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
