use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::excerpt;

/// The keys and indexes from the root of a reply to one value. Keys are as the JSON spells them.
///
/// It displays as `line_items.0.sku`, or `root` when empty, and converts from that form. It
/// serializes as a list of keys and indexes, so that a key with a dot in it survives.
// Paths share their prefixes: many issues under one long key cost no more than under a short one.
#[derive(Clone, Default)]
pub struct Path(Option<Arc<PathNode>>);

struct PathNode {
    parent: Path,
    segment: OwnedSegment,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OwnedSegment {
    Key(Cow<'static, str>),
    Index(usize),
}

/// One step of a [`Path`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Segment<'a> {
    /// A key of an object.
    Key(&'a str),
    /// A position in a list, from 0.
    Index(usize),
}

impl Path {
    /// The path of the whole reply.
    pub const fn root() -> Self {
        Self(None)
    }

    /// The path of a key in the object at this path.
    #[must_use]
    pub fn key(&self, key: impl Into<Cow<'static, str>>) -> Self {
        self.child(OwnedSegment::Key(key.into()))
    }

    /// The path of an element of the list at this path.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        self.child(OwnedSegment::Index(index))
    }

    /// Whether this is the path of the whole reply.
    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// The keys and indexes, from the root down.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = Segment<'_>> + ExactSizeIterator {
        self.segments_from_leaf()
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
    }

    /// Whether this path is `prefix` or lies below it.
    pub fn starts_with(&self, prefix: &Self) -> bool {
        let extra = self
            .segments_from_leaf()
            .count()
            .checked_sub(prefix.segments_from_leaf().count());
        extra.is_some_and(|extra| {
            self.segments_from_leaf()
                .skip(extra)
                .eq(prefix.segments_from_leaf())
        })
    }

    pub(crate) fn join(&self, below: &Self) -> Self {
        if self.is_root() {
            return below.clone();
        }
        below
            .segments()
            .fold(self.clone(), |path, segment| match segment {
                Segment::Key(key) => path.key(key.to_owned()),
                Segment::Index(index) => path.index(index),
            })
    }

    /// For a path into a list at the root: the element's index, and the path within that element.
    #[cfg(feature = "extractor")]
    pub(crate) fn split_first_index(&self) -> Option<(usize, Self)> {
        let mut segments = self.segments();
        let Segment::Index(first) = segments.next()? else {
            return None;
        };
        let within = segments.fold(Self::root(), |path, segment| match segment {
            Segment::Key(key) => path.key(key.to_owned()),
            Segment::Index(index) => path.index(index),
        });
        Some((first, within))
    }

    /// The path of the list or object that holds this value. The root is its own parent.
    pub(crate) fn parent(&self) -> &Self {
        self.0.as_ref().map_or(self, |node| &node.parent)
    }

    /// This path, and each one above it up to the root.
    pub(crate) fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |path| Some(&path.0.as_ref()?.parent))
    }

    /// The innermost list element that holds this value, or the value itself if it is an element.
    pub(crate) fn element(&self) -> Option<&Self> {
        self.ancestry().find(|path| path.is_element())
    }

    /// The outermost list that holds this value, or else this path. The result has no index, so it
    /// stays the same when elements are added or dropped.
    pub(crate) fn outside_lists(&self) -> &Self {
        let outermost = self.ancestry().filter(|path| path.is_element()).last();
        outermost.map_or(self, Self::parent)
    }

    /// The path without its indexes, which the same field of every element shares.
    pub(crate) fn column(&self) -> Self {
        let outside = self.outside_lists();
        let inside = self.segments().skip(outside.segments_from_leaf().count());
        inside.fold(outside.clone(), |column, segment| match segment {
            Segment::Key(key) => column.key(key.to_owned()),
            Segment::Index(_) => column,
        })
    }

    fn is_element(&self) -> bool {
        matches!(self.segments_from_leaf().next(), Some(Segment::Index(_)))
    }

    fn child(&self, segment: OwnedSegment) -> Self {
        let parent = self.clone();
        Self(Some(Arc::new(PathNode { parent, segment })))
    }

    fn segments_from_leaf(&self) -> impl Iterator<Item = Segment<'_>> {
        let nodes = std::iter::successors(self.0.as_deref(), |node| node.parent.0.as_deref());
        nodes.map(|node| match &node.segment {
            OwnedSegment::Key(key) => Segment::Key(key),
            OwnedSegment::Index(index) => Segment::Index(*index),
        })
    }
}

// A stored path can be of any length, and the default drop would recurse once for each step.
impl Drop for PathNode {
    fn drop(&mut self) {
        let mut next = self.parent.0.take();
        while let Some(mut node) = next.and_then(Arc::into_inner) {
            next = node.parent.0.take();
        }
    }
}

impl From<&str> for Path {
    fn from(dotted: &str) -> Self {
        if matches!(dotted, "" | "root") {
            return Self::root();
        }
        dotted
            .split('.')
            .fold(Self::root(), |path, part| match part.parse() {
                Ok(index) if usize::to_string(&index) == part => path.index(index),
                _ => path.key(part.to_owned()),
            })
    }
}

impl From<String> for Path {
    fn from(dotted: String) -> Self {
        dotted.as_str().into()
    }
}

impl From<&Path> for Path {
    fn from(path: &Path) -> Self {
        path.clone()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return f.pad("root");
        }
        let parts = self.segments().map(|segment| match segment {
            Segment::Key(key) => excerpt(key),
            Segment::Index(index) => index.to_string(),
        });
        f.pad(&parts.collect::<Vec<_>>().join("."))
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.segments_from_leaf().eq(other.segments_from_leaf())
    }
}

impl Eq for Path {}

/// Compares with the displayed form.
impl PartialEq<str> for Path {
    fn eq(&self, dotted: &str) -> bool {
        self.to_string().as_str() == dotted
    }
}

/// Compares with the displayed form.
impl PartialEq<&str> for Path {
    fn eq(&self, dotted: &&str) -> bool {
        self == *dotted
    }
}

impl PartialOrd for Path {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Path {
    fn cmp(&self, other: &Self) -> Ordering {
        self.segments().cmp(other.segments())
    }
}

impl Hash for Path {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.segments_from_leaf()
            .for_each(|segment| segment.hash(state));
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.segments())
    }
}

impl<'de> Deserialize<'de> for Path {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let segments = Vec::<OwnedSegment>::deserialize(deserializer)?;
        Ok(segments
            .into_iter()
            .fold(Self::root(), |path, segment| path.child(segment)))
    }
}
