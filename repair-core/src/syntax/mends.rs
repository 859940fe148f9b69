//! Turns the parser's flaws into mends. Paths are found afterwards, so clean replies pay nothing.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use super::scan::is_json_space;
use super::{Json, Tree, Value};
use crate::issue::{Mend, MendKind, Path, quoted};

impl Tree<'_> {
    /// Makes one of the located values the root, and notes the text that is skipped around it.
    pub fn choose(&mut self, id: usize, mends: &mut Vec<Mend>) {
        self.root = id;
        let span = self.root().span();
        (self.flaws).retain(|flaw| span.contains(&flaw.span.range().start));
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

    /// The mends that parsing made, with paths from the root.
    pub fn take_mends(&mut self) -> Vec<Mend> {
        if self.flaws.is_empty() {
            return Vec::new();
        }
        let flaws = mem::take(&mut self.flaws);
        let mut descent = Descent::new(self);
        let mends = flaws.iter().map(|flaw| {
            let bytes = flaw.span.range();
            let path = descent.path_to(bytes.start);
            let before = match &self.text[bytes] {
                "," => Cow::Borrowed(","),
                before => Cow::Owned(before.to_owned()),
            };
            let read_as = flaw.read_as.map(|node| self.json(node as usize).value());
            let after = match read_as {
                Some(Value::Text(text)) => Cow::Owned(quoted(text)),
                Some(Value::Bool(true)) => Cow::Borrowed("true"),
                Some(Value::Bool(false)) => Cow::Borrowed("false"),
                Some(_) => Cow::Borrowed("null"),
                None => Cow::Borrowed(""),
            };
            Mend::new(path, MendKind::Syntax, before, after)
        });
        mends.collect()
    }
}

/// The values from the root down to the latest flaw. It only moves forward through the text.
struct Descent<'a> {
    tree: &'a Tree<'a>,
    outer: Vec<Level>,
    inner: Level,
}

struct Level {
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

    /// The path of the innermost value or member that holds the byte `at`.
    fn path_to(&mut self, at: usize) -> Path {
        while self.inner.end <= at
            && let Some(outer) = self.outer.pop()
        {
            self.inner = outer;
        }
        while let Some(child) = self.inner.child_at(at, self.tree) {
            self.outer.push(mem::replace(&mut self.inner, child));
        }
        self.inner.path.clone()
    }
}

impl Level {
    fn new(json: Json<'_>, path: Path) -> Self {
        Self {
            path,
            end: json.span().end,
            is_list: matches!(json.value(), Value::List(_)),
            ahead: json.id() + 1..json.following().id(),
            passed: 0,
        }
    }

    fn child_at(&mut self, at: usize, tree: &Tree<'_>) -> Option<Self> {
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
                return Some(Self::new(child, path));
            }
        }
        None
    }
}
