//! What the grammar requires of a record's types, as assertions for the compiler to test.

use proc_macro2::TokenStream;
use quote::quote;
use repair_grammar::{Checker, Family, Format, ListCount, Name, Requirement, Test, TypeOf};

use super::assertions::{Assertion, Assertions};
use super::constant::Constants;
use super::{members, variant};
use crate::model::Record;
use crate::pattern;

/// Has a [`Checker`] look at something of the record, and asserts what that requires. It gives `None`
/// after a mistake that needs no type to be seen.
pub fn require<'t, 'a: 't>(
    record: &Record,
    fields: &'t [&'t str],
    assertions: &mut Assertions<'a>,
    look: impl FnOnce(&mut Checker<'t>),
) -> Option<()> {
    let constants = assertions.constants();
    let mut checker = Checker::new(constants.tokens.all(), fields);
    look(&mut checker);
    let findings = checker.finish();
    let is_sound = findings.mistakes.is_empty();
    for mistake in findings.mistakes {
        assertions.refuse(mistake);
    }
    let tests = Tests { record, constants };
    for group in findings.requirements {
        let asserted = group.into_iter().filter_map(|it| tests.assertion(it));
        assertions.require_in_turn(asserted.collect());
    }
    is_sound.then_some(())
}

/// Whether `family` is one of `families`.
pub fn among(family: &TokenStream, families: &[Family]) -> TokenStream {
    let families = families.iter().map(|family| variant("Family", family));
    quote!(#family.among(&[#(#families),*]))
}

struct Tests<'a> {
    record: &'a Record,
    constants: Constants<'a>,
}

/// What is known here is not left to the compiler, which saves build time.
enum Truth {
    Known(bool),
    /// A constant expression.
    Deferred(TokenStream),
}

