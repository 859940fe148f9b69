//! Where a reply wrote each value, before any mend or merge.

use std::collections::HashMap;
use std::ops::Range;

use crate::issue::{Path, Segment};
use crate::json::syntax::{Json, Syntax, Tree, Value};

/// The spans of a reply's values, without their quotes, by [`name`].
#[derive(Default)]
pub(super) struct ValueSpans(HashMap<String, Vec<Range<usize>>>);

impl ValueSpans {
    /// Picks the JSON value in `text` that has the most of these paths, and the first of equals. It
    /// may be inside a wrapper object.
    pub fn find(text: &str, syntax: Syntax, paths: &[&Path]) -> Option<Self> {
        let (tree, findings) = Tree::locate(text, syntax).ok()?;
        let values = match &findings {
            Some(findings) => findings.values(&tree).collect(),
            None => vec![tree.root()],
        };
        let unwrapped = |json: &Json<'_>| match json.value() {
            Value::Object(mut members) if members.len() == 1 => {
                Some(Self::of(members.next()?.value))
            }
            _ => None,
        };
        let candidates = values
            .iter()
            .flat_map(|json| [Some(Self::of(*json)), unwrapped(json)]);
        let names: Vec<_> = paths.iter().map(|path| name(path)).collect();
        candidates.flatten().min_by_key(|written| {
            let lacking = names.iter().filter(|name| written.named(name).is_empty());
            // Any string could hold the whole record, so a value written as itself counts for more.
            let inexact = names.iter().filter(|name| !written.0.contains_key(*name));
            (inexact.count(), lacking.count())
        })
    }

    pub fn spans(&self, path: &Path) -> &[Range<usize>] {
        self.named(&name(path))
    }

    /// A value that was decoded from a string has the span of that string.
    fn named(&self, mut name: &str) -> &[Range<usize>] {
        loop {
            match (self.0.get(name), name.rsplit_once('.')) {
                (Some(spans), _) => return spans,
                (None, Some((above, _))) => name = above,
                (None, None) => return &[],
            }
        }
    }

    fn of(json: Json<'_>) -> Self {
        let mut written = Self::default();
        written.add(json, String::new());
        written
    }

    fn add(&mut self, json: Json<'_>, name: String) {
        let mut span = json.span();
        match json.value() {
            Value::List(items) if !items.is_empty() => {
                for (index, item) in items.enumerate() {
                    self.add(item, format!("{name}.{index}"));
                }
                return;
            }
            Value::Object(members) if !members.is_empty() => {
                for member in members {
                    self.add(member.value, format!("{name}.{}", folded(member.name)));
                }
                return;
            }
            Value::Text(text) if !text.is_empty() && json.raw().starts_with(['"', '\'']) => {
                span = span.start + 1..span.end - 1;
            }
            _ => {}
        }
        self.0.entry(name).or_default().push(span);
    }
}

/// A path as a lookup key. A key and its mended form get the same name, and so do a patch's
/// `"lines.0"` and the path that it stands for.
fn name(path: &Path) -> String {
    path.segments()
        .fold(String::new(), |name, segment| match segment {
            Segment::Key(key) => format!("{name}.{}", folded(key)),
            Segment::Index(index) => format!("{name}.{index}"),
        })
}

fn folded(key: &str) -> String {
    let kept = key.chars().filter(|c| c.is_alphanumeric() || *c == '.');
    kept.flat_map(char::to_lowercase).collect()
}
