//! Turns the schemas that apply to a value into its `Form`.

use std::collections::{HashMap, HashSet};

use super::UNTITLED;
use super::fault::{LoadResult, refuse};
use super::finish::Deferred;
use super::fit::{check_examples, keeps};
use super::keywords::OF_TYPE;
use super::parts::{Address, SchemaPart, address, all, list, reference_bases, string, text};
use super::scalars::literal;
use crate::json::Ordered;
use crate::schema::declaration::{Body, Enum, Field, Form, Missing, Record, Style, Type};
use crate::schema::pattern::PatternCompiler;
use crate::schema::rules::Example;
use crate::schema::{Literal, Rule};

/// How deeply values and unions may nest.
const MAX_DEPTH: usize = 48;
/// Unions beside each other multiply, so the size of the text does not bound the work.
const MAX_WORK: usize = 1_000_000;
/// How many of the `examples` of a value are tried against its rules.
const MAX_EXAMPLES: usize = 4;

pub(super) struct Loader<'a> {
    pub document: &'a Ordered,
    /// `{"type": "string"}`, which applies to each key of a map.
    pub text_type: &'a Ordered,
    pub types: Vec<Type>,
    pub patterns: PatternCompiler,
    pub deferred: Deferred<'a>,
    pub reference_bases: HashMap<Address, &'a Ordered>,
    /// The values that are loaded or being loaded, by the parts that shape them.
    states: HashMap<Vec<PartKey<'a>>, LoadState>,
    depth: usize,
    work: usize,
}

/// All that a part contributes to the form of a value.
#[derive(Clone, PartialEq, Eq, Hash)]
struct PartKey<'a> {
    schema: Address,
    unions_taken: usize,
    evaluates_for: Vec<Address>,
    required_tags: Vec<&'a str>,
}

enum LoadState {
    /// The value is being loaded. If it has turned out to be recursive, this is the index of its type.
    Open(Option<usize>),
    Done(Option<LoadedValue>),
}

/// A form, with the rules and the description that its field will get.
#[derive(Clone)]
pub(super) struct LoadedValue {
    pub form: Form,
    pub rules: Vec<Rule>,
    pub description: Option<String>,
}

impl LoadedValue {
    pub fn new(form: Form, rules: Vec<Rule>) -> Self {
        Self {
            form,
            rules,
            description: None,
        }
    }

    pub fn into_form(self) -> Form {
        if self.rules.is_empty() && self.description.is_none() {
            return self.form;
        }
        Form::Ruled {
            form: Box::new(self.form),
            rules: self.rules,
            description: self.description,
        }
    }

    pub fn into_field(self, name: &str, missing: Missing) -> Field {
        Field {
            name: name.to_owned(),
            aliases: Vec::new(),
            description: self.description,
            form: self.form,
            rules: self.rules,
            missing,
            required_if: None,
            flatten: false,
        }
    }

    pub fn into_newtype(self) -> Record {
        Record {
            style: Style::Newtype,
            fields: vec![self.into_field("0", Missing::Refused)],
            ..Record::default()
        }
    }
}

impl From<Form> for LoadedValue {
    fn from(form: Form) -> Self {
        Self::new(form, Vec::new())
    }
}

impl<'a> Loader<'a> {
    pub fn new(document: &'a Ordered, text_type: &'a Ordered) -> Self {
        Self {
            document,
            text_type,
            types: Vec::new(),
            patterns: PatternCompiler::default(),
            deferred: Deferred::default(),
            reference_bases: reference_bases(document),
            states: HashMap::new(),
            depth: 0,
            work: 0,
        }
    }

