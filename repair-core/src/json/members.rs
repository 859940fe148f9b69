use std::collections::HashMap;
use std::ops::Deref;
use std::sync::OnceLock;
use std::{fmt, slice, vec};

use super::Ordered;

/// Up to this many members, a search is quicker than an index.
const SEARCHED: usize = 16;

/// The members of an object, in order. Of a repeated key, look-up finds the first.
#[derive(Clone, Default)]
pub(crate) struct Members(Box<Entries>);

#[derive(Clone, Default)]
struct Entries {
    list: Vec<(String, Ordered)>,
    positions: OnceLock<HashMap<String, usize>>,
}

impl Members {
    pub fn get(&self, key: &str) -> Option<&Ordered> {
        Some(&self.0.list[self.position(key)?].1)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Ordered> {
        let position = self.position(key)?;
        Some(&mut self.0.list[position].1)
    }

    /// The member of that name, appended as null if there is none.
    pub fn entry(&mut self, key: &str) -> &mut Ordered {
        let position = self.position(key).unwrap_or_else(|| {
            let Entries { list, positions } = &mut *self.0;
            if let Some(positions) = positions.get_mut() {
                positions.insert(key.to_owned(), list.len());
            }
            list.push((key.to_owned(), Ordered::Null));
            list.len() - 1
        });
        &mut self.0.list[position].1
    }

    pub fn retain(&mut self, keeps: impl Fn(&str) -> bool) {
        self.0.list.retain(|(name, _)| keeps(name));
        self.0.positions.take();
    }

    fn position(&self, key: &str) -> Option<usize> {
        let mut names = self.iter().map(|(name, _)| name);
        if self.len() <= SEARCHED {
            return names.position(|name| name == key);
        }
        let index = || names.cloned().zip(0..self.len()).rev().collect();
        self.0.positions.get_or_init(index).get(key).copied()
    }
}

impl Deref for Members {
    type Target = [(String, Ordered)];

    fn deref(&self) -> &Self::Target {
        &self.0.list
    }
}

impl FromIterator<(String, Ordered)> for Members {
    fn from_iter<I: IntoIterator<Item = (String, Ordered)>>(members: I) -> Self {
        Self(Box::new(Entries {
            list: members.into_iter().collect(),
            positions: OnceLock::new(),
        }))
    }
}

impl IntoIterator for Members {
    type Item = (String, Ordered);
    type IntoIter = vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.list.into_iter()
    }
}

impl<'a> IntoIterator for &'a Members {
    type Item = &'a (String, Ordered);
    type IntoIter = slice::Iter<'a, (String, Ordered)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Members {
    fn eq(&self, other: &Self) -> bool {
        self[..] == other[..]
    }
}

impl Eq for Members {}

impl fmt::Debug for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
