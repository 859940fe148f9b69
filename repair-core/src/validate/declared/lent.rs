//! Lends a declaration out as the records that the derive writes into statics.

use crate::schema::declaration::{Body, Enum, Type};
use crate::validate::record::{Field, Record, Role};

/// Calls `work` with the records of each type.
pub(super) fn with_records<R>(types: &[Type], work: impl FnOnce(&[&[Record<'_>]]) -> R) -> R {
    let owned = || types.iter().flat_map(|it| it.body.records());
    let owned_fields = || owned().flat_map(|record| &record.fields);
    let aliases =
        (owned_fields().flat_map(|it| &it.aliases)).chain(owned().flat_map(|it| &it.aliases));
    let aliases: Vec<_> = aliases.map(String::as_str).collect();
    let mut aliases = &aliases[..];

    let fields = owned_fields().map(|field| Field {
        wire: &field.name,
        aliases: take(&mut aliases, field.aliases.len()),
        description: None,
        rules: &field.rules,
        required_if: field.required_if.as_ref(),
        flatten: field.flatten,
    });
    let fields: Vec<_> = fields.collect();
    let mut fields = &fields[..];

    let mut records = Vec::new();
    for Type { body, .. } in types {
        records.extend(
            body.records()
                .iter()
                .enumerate()
                .map(|(index, record)| Record {
                    name: &record.name,
                    aliases: take(&mut aliases, record.aliases.len()),
                    description: None,
                    role: match body {
                        Body::Struct(_) => Role::Struct,
                        Body::Cited(_) => Role::Cited,
                        Body::Enum(Enum {
                            tagging, tagged, ..
                        }) if index < *tagged => Role::Tagged(tagging.map(String::as_str)),
                        Body::Enum(_) => Role::Untagged,
                    },
                    style: record.style,
                    fields: take(&mut fields, record.fields.len()),
                    checks: &record.checks,
                    closed: record.closed,
                    has_conditions: !record.checks.is_empty()
                        || record.fields.iter().any(|it| it.required_if.is_some()),
                    has_flatten: record.fields.iter().any(|it| it.flatten),
                }),
        );
    }
    let mut records = &records[..];
    let of_types = types
        .iter()
        .map(|it| take(&mut records, it.body.records().len()));
    work(&of_types.collect::<Vec<_>>())
}

fn take<'a, T>(all: &mut &'a [T], count: usize) -> &'a [T] {
    all.split_off(..count).unwrap_or_default()
}
