//! Takes values at some paths from a reply, be it a map of dotted paths or a whole record.

use super::Ordered;
use crate::issue::{Mend, MendKind, Path, Segment};

/// A record after a reply was merged into it.
pub(crate) struct Merged {
    pub record: Ordered,
    pub changed: Vec<Path>,
    /// One for each value that lay outside the open paths.
    pub dropped: Vec<Mend>,
}

impl Ordered {
    /// This record with the reply's values at and below the `open` paths.
    pub(crate) fn merged(&self, reply: &Self, open: &[Path]) -> Merged {
        let (open, mut offered) = (Open(open), Vec::new());
        open.collect(self, Path::root(), reply, &mut offered);
        // Elements can only be added in order.
        offered.sort_by(|(a, _), (b, _)| a.cmp(b));

        let mut record = self.clone();
        let (mut changed, mut dropped) = (Vec::new(), Vec::new());
        for (path, value) in offered {
            if record.at(&path) == Some(value) {
                continue;
            }
            if open.allows(&path) && record.put(&path, value.clone()).is_some() {
                changed.push(path);
            } else {
                dropped.push(Mend::new(path, MendKind::DroppedKey, value.to_string(), ""));
            }
        }
        Merged {
            record,
            changed,
            dropped,
        }
    }

    /// The value at a path of this reply, whose keys may each stand for several steps. A null on
    /// the way stands for all below it.
    pub(crate) fn offered(&self, path: &[Segment<'_>]) -> Option<&Self> {
        match (self, path) {
            (_, []) => Some(self),
            (Self::List(items), [Segment::Index(index), rest @ ..]) => {
                items.get(*index)?.offered(rest)
            }
            (Self::Object(members), _) => members.iter().find_map(|(key, member)| {
                let steps = Path::from(key.as_str());
                let rest = path.strip_prefix(&steps.segments().collect::<Vec<_>>()[..])?;
                match member {
                    Self::Null if !steps.is_root() => Some(member),
                    _ => member.offered(rest),
                }
            }),
            _ => None,
        }
    }
}

struct Open<'a>(&'a [Path]);

impl Open<'_> {
    fn allows(&self, path: &Path) -> bool {
        self.0.iter().any(|allowed| path.starts_with(allowed))
    }

    fn collect<'a>(
        &self,
        record: &Ordered,
        path: Path,
        value: &'a Ordered,
        offered: &mut Vec<(Path, &'a Ordered)>,
    ) {
        let leads_on = (self.0.iter()).any(|to| *to != path && to.starts_with(&path));
        match (value, record.at(&path)) {
            (Ordered::Object(members), old) if leads_on || names_positions(members, old) => {
                for (key, value) in members {
                    self.collect(record, path.join(&key.as_str().into()), value, offered);
                }
            }
            (Ordered::List(new), Some(Ordered::List(old)))
                if leads_on && new.len() == old.len() =>
            {
                for ((path, new), old) in value.children(&path).zip(old) {
                    if self.allows(&path) || self.is_same_element(&path, new, old) {
                        self.collect(record, path, new, offered);
                    }
                }
            }
            _ => offered.push((path, value)),
        }
    }

    /// In a list that was written again in another order, a position would give a neighbour's value.
    fn is_same_element(&self, path: &Path, new: &Ordered, old: &Ordered) -> bool {
        let Ordered::Object(members) = old else {
            return true;
        };
        let unasked = members
            .iter()
            .filter(|(key, _)| !self.allows(&path.key(key.clone())));
        let (same, other): (Vec<_>, Vec<_>) =
            unasked.partition(|(key, value)| new.get(key) == Some(value));
        same.len() > other.len() || other.is_empty()
    }
}

/// Whether this is a patch to a list, written as `{"17": …}`.
fn names_positions(members: &[(String, Ordered)], old: Option<&Ordered>) -> bool {
    let is_position =
        |key: &str| matches!(Path::from(key).segments().next(), Some(Segment::Index(_)));
    matches!(old, Some(Ordered::List(_))) && members.iter().all(|(key, _)| is_position(key))
}
