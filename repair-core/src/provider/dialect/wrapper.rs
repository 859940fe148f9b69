//! Decoders want an object at the root, so any other record travels as `{"extracted": record}`.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json::Ordered;

const KEY: &str = "extracted";
const OPENING: &str = "{\"extracted\":";

pub(super) fn wrap(root: Ordered) -> Ordered {
    object! {
        "type": "object",
        "properties": Ordered::object([(KEY, root)]),
        "required": Ordered::list([KEY]),
        "additionalProperties": false,
    }
}

/// The record in `text`, unless that is no wrapper: a server may ignore the constraint.
pub(in crate::provider) fn unwrap(text: &str) -> Option<&str> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Wrapper<'a> {
        #[serde(borrow)]
        extracted: &'a RawValue,
    }
    // serde would take a list of one for the struct.
    let object = Some(text).filter(|text| text.trim_start().starts_with('{'))?;
    let wrapper: Wrapper<'_> = serde_json::from_str(object).ok()?;
    Some(wrapper.extracted.get())
}

/// The record as the model wrote it.
pub(in crate::provider) fn rewrap(record: &str) -> String {
    format!("{OPENING}{record}}}")
}

/// Takes the wrapper off a text that arrives in pieces.
#[derive(Default)]
pub(in crate::provider) struct StreamUnwrapper {
    state: State,
    /// Text that may yet turn out to be part of the wrapper.
    held: String,
}

enum State {
    Opening { matched: usize },
    Inside,
    NoWrapper,
}

impl Default for State {
    fn default() -> Self {
        Self::Opening { matched: 0 }
    }
}

impl StreamUnwrapper {
    /// The text that is now known to belong to the record.
    pub fn take(&mut self, piece: &str) -> String {
        let mut known = String::new();
        for c in piece.chars() {
            match self.state {
                State::Opening { .. } if c.is_whitespace() => self.held.push(c),
                State::Opening { matched } if OPENING[matched..].starts_with(c) => {
                    self.held.push(c);
                    self.state = State::Opening {
                        matched: matched + 1,
                    };
                    if matched + 1 == OPENING.len() {
                        self.held.clear();
                        self.state = State::Inside;
                    }
                }
                State::Inside if c.is_whitespace() && !self.held.is_empty() => self.held.push(c),
                State::Inside => {
                    known.extend(self.held.drain(..));
                    if c == '}' { &mut self.held } else { &mut known }.push(c);
                }
                State::Opening { .. } | State::NoWrapper => {
                    self.state = State::NoWrapper;
                    known.extend(self.held.drain(..).chain([c]));
                }
            }
        }
        known
    }
}
