//! A position in a stretch of tokens.

use crate::expression::Name;
use crate::mistake::{Mistake, Parsed, refuse, shortened};
use crate::token::{Dialect, Span, Token};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t> {
    tokens: &'t [Token],
    /// The tokens that are still to be read.
    rest: Span,
    pub dialect: Dialect,
}

impl<'t> Cursor<'t> {
    pub fn new(tokens: &'t [Token], rest: Span, dialect: Dialect) -> Self {
        Self {
            tokens,
            rest,
            dialect,
        }
    }

    pub fn rest(self) -> &'t [Token] {
        &self.tokens[self.rest.range()]
    }

    pub fn is_empty(self) -> bool {
        self.rest().is_empty()
    }

    /// The span of all that is left, or if nothing is, that of the token before.
    pub fn span(self) -> Span {
        Span {
            start: self.rest.start.min(self.rest.end.saturating_sub(1)),
            end: self.rest.end,
        }
    }

    pub fn next_span(self) -> Span {
        let Span { start, end } = self.span();
        Span {
            start,
            end: end.min(start + 1),
        }
    }

    /// The span of what has been read since the cursor stood at `earlier`.
    pub fn since(self, earlier: Self) -> Span {
        Span {
            start: earlier.rest.start,
            end: self.rest.start,
        }
    }

    /// Passes over some tokens, and gives their span.
    pub fn skip(&mut self, count: usize) -> Span {
        let before = *self;
        self.rest.start += count;
        self.since(before)
    }

    pub fn is_at(self, mark: &str) -> bool {
        matches!(self.rest(), [Token::Mark(next), ..] if *next == mark)
    }

    pub fn is_at_word(self, word: &str) -> bool {
        matches!(self.rest(), [Token::Word(next), ..] if next == word)
    }

    /// Passes over `mark` if it is next.
    pub fn eat(&mut self, mark: &str) -> bool {
        let is_next = self.is_at(mark);
        self.skip(is_next.into());
        is_next
    }

    pub fn expected(self, what: &str) -> Mistake {
        let message = match self.rest().first() {
            Some(token) => format!("expected {what}, not `{}`", shortened(&token.to_string())),
            None => format!("expected {what}, but it ends"),
        };
        Mistake::new(self.next_span(), message)
    }

    pub fn end(self) -> Parsed<()> {
        if self.is_empty() {
            Ok(())
        } else {
            Err(self.expected("`,` or the end"))
        }
    }

    pub fn name(&mut self) -> Parsed<Name> {
        let [Token::Word(text) | Token::Name(text), ..] = self.rest() else {
            return Err(self.expected("a name"));
        };
        Ok(Name {
            text: text.clone(),
            span: self.skip(1),
        })
    }

    /// All that is left, which must be one string.
    pub fn text(self) -> Parsed<String> {
        match self.rest() {
            [Token::Text(text)] => Ok(text.clone()),
            _ => refuse(self.span(), "expected a string"),
        }
    }

    /// The value in `key = value`, where the key has been read.
    pub fn value(mut self, key: &Name) -> Parsed<Self> {
        if !self.eat("=") || self.is_empty() {
            return refuse(key.span, format!("expected `{} = ...`", key.text));
        }
        Ok(self)
    }

    /// The entries in `key(entries)`, where the key has been read.
    pub fn arguments(self, key: &Name) -> Parsed<Vec<Self>> {
        let entries = match self.rest() {
            [Token::Mark("("), .., Token::Mark(")")] => {
                self.over(self.rest.start + 1, self.rest.end - 1).entries()
            }
            [Token::Mark("("), ..] => {
                let message = "expected `(...)`, but the closing `)` does not end the attribute";
                return refuse(self.span(), message);
            }
            _ => Vec::new(),
        };
        if entries.is_empty() {
            return refuse(key.span, format!("expected `{}(...)`", key.text));
        }
        Ok(entries)
    }

    /// If the bracket `open` is next, passes over it and its partner, and gives what they hold.
    pub fn group(&mut self, open: &str) -> Parsed<Option<Self>> {
        if !self.is_at(open) {
            return Ok(None);
        }
        let close = match open {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        let mut depth = 0;
        let last = self.rest().iter().position(|token| {
            depth += token.nesting();
            depth == 0
        });
        let Some(last) = last.filter(|last| self.rest()[*last] == Token::Mark(close)) else {
            let message = format!("this is not closed; expected `{open}...{close}`");
            return refuse(self.next_span(), message);
        };
        let Span { start, end } = self.skip(last + 1);
        Ok(Some(self.over(start + 1, end - 1)))
    }

    /// What is left, without one pair of parentheses around all of it.
    pub fn unwrapped(self) -> Self {
        let mut after = self;
        match after.group("(") {
            Ok(Some(inside)) if after.is_empty() => inside,
            _ => self,
        }
    }

    /// What stands before and after the first of `marks` that no bracket holds, and that mark.
    pub fn split_at(self, marks: &[&str]) -> Option<(Self, &'static str, Self)> {
        let mut depth = 0;
        for (position, token) in self.rest.range().zip(self.rest()) {
            depth += token.nesting();
            if let Token::Mark(mark) = token
                && depth == 0
                && marks.contains(mark)
            {
                let before = self.over(self.rest.start, position);
                return Some((before, mark, self.over(position + 1, self.rest.end)));
            }
        }
        None
    }

    /// The stretches between the commas that no bracket holds.
    pub fn entries(mut self) -> Vec<Self> {
        let mut entries = Vec::new();
        while !self.is_empty() {
            let span = self.skip(entry_length(self.rest()));
            if span.start < span.end {
                entries.push(self.over(span.start, span.end));
            }
            self.eat(",");
        }
        entries
    }

    fn over(self, start: usize, end: usize) -> Self {
        Self {
            rest: Span { start, end },
            ..self
        }
    }
}

/// How many tokens come before the comma that ends the first entry.
fn entry_length(tokens: &[Token]) -> usize {
    let is_type = matches!(tokens, [Token::Word(key), ..] if key == "as");
    let mut depth = 0;
    // `<` is a bracket only in a Rust type or path, as in `f::<A, B>` or `= <A as B>::C`.
    let mut open_angles = 0;
    let mut previous = None;
    for (position, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        let begins_type = matches!(previous, Some(&Token::Mark("::" | "=")));
        match token {
            _ if depth != 0 => {}
            Token::Mark("<") if is_type || begins_type || open_angles > 0 => open_angles += 1,
            Token::Mark(">") if open_angles > 0 => open_angles -= 1,
            Token::Mark(",") if open_angles == 0 => return position,
            _ => {}
        }
        previous = Some(token);
    }
    tokens.len()
}
