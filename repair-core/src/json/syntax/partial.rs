//! Follows a reply as it streams in, looking at each character once.

use std::mem;
use std::ops::Range;

use super::reasoning::Tag;
use super::scan::{closing_quote, is_blank, is_in_word};
use super::{Syntax, Tree, Value};
use crate::issue::Path;

/// Reports the values of an unfinished reply as they finish. It is a preview: only reading the
/// whole reply can say which value is the answer, and whether it is sound.
pub(crate) struct Partial {
    text: String,
    syntax: Syntax,
    mode: Mode,
    open: Vec<Container>,
    due: Due,
    /// Progress that waits for the next comma or closing bracket: `"3" nail` is not the text `3`.
    held: Vec<Progress>,
    reported: Vec<Progress>,
    /// Whether anything of the current root has been reported.
    is_shown: bool,
}

#[derive(Debug)]
pub(crate) enum Progress {
    /// A list or object begins. At the root it is a new candidate, which replaces the last.
    Opened { path: Path, is_list: bool },
    /// A string, number, boolean or null inside a container is finished.
    Scalar {
        path: Path,
        span: Range<usize>,
        value: serde_json::Value,
    },
    /// A list or object is finished.
    Closed { path: Path, span: Range<usize> },
    /// What was reported is not the answer: it broke, or it was reasoning.
    Abandoned,
}

#[derive(Clone, Copy)]
enum Mode {
    Prose,
    Reasoning {
        until: Tag,
    },
    /// Inside a value, between its tokens.
    Between,
    Quoted {
        start: usize,
        closing: char,
        is_escaped: bool,
    },
    Word {
        start: usize,
    },
    Slash,
    LineComment,
    BlockComment {
        after_star: bool,
    },
    /// In the rest of a broken value.
    Broken {
        depth: usize,
    },
}

/// The token that the grammar allows next.
enum Due {
    Key,
    Colon(Path),
    Member(Path),
    Element,
    Comma,
}

struct Container {
    path: Path,
    start: usize,
    is_list: bool,
    len: usize,
}

impl Partial {
    pub fn new(syntax: Syntax) -> Self {
        Self {
            text: String::new(),
            syntax,
            mode: Mode::Prose,
            open: Vec::new(),
            due: Due::Comma,
            held: Vec::new(),
            reported: Vec::new(),
            is_shown: false,
        }
    }

