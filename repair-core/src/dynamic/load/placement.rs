//! Puts the attributes that name fields on their records, once every type is known.

use std::collections::HashSet;
use std::ptr;
use std::rc::Rc;

use repair_grammar::{self as grammar, RuleKind, computing_order};

use super::attribute::{self, Attributes, Written};
use super::expression::Expressions;
use super::fault::{LoadFault, LoadResult, refuse};
use super::fields::{FieldTypes, may_be_null};
use super::fit::fit;
use super::unions::tag_unions;
use crate::schema::declaration::{Core, Field, Form, Record, Type};
use crate::schema::pattern::PatternCompiler;
use crate::schema::rules::{Computed, Grounded, Sign, When};
use crate::schema::{Constant, Expr, Rule, Shared};

/// The attributes of one struct, and of its fields by their positions.
pub(super) struct OfRecord<'a> {
    /// The index of the struct's type.
    pub index: usize,
    pub own: Vec<Rc<Attributes<'a>>>,
    pub of_fields: Vec<(usize, Rc<Written<'a>>)>,
}

/// The strings of attributes that stand on an object, and those that stand on a property.
#[derive(Default)]
pub(super) struct Placed {
    on_objects: HashSet<usize>,
    on_properties: HashSet<usize>,
}

fn address(written: &Written<'_>) -> usize {
    ptr::from_ref(written.at).addr()
}

impl Placed {
    pub fn of(records: &[OfRecord<'_>]) -> Self {
        let mut placed = Self::default();
        for record in records {
            let own = record.own.iter().flat_map(|attributes| &attributes.strings);
            placed.on_objects.extend(own.map(|it| address(it)));
            placed
                .on_properties
                .extend(record.of_fields.iter().map(|(_, it)| address(it)));
        }
        placed
    }

    /// Refuses an attribute that has no place where it stands.
    pub fn require<'a>(&self, written: &Written<'a>) -> LoadResult<'a, ()> {
        let attributes = &written.attributes;
        let is_on_property = self.on_properties.contains(&address(written));
        let may_be_on_property =
            |check: &grammar::Check| is_on_property && !check.severity.is_repair();
        if !self.on_objects.contains(&address(written))
            && !attributes.checks.iter().all(may_be_on_property)
        {
            return refuse(
                written.at,
                "`check` belongs on the object that has the fields",
            );
        }
        let when = attributes
            .rules
            .iter()
            .find(|rule| matches!(rule.kind, RuleKind::When(..)));
        let keys = [
            attributes
                .required_if
                .as_ref()
                .map(|condition| &condition.key),
            attributes.computed.as_ref().map(|formula| &formula.key),
            when.map(|rule| &rule.key),
        ];
        match keys.into_iter().flatten().next() {
            Some(key) if !is_on_property => {
                refuse(written.at, format!("`{}` belongs on a property", key.text))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn place_all<'a>(
    records: &[OfRecord<'a>],
    placed: &Placed,
    types: &mut [Type],
    patterns: &mut PatternCompiler,
) -> LoadResult<'a, ()> {
    for record in records {
        record.mark_computed(&mut types[record.index].body.records_mut()[0])?;
    }
    // A tagged union takes copies of its records, so it is made only after they have their checks. Those
    // need to know its variants already.
    let mut known = types.to_vec();
    tag_unions(&mut known);
    for record in records {
        let fields = FieldTypes {
            record: &known[record.index].body.records()[0],
            types: &known,
        };
        let target = &mut types[record.index].body.records_mut()[0];
        record.place(fields, target, placed, patterns)?;
    }
    Ok(())
}

impl<'a> OfRecord<'a> {
    /// Gives each computed field a blank formula, by which the other expressions know it for one.
    fn mark_computed(&self, record: &mut Record) -> LoadResult<'a, ()> {
        let mut sources: Vec<Option<&Written<'a>>> = vec![None; record.fields.len()];
        for (index, written) in &self.of_fields {
            if written.attributes.computed.is_some() && sources[*index].replace(written).is_some() {
                return refuse(written.at, "`computed` is given twice");
            }
        }
        let formulas = sources
            .iter()
            .map(|source| Some(&(*source)?.attributes.computed.as_ref()?.value));
        let names = record.fields.iter().map(|field| field.name.as_str());
        let order = computing_order(&names.zip(formulas).collect::<Vec<_>>());
        let order = match order {
            Ok(order) => order,
            Err((index, cycle)) => {
                return sources[index].map_or(Ok(()), |written| refuse(written.at, cycle.message));
            }
        };
        for index in order {
            let blank = Shared::new(Expr::Constant(Constant::Value(None)));
            record.fields[index]
                .rules
                .push(Rule::Computed(Computed(blank)));
        }
        Ok(())
    }

    fn place(
        &self,
        fields: FieldTypes<'_>,
        target: &mut Record,
        placed: &Placed,
        patterns: &mut PatternCompiler,
    ) -> LoadResult<'a, ()> {
        let own = self.own.iter().flat_map(|attributes| &attributes.strings);
        // A check on a property that is an object is that object's own.
        let of_fields = self.of_fields.iter().map(|(_, written)| written);
        let of_values = of_fields.filter(|it| !placed.on_objects.contains(&address(it)));
        for written in own.chain(of_values) {
            placed.require(written)?;
            for check in &written.attributes.checks {
                let check = Expressions::new(fields, &written.tokens).check(check);
                target
                    .checks
                    .push(check.map_err(|why| LoadFault::at(written.at, why))?);
            }
        }
        for (index, written) in &self.of_fields {
            let placed = place_on_field(written, fields, &mut target.fields[*index], patterns);
            placed.map_err(|why| LoadFault::at(written.at, why))?;
        }
        if self.own.iter().any(|attributes| attributes.grounds_fields) {
            self.ground_fields(target, fields.types);
        }
        Ok(())
    }

