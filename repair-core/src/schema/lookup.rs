//! What a schema says of the value at a path.

use super::{Expr, Node, Object, Property, Schema, Shape};
use crate::issue::{Path, Segment};

impl Schema {
    /// The description of the field at `path`.
    pub(crate) fn description_at(&self, path: &Path) -> Option<&str> {
        let mut properties = self.properties_at(path);
        properties.find_map(|property| property.node.description.as_deref())
    }

    pub(crate) fn is_conflict_flag(&self, path: &Path) -> bool {
        self.properties_at(path)
            .any(|one| one.node.is_conflict_flag())
    }

    /// The conflict flags of the object at `path`, and the fields that one of them makes required.
    pub(crate) fn ways_out(&self, path: &Path) -> Vec<Path> {
        let mut ways = Vec::new();
        for object in self.objects_at(path) {
            let flags = || {
                object
                    .properties
                    .iter()
                    .filter(|one| one.node.is_conflict_flag())
            };
            let notes = object.properties.iter().filter(|note| {
                let mut operands = note.required_if.iter().flat_map(Expr::operands);
                operands.any(|one| flags().any(|flag| one.keys == [&*flag.name]))
            });
            ways.extend(flags().chain(notes).map(|one| path.key(one.name.clone())));
        }
        ways
    }

    pub(crate) fn has_conflict_flag(&self) -> bool {
        self.nodes().any(Node::is_conflict_flag)
    }

    /// The keys of the record, or of its elements if it is a list.
    #[cfg(feature = "extractor")]
    pub(crate) fn outermost_keys(&self) -> impl Iterator<Item = &str> {
        let root = Path::root();
        self.keys_at(&root).chain(self.keys_at(&root.index(0)))
    }

    /// The keys of the object at `path`, in their order.
    #[cfg(feature = "extractor")]
    pub(crate) fn keys_at<'s>(&'s self, path: &Path) -> impl Iterator<Item = &'s str> + use<'s> {
        let objects = self.objects_at(path);
        objects.flat_map(|object| object.properties.iter().map(|one| &*one.name))
    }

    /// The field at `path`, in each arm of a union that has it.
    fn properties_at<'s, 'p>(
        &'s self,
        path: &'p Path,
    ) -> impl Iterator<Item = &'s Property> + use<'s, 'p> {
        let last = path.segments().next_back();
        let properties = self
            .objects_at(path.parent())
            .flat_map(|object| &object.properties);
        properties.filter(move |property| last == Some(Segment::Key(&property.name)))
    }

    fn objects_at<'s>(&'s self, path: &Path) -> impl Iterator<Item = &'s Object> + use<'s> {
        let shapes = path
            .segments()
            .fold(self.arms(vec![&self.root.shape]), |shapes, segment| {
                self.arms(
                    shapes
                        .into_iter()
                        .filter_map(|shape| shape.child(segment))
                        .collect(),
                )
            });
        shapes.into_iter().filter_map(|shape| match shape {
            Shape::Object(object) => Some(object),
            _ => None,
        })
    }

    /// The shapes behind these, with each union taken apart.
    fn arms<'s>(&'s self, mut pending: Vec<&'s Shape>) -> Vec<&'s Shape> {
        let mut seen: Vec<&Shape> = Vec::new();
        while let Some(shape) = pending.pop().map(|shape| self.behind(shape)) {
            // An untagged enum may be an arm of itself.
            if !seen.iter().any(|other| std::ptr::eq(*other, shape)) {
                seen.push(shape);
                if let Shape::Union(arms) = shape {
                    pending.extend(arms.iter().map(|arm| &arm.shape));
                }
            }
        }
        seen
    }
}

impl Shape {
    pub(crate) fn child(&self, segment: Segment<'_>) -> Option<&Self> {
        let node = match (self, segment) {
            (Self::List(item), Segment::Index(_)) => item,
            (Self::Tuple(items), Segment::Index(index)) => items.get(index)?,
            (Self::Map { value, .. }, _) => value,
            (Self::Object(object), Segment::Key(key)) => {
                let property = object.properties.iter().find(|one| one.name == key);
                property.map(|one| &one.node).or(object.rest.as_deref())?
            }
            _ => return None,
        };
        Some(&node.shape)
    }
}
