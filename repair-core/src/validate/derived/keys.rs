//! Keeps track of who took which key of an object, and deals with the keys that nobody took.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::issue::{Code, quoted};
use crate::spelling::nearly_spells;
use crate::syntax::{Member, Members};
use crate::validate::place::Place;
use crate::validate::reader::Reader;

/// One object's keys, shared by its struct, the types flattened into that, and an enum's tag.
#[derive(Clone)]
pub(in crate::validate) struct Claims {
    keys: Vec<Cell<Claim>>,
    /// Optional fields that found no key.
    vacant: RefCell<Vec<&'static str>>,
    closed: Cell<bool>,
    /// Whether flattening has begun. From then on, `deny_unknown_fields` of inner types is void.
    flattening: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Claim {
    Free,
    /// A flattened map has it, and as in serde a later struct may have it too.
    Copied,
    Taken,
}

impl Claims {
    pub(super) fn new(members: &Members<'_>) -> Self {
        Self {
            keys: vec![Cell::new(Claim::Free); members.len()],
            vacant: RefCell::default(),
            closed: Cell::new(false),
            flattening: Cell::new(false),
        }
    }

    /// The members that no field has taken, with their positions.
    pub(in crate::validate) fn untaken<'a>(
        &self,
        members: Members<'a>,
    ) -> impl Iterator<Item = (usize, Member<'a>)> {
        self.members(members, |claim| claim != Claim::Taken)
    }

    /// The members that nobody has.
    pub(super) fn free<'a>(
        &self,
        members: Members<'a>,
    ) -> impl Iterator<Item = (usize, Member<'a>)> {
        self.members(members, |claim| claim == Claim::Free)
    }

    fn members<'a>(
        &self,
        members: Members<'a>,
        wanted: fn(Claim) -> bool,
    ) -> impl Iterator<Item = (usize, Member<'a>)> {
        let claimed = members.enumerate().zip(&self.keys);
        claimed
            .filter(move |(_, claim)| wanted(claim.get()))
            .map(|(member, _)| member)
    }

    pub(in crate::validate) fn count_free(&self) -> usize {
        self.keys
            .iter()
            .filter(|claim| claim.get() == Claim::Free)
            .count()
    }

    pub(super) fn take(&self, position: usize) {
        self.keys[position].set(Claim::Taken);
    }

    pub(in crate::validate) fn copy(&self, position: usize) {
        self.keys[position].set(Claim::Copied);
    }

    pub(super) fn note_vacant(&self, field: &'static str) {
        self.vacant.borrow_mut().push(field);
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

    /// Drops the keys that nobody has, or reports them where dropping could lose the answer.
    pub(super) fn settle(&self, members: Members<'_>, at: &Place<'_>, reader: &mut Reader<'_>) {
        let none_known = self.count_free() == self.keys.len();
        reader.tally.unknown_keys = (at.depth(), self.count_free());
        let vacant = self.vacant.borrow();
        for (_, member) in self.free(members) {
            let meant = vacant
                .iter()
                .find(|field| nearly_spells(member.name, field));
            if meant.is_none() && !none_known && !self.closed.get() {
                reader.drop_member(member, at);
                continue;
            }
            reader.refuse(
                member.key,
                &at.map_key(member.name),
                Code::UnknownField,
                || match meant {
                    Some(field) => {
                        format!("is not in the schema; the key is spelled {}", quoted(field))
                    }
                    None => "is not in the schema; use only the schema's keys".to_owned(),
                },
            );
        }
    }
}

/// Deals with a key that stands a second time, and tells whether its value is still certain.
pub(super) fn settle_repeat(
    first: Member<'_>,
    second: Member<'_>,
    wire: &'static str,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> bool {
    let certain = reader.may_mend() && first.value.same_as(second.value);
    if certain {
        reader.drop_member(second, at);
    } else {
        reader.refuse(
            second.value,
            &at.field(wire, &[]),
            Code::DuplicateKey,
            || "must be given only once",
        );
    }
    certain
}
