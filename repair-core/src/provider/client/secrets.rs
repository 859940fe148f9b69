//! Keeps keys out of all that a server says: servers and gateways quote what they were sent.

use std::borrow::Cow;
use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Url;

use crate::message::{Reply, Stop, Token, Turn};
use crate::provider::ModelError;
use crate::provider::wire::OnText;
use crate::repair::Request;

const HIDDEN: &str = "[hidden]";
const MAX_REMARK_CHARS: usize = 1_000;
/// A shorter value is a placeholder, and hiding it would garble messages.
const SHORTEST_SECRET: usize = 6;
const SHORTEST_KEY: usize = 8;
/// From here on, a run of letters or digits is no word or date.
const SHORTEST_PLAIN_KEY: usize = 16;
/// Their values name the user or a format, and so may rightly be part of an answer.
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "http-referer",
    "referer",
    "user-agent",
    "x-title",
];

/// The longest first, or hiding one that is part of another would leave the rest to be read.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    value: String,
    is_key: bool,
}

/// The secrets of one call.
pub(super) struct Scrubber<'a> {
    /// Hidden in what the server says itself.
    all: Values<'a>,
    /// Hidden in the model's answer too: those that no right answer holds, because they are shaped
    /// like a key and the request does not have them.
    keys: Values<'a>,
}

/// Passes on a text that comes in pieces, and holds back what may be the start of a key.
pub(super) struct Stream<'a, 'f> {
    keys: &'a Values<'a>,
    on_text: &'a mut OnText<'f>,
    held: String,
}

struct Values<'a>(Vec<&'a str>);

enum Found {
    /// In this many bytes.
    Whole(usize),
    /// The text ends before that is known.
    Start,
}

impl Secrets {
    pub fn add_header(&mut self, name: &str, value: &str) {
        let may_be_key = !PUBLIC_HEADERS.contains(&name);
        self.add(value.trim(), may_be_key);
        // As in `Bearer KEY` and `session=KEY; v=1`.
        for pair in value.split(';') {
            let word = pair.split_whitespace().next_back().unwrap_or_default();
            self.add(word, may_be_key);
            self.add(word.split_once('=').unwrap_or_default().1, may_be_key);
        }
    }

    pub fn add_url(&mut self, url: &Url) {
        let (user, password) = (decoded(url.username()), url.password().map(decoded));
        self.add(password.as_ref().unwrap_or(&user), true);
        if !user.is_empty() || password.is_some() {
            let basic = format!("{user}:{}", password.unwrap_or_default());
            self.add(&BASE64_STANDARD.encode(basic), true);
        }
        for pair in url.query().unwrap_or_default().split('&') {
            self.add(&decoded(pair.split_once('=').unwrap_or_default().1), true);
        }
        for (_, value) in url.query_pairs() {
            self.add(&value, true);
        }
    }

    fn add(&mut self, value: &str, may_be_key: bool) {
        if value.len() >= SHORTEST_SECRET && self.0.iter().all(|known| known.value != value) {
            self.0.push(Secret {
                value: value.to_owned(),
                is_key: may_be_key && is_shaped_like_a_key(value),
            });
            self.0.sort_by_key(|secret| Reverse(secret.value.len()));
        }
    }
}

/// Unlike a placeholder such as `ollama` or `anything`, a date, or a name with spaces.
fn is_shaped_like_a_key(value: &str) -> bool {
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = (1..value.len()).contains(&letters);
    let shortest = if is_mixed {
        SHORTEST_KEY
    } else {
        SHORTEST_PLAIN_KEY
    };
    value.len() >= shortest && !value.contains(' ')
}

impl<'a> Scrubber<'a> {
    pub fn new(secrets: &'a Secrets, request: &Request) -> Self {
        let is_in_request = |value: &str| {
            let parts = request.turns.iter().flat_map(|turn| match turn {
                Turn::User(parts) => parts.as_slice(),
                _ => &[],
            });
            let mut texts = parts.filter_map(|part| part.as_text());
            request.system.contains(value) || texts.any(|text| text.contains(value))
        };
        let value = |secret: &'a Secret| secret.value.as_str();
        let keys = secrets.0.iter().filter(|secret| secret.is_key).map(value);
        Self {
            all: Values(secrets.0.iter().map(value).collect()),
            keys: Values(keys.filter(|key| !is_in_request(key)).collect()),
        }
    }

    /// A server's own words, fit for an error or a log.
    pub fn remark(&self, text: &str) -> String {
        let text = self.all.hide(text.trim());
        match text.char_indices().nth(MAX_REMARK_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.into_owned(),
        }
    }

    pub fn error(&self, error: ModelError) -> ModelError {
        error.map_texts(|text| self.remark(text))
    }

