//! The example that a conversation may open with, and how its text is kept out of the result.
//!
//! An example is part of another document, perhaps another customer's. Only the request holds it,
//! so it could reach a transcript, a letter or a recording only through a reply that quotes it.
//! Such a reply is withheld, and the model is asked again without the example.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::Settings;
use crate::document::source::{Conventions, Source};
use crate::grounding::words;
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::{Comparable, Ordered, is_decimal};
use crate::message::{Document, Reply, Stop, Token};
use crate::prompt::Example;
use crate::validate::{ErasedSchema, ReadOptions, read_untyped};

/// The text of a reply that was withheld. Recordings hold it, so it may not change.
const WITHHELD: &str = "(withheld, since it quoted an approved example)";
/// A shorter run of letters or digits tells nothing of a document.
const MIN_LETTERS: usize = 3;
const MIN_DIGITS: usize = 5;

/// Records that a person approved.
pub(crate) trait Approved: Send + Sync {
    /// The approved record that helps most with `document`, if any does.
    fn example(
        &self,
        document: &Document,
        erased: &dyn ErasedSchema,
        settings: &Settings,
    ) -> Option<ApprovedExample>;
}

/// Lines of an approved document, and its record.
pub(crate) struct ApprovedExample {
    pub lines: Arc<Source>,
    pub record: Ordered,
}

/// An example beside all else that the model reads, which tells what only the example has.
pub(crate) struct ShownExample {
    example: ApprovedExample,
    document: Arc<Source>,
    system: Source,
}

impl ShownExample {
    /// `None` if the document has no source, since a copied value could not be told from its own.
    pub(super) fn new(
        example: ApprovedExample,
        system: &str,
        options: &ReadOptions,
    ) -> Option<Self> {
        Some(Self {
            example,
            document: options.shared_source()?,
            system: Source::new(system.into(), Conventions::default()),
        })
    }

    pub(super) fn for_prompt(&self) -> Example {
        Example::new(self.example.lines.text(), self.example.record.to_string())
    }

    /// An issue for each value of `record` that only the example prints.
    pub(super) fn copied_values(&self, record: &Ordered) -> Issues {
        let mut issues = Issues::new();
        record.for_each_scalar(Path::root(), &mut |path, value| {
            if self.prints(value) && !self.has_other_origin(value) {
                let why = "must stand in the document, and stands only in an approved example";
                issues.push(Issue::new(Code::Ungrounded, why).at(path));
            }
        });
        issues
    }

    /// The reply without anything that only the example could have given it.
    pub(super) fn screen(&self, mut reply: Reply) -> Reply {
        if is_withheld(&reply) {
            return reply;
        }
        let answer = read_untyped(&reply.text, &ReadOptions::new());
        let answer = answer.map_or_else(|_| numbers_in(&reply.text), |(answer, _)| answer);
        let values = scalars(&answer);
        let private = self.private_words(&values);
        let is_quoted_in = |text: &str| {
            let mut shared = words(text).into_iter().filter(|it| private.contains(it));
            shared.any(|word| !self.has_other_origin(&Ordered::Text(word)))
        };
        let refusal = match &reply.stop {
            Stop::Refused(reason) => reason.as_str(),
            _ => "",
        };
        let texts = values.iter().filter_map(|value| text_of(value));
        if self.has_any_of(&values) || texts.chain([&*reply.text, refusal]).any(is_quoted_in) {
            WITHHELD.clone_into(&mut reply.text);
            reply.stop = Stop::Finished;
            reply.opaque = None;
            reply.tokens.clear();
            return reply;
        }
        // The answer is the document's own, but the thinking before it may speak of the example.
        reply.opaque.take_if(|thinking| is_quoted_in(thinking));
        if is_quoted_in(&spelled(&reply.tokens)) {
            reply.tokens = tokens_of(&reply.text, reply.tokens);
        }
        reply.tokens = reply.tokens.into_iter().map(without_rivals).collect();
        reply
    }

