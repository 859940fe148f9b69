//! Builds borrowed `Record`s from a declaration, so that a run-time schema can use the readers of
//! derived types.
//!
//! A record borrows its fields, which borrow their aliases, which borrow from the declaration. Each
//! of those layers is a cell that owns the layer below it.

use std::fmt;

use self_cell::self_cell;

use super::Rule;
use super::declaration::{self, Body, Declaration, Enum};
use super::record::{Field, Record, RecordRole};

type Aliases<'d> = Vec<&'d str>;
type Fields<'d> = Vec<Field<'d>>;
type RecordsOfTypes<'d> = Vec<Vec<Record<'d>>>;

self_cell!(
    /// The aliases of all fields, followed by those of all records.
    struct WithAliases {
        owner: Declaration,
        #[covariant]
        dependent: Aliases,
    }
);

self_cell!(
    struct WithFields {
        owner: WithAliases,
        #[covariant]
        dependent: Fields,
    }
);

self_cell!(
    struct WithRecords {
        owner: WithFields,
        #[covariant]
        dependent: RecordsOfTypes,
    }
);

/// A declaration, with the records that borrow from it.
pub(super) struct BorrowedRecords(WithRecords);

impl BorrowedRecords {
    pub fn new(declaration: Declaration) -> Self {
        let with_aliases = WithAliases::new(declaration, aliases);
        let with_fields = WithFields::new(with_aliases, fields);
        Self(WithRecords::new(with_fields, records))
    }

    pub fn declaration(&self) -> &Declaration {
        self.0.borrow_owner().borrow_owner().borrow_owner()
    }

    pub fn of_each_type(&self) -> &[Vec<Record<'_>>] {
        self.0.borrow_dependent()
    }
}

impl fmt::Debug for BorrowedRecords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.declaration().fmt(f)
    }
}

fn aliases(declaration: &Declaration) -> Aliases<'_> {
    let of_fields = declaration.fields().flat_map(|field| &field.aliases);
    let of_records = declaration.records().flat_map(|record| &record.aliases);
    of_fields.chain(of_records).map(String::as_str).collect()
}

fn fields(with_aliases: &WithAliases) -> Fields<'_> {
    let mut aliases = &with_aliases.borrow_dependent()[..];
    let declared = with_aliases.borrow_owner().fields();
    let fields = declared.map(|field| Field {
        wire: &field.name,
        aliases: take(&mut aliases, field.aliases.len()),
        description: None,
        rules: &field.rules,
        required_if: field.required_if.as_ref(),
        flatten: field.flatten,
    });
    fields.collect()
}

fn records(with_fields: &WithFields) -> RecordsOfTypes<'_> {
    let with_aliases = with_fields.borrow_owner();
    let mut fields = &with_fields.borrow_dependent()[..];
    let field_aliases: usize = fields.iter().map(|field| field.aliases.len()).sum();
    let mut aliases = &with_aliases.borrow_dependent()[field_aliases..];

    let mut of_types = Vec::new();
    for declaration::Type { body, .. } in &with_aliases.borrow_owner().types {
        let declared = body.records().iter().enumerate();
        let records = declared.map(|(index, record)| Record {
            name: &record.name,
            aliases: take(&mut aliases, record.aliases.len()),
            description: None,
            role: role(body, index),
            style: record.style,
            fields: take(&mut fields, record.fields.len()),
            checks: &record.checks,
            closed: record.closed,
            has_conditions: !record.checks.is_empty() || record.fields.iter().any(has_condition),
            has_flatten: record.fields.iter().any(|it| it.flatten),
        });
        of_types.push(records.collect());
    }
    of_types
}

fn has_condition(field: &declaration::Field) -> bool {
    let mut rules = field.rules.iter();
    field.required_if.is_some() || rules.any(|rule| matches!(rule, Rule::When(_)))
}

/// The role of the record at `index` in `body`.
fn role(body: &Body, index: usize) -> RecordRole<'_> {
    match body {
        Body::Struct(_) => RecordRole::Struct,
        Body::Cited(_) => RecordRole::Cited,
        Body::Enum(Enum {
            tagging, tagged, ..
        }) if index < *tagged => RecordRole::Tagged(tagging.map(String::as_str)),
        Body::Enum(_) => RecordRole::Untagged,
    }
}

fn take<'a, T>(all: &mut &'a [T], count: usize) -> &'a [T] {
    all.split_off(..count).unwrap_or_default()
}
