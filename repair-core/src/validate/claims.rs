//! Keeps track of who took which key of an object.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::json::syntax::{Member, Members};

/// One object's keys, shared by its struct, the types flattened into that, and an enum's tag.
#[derive(Clone)]
pub(crate) struct Claims {
    keys: Vec<Cell<KeyUse>>,
    /// Optional fields that found no key.
    vacant: RefCell<Vec<Cow<'static, str>>>,
    closed: Cell<bool>,
    /// Whether an open object lets every unknown key pass, as it does in JSON Schema.
    pub ignores_strays: Cell<bool>,
    /// Whether flattening has begun. From then on, `deny_unknown_fields` of inner types is void.
    flattening: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum KeyUse {
    Free,
    /// A flattened map has it, and as in serde a later struct may have it too.
    Copied,
    Taken,
}

impl Claims {
    pub(super) fn new(members: &Members<'_>) -> Self {
        Self {
            keys: vec![Cell::new(KeyUse::Free); members.len()],
            vacant: RefCell::default(),
            closed: Cell::new(false),
            ignores_strays: Cell::new(false),
            flattening: Cell::new(false),
        }
    }

    /// The members that no field has taken, with their positions.
    pub(super) fn untaken<'a>(
        &self,
        members: Members<'a>,
    ) -> impl Iterator<Item = (usize, Member<'a>)> {
        self.members(members, |claim| claim != KeyUse::Taken)
    }

    /// The members that nobody has.
    pub(super) fn free<'a>(
        &self,
        members: Members<'a>,
    ) -> impl Iterator<Item = (usize, Member<'a>)> {
        self.members(members, |claim| claim == KeyUse::Free)
    }

    fn members<'a>(
        &self,
        members: Members<'a>,
        wanted: fn(KeyUse) -> bool,
    ) -> impl Iterator<Item = (usize, Member<'a>)> {
        let claimed = members.enumerate().zip(&self.keys);
        claimed
            .filter(move |(_, claim)| wanted(claim.get()))
            .map(|(member, _)| member)
    }

    pub(crate) fn count_free(&self) -> usize {
        self.keys
            .iter()
            .filter(|claim| claim.get() == KeyUse::Free)
            .count()
    }

    pub(super) fn take(&self, position: usize) {
        self.keys[position].set(KeyUse::Taken);
    }

    pub(super) fn copy(&self, position: usize) {
        self.keys[position].set(KeyUse::Copied);
    }

    pub(super) fn note_vacant(&self, field: Cow<'static, str>) {
        self.vacant.borrow_mut().push(field);
    }

    pub(super) fn vacant(&self) -> Ref<'_, Vec<Cow<'static, str>>> {
        self.vacant.borrow()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.get()
    }

    pub(super) fn close(&self) {
        self.closed.set(self.closed.get() || !self.flattening.get());
    }

    pub(super) fn begin_flattening(&self) {
        self.flattening.set(true);
    }

    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.keys
            .iter()
            .for_each(|claim| claim.get().hash(&mut hasher));
        hasher.finish()
    }
}
