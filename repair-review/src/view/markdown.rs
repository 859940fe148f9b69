//! Markdown as a reader sees it. A link or a picture gives only its words.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::html;
use super::nodes::NodeTree;

/// Whether a text that names no markup is Markdown all the same: it has the rule of a table.
pub(super) fn is_unmistakable(text: &str) -> bool {
    let is_rule = |line: &str| line.starts_with('|') && line.contains("---");
    text.lines().any(is_rule)
        && Parser::new_ext(text, Options::ENABLE_TABLES)
            .any(|it| matches!(it, Event::Start(Tag::Table(_))))
}

pub(super) fn add(tree: &mut NodeTree<'_>, span: Range<usize>) {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(&tree.text[span.clone()], options).into_offset_iter();
    let mut is_in_head = false;
    for (event, within) in events {
        let at = span.start + within.start..span.start + within.end;
        match event {
            // As a whole, since a tag or a script may run over several lines.
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => html::add(tree, at),
            Event::Start(tag) => {
                is_in_head |= tag == Tag::TableHead;
                if let Some(name) = name_of(tag.to_end(), is_in_head) {
                    tree.open(name);
                }
            }
            Event::End(tag) => {
                if let Some(name) = name_of(tag, is_in_head) {
                    tree.close(name);
                }
                is_in_head &= tag != TagEnd::TableHead;
            }
            Event::Text(text) => tree.run(&text, at),
            Event::Code(code) => {
                let start = tree.text[at.clone()].find(&*code).map(|it| at.start + it);
                tree.open("code");
                tree.run(&code, start.map_or(at, |start| start..start + code.len()));
                tree.close("code");
            }
            // The lines of an address are meant to stay lines.
            Event::SoftBreak | Event::HardBreak => tree.empty("br"),
            Event::Rule => tree.empty("hr"),
            _ => {}
        }
    }
}

fn name_of(tag: TagEnd, is_in_head: bool) -> Option<&'static str> {
    Some(match tag {
        TagEnd::Paragraph => "p",
        TagEnd::Heading(level) => ["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1],
        TagEnd::BlockQuote(_) => "blockquote",
        TagEnd::CodeBlock => "pre",
        TagEnd::List(true) => "ol",
        TagEnd::List(false) => "ul",
        TagEnd::Item => "li",
        TagEnd::Table => "table",
        TagEnd::TableHead | TagEnd::TableRow => "tr",
        TagEnd::TableCell if is_in_head => "th",
        TagEnd::TableCell => "td",
        TagEnd::Emphasis => "em",
        TagEnd::Strong => "strong",
        TagEnd::Strikethrough => "del",
        _ => return None,
    })
}
