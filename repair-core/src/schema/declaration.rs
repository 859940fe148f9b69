//! A type as it was declared. This is the form that is stored, and that run-time reading follows.

use serde::{Deserialize, Serialize};

use super::rules::{Computed, Formatted};
use super::{Check, Expr, Family, Format, Rule, Step};
use crate::json::Number;

/// The longest default, as JSON. It is read anew for each field that lacks a value.
pub(crate) const MAX_DEFAULT_BYTES: usize = 4 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Declaration {
    pub root: Form,
    pub types: Vec<Type>,
}

/// How one value is read. Stored schemas hold the names here and below, so they never change.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Form {
    Any,
    Unit,
    Bool,
    /// `zero` is false for the `NonZero` types.
    Integer {
        min: Number,
        max: Number,
        zero: bool,
    },
    Double,
    Single,
    Decimal,
    /// A decimal that must stand in a string.
    DecimalText,
    Text,
    Char,
    Socket,
    /// A type that is parsed from a string of this format.
    Parsed(Format),
    Optional(Box<Form>),
    List(Box<Form>),
    Array(Box<Form>, usize),
    Set(Box<Form>),
    Tuple(Vec<Form>),
    Map(Box<Form>, Box<Form>),
    /// An index into the declaration's types.
    Named(usize),
    /// A value that is no field, and has rules or a description all the same.
    Ruled {
        form: Box<Form>,
        rules: Vec<Rule>,
        description: Option<String>,
    },
    /// A value on which the typed reader also runs the Rust code that the text names.
    Coded(String, Box<Form>),
    /// A value from a JSON Schema. Where JSON Schema and serde differ, all inside it follows the former.
    Standard(Box<Form>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Type {
    pub name: String,
    pub body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Struct(Record),
    Cited(Record),
    Enum(Enum),
}

/// A struct, or one variant of an enum.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Record {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub style: Style,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Field>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Named,
    Tuple,
    Newtype,
    Unit,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub form: Form,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    pub missing: Missing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required_if: Option<Expr>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flatten: bool,
}

/// What a field is when its key is not there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    Refused,
    Null,
    /// The record lacks the key too.
    Omitted,
    /// The field gets the value with this JSON text.
    Default(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Enum {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub tagging: Tagging<String>,
    /// The tagged variants come first.
    pub variants: Vec<Record>,
    pub tagged: usize,
    /// The variant marked `#[serde(other)]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<usize>,
    /// `oneOf`: a value that fits two untagged variants is refused.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub exclusive: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Tagging<Key> {
    #[default]
    External,
    Internal {
        tag: Key,
    },
    Adjacent {
        tag: Key,
        content: Key,
    },
}

impl<Key> Tagging<Key> {
    pub(crate) fn map<'a, New>(&'a self, key: impl Fn(&'a Key) -> New) -> Tagging<New> {
        match self {
            Self::External => Tagging::External,
            Self::Internal { tag } => Tagging::Internal { tag: key(tag) },
            Self::Adjacent { tag, content } => Tagging::Adjacent {
                tag: key(tag),
                content: key(content),
            },
        }
    }
}

impl Form {
    /// This form, with the note that the typed reader runs `code` on it.
    #[must_use]
    pub fn running(self, code: &str) -> Self {
        Self::Coded(code.to_owned(), Box::new(self))
    }

    /// The forms directly inside this one. A named type has none.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Optional(form)
            | Self::List(form)
            | Self::Array(form, _)
            | Self::Set(form)
            | Self::Ruled { form, .. }
            | Self::Coded(_, form)
            | Self::Standard(form) => vec![form],
            Self::Tuple(forms) => forms.iter().collect(),
            Self::Map(key, value) => vec![key, value],
            _ => Vec::new(),
        }
    }

    /// This form and all those inside it.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending
                .pop()
                .inspect(|form| pending.extend(form.children()))
        })
    }

    #[cfg(feature = "schemars")]
    fn shift(&mut self, by: usize) {
        match self {
            Self::Named(index) => *index += by,
            Self::Optional(form)
            | Self::List(form)
            | Self::Array(form, _)
            | Self::Set(form)
            | Self::Ruled { form, .. }
            | Self::Coded(_, form)
            | Self::Standard(form) => form.shift(by),
            Self::Tuple(forms) => forms.iter_mut().for_each(|form| form.shift(by)),
            Self::Map(key, value) => [key, value].into_iter().for_each(|form| form.shift(by)),
            _ => {}
        }
    }
}

impl Body {
    /// The struct, or the enum's variants.
    pub(crate) fn records(&self) -> &[Record] {
        match self {
            Self::Struct(record) | Self::Cited(record) => std::slice::from_ref(record),
            Self::Enum(declared) => &declared.variants,
        }
    }

    pub(crate) fn records_mut(&mut self) -> &mut [Record] {
        match self {
            Self::Struct(record) | Self::Cited(record) => std::slice::from_mut(record),
            Self::Enum(declared) => &mut declared.variants,
        }
    }
}

