//! Describes derived types, from their statics and the codecs of their fields.

use crate::schema::declaration::{self, Body, MAX_DEFAULT_BYTES, Missing};
use crate::schema::record::{Enum, Field, Record, RecordRole};
use crate::schema::{Check, Expr};
use crate::validate::definitions::Definitions;
use crate::validate::wire::Outlined;
use crate::validate::written;

pub fn describe_record(
    definitions: &mut Definitions,
    record: &Record<'_>,
    codecs: &[&dyn Outlined],
) -> Body {
    let declared = owned_record(definitions, record, codecs);
    match record.role {
        RecordRole::Cited => Body::Cited(declared),
        _ => Body::Struct(declared),
    }
}

pub fn describe_enum(
    definitions: &mut Definitions,
    declared: &Enum<'_>,
    codecs: &[&[&dyn Outlined]],
) -> Body {
    let variants = declared.variants.iter().zip(codecs);
    let variants = variants.map(|(variant, codecs)| owned_record(definitions, variant, codecs));
    Body::Enum(declaration::Enum {
        description: declared.description.map(str::to_owned),
        tagging: declared.tagging.map(|&key| key.to_owned()),
        variants: variants.collect(),
        tagged: declared.tagged,
        other: declared.other,
        exclusive: false,
    })
}

fn owned_record(
    definitions: &mut Definitions,
    record: &Record<'_>,
    codecs: &[&dyn Outlined],
) -> declaration::Record {
    let fields = record.fields.iter().zip(codecs);
    let fields = fields.map(|(field, codec)| owned_field(definitions, field, *codec));
    declaration::Record {
        name: record.name.to_owned(),
        aliases: all_owned(record.aliases),
        description: record.description.map(str::to_owned),
        style: record.style,
        fields: fields.collect(),
        checks: record.checks.iter().map(Check::resolved).collect(),
        closed: record.closed,
    }
}

fn owned_field(
    definitions: &mut Definitions,
    field: &Field<'_>,
    codec: &dyn Outlined,
) -> declaration::Field {
    let (describe, code, mut missing) = codec.outline();
    let mut form = describe(definitions);
    if !code.is_empty() {
        form = form.running(code);
    }
    if missing == Missing::Omitted && definitions.takes_defaults {
        match default_of(codec) {
            Some(json) => missing = Missing::Default(json),
            None => form = form.running("a default that cannot be stored"),
        }
    }
    declaration::Field {
        name: field.wire.to_owned(),
        aliases: all_owned(field.aliases),
        description: field.description.map(str::to_owned),
        form,
        rules: field.rules.to_vec(),
        missing,
        required_if: field.required_if.map(Expr::resolved),
        flatten: field.flatten,
    }
}

/// The default as JSON, unless it is opaque, long, or another one each time, as a new id is.
fn default_of(codec: &dyn Outlined) -> Option<String> {
    let json = || {
        let mut json = None;
        codec.show_default(&mut |value| json = written::value(value));
        json.map(|json| json.to_string())
    };
    json().filter(|first| first.len() <= MAX_DEFAULT_BYTES && json().as_ref() == Some(first))
}

fn all_owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.to_owned()).collect()
}