    pub fn load(mut self) -> LoadResult<'a, (Form, Vec<Type>)> {
        let mut parts = self.parts([self.document])?;
        // Any other JSON would pass for a schema of annotations alone, and then admit every reply.
        if !parts.iter().any(SchemaPart::is_shaping) {
            return refuse(
                self.document,
                "this is no JSON Schema: it has no `type`, `properties` or the like",
            );
        }
        for part in &mut parts {
            part.name.get_or_insert(UNTITLED);
        }
        let Some(root) = self.value(&parts)? else {
            return refuse(self.document, "no value can satisfy this");
        };
        self.deferred.finish(&mut self.types, &mut self.patterns)?;
        Ok((root.into_form(), self.types))
    }

    /// Counts one more visit to a schema, which lies `nested` levels below the value being read.
    pub fn count_work(
        &mut self,
        json: &'a Ordered,
        extra: usize,
        nested: usize,
    ) -> LoadResult<'a, ()> {
        self.work += 1 + extra + weight(json, 2);
        if self.work > MAX_WORK {
            return refuse(
                json,
                "the schema is too large with its unions and references written out",
            );
        }
        if self.depth + nested > MAX_DEPTH {
            return refuse(
                json,
                format!("the schema nests more than {MAX_DEPTH} levels deep"),
            );
        }
        Ok(())
    }

    /// The value that all these schemas describe.
    pub fn value_of(&mut self, schemas: Vec<&'a Ordered>) -> LoadResult<'a, Option<LoadedValue>> {
        let parts = self.parts(schemas)?;
        self.value(&parts)
    }

    /// `None` if no value can satisfy all the parts.
    pub fn value(&mut self, parts: &[SchemaPart<'a>]) -> LoadResult<'a, Option<LoadedValue>> {
        if parts.iter().any(SchemaPart::admits_nothing) {
            return Ok(None);
        }
        let shaping: Vec<_> = parts.iter().filter(|it| it.is_shaping()).cloned().collect();
        let Some(mut value) = self.cached(&shaping)? else {
            return Ok(None);
        };
        self.annotate(&mut value, parts)?;
        Ok(Some(value))
    }

    fn annotate(
        &mut self,
        value: &mut LoadedValue,
        parts: &[SchemaPart<'a>],
    ) -> LoadResult<'a, ()> {
        let own_parts = || parts.iter().filter(|part| !part.is_described_outside);
        if let Some(first) = own_parts().find_map(description) {
            let is_the_types = matches!(value.form, Form::Named(_))
                && type_description(parts).as_deref() == Some(first);
            value.description = (!is_the_types).then(|| first.to_owned());
        }
        for part in own_parts() {
            self.deferred.note(part, &value.form);
            let rules = part.attributes.rules.iter();
            value.rules.extend(rules.map(|(_, rule)| rule.clone()));
        }
        // `examples` is an annotation, so an entry that breaks a rule is only kept from the model.
        let examples = own_parts().flat_map(|part| list(part.json, "examples").unwrap_or_default());
        let is_valid = |example: &Literal| value.rules.iter().all(|rule| keeps(example, rule));
        let example = examples
            .take(MAX_EXAMPLES)
            .map_while(literal)
            .find(is_valid);
        value
            .rules
            .extend(example.map(|example| Rule::Example(Example(example))));
        match parts.first() {
            Some(part) => {
                self.count_work(part.json, value.rules.len(), 0)?;
                check_examples(&value.rules).or_else(|why| refuse(part.json, why))
            }
            None => Ok(()),
        }
    }

    /// Reads each set of parts once, so that a type is shared, and a recursive one finds itself.
    fn cached(&mut self, parts: &[SchemaPart<'a>]) -> LoadResult<'a, Option<LoadedValue>> {
        let key = parts.iter().map(|part| PartKey {
            schema: address(part.json),
            unions_taken: part.unions_taken,
            evaluates_for: part.evaluates_for.clone(),
            required_tags: part.required_tags.clone(),
        });
        let key: Vec<_> = key.collect();
        match self.states.get(&key) {
            Some(LoadState::Done(value)) => return Ok(value.clone()),
            Some(LoadState::Open(Some(index))) => return Ok(Some(Form::Named(*index).into())),
            Some(LoadState::Open(None)) => {
                self.states
                    .insert(key, LoadState::Open(Some(self.types.len())));
                return Ok(Some(self.define(parts, Body::Enum(Enum::default())).into()));
            }
            None => self.states.insert(key.clone(), LoadState::Open(None)),
        };
        self.depth += 1;
        let mut value = self.shape(parts)?;
        self.depth -= 1;
        if let (Some(&LoadState::Open(Some(index))), Some(value)) =
            (self.states.get(&key), &mut value)
        {
            let inner = std::mem::replace(value, Form::Named(index).into());
            self.types[index].body = Body::Struct(inner.into_newtype());
        }
        self.states.insert(key, LoadState::Done(value.clone()));
        Ok(value)
    }

    fn shape(&mut self, parts: &[SchemaPart<'a>]) -> LoadResult<'a, Option<LoadedValue>> {
        let mut own_parts = parts.iter().filter(|part| !part.is_described_outside);
        let is_nullable = own_parts.any(|it| it.json.get("nullable") == Some(&Ordered::Bool(true)));
        if let Some((mut arms, is_exclusive)) = self.arms(parts)? {
            arms.extend(is_nullable.then(|| Form::Unit.into()));
            return Ok(self.union(parts, arms, is_exclusive));
        }
        let allowed = allowed(parts)?;
        let Some(types) = types(parts, allowed.as_deref())? else {
            return Ok(Some(Form::Any.into()));
        };
        let mut arms = Vec::new();
        for name in types {
            arms.extend(match (name, &allowed) {
                (_, Some(allowed)) => self.among(parts, name, allowed)?,
                ("object", _) => Some(self.object(parts)?),
                ("array", _) => Some(self.array(parts)?),
                _ => Some(self.scalar(parts, name)?),
            });
        }
        arms.extend(is_nullable.then(|| Form::Unit.into()));
        Ok(self.union(parts, arms, false))
    }

    pub fn define(&mut self, parts: &[SchemaPart<'a>], body: Body) -> Form {
        let title = parts.iter().find_map(|part| text(part.json, "title"));
        let name = title.or_else(|| parts.iter().find_map(|part| part.name));
        let name = name.filter(|name| *name != "#").unwrap_or(UNTITLED);
        self.types.push(Type {
            name: name.chars().take(64).collect(),
            body,
        });
        Form::Named(self.types.len() - 1)
    }

    /// A type with no values.
    pub fn never(&mut self) -> LoadedValue {
        self.define(&[], Body::Enum(Enum::default())).into()
    }
}

fn description<'p>(part: &'p SchemaPart<'_>) -> Option<&'p str> {
    let own = part.attributes.description.as_deref();
    own.or_else(|| text(part.json, "description"))
}

/// The description that belongs to a type wherever it is used.
pub(super) fn type_description(parts: &[SchemaPart<'_>]) -> Option<String> {
    let mut of_type = parts
        .iter()
        .filter(|it| it.name.is_some() && it.is_shaping() && it.unions_taken == 0);
    of_type.find_map(description).map(str::to_owned)
}

/// Roughly the work of copying what a schema holds, down to some levels.
fn weight(json: &Ordered, levels: usize) -> usize {
    let below = |json| levels.checked_sub(1).map_or(0, |less| weight(json, less));
    match json {
        Ordered::Text(text) => text.len() / 16,
        Ordered::List(items) if levels > 0 => items.iter().map(|item| 1 + below(item)).sum(),
        Ordered::Object(members) if levels > 0 => {
            let weights = members
                .iter()
                .map(|(key, it)| 1 + key.len() / 16 + below(it));
            weights.sum()
        }
        _ => 0,
    }
}

/// The values that every `enum` and `const` allows, if there is one.
fn allowed<'a>(parts: &[SchemaPart<'a>]) -> LoadResult<'a, Option<Vec<&'a Ordered>>> {
    let mut lists: Vec<_> = all(parts, "const")
        .into_iter()
        .map(std::slice::from_ref)
        .collect();
    for part in parts.iter().filter(|part| part.json.get("enum").is_some()) {
        lists.push(list(part.json, "enum")?);
    }
    let Some((first, others)) = lists.split_first() else {
        return Ok(None);
    };
    let spelled = |values: &&[Ordered]| values.iter().map(Ordered::to_string).collect();
    let others: Vec<HashSet<_>> = others.iter().map(spelled).collect();
    let is_common = |value: &&Ordered| others.iter().all(|it| it.contains(&value.to_string()));
    Ok(Some(first.iter().filter(is_common).collect()))
}

/// The JSON types that every part allows, or else those that their keywords speak of.
fn types<'a>(
    parts: &[SchemaPart<'a>],
    allowed: Option<&[&Ordered]>,
) -> LoadResult<'a, Option<Vec<&'static str>>> {
    const TYPES: [&str; 7] = [
        "object", "array", "string", "number", "integer", "boolean", "null",
    ];
    let declared = all(parts, "type");
    let mut types = TYPES.to_vec();
    for json in &declared {
        let mut names = Vec::new();
        for name in if let Ordered::List(names) = json {
            names
        } else {
            std::slice::from_ref(*json)
        } {
            match string(name)? {
                "number" => names.extend(["number", "integer"]),
                known if TYPES.contains(&known) => names.push(known),
                _ => return refuse(name, format!("must be one of {}", TYPES.join(", "))),
            }
        }
        types.retain(|name| names.contains(name));
    }
    if declared.is_empty() && allowed.is_none() {
        let has = |keyword: &&str| !all(parts, keyword).is_empty();
        let spoken = OF_TYPE
            .iter()
            .filter(|(_, keywords)| keywords.iter().any(has));
        types = spoken.map(|(name, _)| *name).collect();
        types.dedup();
        if types.is_empty() {
            return Ok(has(&"format").then(|| vec!["string"]));
        }
    }
    if types.contains(&"number") {
        types.retain(|name| *name != "integer");
    }
    Ok(Some(types))
}
