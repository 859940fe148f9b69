//! What Ollama does not say itself.

use crate::message::{Part, Turn, Usage};
use crate::provider::{Fault, ModelError};
use crate::repair::Request;

/// A shorter conversation fits any context that Ollama is run with.
const SHORTEST_OVERFLOW: u64 = 1024;

pub(super) fn check_parts(request: &Request) -> Result<(), ModelError> {
    let mut parts = request.document.parts.iter();
    if parts.any(|part| matches!(part, Part::Pdf { .. })) {
        let message = "Ollama takes no PDFs: give it the text, or the pages as images";
        return Err(ModelError::new(Fault::InvalidRequest, message));
    }
    Ok(())
}

/// Ollama cuts a conversation that outgrows its context and answers as if it had read it all. Only
/// the count of input tokens can give that away: it is lower than that of the `earlier` call which
/// this one continues, or lower than the number of words.
pub(super) fn check_all_was_read(
    request: &Request,
    earlier: Option<Usage>,
    usage: Usage,
) -> Result<(), ModelError> {
    let read = usage.input_tokens;
    let has_shrunk = earlier.is_some_and(|earlier| {
        earlier.total() >= SHORTEST_OVERFLOW && (1..earlier.input_tokens).contains(&read)
    });
    if has_shrunk || (read >= SHORTEST_OVERFLOW && read < words(request)) {
        let message = format!(
            "Ollama read only {read} tokens of the conversation and dropped the rest; \
             raise OLLAMA_CONTEXT_LENGTH on the server, or the model's num_ctx"
        );
        return Err(ModelError::new(Fault::ContextOverflow, message).with_usage(usage));
    }
    Ok(())
}

/// Replies are left out, since a chat template may strip their reasoning.
fn words(request: &Request) -> u64 {
    let count = |text: &str| {
        let runs = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
        runs.filter(|run| !run.is_empty()).count() as u64
    };
    let turns = request.turns.iter();
    let turns = turns.filter(|turn| !matches!(turn, Turn::Assistant(_)));
    count(&request.system) + turns.map(|turn| count(&turn.text())).sum::<u64>()
}
