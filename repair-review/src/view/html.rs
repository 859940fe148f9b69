//! HTML as a reader sees it, without its styles, links and pictures.

use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::nodes::NodeTree;

/// A cell that claims more would only make the table slow to draw.
const MAX_CELL_SPAN: u16 = 1000;
/// The longest name of an entity, with its two marks.
const LONGEST_ENTITY: usize = 34;

/// The elements that keep their names.
const KEPT: [&str; 24] = [
    "blockquote",
    "caption",
    "code",
    "del",
    "div",
    "em",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "li",
    "ol",
    "p",
    "pre",
    "strong",
    "sub",
    "sup",
    "table",
    "td",
    "th",
    "tr",
    "ul",
];

/// Whether a text that names no markup is HTML all the same.
pub(super) fn is_unmistakable(text: &str) -> bool {
    let text = text.trim().to_ascii_lowercase();
    text.starts_with("<!doctype html")
        || text.starts_with("<html")
        || (text.starts_with('<')
            && ["</table>", "</p>", "</div>", "</tr>"]
                .iter()
                .any(|end| text.contains(end)))
}

pub(super) fn add(tree: &mut NodeTree<'_>, span: Range<usize>) {
    let moved = |start: usize, end: usize| span.start + start..span.start + end;
    let mut is_code = false;
    for token in tokens(&tree.text[span.clone()]) {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                is_code = matches!(&*name, "script" | "style");
                start(tree, &name, &tag, moved(tag.span.start, tag.span.end));
            }
            Token::EndTag(tag) => {
                is_code = false;
                // A stray end tag within a table closes nothing around it.
                tree.close_any(&[&String::from_utf8_lossy(&tag.name)], &["table"]);
            }
            Token::String(text) if !is_code => {
                add_text(tree, moved(text.span.start, text.span.end));
            }
            _ => {}
        }
    }
}

fn tokens(html: &str) -> impl Iterator<Item = Token<usize>> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    Tokenizer::new_with_emitter(html, emitter).flatten()
}

fn start(tree: &mut NodeTree<'_>, name: &str, start: &StartTag<usize>, span: Range<usize>) {
    let attribute = |name: &str| {
        Some(String::from_utf8_lossy(
            &start.attributes.get(name.as_bytes())?.value,
        ))
    };
    let tag = match name {
        "br" => return tree.empty("br"),
        "hr" => return tree.empty("hr"),
        "img" => return tree.run(&attribute("alt").unwrap_or_default(), span),
        "input" => return tree.run(&attribute("value").unwrap_or_default(), span),
        "b" => "strong",
        "i" | "cite" => "em",
        "s" | "strike" => "del",
        "tt" | "kbd" => "code",
        _ if let Some(kept) = KEPT.iter().find(|kept| **kept == name) => kept,
        _ if is_transparent(name) => return,
        // Grounding too takes an element that it does not know for a block.
        _ => "div",
    };
    // These end tags may be left out.
    match tag {
        "td" | "th" => tree.close_any(&["td", "th"], &["table"]),
        "tr" => tree.close_any(&["tr"], &["table"]),
        "li" => tree.close_any(&["li"], &["ul", "ol", "table"]),
        "strong" | "em" | "del" | "code" | "sub" | "sup" => {}
        _ => tree.close_any(&["p", "dt", "dd", "option"], &["table", "dl"]),
    }
    let count = |name| {
        Some(
            attribute(name)?
                .trim()
                .parse::<u16>()
                .ok()?
                .clamp(1, MAX_CELL_SPAN),
        )
    };
    let is_cell = matches!(tag, "td" | "th");
    tree.open_as(
        name,
        tag,
        ["colspan", "rowspan"].map(|it| count(it).filter(|_| is_cell)),
    );
    if start.self_closing {
        tree.close(name);
    }
}

/// Whether an element adds nothing to its content, or has none.
fn is_transparent(name: &str) -> bool {
    let names = "a abbr area base bdi bdo big body col colgroup embed font head html ins label link \
                 mark meta nobr o:p q script small source span style tbody tfoot thead time track u wbr";
    names.split(' ').any(|it| it == name)
}

/// Each entity is a run of its own, so that in all others a character has its own place.
fn add_text(tree: &mut NodeTree<'_>, span: Range<usize>) {
    let text = tree.text.get(span.clone()).unwrap_or_default();
    let mut done = 0;
    for (start, _) in text.match_indices('&') {
        let ahead = text.as_bytes()[start + 1..].iter().take(LONGEST_ENTITY);
        let name = ahead.take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'#');
        let end = start + 1 + name.count();
        if text[end..].starts_with(';')
            && let Some(Token::String(decoded)) =
                tokens(&text[start..=end]).find(|it| matches!(it, Token::String(_)))
        {
            tree.printed(span.start + done..span.start + start);
            done = end + 1;
            tree.run(
                &String::from_utf8_lossy(&decoded),
                span.start + start..span.start + done,
            );
        }
    }
    tree.printed(span.start + done..span.end);
}
