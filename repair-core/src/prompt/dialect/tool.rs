//! An agent's tool: its definition, and the reading of its arguments.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::decoder::{Decoder, Dialect, Purpose};
use super::strict::UnsupportedSchema;
use super::wrapper;
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::Ordered;
use crate::json::syntax::{Tree, Value};
use crate::prompt::arguments;
use crate::schema::{JsonSchema, Schema, Shape};
use crate::validate::{Extractable, Parsed, ReadOptions};

/// The longest name that every provider takes.
const MAX_NAME: usize = 64;

/// The definition of a tool whose arguments are a `T`, and their validator.
///
/// It serializes as OpenAI's function object: `name`, `description`, `parameters` and `strict`.
///
/// ```
/// use repair_core::{Dialect, Extractable, Tool};
///
/// /// Books a table for tonight.
/// #[derive(Debug, Extractable)]
/// struct BookTable {
///     #[extract(range = 1..=8)]
///     guests: u8,
/// }
///
/// let tool = Tool::<BookTable>::new(Dialect::Anthropic)?;
/// assert_eq!((tool.name(), tool.description()), ("book_table", "Books a table for tonight."));
/// assert_eq!(tool.read(r#"{"guests": "4"}"#)?.value.guests, 4);
///
/// let refusal = tool.read(r#"{"guests": 40}"#).unwrap_err();
/// assert!(refusal.feedback().contains("must be from 1 to 8"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Send the feedback as the call's result, marked as an error where the provider has such a mark.
///
/// - Unlike a record's fields, a required argument may not be null, since an agent that lacks it can
///   leave the tool uncalled.
/// - A type that is no object, such as an enum, stands under `extracted`, and the paths of its issues
///   start there. A unit struct is a tool without arguments. Blank arguments count as `{}`.
/// - Each call is judged alone. The loop's guard does not apply, and your agent limits the retries.
/// - Anthropic sums its limit on nullable and union fields over all the strict tools of a request.
///   [`is_strict`](Self::is_strict) knows one tool.
/// - A client that parses the arguments before you see them, as rig does, deals with broken JSON and
///   repeated keys itself.
pub struct Tool<T> {
    name: String,
    description: String,
    parameters: JsonSchema,
    is_strict: bool,
    packing: Packing,
    read: Arc<Read<T>>,
}

type Read<T> = dyn Fn(&str, &ReadOptions) -> Result<Parsed<T>, Issues> + Send + Sync;

/// How a value stands in a tool's arguments, which are always an object.
#[derive(Clone, Copy)]
enum Packing {
    Itself,
    Wrapped,
    /// A unit struct, for a tool that takes nothing.
    Nothing,
}

/// Why a tool must not run on these arguments.
///
/// It displays as its [`feedback`](Self::feedback), for agents that show the model a tool's error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidArguments(Issues);

impl<T: Extractable> Tool<T> {
    /// The tool that is named after `T`, in snake case, and described by its doc comment.
    ///
    /// What the dialect cannot enforce gives a tool that is not [strict](Self::is_strict). The error
    /// is for a type that has no values, or tens of thousands of fields.
    pub fn new(dialect: Dialect) -> Result<Self, UnsupportedSchema> {
        Self::define(&Schema::of::<T>(), dialect, Arc::new(T::from_reply_with))
    }
}

impl Tool<serde_json::Value> {
    /// The tool for a schema that is known only at run time. See [`Tool::new`].
    pub fn for_schema(schema: &Schema, dialect: Dialect) -> Result<Self, UnsupportedSchema> {
        let own = schema.clone();
        let read = move |text: &str, options: &ReadOptions| own.read(text, options);
        Self::define(schema, dialect, Arc::new(read))
    }
}

impl<T> Tool<T> {
    fn define(
        schema: &Schema,
        dialect: Dialect,
        read: Arc<Read<T>>,
    ) -> Result<Self, UnsupportedSchema> {
        let strict = dialect.decoder().write(schema, Purpose::Arguments);
        let is_strict = strict.is_ok();
        let written = strict.or_else(|_| Decoder::LOOSE.write(schema, Purpose::Arguments))?;
        let (packing, parameters) = match schema.behind(&schema.root.shape) {
            Shape::Null => (Packing::Nothing, no_parameters()),
            _ if written.is_wrapped => (Packing::Wrapped, written.schema),
            _ => (Packing::Itself, written.schema),
        };
        Ok(Self {
            name: snake_case(schema.name()),
            description: description(schema).unwrap_or_default().to_owned(),
            parameters,
            is_strict,
            packing,
            read,
        })
    }

    /// Gives it another name. Every provider takes up to 64 ASCII letters, digits, `_` and `-`.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Gives it another description.
    #[must_use]
    pub fn with_description(mut self, description: impl Into<String>) -> Self {
        self.description = description.into();
        self
    }

    /// The name that the model calls it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the model is told that it does. Empty if the type has no description.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The schema of its arguments, which is always that of an object. Rules are told in descriptions.
    pub fn parameters(&self) -> &JsonSchema {
        &self.parameters
    }

