//! Takes the reply to a request for a list apart, so that each element can be judged by itself.

use std::sync::Arc;

use crate::document::spelling::same_name;
use crate::issue::{Code, Issue};
use crate::json::Ordered;
use crate::json::syntax::{Json, Value};
use crate::schema::Schema;
use crate::validate::{ErasedSchema, ReadOptions, Reading, untyped_answer};

/// Asks for a list of items, and accepts any reply that can be taken apart.
pub(super) struct AnyList(Arc<Schema>);

impl AnyList {
    pub fn of(item: &Schema) -> Self {
        Self(Arc::new(Schema::list_of(item)))
    }
}

impl ErasedSchema for AnyList {
    fn schema(&self) -> &Arc<Schema> {
        &self.0
    }

    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()> {
        match elements(text, &self.0, options) {
            Ok(items) => Reading {
                items,
                ..Reading::accepted(text.to_owned())
            },
            Err(issue) => Reading::refused(issue),
        }
    }
}

/// Whether a reply is words alone, as when a model says that a part has nothing, or refuses.
pub(super) fn is_prose(text: &str) -> bool {
    text.contains(char::is_alphabetic) && !text.contains('{') && {
        let opens_list = |line: &str| line.trim_start().starts_with('[');
        !text.contains("[\"") && !text.lines().any(opens_list)
    }
}

/// The text of each element: of a bare list, of the one list in an object, or of a lone item.
pub(super) fn elements(
    text: &str,
    schema: &Schema,
    options: &ReadOptions,
) -> Result<Vec<String>, Issue> {
    let tree = untyped_answer(text, options)?;
    let is_field = |key: &str| schema.outermost_keys().any(|field| same_name(field, key));
    let is_list = |json: &Json<'_>| matches!(json.value(), Value::List(_));
    let list = match tree.root().value() {
        Value::Object(members) if members.clone().all(|it| it.value.is_null()) => None,
        Value::Object(members) if members.clone().any(|it| is_field(it.name)) => {
            // `{"amount": [{"amount": 1}]}` is a list too.
            let holds_items = |json: &Json<'_>| match json.value() {
                Value::List(mut items) => items.next().is_none_or(|first| match first.value() {
                    Value::Object(mut inner) => inner.all(|it| is_field(it.name)),
                    _ => false,
                }),
                _ => false,
            };
            let mut values = members.clone().map(|it| it.value);
            match values.find(holds_items).filter(|_| members.len() == 1) {
                Some(list) => Some(list),
                None => return Ok(vec![tree.root().raw().to_owned()]),
            }
        }
        Value::Object(members) => {
            let mut lists = members.map(|it| it.value).filter(is_list);
            let only = lists.next().filter(|_| lists.next().is_none());
            Some(only.unwrap_or(tree.root()))
        }
        Value::Null => None,
        _ => Some(tree.root()),
    };
    match list.map(Json::value) {
        None => Ok(Vec::new()),
        Some(Value::List(items)) => Ok(items.map(|item| item.raw().to_owned()).collect()),
        Some(_) => Err(Issue::new(Code::TypeMismatch, "must be a list")),
    }
}

/// Asked to repair one item, a model may answer with a list. This leaves in `text` the element most
/// like the `earlier` one, and is false if the list is empty.
pub(super) fn narrow(
    text: &mut String,
    earlier: &str,
    item: &Schema,
    options: &ReadOptions,
) -> bool {
    let root = item.cursor();
    let is_list = root.is_list() || root.is_tuple();
    let elements = elements(text, item, options).ok();
    let Some(elements) = elements.filter(|_| !is_list && text.contains('[')) else {
        return true;
    };
    let earlier = Ordered::parse(earlier).unwrap_or(Ordered::Null);
    let likeness = |element: &String| match Ordered::parse(element) {
        Some(Ordered::Object(members)) => {
            let same = members
                .iter()
                .filter(|(key, it)| earlier.get(key) == Some(it));
            same.count()
        }
        _ => 0,
    };
    let likest = elements.into_iter().rev().max_by_key(likeness);
    likest.map(|element| *text = element).is_some()
}
