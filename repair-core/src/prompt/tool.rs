//! What a client tells a model about the tool that takes the record.

pub(crate) const NAME: &str = "record";
pub(crate) const DESCRIPTION: &str = "Takes the extracted record.";

/// Added to the system prompt in tool mode, because some models cannot be forced to call a tool.
/// Said more mildly, it loses to the prompt's "raw JSON" with a small model.
pub(crate) const ORDER: &str = "Give a whole record only by a tool call: use the tool named \
    `record`, with the JSON as its arguments.";

/// The result of a call that no feedback follows.
pub(crate) const NOT_ACCEPTED: &str = "The record was not accepted.";
