//! How much of a document fits into one call.

use crate::document::source::is_amount;
use crate::driver::Driver;
use crate::repair::Transcript;
use crate::repair::accounting::fields_per_row;

/// Of prose. Figures take more tokens.
pub(super) const BYTES_PER_TOKEN: usize = 4;
/// For a smaller document the server is not asked for its window. A refusal still has it split.
const MIN_BYTES_TO_ASK: usize = 6 << 10;
/// The tokens that a window must leave for the reply.
const MIN_REPLY_TOKENS: usize = 128;
/// A higher cap than this gives a list no longer parts, since models lose their place in them.
const MAX_LIST_TOKENS: usize = 32 << 10;
const MIN_LIST_TOKENS: usize = 512;
/// For a key, its value and the blanks of indented JSON.
const TOKENS_PER_FIELD: usize = 11;
/// A record is tried whole if its rows should fit into so many times `max_tokens`, which is what the
/// second attempt may write.
const REPLIES_TRIED_WHOLE: usize = 4;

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

    /// The size of a part whose reply should fit into `max_tokens`: a byte for each token, or less
    /// where the document's rows are shorter than the items that they give.
    pub fn list_part_bytes(
        self,
        max_tokens: u32,
        bytes: usize,
        rows: usize,
        fields: usize,
    ) -> usize {
        // A third of the window is for the part itself.
        let in_window = self.0.map_or(usize::MAX, |tokens| tokens / 3 * 2);
        let tokens = (max_tokens as usize)
            .clamp(MIN_LIST_TOKENS, MAX_LIST_TOKENS)
            .min(in_window);
        let bytes_per_row = bytes.div_ceil(rows.max(1)).max(1);
        let items = tokens / (fields.max(1) * TOKENS_PER_FIELD);
        tokens.min(items.saturating_mul(bytes_per_row))
    }
}

/// The size of the parts for a record whose document has far more rows with an amount than a reply
/// could hold. Such a record is not tried whole, since each reply would be cut off.
pub(crate) fn part_bytes_for_rows(
    driver: &Driver,
    window: Window,
    transcript: &Transcript,
) -> Option<usize> {
    let text = transcript.source()?;
    let max_tokens = driver.settings.max_tokens;
    let fields = fields_per_row(transcript.schema())?;
    let has_amount = |line: &&str| line.split([' ', '|', '\t', ';']).any(is_amount);
    let rows = text.lines().filter(has_amount).count();
    let is_too_long = rows * fields * TOKENS_PER_FIELD > REPLIES_TRIED_WHOLE * max_tokens as usize;
    is_too_long.then(|| window.list_part_bytes(max_tokens, text.len(), rows, fields))
}
