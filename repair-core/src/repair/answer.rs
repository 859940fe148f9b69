//! The answer as a tree that can be looked into and patched.

use crate::issue::{Path, Segment};
use crate::json::Ordered;

pub(super) fn at<'a>(root: &'a Ordered, path: &Path) -> Option<&'a Ordered> {
    path.segments()
        .try_fold(root, |value, segment| match (value, segment) {
            (Ordered::List(items), Segment::Index(index)) => items.get(index),
            (_, Segment::Key(key)) => value.get(key),
            _ => None,
        })
}

/// Sets the value at `path`, which may be a new key or the position after a list's end.
pub(super) fn put(root: &mut Ordered, path: &Path, new: Ordered) -> Option<()> {
    let mut segments = path.segments();
    let last = segments.next_back()?;
    let parent = segments.try_fold(root, |value, segment| match (value, segment) {
        (Ordered::List(items), Segment::Index(index)) => items.get_mut(index),
        (Ordered::Object(members), Segment::Key(key)) => members.get_mut(key),
        _ => None,
    })?;
    match (parent, last) {
        (Ordered::List(items), Segment::Index(index)) if index == items.len() => items.push(new),
        (Ordered::List(items), Segment::Index(index)) => *items.get_mut(index)? = new,
        (object @ Ordered::Object(_), Segment::Key(key)) => object.set(key, new),
        _ => return None,
    }
    Some(())
}

/// The paths from the root down to `path`, both included.
pub(super) fn ancestry(path: &Path) -> Vec<Path> {
    let mut paths = vec![Path::root()];
    let mut current = Path::root();
    for segment in path.segments() {
        current = match segment {
            Segment::Key(key) => current.key(key.to_owned()),
            Segment::Index(index) => current.index(index),
        };
        paths.push(current.clone());
    }
    paths
}

/// The path without its indexes, which survives elements being added, dropped or moved.
pub(super) fn column(path: &Path) -> Path {
    path.segments()
        .fold(Path::root(), |column, segment| match segment {
            Segment::Key(key) => column.key(key.to_owned()),
            Segment::Index(_) => column,
        })
}

pub(super) fn is_element(path: &Path) -> bool {
    matches!(path.segments().next_back(), Some(Segment::Index(_)))
}
