//! A record whose rows have keys, which stay with them while other rows come and go.
//!
//! A row of the letter's record has its position there as its key.

use crate::issue::{Path, Segment};
use crate::json::Ordered;

/// An edit creates the objects on its path, and writing a record recurses through them.
const MAX_DEPTH: usize = 128;

/// Where the keys begin that are chosen here, past those of the letter's rows and of a page's.
const FIRST_OWN_KEY: usize = 1 << 31;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum KeyedValue {
    Scalar(Ordered),
    Object(Vec<(String, KeyedValue)>),
    List(Vec<KeyedRow>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct KeyedRow {
    pub key: usize,
    /// A removed row keeps its place and its edits, so that it can come back.
    pub is_removed: bool,
    pub value: KeyedValue,
}

/// What the numbers in a path are.
#[derive(Clone, Copy)]
pub(super) enum RowsBy {
    Position,
    Key,
}

impl From<&Ordered> for KeyedValue {
    fn from(value: &Ordered) -> Self {
        match value {
            Ordered::Object(members) => {
                let members = members.iter().map(|(name, it)| (name.clone(), it.into()));
                Self::Object(members.collect())
            }
            Ordered::List(rows) => {
                let rows = rows.iter().enumerate();
                Self::List(
                    rows.map(|(key, it)| KeyedRow::new(key, it.into()))
                        .collect(),
                )
            }
            scalar => Self::Scalar(scalar.clone()),
        }
    }
}

impl KeyedRow {
    fn new(key: usize, value: KeyedValue) -> Self {
        let is_removed = false;
        Self {
            key,
            is_removed,
            value,
        }
    }
}

impl KeyedValue {
    const NULL: Self = Self::Scalar(Ordered::Null);

    /// The value without its removed rows.
    pub fn to_ordered(&self) -> Ordered {
        match self {
            Self::Scalar(value) => value.clone(),
            Self::Object(members) => {
                Ordered::object(members.iter().map(|(name, it)| (name, it.to_ordered())))
            }
            Self::List(_) => Ordered::list(self.live_rows().map(|row| row.value.to_ordered())),
        }
    }

    /// Its rows, removed ones included, if it is a list.
    pub fn rows(&self) -> &[KeyedRow] {
        match self {
            Self::List(rows) => rows,
            _ => &[],
        }
    }

    pub fn live_rows(&self) -> impl Iterator<Item = &KeyedRow> {
        self.rows().iter().filter(|row| !row.is_removed)
    }

    /// Whether a row was added to this list, or removed from it.
    pub fn has_moved_rows(&self) -> bool {
        let mut rows = self.rows().iter().enumerate();
        rows.any(|(position, row)| row.is_removed || row.key != position)
    }

    pub fn member(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.iter().find(|it| it.0 == key).map(|it| &it.1),
            _ => None,
        }
    }

    /// The value at a path of keys, unless its row is removed.
    pub fn at(&self, path: &Path) -> Option<&Self> {
        let mut segments = path.segments();
        segments.try_fold(self, |value, segment| match segment {
            Segment::Key(key) => value.member(key),
            Segment::Index(key) => Some(&value.live_rows().find(|row| row.key == key)?.value),
        })
    }

    /// Whether every row on a path of keys is there. Its fields need not be.
    pub fn has_rows_of(&self, path: &Path) -> bool {
        path.element().is_none_or(|row| self.at(row).is_some())
    }

    /// A path of positions as one of keys.
    pub fn keyed(&self, path: &Path) -> Path {
        let mut value = Some(self);
        path.segments()
            .fold(Path::root(), |keyed, segment| match segment {
                Segment::Key(key) => {
                    value = value.and_then(|it| it.member(key));
                    keyed.key(key.to_owned())
                }
                Segment::Index(position) => {
                    let row = value.and_then(|it| it.live_rows().nth(position));
                    value = row.map(|row| &row.value);
                    keyed.index(row.map_or(position, |row| row.key))
                }
            })
    }

    /// Visits this value, which stands at `path`, and each one within it that is not removed.
    pub fn visit<'a>(&'a self, path: &Path, visit: &mut dyn FnMut(&Path, &'a Self)) {
        visit(path, self);
        if let Self::Object(members) = self {
            for (name, member) in members {
                member.visit(&path.key(name.clone()), visit);
            }
        }
        for row in self.live_rows() {
            row.value.visit(&path.index(row.key), visit);
        }
    }

    /// Sets a value, and creates what is missing on the way. A removed row on the way comes back.
    pub fn set(&mut self, path: &Path, by: RowsBy, value: &Ordered) -> Option<()> {
        *self.slot(path, by)? = value.into();
        Some(())
    }

    /// Adds a row before the one at this position, or after the last.
    pub fn insert_at(&mut self, list: &Path, position: usize, value: &Ordered) -> Option<()> {
        let rows = self.slot(list, RowsBy::Position)?.as_list()?;
        let live = (0..rows.len()).filter(|&at| !rows[at].is_removed);
        let at = live.chain([rows.len()]).nth(position)?;
        rows.insert(at, KeyedRow::new(FIRST_OWN_KEY + rows.len(), value.into()));
        Some(())
    }

    /// Adds a row before the one whose key is `before`, or else after the last. If the list has a
    /// row of this key, that comes back instead.
    pub fn insert(
        &mut self,
        list: &Path,
        key: usize,
        before: Option<usize>,
        value: &Ordered,
    ) -> Option<()> {
        let rows = self.slot(list, RowsBy::Key)?.as_list()?;
        match rows.iter_mut().find(|row| row.key == key) {
            Some(row) => row.is_removed = false,
            None => {
                let at = rows.iter().position(|row| Some(row.key) == before);
                rows.insert(at.unwrap_or(rows.len()), KeyedRow::new(key, value.into()));
            }
        }
        Some(())
    }

    /// Removes a row or a key. `None` if there is no such row.
    pub fn remove(&mut self, path: &Path, by: RowsBy) -> Option<()> {
        match (
            self.existing(path.parent(), by),
            path.segments().next_back()?,
        ) {
            (Some(Self::Object(members)), Segment::Key(key)) => members.retain(|it| it.0 != key),
            (_, Segment::Key(_)) => {}
            (Some(Self::List(rows)), Segment::Index(at)) => {
                row_mut(rows, at, by)?.is_removed = true;
            }
            (_, Segment::Index(_)) => return None,
        }
        Some(())
    }

    /// Brings back the row at a path of keys.
    pub fn revive(&mut self, row: &Path) {
        if self.existing(row, RowsBy::Key).is_some() {
            self.slot(row, RowsBy::Key);
        }
    }

    fn existing(&mut self, path: &Path, by: RowsBy) -> Option<&mut Self> {
        let mut segments = path.segments();
        segments.try_fold(self, |value, segment| match (value, segment) {
            (Self::Object(members), Segment::Key(key)) => {
                Some(&mut members.iter_mut().find(|it| it.0 == key)?.1)
            }
            (Self::List(rows), Segment::Index(at)) => Some(&mut row_mut(rows, at, by)?.value),
            _ => None,
        })
    }

    /// The value at `path`, created as null if it is a missing key, or the row after a list's last.
    fn slot(&mut self, path: &Path, by: RowsBy) -> Option<&mut Self> {
        let mut segments = Some(path.segments()).filter(|all| all.len() <= MAX_DEPTH)?;
        segments.try_fold(self, |value, segment| match segment {
            Segment::Key(key) => {
                let members = value.as_object()?;
                let at = members.iter().position(|it| it.0 == key);
                let at = at.unwrap_or_else(|| {
                    members.push((key.to_owned(), Self::NULL));
                    members.len() - 1
                });
                Some(&mut members[at].1)
            }
            Segment::Index(at) => {
                let rows = value.as_list()?;
                let live = rows.iter().filter(|row| !row.is_removed).count();
                if at == live && row_mut(rows, at, by).is_none() {
                    let key = match by {
                        RowsBy::Position => FIRST_OWN_KEY + rows.len(),
                        RowsBy::Key => at,
                    };
                    rows.push(KeyedRow::new(key, Self::NULL));
                }
                let row = row_mut(rows, at, by)?;
                row.is_removed = false;
                Some(&mut row.value)
            }
        })
    }

    /// A null becomes an object.
    fn as_object(&mut self) -> Option<&mut Vec<(String, Self)>> {
        if matches!(self, Self::Scalar(Ordered::Null)) {
            *self = Self::Object(Vec::new());
        }
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    /// A null becomes a list.
    fn as_list(&mut self) -> Option<&mut Vec<KeyedRow>> {
        if matches!(self, Self::Scalar(Ordered::Null)) {
            *self = Self::List(Vec::new());
        }
        match self {
            Self::List(rows) => Some(rows),
            _ => None,
        }
    }
}

fn row_mut(rows: &mut [KeyedRow], at: usize, by: RowsBy) -> Option<&mut KeyedRow> {
    match by {
        RowsBy::Position => rows.iter_mut().filter(|row| !row.is_removed).nth(at),
        RowsBy::Key => rows.iter_mut().find(|row| row.key == at),
    }
}
