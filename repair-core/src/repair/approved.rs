//! The example that a document's conversation may open with.

use super::Settings;
use crate::message::Document;
use crate::prompt::Example;
use crate::validate::ErasedSchema;

/// Records that a person approved.
pub(crate) trait Approved: Send + Sync {
    /// The approved record that helps most with `document`, if any does.
    fn example(
        &self,
        document: &Document,
        erased: &dyn ErasedSchema,
        settings: &Settings,
    ) -> Option<Example>;
}
