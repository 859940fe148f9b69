//! Ways through a schema's nodes.

use super::{Format, Node, Rule, Schema, Shape};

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

    /// Whether some date must stand in the source.
    pub(crate) fn has_grounded_date(&self) -> bool {
        let definitions = self.definitions.iter().map(|definition| &definition.node);
        let mut pending: Vec<_> = definitions.chain([&self.root]).collect();
        while let Some(node) = pending.pop() {
            let has = |wanted: fn(&Rule) -> bool| node.rules.iter().any(|rule| wanted(rule));
            let is_date = matches!(self.behind(&node.shape), Shape::Text(Some(Format::Date)))
                || has(|rule| matches!(rule, Rule::Format(Format::Date, _)));
            if is_date && has(|rule| matches!(rule, Rule::Grounded)) {
                return true;
            }
            pending.extend(node.shape.children());
        }
        false
    }

    /// The shape that a rule on `shape` applies to.
    pub(crate) fn behind<'a>(&'a self, mut shape: &'a Shape) -> &'a Shape {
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