    /// Whether the provider can hold the model to the parameters. Send it as the tool's `strict`.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// Reads the arguments of a call, mending what has exactly one reading, and checks every rule.
    pub fn read(&self, arguments: &str) -> Result<Parsed<T>, InvalidArguments> {
        self.read_with(arguments, &ReadOptions::new())
    }

    /// Reads the arguments under the given options, whose source `grounded` values must stand in.
    pub fn read_with(
        &self,
        arguments: &str,
        options: &ReadOptions,
    ) -> Result<Parsed<T>, InvalidArguments> {
        // Some servers send no text for a call without arguments.
        let text = match arguments.trim() {
            "" => "{}",
            _ => arguments,
        };
        let read = |text| (self.read)(text, options);
        let parsed = match self.packing {
            Packing::Itself => read(text),
            Packing::Wrapped => match members(text, options).as_deref() {
                Some([(key, span)]) if key == wrapper::KEY => {
                    let in_wrapper = |issue| in_wrapper(issue, span.start);
                    let parsed = (self.read)(&text[span.clone()], options);
                    parsed.map_err(|issues| issues.into_iter().map(in_wrapper).collect())
                }
                _ => read(text),
            },
            Packing::Nothing => match members(text, options).as_deref() {
                Some([]) => read("null"),
                _ => Err(Issue::new(Code::TypeMismatch, arguments::NONE_TAKEN).into()),
            },
        };
        parsed.map_err(InvalidArguments)
    }
}

impl InvalidArguments {
    /// Every fault, with paths and spans as they are in the arguments.
    pub fn issues(&self) -> &Issues {
        &self.0
    }

    /// The text to send as the call's result: that the tool did not run, a line an issue, and what
    /// to do next. Its size is capped, and its wording may improve between releases.
    pub fn feedback(&self) -> String {
        arguments::refusal(&self.0)
    }
}

/// The keys of an object, and where their values stand. It may be damaged, as no decoder need have
/// held the model.
fn members(text: &str, options: &ReadOptions) -> Option<Vec<(String, Range<usize>)>> {
    let text = Some(text).filter(|text| text.len() <= options.max_bytes)?;
    let tree = Tree::parse(text, options.syntax()).ok()?;
    let Value::Object(members) = tree.root().value() else {
        return None;
    };
    let members = members.map(|member| (member.name.to_owned(), member.value.span()));
    Some(members.collect())
}

fn in_wrapper(issue: Issue, offset: usize) -> Issue {
    let path = Path::root().key(wrapper::KEY).join(issue.path());
    let span = (issue.span()).map(|span| span.start + offset..span.end + offset);
    issue.at(path).with_span(span)
}

fn no_parameters() -> JsonSchema {
    JsonSchema(object! {
        "type": "object",
        "properties": object! {},
        "required": Ordered::List(Vec::new()),
        "additionalProperties": false,
    })
}

/// That of the root, or else of the nearest type behind it that has one.
fn description(schema: &Schema) -> Option<&str> {
    let mut hops = 0..schema.definitions.len();
    let mut nodes = std::iter::successors(Some(&schema.root), |node| match &node.shape {
        Shape::Optional(inner) => Some(inner),
        Shape::Ref(index) => hops.next().map(|_| &schema.definitions[*index].node),
        _ => None,
    });
    nodes.find_map(|node| node.description.as_deref())
}

/// `GetHTTPStatus` becomes `get_http_status`, and `Vec<Item>` becomes `vec_item`.
fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for word in name.split(|c: char| !c.is_ascii_alphanumeric()) {
        let is_upper = |at: usize| word.as_bytes()[at].is_ascii_uppercase();
        let is_lower = |at: usize| word.as_bytes().get(at).is_some_and(u8::is_ascii_lowercase);
        for (at, letter) in word.char_indices() {
            let begins = at == 0 || is_upper(at) && (!is_upper(at - 1) || is_lower(at + 1));
            snake.extend((begins && !snake.is_empty()).then_some('_'));
            snake.push(letter.to_ascii_lowercase());
        }
    }
    // Gemini takes no digit at the start.
    if !snake.starts_with(|c: char| c.is_ascii_alphabetic()) {
        snake.insert_str(0, arguments::UNNAMED);
    }
    snake.truncate(MAX_NAME);
    snake
}

impl<T> Serialize for Tool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut function = serializer.serialize_struct("Tool", 4)?;
        function.serialize_field("name", &self.name)?;
        function.serialize_field("description", &self.description)?;
        function.serialize_field("parameters", &self.parameters)?;
        function.serialize_field("strict", &self.is_strict)?;
        function.end()
    }
}

impl<T> Clone for Tool<T> {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            description: self.description.clone(),
            parameters: self.parameters.clone(),
            read: Arc::clone(&self.read),
            ..*self
        }
    }
}

impl<T> fmt::Debug for Tool<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool")
            .field("name", &self.name)
            .field("is_strict", &self.is_strict)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for InvalidArguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.feedback())
    }
}

impl std::error::Error for InvalidArguments {}
