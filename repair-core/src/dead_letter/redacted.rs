use std::fmt;
use std::sync::Arc;

use super::{Error, Filter, Letter, Pass, Store};
use crate::issue::{Issue, Issues, Path, Segment};
use crate::message::{Part, Stop};
use crate::provider::BoxFuture;

/// A store whose letters go through your hook before they are written.
///
/// A letter that the hook changes is marked [`redacted`](Letter::redacted), and replay leaves it to
/// a person. Put this around a [`Spooled`](super::Spooled) store, so that the spool is covered too.
///
/// No hook could redact the [original file](crate::Original), so neither it nor its path is kept.
/// A letter that is changed also loses its missed lines, replaced values and candidates.
///
/// ```no_run
/// use repair_core::dead_letter::{Jsonl, Redacted};
///
/// let store = Redacted::new(Jsonl::open("dlq_events.jsonl")?, |letter| {
///     letter.edit_text(|text| text.replace("Project Falcon", "[project]"));
///     letter.document.parts.retain(|part| part.as_text().is_some());
/// });
/// # Ok::<(), repair_core::dead_letter::Error>(())
/// ```
#[derive(Clone)]
pub struct Redacted<S> {
    store: S,
    hook: Arc<dyn Fn(&mut Letter) + Send + Sync>,
}

impl<S: Store> Redacted<S> {
    /// Runs `hook` on a copy of each letter, and writes the copy to `store`.
    pub fn new(store: S, hook: impl Fn(&mut Letter) + Send + Sync + 'static) -> Self {
        let hook = Arc::new(hook);
        Self { store, hook }
    }
}

impl<S: Store> Store for Redacted<S> {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            let mut copy = letter.clone();
            copy.drop_originals();
            (self.hook)(&mut copy);
            copy.redacted |= copy != *letter;
            if copy.redacted {
                copy.drop_alternatives();
            }
            self.store.write(&copy).await
        })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        self.store.pending(filter)
    }

    fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        self.store.browse(filter)
    }

    fn mark_decided<'a>(
        &'a self,
        event_id: &'a str,
        is_decided: bool,
    ) -> BoxFuture<'a, Result<(), Error>> {
        self.store.mark_decided(event_id, is_decided)
    }

    fn is_decided<'a>(&'a self, event_id: &'a str) -> BoxFuture<'a, Result<bool, Error>> {
        self.store.is_decided(event_id)
    }

    fn settle<'a>(&'a self, event_ids: &'a [String]) -> BoxFuture<'a, Result<(), Error>> {
        self.store.settle(event_ids)
    }
}

impl<S: fmt::Debug> fmt::Debug for Redacted<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut redacted = f.debug_struct("Redacted");
        redacted.field("store", &self.store).finish_non_exhaustive()
    }
}

type TextEdit<'a> = &'a dyn Fn(&str) -> String;

impl Letter {
    /// Rewrites every text that came from the document or the model, wherever the letter repeats
    /// it: in the prompt, the history, the answers, the record and the issues.
    ///
    /// The [original file](crate::Original) is dropped. Images and PDFs among the document's parts
    /// are left as they are. A reply may hold a text with JSON escapes, and issues
    /// and feedback may hold only its first 80 characters.
    pub fn edit_text(&mut self, edit: impl Fn(&str) -> String) {
        self.drop_originals();
        let mut texts = vec![&mut self.last_error, &mut self.raw_prompt];
        texts.extend(&mut self.record);
        texts.extend(&mut self.document.id);
        texts.extend(self.history.iter_mut().map(|turn| &mut turn.content));
        for part in &mut self.document.parts {
            if let Part::Text(text) = part {
                texts.push(text);
            }
        }
        for file in &mut self.document.files.0 {
            texts.extend(file.unread.iter_mut().map(|unread| &mut unread.cause));
        }
        for answer in &mut self.answers {
            texts.push(&mut answer.text);
            texts.extend(&mut answer.merged);
            if let Stop::Refused(reason) = &mut answer.stop {
                texts.push(reason);
            }
            for path in &mut answer.patched {
                *path = edited_path(path, &edit);
            }
            answer.issues = edited_issues(&answer.issues, &edit);
        }
        for reading in &mut self.second_readings {
            texts.push(&mut reading.question);
            for path in &mut reading.paths {
                *path = edited_path(path, &edit);
            }
            if let Some(reply) = &mut reading.reply {
                texts.push(&mut reply.text);
                if let Stop::Refused(reason) = &mut reply.stop {
                    texts.push(reason);
                }
            }
        }
        let mut is_changed = false;
        for text in texts {
            let edited = edit(text);
            is_changed |= edited != *text;
            *text = edited;
        }
        if is_changed {
            self.drop_alternatives();
        }
        self.issues = edited_issues(&self.issues, &edit);
        self.warnings = edited_issues(&self.warnings, &edit);
    }

    /// They quote the document, and point into a text that has moved.
    fn drop_alternatives(&mut self) {
        self.missed.clear();
        self.replaced.clear();
        self.candidates.clear();
    }

    fn drop_originals(&mut self) {
        for file in &mut self.document.files.0 {
            file.original = None;
        }
    }
}

fn edited_issues(issues: &Issues, edit: TextEdit) -> Issues {
    let edited = |issue: &Issue| {
        let new = rebuilt(issue, edit);
        // Rebuilding can cut a received value shorter, which must not pass for a redaction.
        if new == rebuilt(issue, &str::to_owned) {
            issue.clone()
        } else {
            new
        }
    };
    issues.iter().map(edited).collect()
}

fn rebuilt(issue: &Issue, edit: TextEdit) -> Issue {
    let mut new = Issue::new(issue.code(), edit(issue.expected()))
        .at(edited_path(issue.path(), edit))
        .with_span(issue.span());
    if let Some(received) = issue.received() {
        new = new.with_received(edit(received));
    }
    if let Some(hint) = issue.hint() {
        new = new.with_hint(edit(hint));
    }
    new
}

/// The keys of a map are the model's text too.
fn edited_path(path: &Path, edit: TextEdit) -> Path {
    let extend = |path: Path, segment| match segment {
        Segment::Key(key) => path.key(edit(key)),
        Segment::Index(index) => path.index(index),
    };
    path.segments().fold(Path::root(), extend)
}
