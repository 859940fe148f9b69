//! Turns the parser's flaws into mends. Paths are found afterwards, so clean replies pay nothing.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use super::scan::is_json_space;
use super::tree::{Fix, Flaw};
use super::{Json, Tree, Value};
use crate::issue::{Mend, MendKind, Path, quoted};

impl Tree<'_> {
    /// Makes one of the located values the root, and notes the text that is skipped around it.
    pub fn choose(&mut self, id: usize, mends: &mut Vec<Mend>) {
        self.root = id;
        let span = self.root().span();
        (self.flaws).retain(|flaw| span.contains(&flaw.span.range().start));
        mends.reserve(self.flaws.len() + 2);
        for skipped in [&self.text[..span.start], &self.text[span.end..]] {
            let before = match skipped.trim_matches(is_json_space) {
                "" => continue,
                "```json" => Cow::Borrowed("```json"),
                "```" => Cow::Borrowed("```"),
                other => Cow::Owned(other.to_owned()),
            };
            mends.push(Mend::new(Path::root(), MendKind::Surroundings, before, ""));
        }
    }

    /// Makes the value of the root's only key the root.
    pub fn unwrap_root(&mut self, mends: &mut Vec<Mend>) {
        let key = self.json(self.root + 1).raw().to_owned();
        mends.push(Mend::new(Path::root(), MendKind::Unwrapped, key, ""));
        self.root += 2;
    }

    /// Adds the mends that parsing made, with paths from the root.
    pub fn list_mends(&self, mends: &mut Vec<Mend>) {
        if self.flaws.is_empty() {
            return;
        }
        let mut descent = Descent::new(self);
        mends.extend(self.flaws.iter().map(|flaw| {
            let before = || Cow::Owned(self.text[flaw.span.range()].to_owned());
            let (before, after) = match flaw.fix {
                Fix::Skipped => (before(), Cow::Borrowed("")),
                Fix::Comma { .. } => (Cow::Borrowed(","), Cow::Borrowed("")),
                Fix::ReadAs(node) => (before(), as_json(self.json(node as usize))),
            };
            Mend::new(descent.path_to(*flaw), MendKind::Syntax, before, after)
        }));
    }
}

/// A mended string or literal.
fn as_json(json: Json<'_>) -> Cow<'static, str> {
    match json.value() {
        Value::Text(text) => quoted(text).into(),
        Value::Bool(true) => "true".into(),
        Value::Bool(false) => "false".into(),
        _ => "null".into(),
    }
}

/// The values from the root down to the latest flaw. It only moves forward through the text.
struct Descent<'a> {
    tree: &'a Tree<'a>,
    outer: Vec<Level>,
    inner: Level,
}

struct Level {
    node: usize,
    path: Path,
    end: usize,
    is_list: bool,
    /// The nodes of the children that have not been passed.
    ahead: Range<usize>,
    passed: usize,
}

impl<'a> Descent<'a> {
    fn new(tree: &'a Tree<'a>) -> Self {
        let inner = Level::new(tree.root(), Path::root());
        Self {
            tree,
            outer: Vec::new(),
            inner,
        }
    }

    /// The path of the innermost value or member that holds the flaw.
    fn path_to(&mut self, flaw: Flaw) -> Path {
        let at = flaw.span.range().start;
        while self.inner.end <= at
            && let Some(outer) = self.outer.pop()
        {
            self.inner = outer;
        }
        while !flaw.ends(self.inner.node)
            && let Some((child, path)) = self.inner.child_at(at, self.tree)
        {
            if flaw.ends(child.id()) {
                return path;
            }
            self.outer
                .push(mem::replace(&mut self.inner, Level::new(child, path)));
        }
        self.inner.path.clone()
    }
}

impl Flaw {
    /// Whether this is the trailing comma of `node`, so that no later flaw lies inside it.
    fn ends(self, node: usize) -> bool {
        matches!(self.fix, Fix::Comma { container } if container as usize == node)
    }
}

impl Level {
    #[inline]
    fn new(json: Json<'_>, path: Path) -> Self {
        Self {
            node: json.id(),
            path,
            end: json.span().end,
            is_list: matches!(json.value(), Value::List(_)),
            ahead: json.id() + 1..json.following().id(),
            passed: 0,
        }
    }

    #[inline]
    fn child_at<'a>(&mut self, at: usize, tree: &'a Tree<'a>) -> Option<(Json<'a>, Path)> {
        while !self.ahead.is_empty() && tree.json(self.ahead.start).span().start <= at {
            let first = tree.json(self.ahead.start);
            let child = tree.json(first.id() + usize::from(!self.is_list));
            self.ahead.start = child.following().id();
            self.passed += 1;
            if at < child.span().end {
                let path = match first.value() {
                    Value::Text(name) if !self.is_list => self.path.key(name.to_owned()),
                    _ => self.path.index(self.passed - 1),
                };
                return Some((child, path));
            }
        }
        None
    }
}
