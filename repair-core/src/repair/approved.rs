//! The example that a document's conversation may open with.

use super::Settings;
use super::machine::Machine;
use crate::message::Document;
use crate::prompt::{self, Example};
use crate::validate::Contract;

/// Records that a person approved.
pub(crate) trait Approved: Send + Sync {
    /// The one that helps most with `document`, if any does.
    fn example(
        &self,
        document: &Document,
        contract: &dyn Contract,
        settings: &Settings,
    ) -> Option<Example>;
}

impl Machine {
    /// Makes room in the model's window. False if there is no example to drop.
    pub(crate) fn drop_example(&mut self) -> bool {
        let had_one = self.example.take().is_some();
        if let (true, Some(opening)) = (had_one, self.request.turns.first_mut()) {
            let (document, schema) = (&self.request.document, &self.request.schema);
            *opening = prompt::opening(document, schema, &self.judge.options, None);
        }
        had_one
    }
}
