//! The tokens of an attribute, and a cursor on them.

use std::fmt;

use crate::issue::{excerpt, quoted};
use crate::json::Number;
use crate::schema::Literal;

/// The longer ones come first.
const MARKS: [&str; 23] = [
    "..=", "..", "==", "!=", "<=", ">=", "&&", "||", "::", "(", ")", "[", "]", ",", ".", "=", "<",
    ">", "+", "-", "*", "/", "!",
];

#[derive(Clone)]
pub(super) enum Token {
    /// A name, or any key between backticks.
    Word(String),
    Literal(Literal),
    Mark(&'static str),
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "`{}`", excerpt(word)),
            Self::Literal(literal) => f.write_str(&excerpt(&literal.to_string())),
            Self::Mark(mark) => write!(f, "`{mark}`"),
        }
    }
}

pub(super) fn tokens(text: &str) -> Result<Vec<Token>, String> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (token, after) =
            token(rest).ok_or_else(|| format!("cannot be read from {}", excerpt(&quoted(rest))))?;
        tokens.push(token);
        rest = after.trim_start();
    }
    Ok(tokens)
}

fn token(text: &str) -> Option<(Token, &str)> {
    let text_token = |text: &str| Token::Literal(Literal::Text(text.into()));
    if let Some(mark) = MARKS.iter().find(|mark| text.starts_with(**mark)) {
        return Some((Token::Mark(mark), &text[mark.len()..]));
    }
    for (open, close) in [("r\"", "\""), ("r#\"", "\"#")] {
        if let Some(inside) = text.strip_prefix(open) {
            return inside
                .split_once(close)
                .map(|(raw, rest)| (text_token(raw), rest));
        }
    }
    if let Some(inside) = text.strip_prefix('`') {
        return inside
            .split_once('`')
            .map(|(key, rest)| (Token::Word(key.to_owned()), rest));
    }
    if text.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
        let string = strings.next()?.ok()?;
        return Some((text_token(&string), &text[strings.byte_offset()..]));
    }
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    let goes_on = |(at, c): &(usize, char)| match c {
        '.' => is_number && text[at + 1..].starts_with(|c: char| c.is_ascii_digit()),
        '+' | '-' => is_number && text[..*at].ends_with(['e', 'E']),
        _ => c.is_alphanumeric() || *c == '_',
    };
    let end = text.char_indices().find(|it| !goes_on(it));
    let (word, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    let token = match word {
        "" => return None,
        "true" | "false" => Token::Literal(Literal::Bool(word == "true")),
        _ if is_number => Token::Literal(Literal::Number(number(&word.replace('_', ""))?)),
        _ => Token::Word(word.to_owned()),
    };
    Some((token, rest))
}

/// An integer exactly, and any other number as the nearest float.
pub(super) fn number(text: &str) -> Option<Number> {
    let float = || text.parse().ok().filter(|it: &f64| it.is_finite());
    (text.parse().ok().map(Number::signed)).or_else(|| float().map(Number::Double))
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t>(pub &'t [Token]);

impl<'t> Cursor<'t> {
    pub fn is_at(self, mark: &str) -> bool {
        matches!(self.0, [Token::Mark(next), ..] if *next == mark)
    }

    /// Passes over `mark` if it is next.
    pub fn eat(&mut self, mark: &str) -> bool {
        self.is_at(mark) && self.0.split_off_first().is_some()
    }

    pub fn expect(&mut self, mark: &str) -> Result<(), String> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{mark}`")))
        }
    }

    pub fn expected(self, what: &str) -> String {
        match self.0.first() {
            Some(token) => format!("expected {what}, not {token}"),
            None => format!("expected {what}, but it ends"),
        }
    }

    pub fn end(self) -> Result<(), String> {
        self.0
            .first()
            .map_or(Ok(()), |_| Err(self.expected("`,` or the end")))
    }

    pub fn word(&mut self) -> Result<&'t str, String> {
        let [Token::Word(word), rest @ ..] = self.0 else {
            return Err(self.expected("a name"));
        };
        self.0 = rest;
        Ok(word)
    }

    pub fn literal(&mut self) -> Result<Literal, String> {
        let (literal, rest) = match self.0 {
            [
                Token::Mark("-"),
                Token::Literal(Literal::Number(it)),
                rest @ ..,
            ] => (Literal::Number(-*it), rest),
            [Token::Literal(literal), rest @ ..] => (literal.clone(), rest),
            _ => return Err(self.expected("a number, a string, true or false")),
        };
        self.0 = rest;
        Ok(literal)
    }

    pub fn number(&mut self) -> Result<Number, String> {
        let expected = self.expected("a number");
        match self.literal() {
            Ok(Literal::Number(number)) => Ok(number),
            _ => Err(expected),
        }
    }

    pub fn text(&mut self) -> Result<String, String> {
        let expected = self.expected("a string");
        match self.literal() {
            Ok(Literal::Text(text)) => Ok(text.to_string()),
            _ => Err(expected),
        }
    }

    /// Takes the rest, which must be `= value`, and gives the value.
    pub fn value<T>(
        mut self,
        read: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        self.expect("=")?;
        let value = read(&mut self)?;
        self.end().map(|()| value)
    }

    /// Takes the rest, which must stand in parentheses, and gives each entry there.
    pub fn arguments(self) -> Result<Vec<Self>, String> {
        match self.0 {
            [Token::Mark("("), inside @ .., Token::Mark(")")] if !inside.is_empty() => {
                Ok(Self(inside).entries())
            }
            _ => Err(self.expected("`(...)`")),
        }
    }

    /// The stretches between the commas that no bracket holds.
    pub fn entries(self) -> Vec<Self> {
        let mut depth = 0_isize;
        let entries = self.0.split(|token| {
            depth += match token {
                Token::Mark("(" | "[") => 1,
                Token::Mark(")" | "]") => -1,
                _ => 0,
            };
            depth == 0 && matches!(token, Token::Mark(","))
        });
        entries
            .filter(|entry| !entry.is_empty())
            .map(Self)
            .collect()
    }
}