impl Record {
    /// The formula of the computed field that `steps` lead to.
    pub(crate) fn formula_at<'d>(&'d self, steps: &[Step], types: &'d [Type]) -> Option<&'d Expr> {
        let (step, rest) = steps.split_first()?;
        let field = self.fields.get(step.index)?;
        if rest.is_empty() {
            return Computed::formula(&field.rules);
        }
        let innermost = Core::of(&field.form, &[], types).levels(types).last()?;
        innermost.body?.records().first()?.formula_at(rest, types)
    }

    /// How many fields a tuple must have, since those with a default may be left off its end.
    pub(crate) fn shortest(&self) -> usize {
        let must_stand = |field: &&Field| matches!(field.missing, Missing::Refused | Missing::Null);
        self.fields.iter().take_while(must_stand).count()
    }
}

impl Enum {
    /// Whether each value is the bare name of a variant.
    pub(crate) fn is_names(&self) -> bool {
        self.tagging == Tagging::External
            && self.tagged == self.variants.len()
            && self.variants.iter().all(|it| it.style == Style::Unit)
    }
}

impl Declaration {
    /// Every rule, those inside others included.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let outermost = self.fields().map(|field| &field.form).chain([&self.root]);
        let of_forms = outermost.flat_map(Form::all).filter_map(|form| match form {
            Form::Ruled { rules, .. } => Some(rules),
            _ => None,
        });
        let lists = self.fields().map(|field| &field.rules).chain(of_forms);
        lists.flat_map(|rules| Rule::all(rules))
    }

    /// Every struct and every variant.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.types.iter().flat_map(|it| it.body.records())
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.records().flat_map(|record| &record.fields)
    }

    /// Moves the types to the end of `types`, and gives the root as it is named there.
    #[cfg(feature = "schemars")]
    pub fn move_into(mut self, types: &mut Vec<Type>) -> Form {
        let records = self.types.iter_mut().flat_map(|it| it.body.records_mut());
        let fields = records.flat_map(|record| &mut record.fields);
        fields.for_each(|field| field.form.shift(types.len()));
        self.root.shift(types.len());
        types.append(&mut self.types);
        self.root
    }
}

/// A value without the `Option`s and newtypes around it, as rules and checks see it.
#[derive(Clone, Copy)]
pub(crate) struct Core<'d> {
    pub form: &'d Form,
    /// The body, if it is a named type.
    pub body: Option<&'d Body>,
    pub is_optional: bool,
    /// The format that a rule on the value or on one of its wrappers asks for.
    pub format: Option<Format>,
}

impl<'d> Core<'d> {
    pub fn of(mut form: &'d Form, rules: &[Rule], types: &'d [Type]) -> Self {
        let mut is_optional = false;
        let mut format = rules.iter().find_map(Formatted::of);
        // `struct Chain(Option<Box<Chain>>)` is wrappers all the way down.
        let mut hops = 0..types.len();
        loop {
            let body = match form {
                Form::Named(index) => Some(&types[*index].body),
                _ => None,
            };
            is_optional |= matches!(form, Form::Optional(_));
            let (inner, rules): (&Form, &[Rule]) = match (form, body) {
                (Form::Optional(form) | Form::Coded(_, form) | Form::Standard(form), _) => {
                    (form, &[])
                }
                (Form::Ruled { form, rules, .. }, _) => (form, rules),
                (_, Some(Body::Struct(record)))
                    if record.style == Style::Newtype && hops.next().is_some() =>
                {
                    (&record.fields[0].form, &record.fields[0].rules)
                }
                _ => {
                    return Self {
                        form,
                        body,
                        is_optional,
                        format,
                    };
                }
            };
            form = inner;
            format = format.or_else(|| rules.iter().find_map(Formatted::of));
        }
    }

    /// Each element of a list, or each value of a map.
    pub fn element(self, types: &'d [Type]) -> Option<Self> {
        match self.form {
            Form::List(form) | Form::Array(form, _) | Form::Set(form) | Form::Map(_, form) => {
                Some(Self::of(form, &[], types))
            }
            _ => None,
        }
    }

    /// This value, and the one inside each list or map below it.
    pub fn levels(self, types: &'d [Type]) -> impl Iterator<Item = Self> {
        // `struct Nest(Vec<Nest>)` has endless levels.
        std::iter::successors(Some(self), |core| core.element(types)).take(128)
    }

    pub fn family(self) -> Family {
        match (self.form, self.body) {
            (Form::Bool, _) => Family::Bool,
            (
                Form::Integer { .. }
                | Form::Double
                | Form::Single
                | Form::Decimal
                | Form::DecimalText,
                _,
            ) => Family::Number,
            (Form::Text | Form::Char | Form::Socket, _) => Family::Text,
            (Form::Parsed(format), _) => format.family(),
            (Form::List(_) | Form::Array(..) | Form::Set(_), _) => Family::List,
            (Form::Map(..), _) => Family::Map,
            (_, Some(Body::Struct(record))) if record.style == Style::Named => Family::Record,
            (_, Some(Body::Enum(it))) if it.tagged == it.variants.len() => Family::Enum,
            _ => Family::Other,
        }
    }

    /// The family in a check, which compares a string with a format as what it spells.
    pub fn spelled_family(self) -> Family {
        self.format.map_or(self.family(), Format::family)
    }
}
