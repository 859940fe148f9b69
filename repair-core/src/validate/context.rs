//! What a `validate` function can know beyond its value.

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::issue::{Code, Issue, Path};

/// The second argument that a `validate` function may take.
///
/// It has what the caller gave to [`ReadOptions::context`](crate::ReadOptions::context) or
/// [`Settings::context`](crate::Settings::context), and takes note of the fields that the function reads.
///
/// ```
/// use repair_core::{Context, Extractable, Issue, ReadOptions};
///
/// struct Order {
///     limit: f64,
/// }
///
/// #[derive(Debug, Extractable)]
/// #[extract(review(validate = within_order))]
/// struct Invoice {
///     total: f64,
/// }
///
/// fn within_order(invoice: &Invoice, context: &Context) -> Result<(), Issue> {
///     context.reads(["total"]);
///     if invoice.total > context.get::<Order>()?.limit {
///         return Err(Issue::custom("is more than was ordered").at("total"));
///     }
///     Ok(())
/// }
///
/// let options = ReadOptions::new().context(Order { limit: 500.0 });
/// assert!(Invoice::from_reply_with(r#"{"total": 480}"#, &options).is_ok());
/// assert!(Invoice::from_reply_with(r#"{"total": 520}"#, &options).is_err());
/// ```
///
/// If the caller gave no value of the type that is asked for, the record needs a review. An extractor
/// is cheap to clone, so a value for one document is `extractor.clone().context(order)`.
#[derive(Debug)]
pub struct Context {
    values: ContextValues,
    reads: RefCell<Option<Vec<Path>>>,
}

impl Context {
    pub(super) fn new(values: &ContextValues) -> Self {
        Self {
            values: values.clone(),
            reads: RefCell::default(),
        }
    }

    /// The caller's value of the type `C`.
    ///
    /// If the caller gave none, the error is an issue that sends the record to a person, since no
    /// repair could help. Use `.ok()` where the function can do without.
    pub fn get<C: Any>(&self) -> Result<&C, Issue> {
        let mut latest_first = self.values.0.iter().rev();
        latest_first
            .find_map(|value| value.0.downcast_ref())
            .ok_or_else(|| {
                let name = type_name::<C>();
                let message = format!(
                    "cannot be checked, since the caller gave no context of the type `{name}`"
                );
                Issue::new(Code::NeedsReview, message)
            })
    }

    /// Says which fields the function reads, by their paths from its value, in wire names. A path
    /// without indexes, as `lines.amount`, stands for that field of each row.
    ///
    /// The loop then treats the function as it does a `check` on those fields: a patch may change any
    /// of them, and a repair that bends one to please the function is not accepted.
    pub fn reads(&self, paths: impl IntoIterator<Item = impl Into<Path>>) {
        let paths: Vec<_> = paths.into_iter().map(Into::into).collect();
        self.reads
            .borrow_mut()
            .get_or_insert_default()
            .extend(paths);
    }

    /// The fields that a function has named since the last call of this.
    pub(super) fn take_reads(&self) -> Option<Vec<Path>> {
        self.reads.take()
    }
}

/// The values are only read, so a panic leaves none half changed.
type ContextValue = AssertUnwindSafe<Box<dyn Any + Send + Sync>>;

/// The caller's values. Of two of one type, the later counts.
#[derive(Clone)]
pub(crate) struct ContextValues(Vec<Arc<ContextValue>>);

impl ContextValues {
    pub const NONE: Self = Self(Vec::new());

    pub fn followed_by(&self, later: &Self) -> Self {
        Self([&self.0[..], &later.0].concat())
    }

    pub fn insert<C: Any + Send + Sync>(&mut self, value: C) {
        self.0.retain(|earlier| !earlier.0.is::<C>());
        self.0.push(Arc::new(AssertUnwindSafe(Box::new(value))));
    }
}

impl fmt::Debug for ContextValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} values", self.0.len())
    }
}
