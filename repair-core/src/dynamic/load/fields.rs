//! Finds the fields that an expression names, and tests what the grammar requires of their types.

use repair_grammar::{ListCount, Name, Test, TypeOf};

use crate::document::spelling::same_name;
use crate::schema::declaration::{Body, Core, Field, Missing, Record, Style, Type};
use crate::schema::rules::{Computed, Formatted};
use crate::schema::{Family, Format, Moment, Rule, Step};

/// The fields of one record, and of the types that it reaches.
#[derive(Clone, Copy)]
pub(super) struct FieldTypes<'d> {
    pub record: &'d Record,
    pub types: &'d [Type],
}

/// One field on a path.
#[derive(Clone, Copy)]
struct Found<'d> {
    index: usize,
    field: &'d Field,
    core: Core<'d>,
    /// What is inside its lists and maps, or else `core`.
    innermost: Core<'d>,
    lists: u8,
    lists_above: u8,
}

impl Found<'_> {
    fn row_family(self) -> Family {
        let format = Rule::of_elements(&self.field.rules)
            .iter()
            .find_map(Formatted::of);
        format.map_or(self.innermost.spelled_family(), Format::family)
    }
}

/// Whether a field may have no value.
pub(super) fn may_be_null(field: &Field, types: &[Type]) -> bool {
    field.missing == Missing::Omitted
        || field.missing == Missing::Default("null".to_owned())
        || Core::of(&field.form, &[], types).is_optional
}

impl<'d> FieldTypes<'d> {
    /// The steps of a path that is known to exist.
    pub fn steps(self, path: &[Name], is_in_row: bool) -> Vec<Step> {
        let step = |found: Found<'_>| Step {
            index: found.index,
            wire: Some(found.field.name.as_str().into()),
            family: if is_in_row {
                found.row_family()
            } else {
                found.core.spelled_family()
            },
            repeated: found.lists_above > 0,
            lists: if is_in_row { found.lists } else { 0 },
            computed: Computed::formula(&found.field.rules).is_some(),
        };
        self.along(path).into_iter().map(step).collect()
    }

    /// The variant of the enum at `path` that Rust would call `name`, as `PaidInFull` for `paid_in_full`.
    pub fn variant(self, path: &[Name], name: &str) -> Option<&'d str> {
        let variants = self.variants(path)?;
        let exact = variants.iter().find(|variant| **variant == name);
        let mut alike = variants.iter().filter(|variant| same_name(variant, name));
        exact
            .or_else(|| alike.next().filter(|_| alike.next().is_none()))
            .copied()
    }

    pub fn passes(self, test: &Test<'_>) -> bool {
        match test {
            Test::Exists(path) => self.last(path).is_some(),
            Test::IsVisible(_) => true,
            Test::MayBeNull(path) => self.along(path).iter().any(|found| {
                may_be_null(found.field, self.types)
                    || found.core.levels(self.types).any(|level| level.is_optional)
            }),
            Test::TellsByPresence(path) => self
                .last(path)
                .is_some_and(|found| may_be_null(found.field, self.types)),
            Test::HasVariant(path, name) => self.variant(path, &name.text).is_some(),
            Test::SpellsVariant(literal, path) => {
                self.variants(path).is_some_and(|all| all.contains(literal))
            }
            Test::SpellsMoment(literal, of) => {
                let formats = [
                    Format::Date,
                    Format::Time,
                    Format::DateTime,
                    Format::LocalDateTime,
                ];
                let mut own = formats
                    .into_iter()
                    .filter(|it| it.family() == self.family(of));
                own.any(|format| Moment::from_iso(literal, format).is_some())
            }
            Test::Among(of, families) => self.family(of).among(families),
            Test::Combines(left, operator, right) => self
                .family(left)
                .combined(*operator, self.family(right))
                .is_some(),
            Test::Compares {
                left,
                right,
                needs_order,
            } => {
                self.family(left)
                    .compares_with(self.family(right), *needs_order)
                    && self.variants_of(left) == self.variants_of(right)
            }
            Test::AtLeast(more, fewer) => self.count(*more) >= self.count(*fewer),
            Test::AnyOf(tests) => tests.iter().any(|test| self.passes(test)),
            Test::AllOf(tests) => tests.iter().all(|test| self.passes(test)),
        }
    }

    fn family(self, of: &TypeOf<'_>) -> Family {
        let family = match of {
            TypeOf::Known(family) => Some(*family),
            TypeOf::Field(path) | TypeOf::Whole(path) => {
                self.last(path).map(|found| found.core.spelled_family())
            }
            TypeOf::Row(path) => self.last(path).map(Found::row_family),
            TypeOf::Rust(_) => None,
            TypeOf::Combined(left, operator, right) => {
                self.family(left).combined(*operator, self.family(right))
            }
        };
        family.unwrap_or(Family::Other)
    }

    fn count(self, count: ListCount<'_>) -> u8 {
        match count {
            ListCount::Exactly(count) => count,
            ListCount::Above(path) => self.last(path).map_or(0, |found| found.lists_above),
            ListCount::Through(path) => self
                .last(path)
                .map_or(0, |found| found.lists_above.saturating_add(found.lists)),
        }
    }

    fn variants_of(self, of: &TypeOf<'_>) -> Option<Vec<&'d str>> {
        match of {
            TypeOf::Field(path) | TypeOf::Row(path) | TypeOf::Whole(path) => self.variants(path),
            _ => None,
        }
    }

    fn variants(self, path: &[Name]) -> Option<Vec<&'d str>> {
        match self.last(path)?.innermost.body? {
            Body::Enum(declared) => Some(declared.variants.iter().map(|it| &*it.name).collect()),
            _ => None,
        }
    }

    fn last(self, path: &[Name]) -> Option<Found<'d>> {
        self.along(path).get(path.len().checked_sub(1)?).copied()
    }

    /// The fields of a path, as far as they exist.
    fn along(self, path: &[Name]) -> Vec<Found<'d>> {
        let mut found: Vec<Found<'d>> = Vec::new();
        for name in path {
            let (fields, lists_above) = match found.last() {
                None => (&self.record.fields, 0),
                Some(outer) => match outer.innermost.body {
                    Some(Body::Struct(record)) if record.style == Style::Named => (
                        &record.fields,
                        outer.lists_above.saturating_add(outer.lists),
                    ),
                    _ => break,
                },
            };
            let Some(index) = fields
                .iter()
                .position(|it| it.name == name.text && !it.flatten)
            else {
                break;
            };
            let field = &fields[index];
            let core = Core::of(&field.form, &field.rules, self.types);
            let (lists, innermost) = (0..)
                .zip(core.levels(self.types))
                .last()
                .unwrap_or((0, core));
            found.push(Found {
                index,
                field,
                core,
                innermost,
                lists,
                lists_above,
            });
        }
        found
    }
}
