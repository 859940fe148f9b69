//! Turns the parser's flaws into mends. Paths are found afterwards, so clean replies pay nothing.

use std::borrow::Cow;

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
        let flaws = std::mem::take(&mut self.flaws);
        let mut descent = Descent(vec![Level::new(self.root(), Path::root())]);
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
struct Descent<'a>(Vec<Level<'a>>);

struct Level<'a> {
    path: Path,
    end: usize,
    /// The value, without the children that have been passed.
    ahead: Value<'a>,
    passed: usize,
}

impl Descent<'_> {
    /// The path of the innermost value or member that holds the byte `at`.
    fn path_to(&mut self, at: usize) -> Path {
        let levels = &mut self.0;
        while levels.len() > 1 && levels.pop_if(|level| level.end <= at).is_some() {}
        while let Some(child) = levels.last_mut().and_then(|level| level.child_at(at)) {
            levels.push(child);
        }
        levels.last().map_or(Path::root(), |top| top.path.clone())
    }
}

impl<'a> Level<'a> {
    fn new(json: Json<'a>, path: Path) -> Self {
        Self {
            path,
            end: json.span().end,
            ahead: json.value(),
            passed: 0,
        }
    }

    fn child_at(&mut self, at: usize) -> Option<Self> {
        loop {
            let mut ahead = self.ahead.clone();
            let (name, first, child) = match &mut ahead {
                Value::List(items) => items.next().map(|item| (None, item, item))?,
                Value::Object(members) => members.next().map(|m| (Some(m.name), m.key, m.value))?,
                _ => return None,
            };
            if at < first.span().start {
                return None;
            }
            self.ahead = ahead;
            self.passed += 1;
            if at < child.span().end {
                let path = match name {
                    Some(name) => self.path.key(name.to_owned()),
                    None => self.path.index(self.passed - 1),
                };
                return Some(Self::new(child, path));
            }
        }
    }
}
