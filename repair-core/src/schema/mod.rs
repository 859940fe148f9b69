//! A type's shape and rules as data, and its JSON Schema.

mod borrowed;
mod check;
mod conflict_flags;
mod cursor;
pub(crate) mod declaration;
mod ecma;
mod fingerprint;
mod format;
mod json_schema;
mod keywords;
mod kind;
mod literal;
mod lookahead;
mod lower;
mod map_keys;
mod moment;
mod node;
pub(crate) mod pattern;
pub(crate) mod record;
mod rule_context;
pub mod rules;
mod shared;
mod walk;

use std::panic::UnwindSafe;
use std::sync::{Arc, LazyLock};

use self::borrowed::BorrowedRecords;
use self::declaration::Declaration;
use crate::issue::printable;

pub use check::{
    Aggregate, Check, Comparison, Constant, Expr, Function, Reducer, Scalar, Step, Tolerance,
};
pub(crate) use check::{FindFormula, Operand, OperandRole, dotted};
pub use cursor::SchemaCursor;
pub use declaration::{Form, Style, Tagging};
pub use format::Format;
pub use json_schema::JsonSchema;
pub use kind::{Family, Kind};
pub use literal::Literal;
pub use moment::Moment;
pub use node::{Definition, Node, Object, Property, Shape};
pub use pattern::Pattern;
pub(crate) use rule_context::RuleContext;
pub use rules::Rule;
pub use shared::Shared;

type Declare = Box<dyn FnOnce() -> BorrowedRecords + Send + UnwindSafe>;

/// The shape and rules of a record: those [of a type](Self::of), or of a
/// [JSON Schema](Self::from_json_schema).
///
/// It serializes with all its rules and checks, in a format that every later release reads. Rust
/// code cannot be stored, and is [left behind](Self::left_behind).
///
/// ```
/// #[derive(repair_core::Extractable)]
/// struct Crate {
///     #[extract(range = 1..=99)]
///     kg: u32,
/// }
///
/// let schema = repair_core::Schema::of::<Crate>();
/// println!("{}", schema.prompt());
/// assert!(schema.json_schema().to_string().contains(r#""maximum":99"#));
/// ```
///
/// # Storing a schema
///
/// Loaded again, a schema has the same prompt and fingerprint, and gives each reply the same issues and
/// mends. `parse` takes a stored schema or a JSON Schema.
///
/// The stored form has a `version`, and a release refuses one newer than its own. A schema is written
/// in the oldest version that can hold it. Version 2 adds the functions of a check other than `len` and
/// a plain `sum`, `if`, computed tolerances, `when`, `unique = key`, `computed`, `warn`, `review`,
/// `grounded(signed)` and three formats.
///
/// A valid record lists the code that it met and could not run among its `unchecked`. A default travels
/// as the value that it had when the schema was stored. One that is opaque, longer than 4 KiB or
/// different on each call is left behind, and its key is left out. A build without the feature `url` or
/// `uuid` checks a field of that type by the format of that name.
#[derive(Clone, Debug)]
pub struct Schema {
    pub(crate) name: String,
    /// The type's name with its module, which tells `a::Invoice` from `b::Invoice`.
    pub(crate) type_path: String,
    pub(crate) root: Node,
    /// Every named type that the root reaches, itself included.
    pub(crate) definitions: Vec<Definition>,
    /// Built on first use, because building it calls the functions which give a type's defaults.
    declared: Arc<LazyLock<BorrowedRecords, Declare>>,
}

impl Schema {
    /// `outline` is the declaration without its defaults, and `declare` gives the whole one.
    pub(crate) fn new(
        name: String,
        type_path: String,
        outline: &Declaration,
        declare: impl FnOnce() -> Declaration + Send + UnwindSafe + 'static,
    ) -> Self {
        let (root, definitions) = lower::lower(outline);
        let declare = || BorrowedRecords::new(declare());
        Self {
            name,
            type_path,
            root,
            definitions,
            declared: Arc::new(LazyLock::new(Box::new(declare))),
        }
    }

    pub(crate) fn declared(name: String, type_path: String, declaration: Declaration) -> Self {
        Self::new(name, type_path, &declaration.clone(), || declaration)
    }

    #[cfg(feature = "extractor")]
    pub(crate) fn list_of(item: &Self) -> Self {
        let of_item = Arc::clone(&item.declared);
        let declare = move || {
            let Declaration { root, types } = of_item.declaration().clone();
            let root = Form::List(Box::new(root));
            BorrowedRecords::new(Declaration { root, types })
        };
        Self {
            name: format!("Vec<{}>", item.name),
            type_path: format!("alloc::vec::Vec<{}>", item.type_path),
            root: Shape::List(Box::new(item.root.clone())).into(),
            definitions: item.definitions.clone(),
            declared: Arc::new(LazyLock::new(Box::new(declare))),
        }
    }

    pub(crate) fn declaration(&self) -> &Declaration {
        self.declared.declaration()
    }

    /// For each type of the declaration, its struct or its variants as the readers take them.
    pub(crate) fn records(&self) -> &[Vec<record::Record<'_>>] {
        self.declared.of_each_type()
    }

    /// The type's name without its module, as in `Invoice` or `Vec<Item>`. That of a JSON Schema is
    /// its `title`, or else `Record`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The schema under another name. Dead letters, reviews and gates identify it by its name.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self.type_path.clone_from(&self.name);
        self
    }

    /// The Rust code that the type runs on a reply and that this schema cannot, each with its place,
    /// as in `Invoice.vendor: validate = is_known`.
    ///
    /// If there is none, the schema gives every reply the issues that its type does.
    pub fn left_behind(&self) -> Vec<String> {
        let Declaration { root, types } = self.declaration();
        let fields = types.iter().flat_map(|declared| {
            declared.body.records().iter().flat_map(move |record| {
                record.fields.iter().map(move |field| {
                    let key = if record.style == Style::Newtype {
                        ""
                    } else {
                        &field.name
                    };
                    let names = [&*declared.name, &record.name, key];
                    let names: Vec<_> = names.into_iter().filter(|it| !it.is_empty()).collect();
                    (names.join("."), &field.form)
                })
            })
        });
        let mut left = Vec::new();
        for (place, form) in [(self.name.clone(), root)].into_iter().chain(fields) {
            left.extend(form.all().filter_map(|form| match form {
                Form::Coded(code, _) => Some(printable(&format!("{place}: {code}")).into_owned()),
                _ => None,
            }));
        }
        left
    }
}
