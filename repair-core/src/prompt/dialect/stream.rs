//! The wrapper in a conversation that a client holds: put back on, and taken off a stream.

const OPENING: &str = "{\"extracted\":";

/// The record as the model wrote it.
pub(crate) fn rewrap(record: &str) -> String {
    format!("{OPENING}{record}}}")
}

/// Takes the wrapper off a text that arrives in pieces.
#[derive(Default)]
pub(crate) struct StreamUnwrapper {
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
