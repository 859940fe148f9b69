//! What HTML hides or strikes by its elements, attributes and styles.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::style_sheet::{Rules, style_sheets};
use crate::FileError;
use crate::budget::Budget;
use crate::style::{Color, TextStyle};

/// Browsers nest no deeper either.
const MAX_DEPTH: usize = 512;

pub(crate) fn tokens(html: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

pub(crate) fn attribute<'a>(tag: &'a StartTag<usize>, name: &str) -> Option<Cow<'a, str>> {
    let value = tag.attributes.get(name.as_bytes())?;
    Some(String::from_utf8_lossy(&value.value))
}

/// The HTML without the text, pictures and inputs that a person would not read. Other tags stay.
pub(crate) fn without_hidden(html: &str, budget: &Budget) -> Result<String, FileError> {
    // A style sheet may put any colour behind any element.
    let has_style_sheet = tokens(html).any(|token| {
        matches!(token, Token::StartTag(tag) if matches!(&tag.name[..], b"style" | b"link"))
    });
    let page = TextStyle::on_paper(!has_style_sheet);
    let sheets = style_sheets(html);
    let rules = Rules::new(&sheets);
    let mut open = OpenElements::default();
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for token in tokens(html) {
        budget.check_time()?;
        match token {
            Token::StartTag(tag) => {
                open.end_implied_by(&tag.name);
                let depth = open.tags.len();
                open.tags.push(tag);
                let tag = &open.tags[depth];
                let declarations = rules.cascade(&open.tags, budget);
                let mut style = style_of(tag, &declarations, open.style().unwrap_or(page));
                if has_style_sheet {
                    style.background = None;
                }
                open.styles.push(style);
                if is_void(&tag.name) {
                    cuts.extend(style.is_hidden.then_some(tag.span.start..tag.span.end));
                }
                if is_void(&tag.name) || tag.self_closing || depth >= MAX_DEPTH {
                    open.truncate(depth);
                }
            }
            Token::EndTag(tag) => open.end(&tag.name),
            Token::String(text) if !open.style().unwrap_or(page).is_read() => {
                let is_blank = text.value.trim_ascii().is_empty();
                cuts.extend((!is_blank).then_some(text.span.start..text.span.end));
            }
            _ => {}
        }
    }
    budget.check_time()?;
    let mut kept = String::new();
    let mut start = 0;
    for cut in cuts {
        if let Some(before) = html.get(start..cut.start)
            && html.is_char_boundary(cut.end)
        {
            kept += before;
            start = cut.end;
        }
    }
    Ok(kept + &html[start..])
}

#[derive(Default)]
struct OpenElements {
    tags: Vec<StartTag<usize>>,
    styles: Vec<TextStyle>,
}

impl OpenElements {
    fn style(&self) -> Option<TextStyle> {
        self.styles.last().copied()
    }

    fn truncate(&mut self, depth: usize) {
        self.tags.truncate(depth);
        self.styles.truncate(depth);
    }

    fn end(&mut self, name: &[u8]) {
        if let Some(position) = self.tags.iter().rposition(|tag| &tag.name[..] == name) {
            self.truncate(position);
        }
    }

    /// Ends the elements whose end tag may be left out before this start tag.
    fn end_implied_by(&mut self, name: &[u8]) {
        let ended: &[&[u8]] = match name {
            b"td" | b"th" => &[b"td", b"th"],
            b"tr" => &[b"tr"],
            b"tbody" | b"tfoot" => &[b"thead", b"tbody"],
            b"li" => &[b"li"],
            b"dt" | b"dd" => &[b"dt", b"dd"],
            b"option" => &[b"option"],
            b"body" => &[b"head"],
            _ if is_block(name) => &[b"p"],
            _ => return,
        };
        let is_container = |name: &[u8]| matches!(name, b"table" | b"ul" | b"ol" | b"dl");
        let nearest = self
            .tags
            .iter()
            .rposition(|tag| ended.contains(&&tag.name[..]) || is_container(&tag.name));
        if let Some(position) = nearest.filter(|&it| !is_container(&self.tags[it].name)) {
            self.truncate(position);
        }
    }
}

fn style_of(
    tag: &StartTag<usize>,
    declarations: &BTreeMap<String, String>,
    mut style: TextStyle,
) -> TextStyle {
    let lowercase = |name| attribute(tag, name).map(|value| value.to_ascii_lowercase());
    style.is_struck |= matches!(&tag.name[..], b"del" | b"s" | b"strike");
    style.is_hidden |= &tag.name[..] == b"template"
        || attribute(tag, "hidden").is_some()
        || lowercase("type").is_some_and(|kind| kind == "hidden");
    if let Some(color) = lowercase("color") {
        style.color = Color::parse(&color);
    } else if &tag.name[..] == b"a" {
        style.color = None;
    }
    if let Some(background) = lowercase("background").or_else(|| lowercase("bgcolor")) {
        style.background = Color::parse(&background);
    }
    for (property, value) in declarations {
        match (property.as_str(), value.as_str()) {
            ("display", "none") | ("visibility", "hidden" | "collapse") | ("opacity", "0") => {
                style.is_hidden = true;
            }
            ("text-decoration" | "text-decoration-line", _) => {
                style.is_struck |= value.contains("line-through");
            }
            ("color", _) => style.color = Color::parse(value),
            ("background" | "background-color" | "background-image", _) => {
                style.background = Color::parse(value);
            }
            ("position", "absolute" | "fixed") => style.background = None,
            _ => {}
        }
    }
    style
}

fn is_void(name: &[u8]) -> bool {
    let names = "area base br col embed hr img input link meta source track wbr";
    names.split(' ').any(|void| void.as_bytes() == name)
}

/// Whether the element stands on lines of its own.
pub(crate) fn is_block(name: &[u8]) -> bool {
    let names = "address article aside blockquote caption center dd div dl dt fieldset figure \
                 footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section table ul";
    names.split(' ').any(|block| block.as_bytes() == name)
}
