//! The fields that a `check` names, as they are found at compile time.

use crate::schema::{Family, Kind, Shared, Step};

/// A field that a `check` names, as the derive of its own struct describes it.
#[derive(Clone, Copy)]
pub struct NamedField {
    pub kind: Kind,
    /// False when the struct has no field of that name.
    pub found: bool,
    index: usize,
    /// `None` for a flattened field, which has no key.
    wire: Option<&'static str>,
    /// How many lists and maps lie on the way to it.
    lists_above: u8,
    /// What the strings in its list spell, if `each(format = ..)` says.
    elements: Option<Family>,
    computed: bool,
}

impl NamedField {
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
            index,
            wire,
            lists_above: 0,
            elements: None,
            computed: false,
        }
    }

    #[must_use]
    pub const fn computed(self) -> Self {
        Self {
            computed: true,
            ..self
        }
    }

    #[must_use]
    pub const fn with_elements(self, family: Family) -> Self {
        Self {
            elements: Some(family),
            ..self
        }
    }

    pub const fn key(self) -> Option<Shared<str>> {
        match self.wire {
            Some(wire) => Some(Shared::Constant(wire)),
            None => None,
        }
    }

    pub const fn step(self, is_in_row: bool) -> Step {
        Step {
            index: self.index,
            wire: self.key(),
            family: if is_in_row {
                self.row_family()
            } else {
                self.kind.family
            },
            repeated: self.lists_above > 0,
            lists: if is_in_row { self.kind.lists() } else { 0 },
            computed: self.computed,
        }
    }

    pub const fn is_visible(self) -> bool {
        !self.kind.innermost().opaque
    }

    /// Its family outside any aggregate. This and the next two are `Unknown` where a check could not use
    /// the field, which is reported on its own.
    pub const fn family(self) -> Family {
        if self.lists_above > 0 {
            return Family::Unknown;
        }
        self.whole_family()
    }

    /// Its family in one row, where a list stays a list.
    pub const fn whole_family(self) -> Family {
        if self.kind.opaque {
            return Family::Unknown;
        }
        self.kind.family
    }

    /// Its family in one row, where a list stands for each of its elements.
    pub const fn row_family(self) -> Family {
        match self.elements {
            _ if !self.is_visible() => Family::Unknown,
            Some(family) if !self.kind.innermost().is_cited() => family,
            _ => self.kind.innermost().family,
        }
    }

    /// `None` after a mistake that is reported on its own.
    pub const fn lists_above(self) -> Option<u8> {
        match self.kind.family {
            Family::Unknown => None,
            _ => Some(self.lists_above),
        }
    }

    /// Those above it, and those that it is itself.
    pub const fn lists_through(self) -> Option<u8> {
        match self.lists_above() {
            Some(above) => Some(above + self.kind.lists()),
            None => None,
        }
    }

    /// This field when `rest` of the path is empty, and otherwise the one it leads to.
    #[must_use]
    pub const fn or_below(self, rest: &[u64], below: Self) -> Self {
        if rest.is_empty() {
            return self;
        }
        Self {
            lists_above: below.lists_above + self.kind.lists(),
            ..below
        }
    }
}

/// Compares two counts of lists. One that is not known passes.
pub const fn at_least(more: Option<u8>, fewer: Option<u8>) -> bool {
    match (more, fewer) {
        (Some(more), Some(fewer)) => more >= fewer,
        _ => true,
    }
}

/// The members of a type that has no fields.
pub struct NoMembers(NamedField);

impl NoMembers {
    pub(crate) const NONE: Self = Self(NamedField::NONE);
    pub(super) const UNKNOWN: Self = Self(NamedField::UNKNOWN);

    pub const fn find(&self, _path: &[u64]) -> NamedField {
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
