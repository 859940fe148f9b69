//! What a part is held to: it may lack any field, and no rule on the whole applies to it.

use std::collections::HashSet;
use std::sync::Arc;

use crate::chunked::elements::is_prose;
use crate::issue::{Class, Code, Issue};
use crate::schema::{Definition, Node, Rule, Schema, Shape};
use crate::validate::{CheckVerdict, ErasedSchema, ReadOptions, Reading};

/// Deeper structs, as those of a recursive type, are described as they are.
const MAX_DEPTH: usize = 4;
/// So are all after this many, since a wide recursive type multiplies at each level.
const MAX_COPIES: usize = 500;

pub(super) struct Lenient {
    schema: Arc<Schema>,
    whole: Arc<dyn ErasedSchema>,
}

impl Lenient {
    pub fn of(whole: &Arc<dyn ErasedSchema>) -> Self {
        let mut schema = Schema::clone(whole.schema());
        relax(&mut schema.root, &schema.definitions, MAX_DEPTH, &mut 0);
        Self {
            schema: Arc::new(schema),
            whole: Arc::clone(whole),
        }
    }
}

impl ErasedSchema for Lenient {
    fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()> {
        let mut reading = self.whole.read(text, options);
        let is_structure = |it: &Issue| it.path().is_root() && it.class() != Class::Semantic;
        if is_prose(text) && reading.issues.iter().any(is_structure) {
            return Reading::accepted("null".to_owned());
        }
        if reading.json.is_some() {
            reading.checks.retain(|run| run.record.element().is_some());
            // `all(..)` on the whole record reports at a row, though it may read rows of other parts.
            let failed = reading
                .checks
                .iter()
                .filter(|run| run.verdict == CheckVerdict::Failed);
            let failed: HashSet<_> = failed.map(|run| &run.record).collect();
            let is_of_the_whole = |issue: &Issue| {
                issue.code() == Code::CrossField
                    && !issue.path().ancestry().any(|path| failed.contains(path))
            };
            let issues = reading.issues.into_iter().filter(is_the_parts);
            reading.issues = issues.filter(|issue| !is_of_the_whole(issue)).collect();
        }
        reading
    }
}

/// Whether the issue is about a list's element or one value, and so no other part could lift it.
fn is_the_parts(issue: &Issue) -> bool {
    let is_scalar = |json: &str| !json.starts_with(['[', '{']) && json != "null";
    match issue.code() {
        Code::Absent | Code::Conflict | Code::NotUnique | Code::NeedsReview => false,
        _ if issue.path().element().is_some() => true,
        Code::Missing | Code::CrossField => false,
        Code::Length | Code::Custom => issue.received().is_some_and(is_scalar),
        _ => issue.received() != Some("null"),
    }
}

fn relax(node: &mut Node, definitions: &[Definition], depth: usize, copies: &mut usize) {
    match &mut node.shape {
        Shape::Optional(inner) => relax(inner, definitions, depth, copies),
        Shape::Ref(index) if depth > 0 && *copies < MAX_COPIES => {
            *copies += 1;
            let inner = definitions[*index].node.clone();
            node.shape = inner.shape;
            node.description = node.description.take().or(inner.description);
            node.rules.extend(inner.rules);
            relax(node, definitions, depth - 1, copies);
        }
        Shape::Object(object) if !object.is_cited => {
            object.checks.clear();
            for property in object.properties.iter_mut().filter(|it| !it.is_tag) {
                let field = &mut property.node;
                property.required_if = None;
                relax(field, definitions, depth, copies);
                let has_blank = matches!(field.shape, Shape::Optional(_) | Shape::List(_));
                if !has_blank && !field.is_conflict_flag() {
                    let shape = std::mem::replace(&mut field.shape, Shape::Null);
                    field.shape = Shape::Optional(Box::new(shape.into()));
                }
            }
        }
        _ => {}
    }
    if node.shape.behind(definitions).element().is_some() {
        node.rules.retain(|rule| !matches!(rule, Rule::Length(_)));
    }
}
