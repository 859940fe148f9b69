//! The declarations that hold for an element of an HTML page, by its style sheets and its own style.

use std::collections::BTreeMap;

use html5gum::{StartTag, Token};
use simplecss::{AttributeOperator, Declaration, Element, PseudoClass, Rule, StyleSheet};

use super::html::{attribute, tokens};
use crate::budget::Budget;

/// The rules of a page's `<style>` elements, the weakest first. Those under `@media` are left out.
pub(super) struct Rules<'a>(Vec<Rule<'a>>);

/// The last of `path`, which has its ancestors before it.
#[derive(Clone, Copy)]
struct NestedElement<'a> {
    path: &'a [StartTag<usize>],
    budget: &'a Budget,
}

/// The text of the page's style sheets for the screen.
pub(super) fn style_sheets(html: &str) -> Vec<String> {
    let mut sheets = Vec::new();
    let mut is_in_sheet = false;
    for token in tokens(html) {
        match token {
            Token::StartTag(tag) => {
                let media = attribute(&tag, "media");
                is_in_sheet = &tag.name[..] == b"style"
                    && media.is_none_or(|media| matches!(media.trim(), "" | "all" | "screen"));
            }
            Token::EndTag(_) => is_in_sheet = false,
            Token::String(text) if is_in_sheet => {
                // Mail programs wrap a sheet in an HTML comment, which CSS overlooks.
                let text = String::from_utf8_lossy(&text.value);
                sheets.push(text.replace("<!--", "").replace("-->", ""));
            }
            _ => {}
        }
    }
    sheets
}

impl<'a> Rules<'a> {
    pub fn new(sheets: &'a [String]) -> Self {
        let statements = sheets.iter().flat_map(|sheet| statements(sheet));
        let mut rules: Vec<_> = statements
            .flat_map(|statement| StyleSheet::parse(statement).rules)
            .collect();
        rules.sort_by_cached_key(|rule| rule.selector.specificity());
        Self(rules)
    }

    /// The value of each property of the last element of `path`, both in lower case.
    pub fn cascade(&self, path: &[StartTag<usize>], budget: &Budget) -> BTreeMap<String, String> {
        let element = NestedElement { path, budget };
        let own = path.last().and_then(|tag| attribute(tag, "style"));
        let own = own.unwrap_or_default();
        let rules = self.0.iter().filter(|rule| rule.selector.matches(&element));
        let mut declarations: Vec<_> = rules
            .flat_map(|rule| rule.declarations.iter().copied())
            .chain(own.split(';').filter_map(inline_declaration))
            .collect();
        declarations.sort_by_key(|declaration| declaration.important);
        let lowercase = |text: &str| text.to_ascii_lowercase();
        let declarations = declarations.into_iter();
        declarations
            .map(|it| (lowercase(it.name), lowercase(it.value)))
            .collect()
    }
}

/// The parser would drop a value that it does not know, but an unknown background still counts.
fn inline_declaration(text: &str) -> Option<Declaration<'_>> {
    let (name, value) = text.split_once(':')?;
    let (value, priority) = value.split_once('!').unwrap_or((value, ""));
    Some(Declaration {
        name: name.trim(),
        value: value.trim(),
        important: priority.trim().eq_ignore_ascii_case("important"),
    })
}

/// The parser counts lines from the start at each thing that it does not know, so a whole sheet at
/// once would take quadratic time.
fn statements(sheet: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    sheet.split_inclusive(move |character| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => return false,
        }
        depth == 0
    })
}

impl Element for NestedElement<'_> {
    fn parent_element(&self) -> Option<Self> {
        // A long selector can try the ancestors in exponentially many ways.
        self.budget.check_time().ok()?;
        let (_, path) = self.path.split_last()?;
        (!path.is_empty()).then_some(Self { path, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        None
    }

    fn has_local_name(&self, name: &str) -> bool {
        let tag = self.path.last();
        tag.is_some_and(|tag| tag.name.eq_ignore_ascii_case(name.as_bytes()))
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        let value = self.path.last().and_then(|tag| attribute(tag, name));
        value.is_some_and(|value| operator.matches(&value))
    }

    fn pseudo_class_matches(&self, _: PseudoClass<'_>) -> bool {
        false
    }
}
