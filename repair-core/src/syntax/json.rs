//! Views of the values on a tape.

use std::fmt;
use std::ops::Range;

use super::Tree;
use super::tree::{Children, Content};

/// One value of a tree.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub(super) tree: &'a Tree<'a>,
    pub(super) index: usize,
}

#[derive(Clone)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    /// As written, which is always in JSON's grammar.
    Number(&'a str),
    /// With its escapes decoded.
    Text(&'a str),
    List(Items<'a>),
    Object(Members<'a>),
}

/// The elements of a list.
#[derive(Clone)]
pub(crate) struct Items<'a> {
    next: Json<'a>,
    left: usize,
}

/// The members of an object in the order written, duplicates included.
#[derive(Clone)]
pub(crate) struct Members<'a>(Items<'a>);

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub name: &'a str,
    pub key: Json<'a>,
    pub value: Json<'a>,
}

#[expect(clippy::inline_always, reason = "a caller's match then joins this one")]
impl<'a> Json<'a> {
    #[inline(always)]
    pub(crate) fn value(self) -> Value<'a> {
        let Tree { text, decoded, .. } = self.tree;
        let node = &self.tree.nodes[self.index];
        match node.content {
            Content::Null => Value::Null,
            Content::Bool(value) => Value::Bool(value),
            Content::Number => Value::Number(&text[node.span.range()]),
            Content::Text(span) => Value::Text(&text[span.range()]),
            Content::Decoded(span) => Value::Text(&decoded[span.range()]),
            Content::List(children) => Value::List(self.children(children)),
            Content::Object(children) => Value::Object(Members(self.children(children))),
        }
    }

    /// The bytes of the text that spell the value, with its quotes or brackets.
    #[inline]
    pub(crate) fn span(self) -> Range<usize> {
        self.tree.nodes[self.index].span.range()
    }

    /// The value as written, before any mend.
    #[inline]
    pub(crate) fn raw(self) -> &'a str {
        &self.tree.text[self.span()]
    }

    /// A number that no other value of the tree has.
    #[inline]
    pub(crate) fn id(self) -> usize {
        self.index
    }

    #[inline]
    fn children(self, children: Children) -> Items<'a> {
        Items {
            next: self.tree.json(self.index + 1),
            left: children.len as usize,
        }
    }

    /// The place on the tape after this value and all that it holds.
    #[inline]
    fn following(self) -> Self {
        self.tree.json(match self.tree.nodes[self.index].content {
            Content::List(children) | Content::Object(children) => children.next as usize,
            _ => self.index + 1,
        })
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.raw())
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Json<'a>;

    #[inline]
    fn next(&mut self) -> Option<Json<'a>> {
        self.left = self.left.checked_sub(1)?;
        let item = self.next;
        self.next = item.following();
        Some(item)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Items<'_> {}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    #[inline]
    fn next(&mut self) -> Option<Member<'a>> {
        self.0.left = self.0.left.checked_sub(1)?;
        let key = self.0.next;
        let value = key.tree.json(key.index + 1);
        self.0.next = value.following();
        let Value::Text(name) = key.value() else {
            unreachable!("the parser takes only text as a key")
        };
        Some(Member { name, key, value })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Members<'_> {}
