//! Turns the text of one reply, as it arrives, into snapshots and validated elements.

use std::ops::Range;

use serde_json::{Map, Value};

use super::events::{Element, Events, UntypedEvent};
use super::snapshot::Log;
use crate::issue::{Class, Issue, Path, Segment, quoted};
use crate::json::MAX_VALUES;
use crate::json::syntax::{Partial, Progress};
use crate::repair::{Expects, Machine, Request};
use crate::schema::Schema;
use crate::validate::{ErasedSchema, ReadOptions, read_piece};

pub(crate) struct Preview<'a> {
    request: &'a Request,
    options: &'a ReadOptions,
    events: &'a Events,
    partial: Partial,
    log: Log,
    values: usize,
    has_reported: bool,
    erased: &'a dyn ErasedSchema,
}

impl<'a> Preview<'a> {
    pub fn new(machine: &'a Machine, events: &'a Events) -> Self {
        let options = machine.read_options();
        Self {
            request: machine.request(),
            options,
            events,
            partial: Partial::new(options.syntax()),
            log: Log::default(),
            values: 0,
            has_reported: false,
            erased: &**machine.erased(),
        }
    }

    pub fn push(&mut self, mut text: &str) {
        const PIECE_BYTES: usize = 4096;
        // A patch is no picture of the record.
        while !text.is_empty()
            && self.request.expects == Expects::Record
            && self.partial.text().len() <= self.options.max_bytes
            && self.values < MAX_VALUES
        {
            let piece;
            (piece, text) = text.split_at(text.ceil_char_boundary(PIECE_BYTES));
            self.follow(piece);
        }
    }

    fn follow(&mut self, piece: &str) {
        for progress in self.partial.push(piece) {
            self.values += usize::from(!matches!(progress, Progress::Closed { .. }));
            match progress {
                Progress::Opened { path, is_list } => {
                    if path.is_root() {
                        self.forget();
                    }
                    let empty = if is_list {
                        Value::Array(Vec::new())
                    } else {
                        Value::Object(Map::new())
                    };
                    self.log.push(path, empty);
                }
                Progress::Scalar { path, span, value } => {
                    self.report(UntypedEvent::Unvalidated(
                        self.log.push(path.clone(), value),
                    ));
                    self.finish(&path, span);
                }
                Progress::Closed { path, span } => self.finish(&path, span),
                Progress::Abandoned => self.forget(),
            }
        }
    }

    /// The call failed, and its text will come again from the start.
    pub fn restart(&mut self) {
        self.forget();
        self.values = 0;
        self.partial = Partial::new(self.options.syntax());
    }

    fn forget(&mut self) {
        self.log = Log::default();
        if std::mem::take(&mut self.has_reported) {
            self.events.send(UntypedEvent::Restarted);
        }
    }

    fn report(&mut self, event: UntypedEvent) {
        self.has_reported = true;
        self.events.send(event);
    }

    fn finish(&mut self, path: &Path, span: Range<usize>) {
        if let Some(element) = self.validated(path, span) {
            self.report(UntypedEvent::Element(element));
        }
    }

    /// Reads a record that holds nothing but this element, so that the rules which the list's field
    /// puts on its elements apply too.
    fn validated(&mut self, path: &Path, span: Range<usize>) -> Option<Element> {
        let (keys, index) = outermost_element(&self.request.schema, path)?;
        let list = keys
            .iter()
            .fold(Path::root(), |list, key| list.key((*key).to_owned()));
        let opening: String = keys
            .iter()
            .flat_map(|key| ["{".to_owned(), quoted(key), ":".to_owned()])
            .collect();
        let (opening, closing) = (opening + "[", "]".to_owned() + &"}".repeat(keys.len()));
        let skeleton = format!("{opening}{}{closing}", &self.partial.text()[span]);

        let (json, issues) = read_piece(self.erased, &skeleton, self.options)?;
        let only = list.index(0);
        let concerns_it = |issue: &Issue| {
            let stopped_above = only.starts_with(issue.path()) && issue.class() != Class::Semantic;
            stopped_above || issue.path().starts_with(&only)
        };
        if issues.iter().any(concerns_it) {
            return None;
        }
        Some(Element {
            path: list.index(index),
            json: json
                .strip_prefix(&opening)?
                .strip_suffix(&closing)?
                .to_owned(),
        })
    }
}

/// The keys down to a list that the schema declares and no other list holds, and the position in it.
fn outermost_element<'p>(schema: &'p Schema, path: &'p Path) -> Option<(Vec<&'p str>, usize)> {
    let mut segments = path.segments();
    let Segment::Index(index) = segments.next_back()? else {
        return None;
    };
    let keys = segments.map(|segment| match segment {
        Segment::Key(key) => Some(key),
        Segment::Index(_) => None,
    });
    let keys: Vec<_> = keys.collect::<Option<_>>()?;
    let mut cursor = schema.cursor();
    // Providers want an object at the root, so a list comes wrapped in one.
    let is_wrapped = cursor.is_list() && keys.len() == 1;
    let mut names = Vec::new();
    for key in keys.into_iter().filter(|_| !is_wrapped) {
        names.push(cursor.name_of(key).unwrap_or(key));
        cursor = cursor.field(key);
    }
    // Which arm of a union an element belongs to depends on the rest of the record.
    (cursor.is_list() && !cursor.is_in_union()).then_some((names, index))
}