    /// Whether one of the values is in the example's lines or record, and nowhere else.
    fn has_any_of(&self, values: &[&Ordered]) -> bool {
        let approved = scalars(&self.example.record).into_iter();
        let approved: HashSet<_> = approved.filter_map(Comparable::of).collect();
        values.iter().any(|value| {
            let is_approved = Comparable::of(value).is_some_and(|it| approved.contains(&it));
            (is_approved || self.prints(value)) && !self.has_other_origin(value)
        })
    }

    /// The example's words, but for those of the `values` that the document spells another way.
    fn private_words(&self, values: &[&Ordered]) -> HashSet<String> {
        let approved = scalars(&self.example.record).into_iter();
        let texts = approved
            .filter_map(text_of)
            .chain([self.example.lines.text()]);
        let mut private: HashSet<_> = texts.flat_map(words).filter(|it| is_telling(it)).collect();
        for value in values {
            let spelled = words(text_of(value).unwrap_or_default());
            if spelled.iter().any(|word| private.contains(word)) && self.has_other_origin(value) {
                for word in &spelled {
                    private.remove(word);
                }
            }
        }
        private
    }

    fn prints(&self, value: &Ordered) -> bool {
        !self.example.lines.find_value(value).is_empty()
    }

    /// Whether the document or the system prompt has the value. Documents leave out a 0 and a 1, and
    /// may give an amount without its sign.
    fn has_other_origin(&self, value: &Ordered) -> bool {
        let is_found_in = |source: &Source| match value {
            Ordered::Number(number) => !source.find_magnitude(number).is_empty(),
            _ => !source.find_value(value).is_empty(),
        };
        let is_trivial = match Comparable::of(value) {
            Some(Comparable::Text(text)) => !text.contains(char::is_alphanumeric),
            number => number.is_none_or(|it| it.is("0") || it.is("1")),
        };
        is_trivial || is_found_in(&self.document) || is_found_in(&self.system)
    }
}

/// Requests end up in logs, where the example does not belong.
impl fmt::Debug for ShownExample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShownExample").finish_non_exhaustive()
    }
}

pub(super) fn is_withheld(reply: &Reply) -> bool {
    reply.text == WITHHELD
}

fn scalars(json: &Ordered) -> Vec<&Ordered> {
    let mut scalars = Vec::new();
    json.for_each_scalar(Path::root(), &mut |_, value| scalars.push(value));
    scalars
}

/// The values that can be told in a reply that is no JSON.
fn numbers_in(text: &str) -> Ordered {
    let runs = text.split(|c: char| !c.is_ascii_digit() && c != '.');
    let numbers = runs
        .map(|run| run.trim_matches('.'))
        .filter(|run| is_decimal(run));
    Ordered::list(numbers.map(|number| Ordered::Number(number.to_owned())))
}

fn text_of(value: &Ordered) -> Option<&str> {
    match value {
        Ordered::Text(text) | Ordered::Number(text) => Some(text),
        _ => None,
    }
}

/// In a script without spaces each letter is a word, so bytes are counted.
fn is_telling(word: &str) -> bool {
    let is_number = word.chars().all(char::is_numeric);
    let least = if is_number { MIN_DIGITS } else { MIN_LETTERS };
    word.len() >= least && !matches!(word, "true" | "false" | "null")
}

fn spelled(tokens: &[Token]) -> String {
    let bytes: Vec<_> = tokens.iter().flat_map(Token::bytes).copied().collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The tokens that spell `text`, without those around it.
fn tokens_of(text: &str, mut tokens: Vec<Token>) -> Vec<Token> {
    let Some(start) = spelled(&tokens).rfind(text) else {
        return Vec::new();
    };
    let mut at = 0;
    tokens.retain(|token| {
        let from = at;
        at += token.bytes().len();
        at > start && from < start + text.len()
    });
    tokens
}

/// A rival token is often the start of the example's value. Scores need only other spellings.
fn without_rivals(token: Token) -> Token {
    let spelling = |token: &Token| String::from_utf8_lossy(token.bytes()).trim().to_lowercase();
    let own = spelling(&token);
    let same = token.alternatives().iter().filter(|it| spelling(it) == own);
    let same: Vec<_> = same.cloned().collect();
    token.with_alternatives(same)
}