    pub fn reply(&self, reply: Reply) -> Reply {
        // With no `..`, so that a new field is not passed over.
        let Reply {
            mut text,
            stop,
            usage,
            mode,
            model,
            id,
            opaque,
            mut tokens,
            origin,
        } = reply;
        // What is signed or counted by the byte cannot be edited, so it is dropped.
        let mut opaque = opaque.filter(|opaque| !self.keys.are_in(opaque));
        if let Cow::Owned(hidden) = self.keys.hide(&text) {
            (text, opaque, tokens) = (hidden, None, Vec::new());
        }
        if self.are_keys_in(&tokens) {
            tokens = Vec::new();
        }
        Reply {
            text,
            stop: match stop {
                Stop::Refused(reason) => Stop::Refused(self.remark(&reason)),
                stop => stop,
            },
            usage,
            mode,
            model,
            id: id.map(|id| self.remark(&id)),
            opaque,
            tokens,
            origin,
        }
    }

    pub fn stream<'f>(&'a self, on_text: &'a mut OnText<'f>) -> Stream<'a, 'f> {
        Stream {
            keys: &self.keys,
            on_text,
            held: String::new(),
        }
    }

    fn are_keys_in(&self, tokens: &[Token]) -> bool {
        let alternatives = tokens.iter().flat_map(Token::alternatives);
        let spelled = tokens.iter().chain(alternatives).flat_map(Token::bytes);
        let spelled: Vec<_> = spelled.copied().collect();
        self.keys.are_in(&String::from_utf8_lossy(&spelled))
    }
}

impl Stream<'_, '_> {
    pub fn take(&mut self, piece: &str) {
        self.held.push_str(piece);
        let (clear, end) = self.keys.hide_up_to_doubt(&self.held, true);
        if !clear.is_empty() {
            (self.on_text)(&clear);
        }
        self.held.drain(..end);
    }

    pub fn finish(self) {
        if !self.held.is_empty() {
            (self.on_text)(&self.keys.hide(&self.held));
        }
    }
}

impl Values<'_> {
    fn are_in(&self, text: &str) -> bool {
        matches!(self.hide(text), Cow::Owned(_))
    }

    /// Borrowed if there was nothing to hide.
    fn hide<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.hide_up_to_doubt(text, false).0
    }

    /// Also returns how much of the text was dealt with, which is all unless it `may_go_on`.
    fn hide_up_to_doubt<'t>(&self, text: &'t str, may_go_on: bool) -> (Cow<'t, str>, usize) {
        let mut may_start = [false; 256];
        for value in &self.0 {
            for byte in [value.as_bytes()[0], b'%', b'\\'] {
                may_start[usize::from(byte)] = true;
            }
        }
        let (bytes, mut clear) = (text.as_bytes(), String::new());
        let (mut copied, mut at, mut end) = (0, 0, text.len());
        while let Some(skipped) = bytes[at..].iter().position(|&b| may_start[usize::from(b)]) {
            at += skipped;
            let mut found = self.0.iter().filter_map(|value| find(value, &bytes[at..]));
            match found.find(|found| may_go_on || matches!(found, Found::Whole(_))) {
                Some(Found::Whole(length)) if text.is_char_boundary(at + length) => {
                    clear.extend([&text[copied..at], HIDDEN]);
                    at += length;
                    copied = at;
                }
                Some(Found::Start) => {
                    end = at;
                    break;
                }
                Some(Found::Whole(_)) | None => at += 1,
            }
        }
        match copied {
            0 => (Cow::Borrowed(&text[..end]), end),
            _ => (Cow::Owned(clear + &text[copied..end]), end),
        }
    }
}

/// The value at the start of `text`, with any of its bytes escaped as in a URL or in JSON.
fn find(value: &str, text: &[u8]) -> Option<Found> {
    if text.starts_with(value.as_bytes()) {
        return Some(Found::Whole(value.len()));
    }
    let mut at = 0;
    for wanted in value.bytes() {
        at += match (unescape(&text[at..]), &text[at..]) {
            (Some((byte, length)), _) if byte == wanted => length,
            (_, [byte, ..]) if *byte == wanted => 1,
            (_, [] | [b'%' | b'\\'] | [b'%', _]) => return Some(Found::Start),
            (_, [b'\\', b'u', digits @ ..]) if digits.len() < 4 => return Some(Found::Start),
            _ => return None,
        };
    }
    Some(Found::Whole(at))
}

/// The byte that an escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &[u8]) -> Option<(u8, usize)> {
    let hex = |digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    match text {
        [b'%', ..] => Some((hex(text.get(1..3)?)?, 3)),
        [b'\\', b'u', ..] => Some((hex(text.get(2..6)?)?, 6)),
        [b'\\', byte @ (b'/' | b'"' | b'\\'), ..] => Some((*byte, 2)),
        _ => None,
    }
}

/// A part of a URL without its percent-encoding.
fn decoded(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [first, ..] = rest {
        let (byte, length) = (unescape(rest).filter(|_| *first == b'%')).unwrap_or((*first, 1));
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
