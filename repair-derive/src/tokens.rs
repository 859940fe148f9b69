//! The compiler's tokens as the grammar's, with the way back from a span to the compiler's.

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
use repair_grammar::{MARKS, Span, Token};
use syn::ext::IdentExt;
use syn::{Expr, Lit};

/// The tokens of all the attributes of one type.
#[derive(Default)]
pub struct Tokens {
    tokens: Vec<Token>,
    origins: Vec<Origin>,
    /// The fields whose names begin with a capital, which the grammar would take for constants.
    capital_fields: Vec<String>,
}

enum Origin {
    Trees(Vec<TokenTree>),
    /// The opening bracket of a group, with the position of the closing one.
    Open(Group, usize),
    Close(Group),
}

impl Tokens {
    pub fn new(fields: impl Iterator<Item = String>) -> Self {
        let is_capital = |name: &String| name.starts_with(char::is_uppercase);
        Self {
            capital_fields: fields.filter(is_capital).collect(),
            ..Self::default()
        }
    }

    pub fn all(&self) -> &[Token] {
        &self.tokens
    }

    pub fn append(&mut self, stream: TokenStream) -> Span {
        let start = self.tokens.len();
        let trees: Vec<_> = stream.into_iter().collect();
        let mut rest = &trees[..];
        while let [tree, ..] = rest {
            let (token, length) = match tree {
                TokenTree::Group(group) => {
                    self.append_group(group);
                    rest = &rest[1..];
                    continue;
                }
                TokenTree::Ident(ident) => (self.word(ident), 1),
                TokenTree::Literal(literal) => (literal_token(literal), 1),
                TokenTree::Punct(punct) => mark(punct, rest),
            };
            self.push(token, Origin::Trees(rest[..length].to_vec()));
            rest = &rest[length..];
        }
        let end = self.tokens.len();
        Span { start, end }
    }

    /// The Rust code of a span, with its place in the source.
    pub fn rust(&self, span: Span) -> TokenStream {
        let mut stream = TokenStream::new();
        let mut position = span.start;
        while position < span.end {
            match &self.origins[position] {
                Origin::Trees(trees) => stream.extend(trees.iter().cloned()),
                Origin::Open(group, close) if *close < span.end => {
                    stream.extend([TokenTree::from(group.clone())]);
                    position = *close;
                }
                // Half a group is no code, and can only be pointed at.
                Origin::Open(group, _) => stream.extend([marker(group.span_open())]),
                Origin::Close(group) => stream.extend([marker(group.span_close())]),
            }
            position += 1;
        }
        stream
    }

    fn push(&mut self, token: Token, origin: Origin) {
        self.tokens.push(token);
        self.origins.push(origin);
    }

    fn append_group(&mut self, group: &Group) {
        let is_operation = || matches!(syn::parse2(group.stream()), Ok(Expr::Binary(_)));
        let (open, close) = match group.delimiter() {
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Brace => ("{", "}"),
            // What a `macro_rules!` put in binds as one term, which matters only for an operation.
            Delimiter::None if !is_operation() => {
                self.append(group.stream());
                return;
            }
            Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
        };
        let start = self.tokens.len();
        self.push(Token::Mark(open), Origin::Trees(Vec::new()));
        let inside = self.append(group.stream());
        self.origins[start] = Origin::Open(group.clone(), inside.end);
        self.push(Token::Mark(close), Origin::Close(group.clone()));
    }

    fn word(&self, ident: &syn::Ident) -> Token {
        let name = ident.unraw().to_string();
        if *ident != name || self.capital_fields.contains(&name) {
            Token::Name(name)
        } else {
            Token::Word(name)
        }
    }
}

fn literal_token(literal: &proc_macro2::Literal) -> Token {
    match Lit::new(literal.clone()) {
        Lit::Str(text) => Token::Text(text.value()),
        Lit::Char(character) => Token::Text(character.value().into()),
        Lit::Int(number) => Token::Number(number.base10_digits().to_owned()),
        Lit::Float(number) => Token::Number(number.base10_digits().to_owned()),
        _ => Token::Other(literal.to_string()),
    }
}

/// The mark that `trees` begin with at `first`, and how many of them it takes.
fn mark(first: &Punct, trees: &[TokenTree]) -> (Token, usize) {
    let mut joined = String::new();
    for tree in trees {
        let TokenTree::Punct(punct) = tree else { break };
        joined.push(punct.as_char());
        if punct.spacing() == Spacing::Alone {
            break;
        }
    }
    match MARKS.into_iter().find(|mark| joined.starts_with(mark)) {
        Some(mark) => (Token::Mark(mark), mark.len()),
        None => (Token::Other(first.to_string()), 1),
    }
}

fn marker(span: proc_macro2::Span) -> TokenTree {
    let mut punct = Punct::new('.', Spacing::Alone);
    punct.set_span(span);
    punct.into()
}