    /// All that was pushed, which the spans index.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, chunk: &str) -> Vec<Progress> {
        let offset = self.text.len();
        self.text.push_str(chunk);
        for (at, c) in chunk.char_indices() {
            self.mode = self
                .step(offset + at, c)
                .unwrap_or_else(|| self.abandon(offset + at, c));
        }
        mem::take(&mut self.reported)
    }

    /// The mode after `c`, or `None` when the value breaks there.
    fn step(&mut self, at: usize, c: char) -> Option<Mode> {
        let tag = (c == '>').then(|| Tag::at_end(&self.text.as_bytes()[..=at]));
        Some(match (self.mode, c, tag.flatten()) {
            (Mode::Reasoning { until }, _, tag) if tag == Some(until) => Mode::Prose,
            (Mode::Prose | Mode::Broken { .. }, _, Some(tag)) if tag.closes => {
                self.reported.push(Progress::Abandoned);
                Mode::Prose
            }
            (Mode::Prose, _, Some(tag)) => Mode::Reasoning {
                until: tag.closer(),
            },
            (Mode::Prose, '{' | '[', _) => {
                self.is_shown = false;
                self.open(Path::root(), at, c)?
            }
            (Mode::Between, ..) => self.token(at, c)?,
            (
                Mode::Quoted {
                    start,
                    closing,
                    is_escaped: false,
                },
                ..,
            ) if c == closing => {
                self.scalar(start..at + c.len_utf8(), true)?;
                Mode::Between
            }
            (
                Mode::Quoted {
                    start,
                    closing,
                    is_escaped,
                },
                ..,
            ) => {
                let is_escaped = c == '\\' && !is_escaped;
                Mode::Quoted {
                    start,
                    closing,
                    is_escaped,
                }
            }
            (Mode::Word { start }, ..) if !is_in_word(c) && !matches!(c, '.' | '+') => {
                self.scalar(start..at, false)?;
                self.token(at, c)?
            }
            (Mode::Slash, '/', _) => Mode::LineComment,
            (Mode::Slash, '*', _) => Mode::BlockComment { after_star: false },
            (Mode::Slash, ..) => return None,
            (Mode::LineComment, '\n' | '\r', _)
            | (Mode::BlockComment { after_star: true }, '/', _) => Mode::Between,
            (Mode::BlockComment { .. }, ..) => Mode::BlockComment {
                after_star: c == '*',
            },
            (Mode::Broken { depth }, ..) => past_broken(depth, c),
            (unchanged, ..) => unchanged,
        })
    }

    fn token(&mut self, at: usize, c: char) -> Option<Mode> {
        let is_list = self.open.last()?.is_list;
        let entry = if is_list { Due::Element } else { Due::Key };
        match (c, &self.due) {
            _ if is_blank(c) => {}
            ('/', _) => return Some(Mode::Slash),
            ('#', _) => return Some(Mode::LineComment),
            (':', Due::Colon(path)) => self.due = Due::Member(path.clone()),
            (',', Due::Comma) => {
                self.report();
                self.due = entry;
            }
            ('{' | '[', _) => {
                let path = self.next_path()?;
                return self.open(path, at, c);
            }
            ('}' | ']', Due::Comma | Due::Key | Due::Element) if is_list == (c == ']') => {
                let Container { path, start, .. } = self.open.pop()?;
                let span = start..at + 1;
                self.held.push(Progress::Closed { path, span });
                self.report();
                self.due = Due::Comma;
                if self.open.is_empty() {
                    return Some(Mode::Prose);
                }
            }
            _ if is_in_word(c) => return Some(Mode::Word { start: at }),
            _ => {
                let closing = closing_quote(c)?;
                return Some(Mode::Quoted {
                    start: at,
                    closing,
                    is_escaped: false,
                });
            }
        }
        Some(Mode::Between)
    }

    fn open(&mut self, path: Path, start: usize, bracket: char) -> Option<Mode> {
        if self.open.len() == self.syntax.max_depth {
            return None;
        }
        let is_list = bracket == '[';
        self.held.push(Progress::Opened {
            path: path.clone(),
            is_list,
        });
        self.open.push(Container {
            path,
            start,
            is_list,
            len: 0,
        });
        self.due = if is_list { Due::Element } else { Due::Key };
        Some(Mode::Between)
    }

    fn scalar(&mut self, span: Range<usize>, is_quoted: bool) -> Option<()> {
        let raw = &self.text[span.clone()];
        let is_key = matches!(self.due, Due::Key);
        let value = if is_key && !is_quoted {
            raw.into()
        } else {
            match Tree::parse(raw, self.syntax).ok()?.root().value() {
                Value::Text(text) => text.into(),
                Value::Bool(value) => value.into(),
                Value::Number(number) => serde_json::from_str(number).ok()?,
                _ => serde_json::Value::Null,
            }
        };
        self.due = match value {
            serde_json::Value::String(key) if is_key => Due::Colon(self.open.last()?.path.key(key)),
            value => {
                let path = self.next_path()?;
                self.held.push(Progress::Scalar { path, span, value });
                Due::Comma
            }
        };
        Some(())
    }

    /// The path of the value that begins here, if one may.
    fn next_path(&mut self) -> Option<Path> {
        let container = self.open.last_mut()?;
        let path = match &self.due {
            Due::Member(path) => path.clone(),
            Due::Element => container.path.index(container.len),
            _ => return None,
        };
        container.len += 1;
        Some(path)
    }

    fn report(&mut self) {
        self.reported.append(&mut self.held);
        self.is_shown = true;
    }

    fn abandon(&mut self, at: usize, c: char) -> Mode {
        if mem::take(&mut self.is_shown) {
            self.reported.push(Progress::Abandoned);
        }
        self.held.clear();
        let depth = self.open.len();
        let start = self.open.first().map_or(at, |root| root.start);
        self.open.clear();
        // A bracket of prose need never close, so only what looks like JSON is waited out.
        let read = &self.text[start..at + c.len_utf8()];
        if read[1..].contains(['"', ':', '{', '[']) {
            past_broken(depth, c)
        } else {
            Mode::Prose
        }
    }
}

fn past_broken(depth: usize, c: char) -> Mode {
    match c {
        '{' | '[' => Mode::Broken { depth: depth + 1 },
        '}' | ']' if depth <= 1 => Mode::Prose,
        '}' | ']' => Mode::Broken { depth: depth - 1 },
        _ => Mode::Broken { depth },
    }
}
