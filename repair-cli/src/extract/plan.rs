//! Decides for each input whether it is done, a copy, or still to do.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use repair_core::Document;
use repair_core::run::DocumentIdentity;

use super::entries::InputEntry;
use super::summary::RowCounts;
use crate::documents::{Content, Input, real_name};
use crate::output::RowEncoding;

/// An input without its content.
pub struct InputName {
    pub id: String,
    pub source: String,
    pub identity: DocumentIdentity,
    pub place: DocumentIdentity,
}

pub enum InputTask {
    Extract(Document),
    /// With the identity of its bytes. The input goes by that of its place.
    Unreadable(DocumentIdentity, String),
    /// The same document as the input with this id.
    CopyOf(String),
    Done(RowCounts),
    /// It has these rows, and the journal is yet to learn that they are this document's.
    Unlisted(InputEntry),
}

pub struct RunPlan {
    encoding: RowEncoding,
    /// Each is taken by one input, so that a further copy gets a row.
    done: Vec<Option<RowCounts>>,
    /// Positions in `done`, under the id and under the file of each.
    positions: HashMap<(DocumentIdentity, String), VecDeque<usize>>,
    unlisted: HashMap<String, InputEntry>,
    /// The ids of `unlisted`, by the file that each would be the path of.
    unlisted_files: HashMap<String, String>,
    /// The id under which each document is done or under way.
    originals: HashMap<DocumentIdentity, String>,
}

impl RunPlan {
    pub fn new(encoding: RowEncoding, done: Vec<InputEntry>, unlisted: Vec<InputEntry>) -> Self {
        let file_of = |entry: &InputEntry| (real_name(Path::new(&entry.id)), entry.id.clone());
        let mut plan = Self {
            encoding,
            done: Vec::new(),
            positions: HashMap::new(),
            unlisted_files: unlisted.iter().map(file_of).collect(),
            unlisted: unlisted.into_iter().map(|it| (it.id.clone(), it)).collect(),
            originals: HashMap::new(),
        };
        for entry in done {
            let Some(identity) = entry.identity else {
                continue;
            };
            plan.originals.entry(identity).or_insert(entry.id.clone());
            for name in [entry.id, entry.source] {
                let positions = plan.positions.entry((identity, name)).or_default();
                positions.push_back(plan.done.len());
            }
            plan.done.push(Some(entry.counts));
        }
        plan
    }

    pub fn done_identities(&self) -> HashSet<DocumentIdentity> {
        self.originals.keys().copied().collect()
    }

    /// Inputs must come in their order.
    pub fn task_for(&mut self, input: Input) -> (InputName, InputTask) {
        let name = InputName {
            id: input.id,
            source: input.source,
            identity: match input.content {
                Content::Unreadable(_) => input.place,
                _ => input.identity,
            },
            place: input.place,
        };
        let task = match (self.earlier_rows(&name), input.content) {
            // Without its content, the journal cannot learn which document the rows are of.
            (Some(InputTask::Unlisted(entry)), Content::Unreadable(_)) => {
                InputTask::Done(entry.counts)
            }
            (Some(earlier), _) => earlier,
            (None, Content::Unreadable(reason)) => InputTask::Unreadable(input.identity, reason),
            (None, Content::Document(document)) => InputTask::Extract(document),
            (None, Content::Known) => {
                let original = self.originals.get(&name.identity);
                InputTask::CopyOf(original.cloned().unwrap_or_default())
            }
        };
        let original = self.originals.entry(name.identity);
        original.or_insert_with(|| name.id.clone());
        (name, task)
    }

    fn earlier_rows(&mut self, input: &InputName) -> Option<InputTask> {
        for name in [&input.id, &input.source] {
            let Some(positions) = self.positions.get_mut(&(input.identity, name.clone())) else {
                continue;
            };
            while let Some(position) = positions.pop_front() {
                if let Some(counts) = self.done[position].take() {
                    return Some(InputTask::Done(counts));
                }
            }
        }
        let by_id = self.unlisted.remove(&self.encoding.stored_id(&input.id));
        let by_file = || {
            self.unlisted
                .remove(self.unlisted_files.get(&input.source)?)
        };
        by_id.or_else(by_file).map(InputTask::Unlisted)
    }
}
