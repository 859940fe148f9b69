//! Ways through a schema's nodes.

use super::{Node, Schema, Shape};

impl Shape {
    /// The nodes directly below this one. A `Ref` has none.
    pub(super) fn children(&self) -> Vec<&Node> {
        match self {
            Self::Optional(inner) | Self::List(inner) => vec![inner],
            Self::Tuple(nodes) | Self::Union(nodes) => nodes.iter().collect(),
            Self::Map { key, value } => vec![key, value],
            Self::Object(object) => {
                let properties = object.properties.iter().map(|property| &property.node);
                properties.chain(object.rest.as_deref()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Schema {
    /// How often each definition is referred to. A cycle has a member with a count above 1.
    pub(super) fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.definitions.len()];
        let mut pending = vec![&self.root];
        while let Some(node) = pending.pop() {
            if let Shape::Ref(index) = node.shape {
                uses[index] += 1;
                if uses[index] == 1 {
                    pending.push(&self.definitions[index].node);
                }
            }
            pending.extend(node.shape.children());
        }
        uses
    }

    /// The shape that a rule on `shape` applies to.
    pub(super) fn behind<'a>(&'a self, mut shape: &'a Shape) -> &'a Shape {
        // `struct Chain(Option<Box<Chain>>)` has nothing behind it.
        let mut hops = 0..self.definitions.len();
        loop {
            shape = match shape {
                Shape::Optional(inner) => &inner.shape,
                Shape::Ref(index) if hops.next().is_some() => &self.definitions[*index].node.shape,
                _ => return shape,
            };
        }
    }
}
