//! What waits until every type is known: whether rules fit, and which fields the checks name.

use std::rc::Rc;

use repair_grammar::{self as grammar, RuleKind};

use super::attribute::{Attributes, Written};
use super::expression::Expressions;
use super::fault::{LoadFault, LoadResult};
use super::fields::FieldTypes;
use super::fit::fit;
use super::loader::LoadedValue;
use super::parts::SchemaPart;
use super::placement::{OfRecord, Placed, place_all};
use super::unions::tag_unions;
use crate::schema::declaration::{Core, Form, Missing, Record, Type};
use crate::schema::pattern::PatternCompiler;

#[derive(Default)]
pub(super) struct Deferred<'a> {
    /// All attributes, with the form that they stand on.
    seen: Vec<(Rc<Attributes<'a>>, Form)>,
    /// The structs that have attributes, of their own or on a field.
    records: Vec<OfRecord<'a>>,
}

impl<'a> Deferred<'a> {
    pub fn note(&mut self, part: &SchemaPart<'a>, form: &Form) {
        if !part.attributes.strings.is_empty() {
            self.seen.push((Rc::clone(&part.attributes), form.clone()));
        }
    }

    /// Notes the parts of the struct with the type `index`, and those of each of its fields.
    pub fn attach(
        &mut self,
        index: usize,
        parts: &[SchemaPart<'a>],
        fields: Vec<(usize, Vec<SchemaPart<'a>>)>,
    ) {
        let own = parts
            .iter()
            .filter(|part| !part.attributes.strings.is_empty());
        let mut record = OfRecord {
            index,
            own: own.map(|part| Rc::clone(&part.attributes)).collect(),
            of_fields: Vec::new(),
        };
        for (field, parts) in fields {
            let strings = parts.iter().flat_map(|part| &part.attributes.strings);
            record
                .of_fields
                .extend(strings.map(|written| (field, Rc::clone(written))));
        }
        if !record.own.is_empty() || !record.of_fields.is_empty() {
            self.records.push(record);
        }
    }

    pub fn finish(self, types: &mut [Type], patterns: &mut PatternCompiler) -> LoadResult<'a, ()> {
        let placed = Placed::of(&self.records);
        for (attributes, form) in &self.seen {
            for (at, rule) in &attributes.rules {
                fit(rule, Core::of(form, &[], types), types)
                    .map_err(|why| LoadFault::at(at, why))?;
            }
            for written in &attributes.strings {
                placed.require(written)?;
                let has_keys = check_row_keys(&written.attributes.rules, written, form, types);
                has_keys.map_err(|why| LoadFault::at(written.at, why))?;
            }
        }
        if !self.records.is_empty() {
            place_all(&self.records, &placed, types, patterns)?;
        }
        tag_unions(types);
        Ok(())
    }
}

/// Refuses a `unique = key` among the rules on `form`, if its rows have no such field.
fn check_row_keys(
    rules: &[grammar::Rule],
    written: &Written<'_>,
    form: &Form,
    types: &[Type],
) -> Result<(), String> {
    for rule in rules {
        if let RuleKind::UniqueBy(key) = &rule.kind {
            // The list may be the root or an element, so it gets a record of its own.
            let record = &Record {
                fields: vec![LoadedValue::from(form.clone()).into_field("rows", Missing::Refused)],
                ..Record::default()
            };
            Expressions::new(FieldTypes { record, types }, &written.tokens).row_key("rows", key)?;
        }
        check_row_keys(rule.inner(), written, form, types)?;
    }
    Ok(())
}
