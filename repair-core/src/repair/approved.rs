//! The example that a document's conversation may open with.

use super::Settings;
use crate::message::Document;
use crate::prompt::Example;
use crate::validate::Contract;

/// Records that a person approved.
pub(crate) trait Approved: Send + Sync {
    /// The approved record that helps most with `document`, if any does.
    fn example(
        &self,
        document: &Document,
        contract: &dyn Contract,
        settings: &Settings,
    ) -> Option<Example>;
}
