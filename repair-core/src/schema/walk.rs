//! Visits all nodes of a schema. To follow one path, see `SchemaCursor`.

use super::{Definition, Format, Node, Rule, RuleContext, Schema, Shape};

impl Shape {
    /// The nodes directly below this one. A `Ref` has none.
    pub(crate) fn children(&self) -> Vec<&Node> {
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

    /// The shape inside any `Option`s and newtypes.
    pub(crate) fn behind<'a>(&'a self, definitions: &'a [Definition]) -> &'a Self {
        // `struct Chain(Option<Box<Chain>>)` is wrappers all the way down.
        let mut shape = self;
        let mut hops = 0..definitions.len();
        loop {
            shape = match shape {
                Self::Optional(inner) => &inner.shape,
                Self::Ref(index) if hops.next().is_some() => &definitions[*index].node.shape,
                _ => return shape,
            };
        }
    }

    /// Each element of a list, or each value of a map.
    pub(crate) fn element(&self) -> Option<&Node> {
        match self {
            Self::List(element) | Self::Map { value: element, .. } => Some(element),
            _ => None,
        }
    }
}

impl Schema {
    /// How often each definition is referred to. A cycle has a member with a count above 1.
    pub(crate) fn uses(&self) -> Vec<usize> {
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

    /// Every node of the schema, once.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        let definitions = self.definitions.iter().map(|definition| &definition.node);
        let mut pending: Vec<_> = definitions.chain([&self.root]).collect();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.shape.children());
            Some(node)
        })
    }

    /// Whether some value must stand in the source.
    #[cfg(feature = "extractor")]
    pub(crate) fn has_grounded_value(&self) -> bool {
        let mut rules = self
            .nodes()
            .flat_map(|node| [node.rules.clone(), Rule::of_elements(&node.rules)].concat());
        rules.any(|rule| matches!(rule, Rule::Grounded(_)))
    }

    /// Whether some date must stand in the source.
    pub(crate) fn has_grounded_date(&self) -> bool {
        self.nodes().any(|node| {
            let is_grounded = node
                .rules
                .iter()
                .any(|rule| matches!(rule, Rule::Grounded(_)));
            is_grounded
                && self.rule_context(&node.shape, &node.rules).leaf().1 == Some(Format::Date)
        })
    }

    pub(crate) fn rule_context<'a>(
        &'a self,
        shape: &'a Shape,
        rules: &'a [Rule],
    ) -> RuleContext<'a> {
        RuleContext {
            schema: self,
            shape,
            rules,
        }
    }

    /// The shape that a rule on `shape` applies to.
    pub(crate) fn behind<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        shape.behind(&self.definitions)
    }
}
