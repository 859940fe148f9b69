//! Rewrites what only JavaScript allows in a regex, so that Rust's syntax means the same by it.
//!
//! JSON Schema prescribes JavaScript's regexes, and zod passes them on. pydantic passes on Rust's.
//! A pattern that both read alike is left as it is, since it is shown to the model.

use regex_syntax::ast::parse::Parser;

pub(super) fn in_rust_syntax(source: &str) -> String {
    let mut rewriter = Rewriter {
        rest: source,
        written: String::new(),
        has_bracket_in_class: false,
    };
    rewriter.pattern();
    // `[[:alpha:]]` and `[a-z&&[^aeiou]]` are legal JavaScript, but nobody means them so.
    let without_lookahead = source.replace("(?=", "(?:").replace("(?!", "(?:");
    if rewriter.has_bracket_in_class && Parser::new().parse(&without_lookahead).is_ok() {
        return source.to_owned();
    }
    rewriter.written
}

struct Rewriter<'s> {
    rest: &'s str,
    written: String,
    has_bracket_in_class: bool,
}

impl<'s> Rewriter<'s> {
    fn pattern(&mut self) {
        while let Some(next) = self.next_char() {
            match next {
                '\\' => self.escape(),
                '[' => self.class(),
                '{' if !self.is_in_quantifier() => self.written.push_str(r"\{"),
                _ => self.written.push(next),
            }
        }
    }

    fn is_in_quantifier(&self) -> bool {
        let is_of_count = |c: char| c.is_ascii_digit() || c == ',' || c == ' ';
        let counts = self.rest.split_once('}').map(|(counts, _)| counts);
        counts.is_some_and(|counts| !counts.is_empty() && counts.chars().all(is_of_count))
    }

    /// What follows a `[`.
    fn class(&mut self) {
        for (rest_of_class, meaning) in [("]", r"[^\s\S]"), ("^]", r"[\s\S]")] {
            if self.skip(rest_of_class) {
                // To Rust that `]` is the class's first member, if another `]` closes the class.
                self.has_bracket_in_class |=
                    self.rest.split('[').take(1).any(|it| it.contains(']'));
                self.written.push_str(meaning);
                return;
            }
        }
        self.written.push('[');
        if self.skip("^") {
            self.written.push('^');
        }
        while !self.rest.is_empty() && !self.rest.starts_with(']') {
            let starts_with_set = is_set(self.rest);
            self.member();
            if !self.rest.starts_with("-]") && self.skip("-") {
                // Beside `\w` or the like, a dash makes no range.
                let is_range = !starts_with_set && !is_set(self.rest);
                self.written.push_str(if is_range { "-" } else { r"\-" });
                self.member();
            }
        }
    }

    /// One character of a class, or a set such as `\w`.
    fn member(&mut self) {
        if self.skip(r"\b") {
            self.written.push_str(r"\x08");
            return;
        }
        let Some(next) = self.next_char() else { return };
        // To Rust, `&&`, `--` and `~~` are operators on sets.
        let is_doubled = self.rest.starts_with(next) || self.written.ends_with(next);
        match next {
            '\\' => self.escape(),
            '[' => {
                self.has_bracket_in_class = true;
                self.written.push_str(r"\[");
            }
            '&' | '-' | '~' if is_doubled => self.written.extend(['\\', next]),
            _ => self.written.push(next),
        }
    }

    /// What follows a backslash.
    fn escape(&mut self) {
        if let Some(character) = self.surrogate_pair() {
            self.written.push(character);
            return;
        }
        let next = self.next_char();
        let after = self.rest.chars().next();
        match (next, after) {
            (Some('c'), Some(letter @ ('A'..='Z' | 'a'..='z'))) => {
                self.next_char();
                let control = format!(r"\x{:02X}", u32::from(letter) % 32);
                self.written.push_str(&control);
            }
            (Some('0'), _) if !after.is_some_and(|it| it.is_ascii_digit()) => {
                self.written.push_str(r"\x00");
            }
            (Some(plain @ ('<' | '>' | '\u{80}'..)), _) => self.written.push(plain),
            (Some(letter @ ('b' | 'p' | 'P' | 'u' | 'U' | 'x')), Some('{')) => {
                let end = self.rest.find('}').map_or(self.rest.len(), |at| at + 1);
                let argument = self.take(end);
                self.written.extend(['\\', letter]);
                self.written.push_str(argument);
            }
            _ => {
                self.written.push('\\');
                self.written.extend(next);
            }
        }
    }

    /// A character beyond 16 bits, as in `uD83D\uDE00`.
    fn surrogate_pair(&mut self) -> Option<char> {
        let (high, rest) = self.rest.strip_prefix('u')?.split_at_checked(4)?;
        let (low, rest) = rest.strip_prefix(r"\u")?.split_at_checked(4)?;
        let unit = |hex| u16::from_str_radix(hex, 16).ok();
        let first = char::decode_utf16([unit(high)?, unit(low)?]).next()?.ok();
        first
            .filter(|it| it.len_utf16() == 2)
            .inspect(|_| self.rest = rest)
    }

    fn next_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.take(next.len_utf8());
        Some(next)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        let is_next = self.rest.starts_with(prefix);
        if is_next {
            self.take(prefix.len());
        }
        is_next
    }

    fn take(&mut self, bytes: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }
}

/// Whether `text` begins with a set of characters, such as `\w` or `\p{L}`.
fn is_set(text: &str) -> bool {
    let escaped = text.strip_prefix('\\');
    escaped.is_some_and(|it| it.starts_with(['d', 'D', 'p', 'P', 's', 'S', 'w', 'W']))
}
