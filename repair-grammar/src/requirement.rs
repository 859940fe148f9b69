//! What an expression needs of the types of its fields, as data that each front end can test.

use crate::constant::Constant;
use crate::expression::Name;
use crate::family::Family;
use crate::operator::Arithmetic;
use crate::token::Span;

pub struct Requirement<'t> {
    pub test: Test<'t>,
    pub span: Span,
    /// The mistake, if the test fails.
    pub message: String,
}

/// A path begins at a field of the record. If there is no such field, that is a mistake already.
pub enum Test<'t> {
    /// The path leads to a field.
    Exists(&'t [Name]),
    /// The Rust value at the path is the one that was read.
    IsVisible(&'t [Name]),
    /// The field, or anything on the way or in its lists, may be null.
    MayBeNull(&'t [Name]),
    /// The field may be null, and so is a condition by being there or not.
    TellsByPresence(&'t [Name]),
    /// The enum at the path has a variant of this Rust name.
    HasVariant(&'t [Name], &'t Name),
    Among(TypeOf<'t>, &'static [Family]),
    /// The type is not [`Family::Unknown`] for lack of an operator that fits.
    Combines(TypeOf<'t>, Arithmetic, TypeOf<'t>),
    Compares {
        left: TypeOf<'t>,
        right: TypeOf<'t>,
        needs_order: bool,
    },
    /// The string is a date or a time of the type.
    SpellsMoment(&'t str, TypeOf<'t>),
    /// The string is the wire name of a variant of the enum at the path.
    SpellsVariant(&'t str, &'t [Name]),
    /// The first count is at least the second.
    AtLeast(ListCount<'t>, ListCount<'t>),
    AnyOf(Vec<Test<'t>>),
    AllOf(Vec<Test<'t>>),
}

#[derive(Clone)]
pub enum TypeOf<'t> {
    Known(Family),
    /// The field itself, which is [`Family::Unknown`] if it lies in a list.
    Field(&'t [Name]),
    /// The field as it is in one row: for a list, its innermost element.
    Row(&'t [Name]),
    /// The field in one row, where a list stays a list.
    Whole(&'t [Name]),
    Rust(&'t Constant),
    Combined(Box<TypeOf<'t>>, Arithmetic, Box<TypeOf<'t>>),
}

/// A number of lists and maps, each inside the last.
#[derive(Clone, Copy)]
pub enum ListCount<'t> {
    Exactly(u8),
    /// Those on the way to the field.
    Above(&'t [Name]),
    /// Those on the way to the field, and those that it is itself.
    Through(&'t [Name]),
}

impl<'t> ListCount<'t> {
    fn path(self) -> &'t [Name] {
        match self {
            Self::Exactly(_) => &[],
            Self::Above(path) | Self::Through(path) => path,
        }
    }

    pub(crate) fn is_at_least(self, count: u8) -> Test<'t> {
        Test::AtLeast(self, Self::Exactly(count))
    }

    /// The test that each of the lists of `other` is one of these.
    pub(crate) fn includes(self, other: Self) -> Test<'t> {
        let pairs = self.path().iter().zip(other.path());
        let shared = match pairs.take_while(|(a, b)| a.text == b.text).count() {
            0 => Self::Exactly(0),
            length => Self::Through(&self.path()[..length]),
        };
        Test::AllOf(vec![
            Test::AtLeast(shared, other),
            Test::AtLeast(self, other),
        ])
    }
}