    fn ground_fields(&self, record: &mut Record, types: &[Type]) {
        let settled = self
            .of_fields
            .iter()
            .filter(|(_, it)| it.attributes.settles_grounding());
        let settled: HashSet<_> = settled.map(|(index, _)| *index).collect();
        for (index, field) in record.fields.iter_mut().enumerate() {
            let grounded = Rule::Grounded(Grounded(Sign::Plain));
            let fits = fit(&grounded, Core::of(&field.form, &[], types), types).is_ok();
            if fits && !field.flatten && !settled.contains(&index) && !has_grounding(field) {
                field.rules.push(grounded);
            }
        }
    }
}

/// Whether the field, or an element of it, has a `grounded` of its own.
fn has_grounding(field: &Field) -> bool {
    let of_forms = field.form.all().filter_map(|form| match form {
        Form::Ruled { rules, .. } => Some(rules),
        _ => None,
    });
    let mut rules = of_forms
        .chain([&field.rules])
        .flat_map(|rules| Rule::all(rules));
    rules.any(|rule| matches!(rule, Rule::Grounded(_)))
}

fn place_on_field(
    written: &Written<'_>,
    fields: FieldTypes<'_>,
    field: &mut Field,
    patterns: &mut PatternCompiler,
) -> Result<(), String> {
    let expressions = Expressions::new(fields, &written.tokens);
    let attributes = &written.attributes;
    if let Some(condition) = &attributes.required_if {
        if !may_be_null(field, fields.types) {
            return Err(
                "`required_if` needs an `Option`; this field always has a value".to_owned(),
            );
        }
        if field
            .required_if
            .replace(expressions.condition(&condition.value)?)
            .is_some()
        {
            return Err("`required_if` is given twice".to_owned());
        }
    }
    for rule in &attributes.rules {
        if matches!(rule.kind, RuleKind::When(..)) {
            let rule = conditional(rule, expressions, patterns)?;
            if let Some(rule) = &rule {
                fit(rule, Core::of(&field.form, &[], fields.types), fields.types)?;
            }
            field.rules.extend(rule);
        }
    }
    if let Some(formula) = &attributes.computed {
        let formula = expressions.formula(&field.name, &formula.value)?;
        field
            .rules
            .retain(|rule| !matches!(rule, Rule::Computed(_)));
        field
            .rules
            .push(Rule::Computed(Computed(Shared::new(formula))));
    }
    Ok(())
}

/// Like [`attribute::rule`], but also of a `when`.
fn conditional(
    written: &grammar::Rule,
    expressions: Expressions<'_>,
    patterns: &mut PatternCompiler,
) -> Result<Option<Rule>, String> {
    let RuleKind::When(condition, inner) = &written.kind else {
        return attribute::rule(written, patterns);
    };
    let condition = Shared::new(expressions.condition(condition)?);
    let mut rules = Vec::new();
    for rule in inner {
        rules.extend(conditional(rule, expressions, patterns)?);
    }
    Ok(Some(Rule::When(When(condition, rules.into()))))
}
