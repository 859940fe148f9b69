//! The fields that a `check` names, as they are found at compile time.

use crate::schema::{Family, Kind, Shared, Step};

/// A field that a `check` names, as the derive of its own struct describes it.
#[derive(Clone, Copy)]
pub struct Member {
    pub kind: Kind,
    /// False when the struct has no field of that name.
    pub found: bool,
    /// Whether the way to it leads through a list.
    pub repeated: bool,
    index: usize,
    /// `None` for a flattened field, which has no key.
    wire: Option<&'static str>,
}

impl Member {
    /// Stands for any field of a type that has a mistake of its own.
    pub const UNKNOWN: Self = Self::new(0, None, Kind::UNKNOWN);
    pub const NONE: Self = Self {
        found: false,
        ..Self::UNKNOWN
    };

    pub const fn new(index: usize, wire: Option<&'static str>, kind: Kind) -> Self {
        Self {
            kind,
            found: true,
            repeated: false,
            index,
            wire,
        }
    }

    pub const fn step(self) -> Step {
        Step {
            index: self.index,
            wire: match self.wire {
                Some(wire) => Some(Shared::Constant(wire)),
                None => None,
            },
            family: self.kind.family,
            repeated: self.repeated,
        }
    }

    /// `Unknown` where a check could not use the field, which is reported on its own.
    pub const fn family(self) -> Family {
        if self.repeated || self.kind.opaque {
            Family::Unknown
        } else {
            self.kind.family
        }
    }

    pub const fn is_single(self) -> bool {
        !self.repeated
    }

    pub const fn has_length(self) -> bool {
        !self.repeated
            && self
                .kind
                .family
                .among(&[Family::Text, Family::List, Family::Map])
    }

    pub const fn can_be_summed(self) -> bool {
        let is_many = self.repeated || self.kind.family.among(&[Family::List, Family::Map]);
        is_many && self.kind.innermost().family.among(&[Family::Number])
    }

    /// This field when `rest` of the path is empty, and otherwise the one it leads to.
    #[must_use]
    pub const fn or_below(self, rest: &[u64], below: Self) -> Self {
        if rest.is_empty() {
            return self;
        }
        Self {
            repeated: below.repeated || self.kind.is_collection(),
            ..below
        }
    }
}

/// The members of a type that has no fields.
pub struct NoMembers(Member);

impl NoMembers {
    pub(crate) const NONE: Self = Self(Member::NONE);
    pub(super) const UNKNOWN: Self = Self(Member::UNKNOWN);

    pub const fn find(&self, _path: &[u64]) -> Member {
        self.0
    }
}

/// What stands for a field's Rust name in the path that `find` takes, since a `const fn` cannot
/// match on strings. The derive computes the same.
pub(super) const fn name_hash(name: &str) -> u64 {
    let (mut hash, mut bytes) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, rest @ ..] = bytes {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        bytes = rest;
    }
    hash
}