impl Tests<'_> {
    fn assertion(&self, requirement: Requirement<'_>) -> Option<Assertion> {
        let holds = match self.test(&requirement.test) {
            Truth::Known(true) => return None,
            Truth::Known(false) => quote!(false),
            Truth::Deferred(holds) => holds,
        };
        let at = self.constants.tokens.rust(requirement.span);
        Some(Assertion::new(holds, at, requirement.message))
    }

    fn test(&self, test: &Test<'_>) -> Truth {
        let of_member = |path, test: TokenStream| {
            let member = self.member(path);
            quote!(#member.#test)
        };
        Truth::Deferred(match test {
            Test::AnyOf(tests) => return self.joined(tests, true),
            Test::AllOf(tests) => return self.joined(tests, false),
            Test::Among(TypeOf::Known(family), families) => {
                return Truth::Known(family.among(families));
            }
            Test::AtLeast(ListCount::Exactly(_), ListCount::Above([_])) => {
                return Truth::Known(true);
            }
            Test::SpellsMoment(literal, of) => return self.spells_moment(literal, of),
            Test::Exists(path) => of_member(path, quote!(found)),
            Test::IsVisible(path) => of_member(path, quote!(is_visible())),
            Test::TellsByPresence(path) => of_member(path, quote!(kind.tells_by_presence())),
            Test::MayBeNull(path) => {
                let members = (1..=path.len()).map(|length| self.member(&path[..length]));
                quote!((#(#members.kind.may_hold_null())||*))
            }
            Test::HasVariant(path, Name { text, .. }) => {
                of_member(path, quote!(kind.innermost().has_variant_named(#text)))
            }
            Test::SpellsVariant(literal, path) => {
                of_member(path, quote!(kind.innermost().has_variant(#literal)))
            }
            Test::Among(of, families) => among(&self.family(of), families),
            Test::Combines(left, operator, right) => {
                let combined = self.combined(left, *operator, right);
                quote!(#combined.is_some())
            }
            Test::Compares {
                left,
                right,
                needs_order,
            } => {
                let [a, b] = [left, right].map(|side| self.family(side));
                let kinds = self.kind(left).zip(self.kind(right));
                let same_enum = kinds.map(|(a, b)| quote!(&& !#a.is_another_enum(#b)));
                quote!((#a.compares_with(#b, #needs_order) #same_enum))
            }
            Test::AtLeast(more, fewer) => {
                let [more, fewer] = [more, fewer].map(|count| self.count(*count));
                quote!(__repair::at_least(#more, #fewer))
            }
        })
    }

    /// `||` if one true test is `decisive`, and `&&` if one false test is.
    fn joined(&self, tests: &[Test<'_>], decisive: bool) -> Truth {
        let mut deferred = Vec::new();
        for test in tests {
            match self.test(test) {
                Truth::Known(truth) if truth == decisive => return Truth::Known(decisive),
                Truth::Known(_) => {}
                Truth::Deferred(holds) => deferred.push(holds),
            }
        }
        match (&deferred[..], decisive) {
            ([], _) => Truth::Known(!decisive),
            ([only], _) => Truth::Deferred(only.clone()),
            (_, true) => Truth::Deferred(quote!((#(#deferred)||*))),
            (_, false) => Truth::Deferred(quote!((#(#deferred)&&*))),
        }
    }

    fn spells_moment(&self, text: &str, of: &TypeOf<'_>) -> Truth {
        let mut formats = [Format::Date, Format::Time, Format::DateTime].into_iter();
        let may_be_moment = text.starts_with(|c: char| c.is_ascii_digit());
        let format = formats.find(|format| may_be_moment && pattern::has_format(text, *format));
        match format.and_then(members::spelled_family) {
            Some(family) => Truth::Deferred(among(&self.family(of), &[family])),
            None => Truth::Known(false),
        }
    }

    fn family(&self, of: &TypeOf<'_>) -> TokenStream {
        let (path, method) = match of {
            TypeOf::Known(family) => return variant("Family", family),
            TypeOf::Rust(_) => {
                let kind = self.kind(of);
                return quote!(#kind.family);
            }
            TypeOf::Combined(left, operator, right) => {
                let combined = self.combined(left, *operator, right);
                return quote!(__repair::Family::or_unknown(#combined));
            }
            TypeOf::Field(path) => (path, quote!(family)),
            TypeOf::Row(path) => (path, quote!(row_family)),
            TypeOf::Whole(path) => (path, quote!(whole_family)),
        };
        let member = self.member(path);
        quote!(#member.#method())
    }

    fn combined(
        &self,
        left: &TypeOf<'_>,
        operator: repair_grammar::Arithmetic,
        right: &TypeOf<'_>,
    ) -> TokenStream {
        let [left, right] = [left, right].map(|side| self.family(side));
        let operator = variant("Arithmetic", operator);
        quote!(#left.combined(#operator, #right))
    }

    /// The `Kind` of a field or a named constant.
    fn kind(&self, of: &TypeOf<'_>) -> Option<TokenStream> {
        match of {
            TypeOf::Field(path) | TypeOf::Row(path) | TypeOf::Whole(path) => {
                let member = self.member(path);
                Some(quote!(#member.kind.innermost()))
            }
            TypeOf::Rust(constant) => {
                let value = self.constants.expression(constant);
                Some(quote!(__repair::kind_of(|| #value)))
            }
            TypeOf::Known(_) | TypeOf::Combined(..) => None,
        }
    }

    /// An `Option<u8>`, which is `None` after a mistake on the way.
    fn count(&self, count: ListCount<'_>) -> TokenStream {
        let (path, method) = match count {
            ListCount::Exactly(count) => return quote!(::core::option::Option::Some(#count)),
            ListCount::Above(path) => (path, quote!(lists_above)),
            ListCount::Through(path) => (path, quote!(lists_through)),
        };
        let member = self.member(path);
        quote!(#member.#method())
    }

    fn member(&self, path: &[Name]) -> TokenStream {
        members::at(self.constants.item, self.record, path)
    }
}
