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
const MAX_MESSAGE_CHARS: usize = 1_000;
/// A shorter value is a placeholder, and hiding it would garble messages.
const MIN_SECRET_BYTES: usize = 6;
const MIN_KEY_BYTES: usize = 8;
/// A run of only letters or only digits that is this long is no word or date.
const MIN_UNMIXED_KEY_BYTES: usize = 16;
/// These headers' values name the user or a format, and so may rightly be part of an answer.
const PUBLIC_HEADERS: [&str; 6] = [
    "accept",
    "content-type",
    "http-referer",
    "referer",
    "user-agent",
    "x-title",
];

/// Sorted longest first: hiding a secret that is part of a longer one would expose the remainder.
#[derive(Clone, Default)]
pub(super) struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    value: String,
    is_key: bool,
}

/// The secrets of one call.
pub(super) struct Scrubber<'a> {
    /// Hidden in the server's own messages.
    all: SecretValues<'a>,
    /// Hidden in the model's answer too. These are shaped like a key and are not in the request, so
    /// no right answer has them.
    keys: SecretValues<'a>,
}

/// Passes on a text that comes in pieces, and holds back what may be the start of a key.
pub(super) struct ScrubbedStream<'a, 'f> {
    keys: &'a SecretValues<'a>,
    on_text: &'a mut OnText<'f>,
    held: String,
}

struct SecretValues<'a>(Vec<&'a str>);

enum SecretMatch {
    /// The secret is there, in this many bytes.
    Whole(usize),
    /// The text ends in what may be the start of the secret.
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
        let user = decoded(url.username());
        let password = url.password().map(decoded);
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
        if value.len() >= MIN_SECRET_BYTES && self.0.iter().all(|known| known.value != value) {
            self.0.push(Secret {
                value: value.to_owned(),
                is_key: may_be_key && is_shaped_like_a_key(value),
            });
            self.0.sort_by_key(|secret| Reverse(secret.value.len()));
        }
    }
}

/// False for a placeholder such as `ollama` or `anything`, a date, or a name with spaces.
fn is_shaped_like_a_key(value: &str) -> bool {
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = (1..value.len()).contains(&letters);
    let shortest = if is_mixed {
        MIN_KEY_BYTES
    } else {
        MIN_UNMIXED_KEY_BYTES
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
        Self::sparing(secrets, is_in_request)
    }

    /// For a response that is scrubbed before its request is at hand.
    pub fn without_request(secrets: &'a Secrets) -> Self {
        Self::sparing(secrets, |_| false)
    }

    fn sparing(secrets: &'a Secrets, is_in_request: impl Fn(&str) -> bool) -> Self {
        let value = |secret: &'a Secret| secret.value.as_str();
        let keys = secrets.0.iter().filter(|secret| secret.is_key).map(value);
        Self {
            all: SecretValues(secrets.0.iter().map(value).collect()),
            keys: SecretValues(keys.filter(|key| !is_in_request(key)).collect()),
        }
    }

    /// A server's message, scrubbed and shortened for an error or a log.
    pub fn message(&self, text: &str) -> String {
        let text = self.all.hide(text.trim());
        match text.char_indices().nth(MAX_MESSAGE_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.into_owned(),
        }
    }

    /// A whole response, which is the model's answer or else the server's own words.
    pub fn body(&self, body: &str, is_answer: bool) -> String {
        let secrets = if is_answer { &self.keys } else { &self.all };
        secrets.hide(body).into_owned()
    }

    pub fn error(&self, error: ModelError) -> ModelError {
        error.map_texts(|text| self.message(text))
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
        // Signed content and tokens cannot be edited, so they are dropped if they hold a key.
        let mut opaque = opaque.filter(|opaque| !self.keys.are_in(opaque));
        if let Cow::Owned(hidden) = self.keys.hide(&text) {
            text = hidden;
            opaque = None;
            tokens = Vec::new();
        }
        if self.are_keys_in(&tokens) {
            tokens = Vec::new();
        }
        Reply {
            text,
            stop: match stop {
                Stop::Refused(reason) => Stop::Refused(self.message(&reason)),
                stop => stop,
            },
            usage,
            mode,
            model,
            id: id.map(|id| self.message(&id)),
            opaque,
            tokens,
            origin,
        }
    }

    pub fn stream<'f>(&'a self, on_text: &'a mut OnText<'f>) -> ScrubbedStream<'a, 'f> {
        ScrubbedStream {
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

impl ScrubbedStream<'_, '_> {
    pub fn take(&mut self, piece: &str) {
        self.held.push_str(piece);
        let (clear, end) = self.keys.hide_in_prefix(&self.held, true);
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

impl SecretValues<'_> {
    fn are_in(&self, text: &str) -> bool {
        matches!(self.hide(text), Cow::Owned(_))
    }

    /// Borrowed if there was nothing to hide.
    fn hide<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.hide_in_prefix(text, false).0
    }

    /// The scrubbed text, and how many bytes of `text` it covers. If the text `may_go_on`, that stops
    /// before what may be the start of a secret.
    fn hide_in_prefix<'t>(&self, text: &'t str, may_go_on: bool) -> (Cow<'t, str>, usize) {
        let mut may_start = [false; 256];
        for value in &self.0 {
            for byte in [value.as_bytes()[0], b'%', b'\\'] {
                may_start[usize::from(byte)] = true;
            }
        }
        let bytes = text.as_bytes();
        let mut clear = String::new();
        let mut copied = 0;
        let mut at = 0;
        let mut end = text.len();
        while let Some(skipped) = bytes[at..].iter().position(|&b| may_start[usize::from(b)]) {
            at += skipped;
            let mut found = self.0.iter().filter_map(|value| find(value, &bytes[at..]));
            match found.find(|found| may_go_on || matches!(found, SecretMatch::Whole(_))) {
                Some(SecretMatch::Whole(length)) if text.is_char_boundary(at + length) => {
                    clear.extend([&text[copied..at], HIDDEN]);
                    at += length;
                    copied = at;
                }
                Some(SecretMatch::Start) => {
                    end = at;
                    break;
                }
                Some(SecretMatch::Whole(_)) | None => at += 1,
            }
        }
        match copied {
            0 => (Cow::Borrowed(&text[..end]), end),
            _ => (Cow::Owned(clear + &text[copied..end]), end),
        }
    }
}

/// The value at the start of `text`, with any of its bytes escaped as in a URL or in JSON.
fn find(value: &str, text: &[u8]) -> Option<SecretMatch> {
    if text.starts_with(value.as_bytes()) {
        return Some(SecretMatch::Whole(value.len()));
    }
    let mut at = 0;
    for wanted in value.bytes() {
        at += match (unescape(&text[at..]), &text[at..]) {
            (Some((byte, length)), _) if byte == wanted => length,
            (_, [byte, ..]) if *byte == wanted => 1,
            (_, [] | [b'%' | b'\\'] | [b'%', _]) => return Some(SecretMatch::Start),
            (_, [b'\\', b'u', digits @ ..]) if digits.len() < 4 => return Some(SecretMatch::Start),
            _ => return None,
        };
    }
    Some(SecretMatch::Whole(at))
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
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    while let [first, ..] = rest {
        let escaped = unescape(rest).filter(|_| *first == b'%');
        let (byte, length) = escaped.unwrap_or((*first, 1));
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
