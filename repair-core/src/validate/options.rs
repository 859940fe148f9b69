use std::any::Any;
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::context::ContextValues;
use super::legibility::Legibility;
use crate::document::source::{Conventions, Source};
use crate::document::spelling::{self, DateOrder};
use crate::issue::Issue;
use crate::json::syntax::Syntax;
use crate::message::{Document, Locale};

/// How a reply is read.
///
/// ```
/// use repair_core::{Extractable, ReadOptions};
///
/// assert!(Vec::<u8>::from_reply("[1, 2,]").is_ok());
/// assert!(Vec::<u8>::from_reply_with("[1, 2,]", &ReadOptions::new().strict()).is_err());
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[allow(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct ReadOptions {
    pub(crate) strict: bool,
    /// Shared by clones, so that a document is read once.
    source: Option<Arc<Source>>,
    pub(crate) legibility: Option<Arc<Legibility>>,
    pub(crate) allows_unchecked: bool,
    pub(crate) date_order: Option<DateOrder>,
    /// Whether `date_order` is only that of the document's locale.
    is_order_local: bool,
    pub(crate) max_bytes: usize,
    pub(crate) max_depth: usize,
    pub(crate) max_issues: usize,
    pub(crate) calls_validators: bool,
    /// Whether a reading has an explanation of each failed check, as a review needs.
    pub(crate) explains_checks: bool,
    /// The issues that a person has let stand, which count as no fault.
    pub(crate) waived: Vec<Issue>,
    /// `None` for the system's clock.
    pub(crate) now: Option<SystemTime>,
    pub(crate) context: ContextValues,
}

impl ReadOptions {
    /// Mends on, no source, no date order, and the default limits.
    pub const fn new() -> Self {
        Self {
            strict: false,
            source: None,
            legibility: None,
            allows_unchecked: false,
            date_order: None,
            is_order_local: false,
            max_bytes: 16 << 20,
            max_depth: 128,
            max_issues: 1000,
            calls_validators: true,
            explains_checks: false,
            waived: Vec::new(),
            now: None,
            context: ContextValues::NONE,
        }
    }

    /// Makes no mend at all: a fence is `syntax`, and `"8080"` for a number is `type_mismatch`.
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// The text in which `grounded` values must stand.
    pub fn source(mut self, text: impl AsRef<str>) -> Self {
        self.read(Some(text.as_ref()), Conventions::default());
        self.legibility = None;
        self
    }

    /// Takes the source from `document`, with its markup, locale and transcript, as the loop does.
    ///
    /// What is unread in its files is an issue, and so is a value that rests on a doubtful word. If
    /// it has an image or a PDF without a transcript, there is no source, and `grounded` values
    /// are an issue too.
    pub fn for_document(mut self, document: &Document) -> Self {
        let conventions = Conventions {
            markup: document.markup,
            locale: document.locale.as_ref().and_then(Locale::data),
            date_order: None,
        };
        self.read(document.source().as_deref(), conventions);
        self.legibility = Legibility::of(document).map(Arc::new);
        self
    }

    /// Accepts `grounded` values that cannot be checked, because the [document](Self::for_document)
    /// has an image or a PDF without a transcript. Their evidence is unverified.
    pub fn allow_unchecked(mut self) -> Self {
        self.allows_unchecked = true;
        self
    }

    /// Settles dates such as `03/04/2025`, in the reply and in the source.
    pub fn date_order(mut self, order: DateOrder) -> Self {
        self.date_order = Some(order);
        self.is_order_local = false;
        self.source = self
            .source
            .map(|source| Arc::new(source.with_date_order(order)));
        self
    }

    /// Stops the clock at `time`. In a rule, `today()` is then the day that it is at that time in UTC.
    pub fn now(mut self, time: impl Into<SystemTime>) -> Self {
        self.now = Some(time.into());
        self
    }

    /// Gives `validate` functions a value, such as a purchase order, which they get from their
    /// [`Context`](crate::Context) by its type. It replaces an earlier value of that type.
    pub fn context(mut self, value: impl Any + Send + Sync) -> Self {
        self.context.insert(value);
        self
    }

    /// The longest reply that is read. The default is 16 MiB, and nothing over 4 GiB is read.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.max_bytes = bytes;
        self
    }

    /// The deepest nesting that is read. The default is 128, which fits a 2 MiB stack. A higher
    /// limit needs a larger stack.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// How many issues are kept; one `too_large` stands for the rest. The default is 1000.
    ///
    /// `absent` and `conflict` each have this limit to themselves, so other issues never hide them.
    pub fn max_issues(mut self, issues: usize) -> Self {
        self.max_issues = issues;
        self
    }

    fn read(&mut self, text: Option<&str>, mut conventions: Conventions) {
        if self.date_order.is_none() || self.is_order_local {
            self.date_order = conventions.locale.and_then(spelling::date_order);
            self.is_order_local = self.date_order.is_some();
        }
        conventions.date_order = self.date_order;
        self.source = text.map(|text| Arc::new(Source::new(text.into(), conventions)));
    }

    /// These options, with the clock and the context of `earlier` where they have none of their own.
    pub(crate) fn or_from(mut self, earlier: &Self) -> Self {
        self.now = self.now.or(earlier.now);
        self.context = earlier.context.followed_by(&self.context);
        self
    }

    pub(crate) fn today(&self) -> Date {
        let now = self.now.unwrap_or_else(SystemTime::now);
        let beyond_the_calendar = if now < SystemTime::UNIX_EPOCH {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        };
        let now = Timestamp::try_from(now).unwrap_or(beyond_the_calendar);
        Offset::UTC.to_datetime(now).date()
    }

    pub(crate) fn indexed_source(&self) -> Option<&Source> {
        self.source.as_deref()
    }

    pub(crate) fn shared_source(&self) -> Option<Arc<Source>> {
        self.source.clone()
    }

    /// For a reply that has been judged: the document and the user's functions have had their say.
    pub(crate) fn for_building(&self) -> Self {
        Self {
            source: None,
            legibility: None,
            calls_validators: false,
            ..self.clone()
        }
    }

    #[cfg(feature = "extractor")]
    pub(crate) fn without_validators(mut self) -> Self {
        self.calls_validators = false;
        self
    }

    pub(crate) fn syntax(&self) -> Syntax {
        Syntax {
            strict: self.strict,
            max_depth: self.max_depth,
        }
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}
