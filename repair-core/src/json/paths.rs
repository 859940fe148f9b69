//! Ways into a value by path.

use std::collections::HashSet;

use super::Ordered;
use crate::issue::{Path, Segment};

impl Ordered {
    pub(crate) fn at(&self, path: &Path) -> Option<&Self> {
        path.segments()
            .try_fold(self, |value, segment| match (value, segment) {
                (Self::List(items), Segment::Index(index)) => items.get(index),
                (_, Segment::Key(key)) => value.get(key),
                _ => None,
            })
    }

    fn at_mut(&mut self, path: &Path) -> Option<&mut Self> {
        path.segments()
            .try_fold(self, |value, segment| match (value, segment) {
                (Self::List(items), Segment::Index(index)) => items.get_mut(index),
                (Self::Object(members), Segment::Key(key)) => members.get_mut(key),
                _ => None,
            })
    }

    /// Removes the members of objects at these paths.
    pub(crate) fn remove(&mut self, paths: &HashSet<&Path>) {
        let parents: HashSet<_> = paths.iter().map(|path| path.parent()).collect();
        for parent in parents {
            if let Some(Self::Object(members)) = self.at_mut(parent) {
                members.retain(|key| !paths.contains(&parent.key(key.to_owned())));
            }
        }
    }

    /// Sets the value at `path`, which may be a new key or the position after a list's end.
    pub(crate) fn put(&mut self, path: &Path, new: Self) -> Option<()> {
        match (self.at_mut(path.parent())?, path.segments().next_back()) {
            (root, None) => *root = new,
            (Self::List(items), Some(Segment::Index(at))) if at == items.len() => items.push(new),
            (Self::List(items), Some(Segment::Index(at))) => *items.get_mut(at)? = new,
            (Self::Object(members), Some(Segment::Key(key))) => *members.entry(key) = new,
            _ => return None,
        }
        Some(())
    }

    /// The elements or members of this value, which stands at `path`, each with its own path.
    pub(crate) fn children<'a>(&'a self, path: &Path) -> impl Iterator<Item = (Path, &'a Self)> {
        let (items, members): (&[_], &[_]) = match self {
            Self::List(items) => (items, &[]),
            Self::Object(members) => (&[], members),
            _ => (&[], &[]),
        };
        let items = items.iter().enumerate();
        (items.map(|(index, item)| (path.index(index), item)))
            .chain((members.iter()).map(|(key, member)| (path.key(key.clone()), member)))
    }

    /// Visits each boolean, number and text in this value, which stands at `path`.
    pub(crate) fn for_each_scalar<'a>(&'a self, path: Path, visit: &mut dyn FnMut(Path, &'a Self)) {
        match self {
            Self::Null => {}
            Self::List(_) | Self::Object(_) => {
                for (path, child) in self.children(&path) {
                    child.for_each_scalar(path, visit);
                }
            }
            _ => visit(path, self),
        }
    }
}
