use std::ops::Range;

use html5gum::{DefaultEmitter, Span, StartTag, Token, Tokenizer};

use crate::document::source::glyphs::WORD_BREAK;
use crate::document::source::rewrite::Edits;

/// The line separator: a new line inside a cell, which ends neither the cell nor its row.
const CELL_LINE: &str = "\u{2028}";

/// The attributes that hold something a reader is shown or led to.
const TELLING: [&[u8]; 7] = [
    b"href",
    b"src",
    b"alt",
    b"title",
    b"value",
    b"content",
    b"datetime",
];

/// The attributes that need no value.
const FLAGS: [&[u8]; 6] = [
    b"nowrap",
    b"noshade",
    b"hidden",
    b"checked",
    b"selected",
    b"disabled",
];

/// The longest name of an entity, with its two marks.
const LONGEST_ENTITY: usize = 34;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Inline,
    Raised,
    Block,
    Row,
    Cell,
    /// Its content is not text.
    Hidden,
}

impl Element {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match str::from_utf8(name).ok()? {
            "a" | "abbr" | "b" | "bdi" | "big" | "cite" | "code" | "del" | "em" | "font" | "i"
            | "img" | "input" | "ins" | "kbd" | "label" | "link" | "mark" | "meta" | "nobr"
            | "o:p" | "q" | "s" | "small" | "span" | "strike" | "strong" | "sub" | "time"
            | "tt" | "u" | "wbr" | "col" | "colgroup" | "tbody" | "tfoot" | "thead" => Self::Inline,
            "address" | "article" | "aside" | "blockquote" | "body" | "br" | "button"
            | "caption" | "center" | "dd" | "details" | "div" | "dl" | "dt" | "figcaption"
            | "figure" | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "head"
            | "header" | "hr" | "html" | "li" | "main" | "nav" | "ol" | "option" | "p" | "pre"
            | "section" | "select" | "summary" | "title" | "ul" => Self::Block,
            "sup" => Self::Raised,
            "table" | "tr" => Self::Row,
            "td" | "th" => Self::Cell,
            "script" | "style" => Self::Hidden,
            _ => return None,
        })
    }
}

/// Takes out tags, and lays a table out as rows whose cells are ruled off with `|`.
///
/// Unless the text `is_named` HTML, only well-formed tags of HTML's own elements are markup, so
/// that `<ann@example.com>`, `Vec<String>` and `a<b and c>d` stay text.
pub(in crate::document::source) fn tags(text: &str, is_named: bool) -> Edits {
    let mut pass = Pass {
        text,
        is_named,
        edits: Edits::default(),
        in_row: false,
        in_ruled_line: text.starts_with('|'),
        hidden: None,
        raised_end: "",
    };
    if text.contains('<') {
        for token in tokens(text) {
            pass.read(&token);
        }
    }
    pass.edits
}

/// Each type of emitter compiles the whole tokenizer again, so there is only this one.
fn tokens(text: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(text, emitter).flatten()
}

struct Pass<'a> {
    text: &'a str,
    is_named: bool,
    edits: Edits,
    in_row: bool,
    /// Whether this line is a row of a Markdown table.
    in_ruled_line: bool,
    /// Where the open script or style began.
    hidden: Option<usize>,
    /// What closes the open `<sup>`. A raised number is put in brackets, as a footnote's is.
    raised_end: &'static str,
}

