//! The loop for users who bring their own client: the machine, with the record's type.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::input::{Input, Need};
use super::machine::Machine;
use super::{Outcome, Request, Settings, Transcript};
use crate::issue::Issues;
use crate::message::{Document, Reply};
use crate::schema::Schema;
use crate::validate::{Extractable, erased_schema_of};

/// The repair loop for one document, with no I/O, for those who bring their own client.
///
/// ```
/// use repair_core::{Extractable, Outcome, Repair, Request, Step};
///
/// #[derive(Extractable)]
/// struct Crate {
///     kg: u32,
/// }
///
/// # fn my_client(request: &Request) -> &'static str { ["{}", r#"{"kg":40}"#][request.turns.len() / 2] }
/// let mut repair = Repair::<Crate>::new("crate 7 weighs 40 kg");
/// let outcome = loop {
///     let reply = my_client(repair.request());
///     match repair.reply(reply) {
///         Step::Ask(next) => repair = next,
///         Step::Done(outcome) => break outcome,
///     }
/// };
/// assert!(matches!(outcome, Outcome::Valid(done) if done.value.kg == 40));
/// ```
///
#[doc = include_str!("loop.md")]
#[must_use]
pub struct Repair<T>(Typed<T>);

struct Typed<T> {
    machine: Box<Machine>,
    record: PhantomData<Box<T>>,
}

/// What a [`Repair`] makes of a reply.
#[derive(Debug)]
#[must_use]
pub enum Step<T> {
    /// Send this repair's [`request`](Repair::request), and hand it the reply.
    Ask(Repair<T>),
    /// The loop has ended.
    Done(Outcome<T>),
}

impl<T> Repair<T> {
    fn running(machine: Box<Machine>) -> Self {
        let record = PhantomData;
        Self(Typed { machine, record })
    }
}

impl<T: Extractable> Repair<T> {
    /// Starts on a document with the default settings.
    pub fn new(document: impl Into<Document>) -> Self {
        Self::with_settings(document, Settings::new())
    }

    /// Starts on a document.
    pub fn with_settings(
        document: impl Into<Document>,
        settings: impl Into<Arc<Settings>>,
    ) -> Self {
        let machine = Machine::new(erased_schema_of::<T>(), document.into(), settings.into());
        Self::running(machine)
    }

    /// What to send to the model. After a fault in transport, send it again.
    pub fn request(&self) -> &Request {
        self.0.machine.request()
    }

    /// What was said and spent so far.
    pub fn transcript(&self) -> &Transcript {
        self.0.machine.transcript()
    }

    /// Takes the model's reply to the request: a [`Reply`] with its stop reason and usage, or text.
    ///
    /// If a [second reading](crate::Expects::SecondReading) or an answer about
    /// [lines](crate::Expects::Lines) cannot be had, give an empty text.
    pub fn reply(mut self, reply: impl Into<Reply>) -> Step<T> {
        let machine = &mut self.0.machine;
        machine.step(Input::Call(reply.into().into()));
        // Only an extractor has validators besides those that the type declares.
        if let Need::Validation(_) = machine.need() {
            machine.step(Input::Validation(Issues::new()));
        }
        match machine.need() {
            Need::Nothing => Step::Done(self.0.machine.conclude().into_outcome()),
            Need::Reply | Need::Validation(_) => Step::Ask(self),
        }
    }
}

impl Repair<serde_json::Value> {
    /// Starts on a document, for a schema that is known only at run time.
    pub fn for_schema(
        schema: &Schema,
        document: impl Into<Document>,
        settings: impl Into<Arc<Settings>>,
    ) -> Self {
        let machine = Machine::new(schema.erased(), document.into(), settings.into());
        Self::running(machine)
    }
}

impl<T> fmt::Debug for Repair<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repair")
            .field("schema", &self.0.machine.request().schema.name())
            .field("attempt", &self.0.machine.request().attempt)
            .finish_non_exhaustive()
    }
}
