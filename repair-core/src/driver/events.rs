//! What a streamed extraction reports on its way.

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::Snapshot;
use crate::issue::{Issues, Path};
use crate::repair::{Attempt, Outcome};
use crate::validate::Extractable;

/// What [`Extractor::stream`](crate::Extractor::stream) reports. Only [`Event::Done`] is a verdict on the record.
///
/// Elements are reported for lists that lie in no other list or enum. A patch gives no events of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// The model has finished one more value, which nothing has checked yet.
    Unvalidated(Snapshot),
    /// An element of a list is finished and has passed its own rules.
    Element(Element),
    /// This attempt failed, and another starts. Forget its snapshots and elements.
    Repairing(Attempt),
    /// The reply broke off or was not the answer, and starts again. Forget what it gave so far.
    Restarted,
    /// The outcome, which is the last event.
    Done(Outcome<T>),
}

/// A list element that is valid by itself. The record that holds it may still fail.
#[derive(Clone, Debug)]
pub struct Element {
    pub(super) path: Path,
    pub(super) json: String,
}

impl Element {
    /// Its place in the record, as in `line_items.3`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The element as JSON, with its mends made.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The element as `E`, which should be the type of the list's elements.
    pub fn read<E: Extractable>(&self) -> Result<E, Issues> {
        E::from_reply(&self.json).map(|parsed| parsed.value)
    }
}

/// An event before the outcome. It holds no record, so it can be sent whatever the record's type.
pub(crate) enum UntypedEvent {
    Unvalidated(Snapshot),
    Element(Element),
    Repairing(Box<Attempt>),
    Restarted,
}

impl UntypedEvent {
    pub fn into_event<T>(self) -> Event<T> {
        match self {
            Self::Unvalidated(snapshot) => Event::Unvalidated(snapshot),
            Self::Element(element) => Event::Element(element),
            Self::Repairing(failed) => Event::Repairing(*failed),
            Self::Restarted => Event::Restarted,
        }
    }
}

/// Where an extraction sends its events. It runs only while the channel is empty, so few pile up.
pub(crate) struct Events(UnboundedSender<UntypedEvent>);

impl Events {
    pub fn channel() -> (Self, UnboundedReceiver<UntypedEvent>) {
        let (sender, receiver) = unbounded_channel();
        (Self(sender), receiver)
    }

    pub fn send(&self, event: UntypedEvent) {
        // The receiver is dropped only together with the extraction.
        _ = self.0.send(event);
    }
}
