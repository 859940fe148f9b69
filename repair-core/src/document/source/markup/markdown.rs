use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use crate::document::source::glyphs::WORD_BREAK;
use crate::document::source::rewrite::Edits;

/// Takes out escapes, emphasis and the syntax of links. The other marks are mere punctuation.
///
/// Unless the text `is_named` Markdown, a link must lead to an address: `rates[1](12.50)` is none.
pub(in crate::document::source) fn markdown(text: &str, is_named: bool) -> Edits {
    let mut edits = Edits::default();
    if !text
        .bytes()
        .any(|byte| matches!(byte, b'\\' | b'*' | b'_' | b'['))
    {
        return edits;
    }
    // Where the text read so far ends, and the address of each link that is open.
    let (mut read_to, mut links) = (0, Vec::new());
    for (event, span) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Text(_) if span.start > read_to && text[..span.start].ends_with('\\') => {
                if text[span.clone()].starts_with('|') {
                    // A bar that rules off no cell.
                    edits.replace(span.start - 1..span.start + 1, "¦");
                } else {
                    edits.replace(span.start - 1..span.start, "");
                }
            }
            Event::Start(Tag::Emphasis) => unwrap(text, &span, 1, &mut edits),
            Event::Start(Tag::Strong) => unwrap(text, &span, 2, &mut edits),
            Event::Start(
                Tag::Link {
                    link_type,
                    ref dest_url,
                    ..
                }
                | Tag::Image {
                    link_type,
                    ref dest_url,
                    ..
                },
            ) => {
                let is_link = matches!(link_type, LinkType::Inline | LinkType::Reference)
                    && (is_named || is_address(dest_url));
                links.push(is_link);
                read_to = span.start + if text[span].starts_with('!') { 2 } else { 1 };
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) if links.pop() == Some(true) => {
                let opening = if text[span.clone()].starts_with('!') {
                    2
                } else {
                    1
                };
                edits.replace(span.start..span.start + opening, WORD_BREAK);
                edits.replace(read_to..span.end, WORD_BREAK);
                edits.set_aside(read_to + 1..span.end);
            }
            _ => {}
        }
        if !matches!(event, Event::Start(_)) {
            read_to = span.end;
        }
    }
    edits
}

/// Takes out the marks at both ends of `span`, but not from inside a word or a sum such as `2*3*4`.
fn unwrap(text: &str, span: &Range<usize>, width: usize, edits: &mut Edits) {
    for marks in [span.start..span.start + width, span.end - width..span.end] {
        let is_inside = text
            .get(..marks.start)
            .is_some_and(|before| before.ends_with(char::is_alphanumeric))
            && text
                .get(marks.end..)
                .is_some_and(|after| after.starts_with(char::is_alphanumeric));
        if !is_inside {
            edits.replace(marks, WORD_BREAK);
        }
    }
}

fn is_address(target: &str) -> bool {
    let extension = target.rsplit_once('.').map(|(_, extension)| extension);
    target.contains(['/', ':', '#'])
        || extension.is_some_and(|extension| extension.starts_with(char::is_alphabetic))
}
