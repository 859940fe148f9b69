//! How much of a document fits into one call.

use crate::driver::Driver;
use crate::repair::Transcript;

/// Of prose. Figures take more tokens.
pub(super) const BYTES_PER_TOKEN: usize = 4;
/// For a smaller document the server is not asked for its window. A refusal still has it split.
const MIN_BYTES_TO_ASK: usize = 6 << 10;
/// The tokens that a window must leave for the reply.
const MIN_REPLY_TOKENS: usize = 128;

/// The tokens that the model's context window has left after the system prompt, if that is known.
#[derive(Clone, Copy)]
pub(crate) struct Window(Option<usize>);

impl Window {
    /// The window for the transcript's document and prompt.
    pub async fn ask(driver: &Driver, transcript: &Transcript) -> Self {
        let document = transcript.document();
        if document.bytes() < MIN_BYTES_TO_ASK || document.source().is_none() {
            return Self(None);
        }
        let prompt_tokens = transcript.system().len() / BYTES_PER_TOKEN;
        let window = driver.models.first.context_window().await;
        Self(window.map(|tokens| (tokens as usize).saturating_sub(prompt_tokens)))
    }

    /// False only if a text of this size is known not to fit.
    pub fn holds(self, bytes: usize) -> bool {
        let needed = bytes / BYTES_PER_TOKEN + MIN_REPLY_TOKENS;
        self.0.is_none_or(|tokens| tokens >= needed)
    }

    /// The size of the parts of one record's document, which leaves half of the window for the
    /// reply and a repair. There are always at least two parts.
    pub fn record_part_bytes(self, document_bytes: usize) -> usize {
        let half_window = |tokens: usize| tokens.saturating_mul(BYTES_PER_TOKEN / 2);
        let most = self.0.map_or(usize::MAX, half_window);
        most.min(document_bytes / 8 * 5)
    }

    /// The tokens for the reply to one part of a list. A third of the window is for the part itself.
    pub(super) fn list_reply_tokens(self) -> usize {
        self.0.map_or(usize::MAX, |tokens| tokens / 3 * 2)
    }
}