impl Pass<'_> {
    fn read(&mut self, token: &Token<usize>) -> Option<()> {
        match token {
            Token::StartTag(tag) => {
                let (span, raw) = self.raw(tag.span)?;
                let is_formed = raw.contains('=')
                    || tag.attributes.keys().all(|name| FLAGS.contains(&&name[..]));
                let element = self
                    .element(&tag.name)
                    .filter(|_| is_formed || self.is_named)?;
                self.set_aside_attributes(tag);
                self.open(element, span);
            }
            Token::EndTag(tag) => self.close(self.element(&tag.name)?, self.raw(tag.span)?.0),
            Token::String(string) => self.read_text(self.raw(string.span)?.0),
            Token::Comment(comment) => {
                let (span, raw) = self.raw(comment.span)?;
                let is_comment = raw.starts_with("<!--") && raw.ends_with("-->");
                is_comment.then(|| self.edits.replace(span, WORD_BREAK));
            }
            Token::Doctype(doctype) => {
                let (span, _) = self.raw(doctype.span)?;
                self.edits.replace(span, "");
            }
            _ => {}
        }
        Some(())
    }

    fn raw(&self, span: Span) -> Option<(Range<usize>, &str)> {
        Some((span.start..span.end, self.text.get(span.start..span.end)?))
    }

    fn element(&self, name: &[u8]) -> Option<Element> {
        Element::named(name).or(self.is_named.then_some(Element::Block))
    }

    fn open(&mut self, element: Element, span: Range<usize>) {
        let by = match element {
            Element::Hidden => return self.hidden = Some(span.start),
            Element::Raised => {
                let is_number = self.text[span.end..].starts_with(|c: char| c.is_ascii_digit());
                self.raised_end = if is_number { "]" } else { WORD_BREAK };
                if is_number { "[" } else { "" }
            }
            Element::Cell => {
                self.in_row = true;
                "|"
            }
            _ => self.boundary(element),
        };
        self.edits.replace(span, by);
    }

    fn close(&mut self, element: Element, span: Range<usize>) {
        let start = self.hidden.take().filter(|_| element == Element::Hidden);
        let by = match element {
            Element::Raised => self.raised_end,
            _ => self.boundary(element),
        };
        self.edits
            .replace(start.unwrap_or(span.start)..span.end, by);
    }

    fn boundary(&mut self, element: Element) -> &'static str {
        match element {
            Element::Row if self.in_row => {
                self.in_row = false;
                "|\n"
            }
            Element::Block if self.in_row || self.in_ruled_line => CELL_LINE,
            Element::Block | Element::Row => "\n",
            Element::Inline | Element::Raised | Element::Cell | Element::Hidden => WORD_BREAK,
        }
    }

    /// Inside a table's row, the lines of the file mean nothing.
    fn read_text(&mut self, span: Range<usize>) {
        let text = &self.text[span.clone()];
        if let Some((_, line)) = text.rsplit_once('\n') {
            self.in_ruled_line = line.trim_start().starts_with('|');
        }
        if self.in_row {
            for (at, _) in text.match_indices(['\n', '\r', '\t']) {
                self.edits
                    .replace(span.start + at..span.start + at + 1, " ");
            }
        }
    }

    fn set_aside_attributes(&mut self, tag: &StartTag<usize>) {
        let is_foreign = Element::named(&tag.name).is_none();
        for (name, value) in &tag.attributes {
            if (is_foreign || TELLING.contains(&&name[..]))
                && let Some((span, raw)) = self.raw(value.span)
                && let Some((name, _)) = raw.split_once('=')
            {
                let start = span.start + name.len() + 1;
                self.edits.set_aside(start..span.end);
            }
        }
    }
}

/// Decodes the entities that end in a semicolon. Without one, `&copy` may be part of an address.
pub(in crate::document::source) fn entities(text: &str) -> Edits {
    let mut edits = Edits::default();
    for (start, _) in text.match_indices('&') {
        let name = text.as_bytes()[start + 1..].iter().take(LONGEST_ENTITY);
        let end = start
            + 1
            + name
                .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#')
                .count();
        if text[end..].starts_with(';')
            && let Some(Token::String(decoded)) =
                tokens(&text[start..=end]).find(|token| matches!(token, Token::String(_)))
            && let Ok(decoded) = str::from_utf8(&decoded)
            && decoded.chars().count() <= 2
        {
            edits.replace(start..end + 1, decoded.to_owned());
        }
    }
    edits
}
