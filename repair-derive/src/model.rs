//! A declaration as the later stages see it, with serde's attributes resolved.

use proc_macro2::TokenStream;
use repair_grammar::{Check, Rule, Severity, Term};
use syn::{ExprPath, Generics, Ident, Member, Path, Type};

pub struct Item {
    pub ident: Ident,
    pub generics: Generics,
    pub core: Path,
    pub validators: Vec<Validator>,
    pub body: Body,
    /// Whether the declaration speaks of `deprecated` anywhere.
    pub has_deprecated: bool,
}

pub enum Body {
    Struct(Record),
    Enum(Enum),
    /// A mistake leaves the shape unknown.
    Broken,
}

pub struct Enum {
    pub description: Option<String>,
    pub tagging: Tagging,
    /// The tagged variants come first.
    pub variants: Vec<Record>,
    pub tagged: usize,
    pub other: Option<usize>,
}

pub enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
}

/// A struct, or one variant of an enum.
pub struct Record {
    pub form: Form,
    pub names: Names,
    pub description: Option<String>,
    pub style: Style,
    pub fields: Vec<Field>,
    /// The fields that are never read, with the expression that fills each.
    pub skipped: Vec<(Member, Type, Fallback)>,
    pub checks: Vec<Check>,
    /// The positions of the `computed` fields, each after those that it reads.
    pub computing_order: Vec<usize>,
    pub validators: Vec<Validator>,
    pub closed: bool,
}

pub enum Form {
    Struct {
        transparent: bool,
    },
    Variant(Ident),
    /// `from` or `try_from`: the record's one field is the whole value.
    Converted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Named,
    Tuple,
    Newtype,
    Unit,
}

#[derive(Default)]
pub struct Names {
    pub wire: String,
    pub aliases: Vec<String>,
}

pub struct Field {
    pub member: Member,
    pub ty: Type,
    pub names: Names,
    pub description: Option<String>,
    pub rules: Vec<Rule>,
    pub validators: Vec<Validator>,
    pub required_if: Option<Term>,
    /// What follows `computed =`.
    pub formula: Option<Term>,
    pub grounding: Grounding,
    pub flatten: bool,
    pub default: Option<Fallback>,
    pub via: Via,
}

pub struct Validator {
    pub function: ExprPath,
    pub severity: Severity,
}

/// How a `grounded` on the type bears on a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grounding {
    /// The type has none.
    Unsaid,
    /// The field's own attributes settle it.
    Own,
    IfItFits,
}

/// Where a field's value comes from when the reply has none.
#[derive(Clone)]
pub enum Fallback {
    /// The field type's `Default`, or a function.
    Own(Option<ExprPath>),
    /// That field of the struct's `Default`, or of what a function returns.
    Container(Option<ExprPath>),
}

/// How a field's value is built.
pub enum Via {
    Itself,
    /// `as = Type`, by `Deserialize` or by serde's `with` function.
    Foreign(Type, Option<ExprPath>),
    /// serde's `with` function, on JSON of any shape.
    Function(ExprPath),
    /// `TryFrom` the type, which `From` implies.
    Conversion(Type),
}

impl Item {
    pub fn records(&self) -> &[Record] {
        match &self.body {
            Body::Struct(record) => std::slice::from_ref(record),
            Body::Enum(declared) => &declared.variants,
            Body::Broken => &[],
        }
    }

    /// Whether `tokens` name a generic parameter, and so cannot stand in a static.
    pub fn is_generic_in(&self, tokens: &TokenStream) -> bool {
        let types = self.generics.type_params().map(|param| &param.ident);
        let constants = self.generics.const_params().map(|param| &param.ident);
        types
            .chain(constants)
            .any(|param| mentions(tokens.clone(), param))
    }
}

impl Record {
    /// The name of a variant in the code. A struct has none.
    pub fn rust_name(&self) -> String {
        match &self.form {
            Form::Variant(ident) => syn::ext::IdentExt::unraw(ident).to_string(),
            _ => String::new(),
        }
    }

    /// The names by which checks refer to the fields.
    pub fn rust_names(&self) -> Vec<String> {
        self.fields.iter().map(Field::rust_name).collect()
    }

    /// The names and aliases of the fields that have a key.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        let keyed = self.fields.iter().filter(|field| !field.flatten);
        keyed.flat_map(|field| field.names.aliases.iter().chain([&field.names.wire]))
    }
}

impl Field {
    /// The type that describes the field and takes its rules.
    pub fn wire_type(&self) -> &Type {
        match &self.via {
            Via::Foreign(ty, _) | Via::Conversion(ty) => ty,
            Via::Itself | Via::Function(_) => &self.ty,
        }
    }

    /// Whether the value in the struct is not the one that was read.
    pub fn is_opaque(&self) -> bool {
        matches!(self.via, Via::Foreign(..) | Via::Conversion(_))
    }

    /// The name by which a check refers to the field.
    pub fn rust_name(&self) -> String {
        member_name(&self.member)
    }
}

fn member_name(member: &Member) -> String {
    match member {
        Member::Named(ident) => syn::ext::IdentExt::unraw(ident).to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub fn mentions(tokens: TokenStream, ident: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(found) => found == *ident,
        proc_macro2::TokenTree::Group(group) => mentions(group.stream(), ident),
        _ => false,
    })
}
