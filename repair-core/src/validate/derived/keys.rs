//! Deals with the keys of an object that nobody took, or that stand twice.

use crate::document::spelling::nearly_spells;
use crate::issue::{Code, quoted};
use crate::json::syntax::{Member, Members};
use crate::validate::claims::Claims;
use crate::validate::place::Place;
use crate::validate::reader::Reader;

impl Claims {
    /// Drops the keys that nobody has, or reports them where dropping could lose the answer.
    pub(super) fn settle(&self, members: Members<'_>, at: &Place<'_>, reader: &mut Reader<'_>) {
        let none_known = self.count_free() == members.len();
        let are_ignored = self.ignores_strays.get() && !self.is_closed();
        reader.tally.unknown_keys = (at.depth(), if are_ignored { 0 } else { self.count_free() });
        let vacant = self.vacant();
        for (_, member) in self.free(members) {
            let meant = vacant
                .iter()
                .find(|field| nearly_spells(member.name, field));
            if are_ignored || (meant.is_none() && !none_known && !self.is_closed()) {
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
    wire: &str,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> bool {
    let certain = reader.may_mend() && first.value.same_as(second.value);
    if certain {
        reader.drop_member(second, at);
    } else {
        reader.refuse(
            second.value,
            &at.key(wire, &[]),
            Code::DuplicateKey,
            || "must be given only once",
        );
    }
    certain
}

/// The position of the one candidate that passes, and `None` when there are two.
pub(super) fn only<T>(candidates: &[T], passes: impl Fn(&T) -> bool) -> Option<usize> {
    let mut passing = candidates
        .iter()
        .enumerate()
        .filter(|(_, candidate)| passes(candidate));
    passing
        .next()
        .filter(|_| passing.next().is_none())
        .map(|(index, _)| index)
}
