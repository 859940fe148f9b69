use std::fmt;
use std::sync::Arc;

use super::approved::Approved;
use super::budget::TokenBudget;
use crate::document::spelling::DateOrder;
use crate::message::Document;
use crate::prompt::{Example, Feedback, Task};
use crate::validate::ReadOptions;

/// How a [`Repair`](crate::Repair) asks, reads and gives up. An extractor has the same methods.
///
/// ```
/// use repair_core::{DateOrder, Settings};
///
/// let settings = Settings::new().max_attempts(4).date_order(DateOrder::DayFirst);
/// ```
#[derive(Clone)]
#[allow(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct Settings {
    pub(crate) max_attempts: u32,
    pub(crate) max_tokens: u32,
    pub(crate) max_tokens_ceiling: u32,
    pub(crate) token_budget: TokenBudget,
    pub(crate) second_reading_budget: TokenBudget,
    pub(crate) is_guarded: bool,
    pub(crate) history: History,
    pub(crate) patch_above: usize,
    pub(crate) instructions: Vec<String>,
    pub(crate) examples: Vec<Example>,
    pub(crate) approved: Option<Arc<dyn Approved>>,
    /// Set in an evaluation, where a document must not be shown its own label as the example.
    pub(crate) hides_own_label: bool,
    pub(crate) feedback: Option<Arc<dyn Feedback>>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) read: ReadOptions,
    /// Another model makes the last attempt, so a stall skips ahead to it.
    pub(crate) has_last_attempt_model: bool,
    pub(crate) log_probabilities: bool,
    /// False for a part, or an item with no rows of its own. What a record leaves out is judged only against the whole.
    pub(crate) is_whole_document: bool,
}

/// How much of the conversation a repair request carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum History {
    /// Every reply and its feedback.
    #[default]
    Whole,
    /// The document, the latest reply and its feedback. A patch keeps the record that it changed.
    Latest,
}

/// The methods that `Settings` and `Extractor` share. Each has its own `settings_mut`.
macro_rules! setting_methods {
    () => {
        /// How many replies a document may take, 3 by default and at least 1.
        #[must_use]
        pub fn max_attempts(mut self, attempts: u32) -> Self {
            self.settings_mut().max_attempts = attempts.max(1);
            self
        }

        /// The first cap on a reply's tokens, 4,096 by default. After a reply that reaches it, the
        /// cap is four times as high, up to [`max_tokens_ceiling`](Self::max_tokens_ceiling).
        #[must_use]
        pub fn max_tokens(mut self, tokens: u32) -> Self {
            self.settings_mut().max_tokens = tokens.max(1);
            self
        }

        /// Where the cap on a reply's tokens stops growing, 32,000 by default.
        #[must_use]
        pub fn max_tokens_ceiling(mut self, tokens: u32) -> Self {
            self.settings_mut().max_tokens_ceiling = tokens;
            self
        }

        /// The input and output tokens that one document may cost. There is no limit by default.
        ///
        /// The first request is always made. A repair is made only if the conversation so far
        /// fits into what is left, and its reply is capped to the rest.
        #[must_use]
        pub fn token_budget(mut self, tokens: u64) -> Self {
            self.settings_mut().token_budget = $crate::repair::TokenBudget::of(tokens);
            self
        }

        /// The input and output tokens that a second reading may cost, within the
        /// [`token_budget`](Self::token_budget). There is no limit by default.
        ///
        /// With 0 there is no second reading, and each disputed repair goes to a person.
        #[must_use]
        pub fn second_reading_budget(mut self, tokens: u64) -> Self {
            self.settings_mut().second_reading_budget = $crate::repair::TokenBudget::of(tokens);
            self
        }

        /// Whether what a repair does to the values of a `check` is held against the document, as
        /// it is by default. Turn it off for prose, which does not print the values that it gives.
        #[must_use]
        pub fn guard(mut self, is_on: bool) -> Self {
            self.settings_mut().is_guarded = is_on;
            self
        }

        /// How much of the conversation a repair request carries.
        #[must_use]
        pub fn history(mut self, history: $crate::History) -> Self {
            self.settings_mut().history = history;
            self
        }

        /// The bytes of compact JSON above which a record is repaired by a patch to its failing
        /// paths, 2,000 by default. `usize::MAX` always asks for the whole record.
        #[must_use]
        pub fn patch_above(mut self, bytes: usize) -> Self {
            self.settings_mut().patch_above = bytes;
            self
        }

        /// Adds a paragraph to the system prompt.
        #[must_use]
        pub fn instructions(mut self, text: impl Into<String>) -> Self {
            self.settings_mut().instructions.push(text.into());
            self
        }

        /// Adds few-shot examples to the system prompt.
        #[must_use]
        pub fn examples(mut self, examples: impl IntoIterator<Item = $crate::Example>) -> Self {
            self.settings_mut().examples.extend(examples);
            self
        }

        /// Replaces the default feedback. It is given only the issues that the model can fix.
        #[must_use]
        pub fn feedback(mut self, feedback: impl $crate::Feedback + 'static) -> Self {
            self.settings_mut().feedback = Some(::std::sync::Arc::new(feedback));
            self
        }

        /// How the documents print dates such as 03/04/2026. The model is told too.
        #[must_use]
        pub fn date_order(mut self, order: $crate::DateOrder) -> Self {
            self.settings_mut().date_order = Some(order);
            self
        }

        /// Whether a record may be valid although its `grounded` values could not be checked, because
        /// the document has an image or a PDF without a transcript. By default it goes to a person.
        #[must_use]
        pub fn allow_unchecked(mut self, is_allowed: bool) -> Self {
            self.settings_mut().read.allows_unchecked = is_allowed;
            self
        }

        /// How replies are read: strictness and limits. The source is always the document.
        #[must_use]
        pub fn read_options(mut self, mut options: $crate::ReadOptions) -> Self {
            let settings = self.settings_mut();
            options.allows_unchecked |= settings.read.allows_unchecked;
            settings.date_order = options.date_order.or(settings.date_order);
            settings.read = options.or_from(&settings.read);
            self
        }

        /// Stops the clock at `time`. In a rule, `today()` is then the day that it is at that time in UTC.
        #[must_use]
        pub fn now(mut self, time: impl Into<::std::time::SystemTime>) -> Self {
            self.settings_mut().read.now = Some(time.into());
            self
        }

        /// Gives `validate` functions a value, such as a purchase order, which they get from their
        /// [`Context`](crate::Context) by its type. It replaces an earlier value of that type.
        #[must_use]
        pub fn context(mut self, value: impl ::std::any::Any + Send + Sync) -> Self {
            self.settings_mut().read.context.insert(value);
            self
        }
    };
}

