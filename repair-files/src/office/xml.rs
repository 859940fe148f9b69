//! XML by local names, since the strict and the transitional formats differ in their namespaces.

use std::str::FromStr;

use roxmltree::{Document, Node};

use crate::FileError;

/// The readers recurse once for each level.
const MAX_DEPTH: usize = 256;

/// A DTD is refused, so no entity is expanded or fetched.
pub(super) fn parse(text: &str) -> Result<Document<'_>, FileError> {
    let tree = Document::parse(text)
        .map_err(|cause| FileError::broken(&format!("its XML is not well-formed ({cause})")))?;
    let mut open = Vec::new();
    for node in tree.descendants() {
        while open.last() != node.parent().as_ref() {
            open.pop();
        }
        open.push(node);
        if open.len() > MAX_DEPTH {
            let message = format!("its XML is nested more than {MAX_DEPTH} deep");
            return Err(FileError::too_large(message));
        }
    }
    Ok(tree)
}

pub(super) type Xml<'a> = Node<'a, 'a>;

pub(super) trait Element<'a>: Copy {
    fn name(self) -> &'a str;

    fn attr(self, name: &str) -> Option<&'a str>;

    /// The children of this name.
    fn all(self, name: &str) -> impl Iterator<Item = Xml<'a>>;

    /// The descendants of this name.
    fn all_below(self, name: &str) -> impl Iterator<Item = Xml<'a>>;

    fn child(self, name: &str) -> Option<Xml<'a>> {
        self.all(name).next()
    }

    fn below(self, name: &str) -> Option<Xml<'a>> {
        self.all_below(name).next()
    }

    fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.attr(name)?.trim().parse().ok()
    }

    fn is_set(self, name: &str) -> bool {
        matches!(self.attr(name), Some("1" | "true"))
    }

    /// The `val` of a child, which is how Office Open XML writes most properties.
    fn value_of(self, child: &str) -> Option<&'a str> {
        self.child(child)?.attr("val")
    }

    /// A property that is on by its presence, unless its `val` turns it off.
    fn switch(self, child: &str) -> Option<bool> {
        Some(!matches!(
            self.child(child)?.attr("val"),
            Some("0" | "false" | "off")
        ))
    }
}

impl<'a> Element<'a> for Xml<'a> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn attr(self, name: &str) -> Option<&'a str> {
        let attribute = self
            .attributes()
            .find(|attribute| attribute.name() == name)?;
        Some(attribute.value())
    }

    fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    fn all_below(self, name: &str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.name() == name)
    }
}
