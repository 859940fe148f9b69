//! Views of the values on a tape.

use std::fmt;
use std::ops::Range;

use super::Tree;
use super::scan::same_bytes;
use super::tree::{Content, Node};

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
    /// The first node that is not inside the list.
    end: usize,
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

/// A [`Member`] whose name has not been looked up.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a>(Json<'a>);

#[expect(clippy::inline_always, reason = "a caller's match then joins this one")]
impl<'a> Json<'a> {
    #[inline(always)]
    pub(crate) fn value(self) -> Value<'a> {
        let Tree {
            text,
            decoded,
            decoded_spans,
            ..
        } = self.tree;
        let node = &self.tree.nodes[self.index];
        match node.content {
            Content::Null => Value::Null,
            Content::Bool(value) => Value::Bool(value),
            Content::Number => Value::Number(&text[node.span.range()]),
            Content::Quoted => Value::Text(&text[node.span.without_quotes()]),
            Content::Bare => Value::Text(&text[node.span.range()]),
            Content::Decoded(index) => Value::Text(&decoded[decoded_spans[index as usize].range()]),
            Content::List { end } => Value::List(self.children(end)),
            Content::Object { end } => Value::Object(Members(self.children(end))),
        }
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        matches!(self.tree.nodes[self.index].content, Content::Null)
    }

    /// The text of a number as bytes, which spares the checks of slicing a `str`.
    #[inline]
    pub(crate) fn digits(self) -> Option<&'a [u8]> {
        let node = &self.tree.nodes[self.index];
        let bytes = self.tree.text.as_bytes().get(node.span.range());
        bytes.filter(|_| matches!(node.content, Content::Number))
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
    fn children(self, end: u32) -> Items<'a> {
        Items {
            next: self.tree.json(self.index + 1),
            end: end as usize,
        }
    }

    /// The place on the tape after this value and all that it holds.
    #[inline]
    pub(super) fn following(self) -> Self {
        self.tree.json(match self.tree.nodes[self.index].content {
            Content::List { end } | Content::Object { end } => end as usize,
            _ => self.index + 1,
        })
    }
}

impl Items<'_> {
    /// It steps over each element.
    #[inline]
    pub fn len(&self) -> usize {
        self.clone().count()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next.index == self.end
    }
}

impl<'a> Members<'a> {
    /// It steps over each key and value.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len() / 2
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The next member, if its key is `name` written without escapes. This is the quick way through
    /// an object whose keys come as expected.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "`name` is then a constant")]
    pub fn next_if_named(&mut self, name: &str) -> Option<Entry<'a>> {
        if self.is_empty() {
            return None;
        }
        let entry = Entry(self.0.next);
        let Json { tree, index } = entry.0;
        let Node {
            span,
            content: Content::Quoted,
        } = tree.nodes[index]
        else {
            return None;
        };
        if !same_bytes(
            tree.text.as_bytes().get(span.without_quotes())?,
            name.as_bytes(),
        ) {
            return None;
        }
        self.0.next = entry.value().following();
        Some(entry)
    }
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn value(self) -> Json<'a> {
        self.0.tree.json(self.0.index + 1)
    }

    #[inline]
    pub fn member(self) -> Member<'a> {
        let (key, value) = (self.0, self.value());
        let Value::Text(name) = key.value() else {
            unreachable!("the parser takes only text as a key")
        };
        Member { name, key, value }
    }
}

impl<'a> From<Member<'a>> for Entry<'a> {
    fn from(member: Member<'a>) -> Self {
        Self(member.key)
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
        if self.is_empty() {
            return None;
        }
        let item = self.next;
        self.next = item.following();
        Some(item)
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    #[inline]
    fn next(&mut self) -> Option<Member<'a>> {
        if self.is_empty() {
            return None;
        }
        let member = Entry(self.0.next).member();
        self.0.next = member.value.following();
        Some(member)
    }
}