pub(crate) use setting_methods;

impl Settings {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            max_attempts: 3,
            max_tokens: 4096,
            max_tokens_ceiling: 32_000,
            token_budget: TokenBudget::UNLIMITED,
            second_reading_budget: TokenBudget::UNLIMITED,
            is_guarded: true,
            history: History::Whole,
            patch_above: 2000,
            instructions: Vec::new(),
            examples: Vec::new(),
            approved: None,
            hides_own_label: false,
            feedback: None,
            date_order: None,
            read: ReadOptions::new(),
            has_last_attempt_model: false,
            log_probabilities: false,
            is_whole_document: true,
        }
    }

    setting_methods!();

    fn settings_mut(&mut self) -> &mut Self {
        self
    }

    pub(crate) fn task(&self) -> Task<'_> {
        Task {
            date_order: self.date_order,
            instructions: &self.instructions,
            examples: &self.examples,
        }
    }

    /// These settings with the clock at `timestamp`, which is in RFC 3339, unless the user has set it.
    pub(crate) fn as_of(&self, timestamp: &str) -> Self {
        let then = timestamp.parse::<jiff::Timestamp>().ok();
        let since_epoch = then.and_then(|then| then.as_duration().try_into().ok());
        let then = since_epoch.and_then(|since| std::time::UNIX_EPOCH.checked_add(since));
        let mut settings = self.clone();
        settings.read.now = settings.read.now.or(then);
        settings
    }

    /// How to read a reply to this document.
    pub(crate) fn read_options_for(&self, document: &Document) -> ReadOptions {
        let mut options = self.read.clone();
        options.date_order = self.date_order;
        options.for_document(document)
    }

    /// How to read a record of this document for its values alone: no grounding, no validators.
    pub(crate) fn build_options_for(&self, document: &Document) -> ReadOptions {
        self.read_options_for(document).for_building()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("max_attempts", &self.max_attempts)
            .field("max_tokens", &self.max_tokens)
            .field("token_budget", &self.token_budget)
            .field("history", &self.history)
            .finish_non_exhaustive()
    }
}
