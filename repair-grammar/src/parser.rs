//! Parses an expression. Its operators bind as Rust's do.

use crate::constant::{Constant, Value, literal};
use crate::cursor::Cursor;
use crate::expression::{Aggregate, Fallback, Name, Term, TermKind};
use crate::mistake::{Mistake, Parsed, refuse};
use crate::operator::{Arithmetic, Comparison, Function, Reducer};
use crate::token::{Dialect, Span, Token};

/// Of one expression in a schema. Each may be a level of its tree, which is walked by recursion.
const MAX_OPERATORS: usize = 50;

/// The loosest come first.
const ARITHMETIC: [[Arithmetic; 2]; 2] = [
    [Arithmetic::Add, Arithmetic::Subtract],
    [Arithmetic::Multiply, Arithmetic::Divide],
];

const NOT_IN_THE_LANGUAGE: &str = "a check is made of fields, constants, operators and functions \
    such as `sum`; for more, use `validate = function`";

/// Reads all that is left of `cursor`.
pub(crate) fn term(cursor: Cursor<'_>) -> Parsed<Term> {
    // Finding a bracket's partner takes a pass over the tokens, so deep ones are refused first.
    let mut depth = 0;
    for token in cursor.rest() {
        depth += token.nesting();
        if depth > MAX_OPERATORS.cast_signed() {
            return Err(too_many_operators(cursor));
        }
    }
    Parser::default().whole(cursor)
}

/// Reads all that is left of `cursor` as a path of fields.
pub(crate) fn path(cursor: Cursor<'_>) -> Parsed<Vec<Name>> {
    into_path(term(cursor)?)
}

#[derive(Default)]
struct Parser {
    operators: usize,
    /// How many aggregates stand around the term that is being read.
    open_aggregates: usize,
}

impl Parser {
    fn whole(&mut self, mut cursor: Cursor<'_>) -> Parsed<Term> {
        let start = cursor;
        let term = self.either(&mut cursor)?;
        let next = cursor.next_span();
        match cursor.rest() {
            [] => Ok(term),
            [Token::Mark("="), ..] => refuse(next, "a check compares with `==`"),
            [Token::Mark("|") | Token::Other(_), ..] => refuse(
                next,
                "a check has no such operator; use `validate = function`",
            ),
            [Token::Mark("[" | ".." | "..="), ..] => refuse(start.span(), NOT_IN_THE_LANGUAGE),
            _ => Err(cursor.expected("an operator")),
        }
    }

    fn count_operator(&mut self, cursor: Cursor<'_>) -> Parsed<()> {
        self.operators += 1;
        if self.operators > MAX_OPERATORS && cursor.dialect == Dialect::Schema {
            return Err(too_many_operators(cursor));
        }
        Ok(())
    }

    /// Passes over `mark` if it is next.
    fn operator(&mut self, cursor: &mut Cursor<'_>, mark: &str) -> Parsed<bool> {
        if cursor.is_at(mark) {
            self.count_operator(*cursor)?;
        }
        Ok(cursor.eat(mark))
    }

    fn either(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        let start = *cursor;
        let mut left = self.both(cursor)?;
        while self.operator(cursor, "||")? {
            let kind = TermKind::Or(left.into(), self.both(cursor)?.into());
            left = Term::new(kind, cursor.since(start));
        }
        Ok(left)
    }

    fn both(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        let start = *cursor;
        let mut left = self.comparison(cursor)?;
        while self.operator(cursor, "&&")? {
            let kind = TermKind::And(left.into(), self.comparison(cursor)?.into());
            left = Term::new(kind, cursor.since(start));
        }
        Ok(left)
    }

    fn comparison(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        let start = *cursor;
        let left = self.arithmetic(cursor, 0)?;
        let mut operators = Comparison::ALL.into_iter();
        let Some(operator) = operators.find(|operator| cursor.is_at(operator.symbol())) else {
            return Ok(left);
        };
        self.operator(cursor, operator.symbol())?;
        let right = self.arithmetic(cursor, 0)?;
        Ok(compared(left, operator, right, cursor.since(start)))
    }

    fn arithmetic(&mut self, cursor: &mut Cursor<'_>, level: usize) -> Parsed<Term> {
        let Some(operators) = ARITHMETIC.get(level) else {
            return self.unary(cursor);
        };
        let start = *cursor;
        let mut left = self.arithmetic(cursor, level + 1)?;
        while let Some(&operator) = operators.iter().find(|it| cursor.is_at(it.symbol())) {
            self.operator(cursor, operator.symbol())?;
            let right = self.arithmetic(cursor, level + 1)?;
            let kind = TermKind::Arithmetic(left.into(), operator, right.into());
            left = Term::new(kind, cursor.since(start));
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        let start = *cursor;
        let kind = if let Some(value) = literal(cursor) {
            let span = cursor.since(start);
            TermKind::Constant(Constant { value, span })
        } else if self.operator(cursor, "!")? {
            TermKind::Not(self.unary(cursor)?.into())
        } else if self.operator(cursor, "-")? {
            TermKind::Negative(self.unary(cursor)?.into())
        } else {
            return self.postfix(cursor);
        };
        Ok(Term::new(kind, cursor.since(start)))
    }

    /// A term with the fields and the method calls that follow it.
    fn postfix(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        let start = *cursor;
        let mut term = self.primary(cursor)?;
        while cursor.eat(".") {
            let names = members(cursor)?;
            let kind = match (cursor.group("(")?, &names[..]) {
                (Some(arguments), [method]) => {
                    if term.path().is_none() {
                        self.count_operator(*cursor)?;
                    }
                    self.method(term, method.clone(), arguments)?
                }
                (Some(_), _) => return refuse(cursor.since(start), NOT_IN_THE_LANGUAGE),
                (None, _) => {
                    self.count_operator(*cursor)?;
                    let mut path = into_path(term)?;
                    path.extend(names);
                    TermKind::Field(path)
                }
            };
            term = Term::new(kind, cursor.since(start));
        }
        Ok(term)
    }

    fn primary(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        let start = *cursor;
        if let Some(inside) = cursor.group("(")? {
            self.count_operator(start)?;
            return self.whole(inside);
        }
        let is_rust = cursor.dialect == Dialect::Rust;
        let kind = match cursor.rest() {
            [Token::Word(word), ..] if word == "if" => self.conditional(cursor)?,
            [Token::Word(word), Token::Mark("!"), ..] if word == "matches" => {
                self.matches(cursor)?
            }
            [Token::Word(word), Token::Mark("."), ..] if word == "self" => {
                cursor.skip(2);
                TermKind::Field(members(cursor)?)
            }
            [Token::Word(_), Token::Mark("("), ..] => {
                let call = self.call(cursor)?;
                // A call that holds other terms takes twice an operator's levels in a stored schema.
                if !matches!(call, TermKind::Len(_) | TermKind::ColumnSum(..)) {
                    self.count_operator(start)?;
                    self.count_operator(start)?;
                }
                call
            }
            [Token::Word(_) | Token::Name(_), Token::Mark("::"), ..]
            | [Token::Mark("::" | "<"), ..] => named_constant(cursor)?,
            // Rust's naming tells a constant from a misspelled field.
            [Token::Word(word), ..] if is_rust && word.starts_with(char::is_uppercase) => {
                named_constant(cursor)?
            }
            [Token::Word(_) | Token::Name(_), ..] => TermKind::Field(vec![cursor.name()?]),
            [] => return Err(cursor.expected("a value")),
            _ => return refuse(cursor.span(), NOT_IN_THE_LANGUAGE),
        };
        Ok(Term::new(kind, cursor.since(start)))
    }

    /// `if condition { a } else { b }`.
    fn conditional(&mut self, cursor: &mut Cursor<'_>) -> Parsed<TermKind> {
        self.count_operator(*cursor)?;
        let keyword = cursor.skip(1);
        let condition = self.either(cursor)?;
        let mut then = self.block(cursor)?;
        if !cursor.is_at_word("else") {
            let message = "an `if` needs an `else`; for a rule that applies only sometimes, \
                write `check(.., when = condition)`";
            return refuse(keyword, message);
        }
        cursor.skip(1);
        let mut otherwise = if cursor.is_at_word("if") {
            self.primary(cursor)?
        } else {
            self.block(cursor)?
        };
        then.set_enum(otherwise.field());
        otherwise.set_enum(then.field());
        Ok(TermKind::If(
            condition.into(),
            then.into(),
            otherwise.into(),
        ))
    }

    fn block(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Term> {
        match cursor.group("{")? {
            Some(inside) => self.whole(inside),
            None => Err(cursor.expected("`{`")),
        }
    }

    /// `matches!(field, A | B)`, which is `field == A || field == B`.
    fn matches(&mut self, cursor: &mut Cursor<'_>) -> Parsed<TermKind> {
        self.count_operator(*cursor)?;
        let name = cursor.skip(2);
        let entries = cursor.group("(")?.map(Cursor::entries).unwrap_or_default();
        let [subject, patterns] = entries[..] else {
            let message = "expected a field and a pattern, as in `matches!(pay, Pay::Card { .. })`";
            return refuse(name, message);
        };
        let subject = self.whole(subject)?;
        Ok(self.alternatives(&subject, patterns)?.kind)
    }

    fn alternatives(&mut self, subject: &Term, patterns: Cursor<'_>) -> Parsed<Term> {
        self.count_operator(patterns)?;
        let Some((first, _, others)) = patterns.split_at(&["|"]) else {
            return self.pattern(subject, patterns);
        };
        let first = self.pattern(subject, first)?;
        let others = self.alternatives(subject, others)?;
        let kind = TermKind::Or(first.into(), others.into());
        Ok(Term::new(kind, patterns.span()))
    }

    /// The condition that `subject` matches one pattern.
    fn pattern(&mut self, subject: &Term, mut cursor: Cursor<'_>) -> Parsed<Term> {
        let span = cursor.span();
        if let [Token::Word(word), rest @ ..] = cursor.rest() {
            match (word.as_str(), rest) {
                ("None", []) => return Ok(Term::new(absent(subject.clone())?, span)),
                ("Some", [Token::Mark("("), ..]) => {
                    cursor.skip(1);
                    return self.alternatives(subject, cursor.unwrapped());
                }
                _ => {}
            }
        }
        let kind = match literal(&mut cursor) {
            Some(value) => TermKind::Constant(Constant { value, span }),
            None => {
                let variant = last_segment(&mut cursor)?;
                skip_payload(&mut cursor)?;
                TermKind::Variant(variant, None)
            }
        };
        if !cursor.is_empty() {
            let message =
                "a pattern is a variant or a literal; compare anything else outside `matches!`";
            return refuse(span, message);
        }
        let value = Term::new(kind, span);
        Ok(compared(subject.clone(), Comparison::Equal, value, span))
    }

    fn call(&mut self, cursor: &mut Cursor<'_>) -> Parsed<TermKind> {
        let name = cursor.name()?;
        let entries = cursor.group("(")?.map(Cursor::entries).unwrap_or_default();
        let whole = name.span.to(cursor.since(*cursor));
        let reducer = Reducer::ALL.into_iter().find(|it| it.name() == name.text);
        let function = Function::ALL.into_iter().find(|it| it.name() == name.text);
        let has_one_value = entries.iter().skip(1).all(|entry| is_option(*entry));
        match (name.text.as_str(), &entries[..], reducer, function) {
            ("len", [argument], ..) => Ok(length(self.whole(*argument)?)),
            ("previous", [argument], ..) if self.open_aggregates > 0 => {
                Ok(TermKind::Previous(self.whole(*argument)?.into()))
            }
            ("previous", [_], ..) => refuse(
                name.span,
                "`previous` needs a row; use it inside `all(..)` on the type that has the list, \
                as in `all(rows.date >= previous(rows.date))`",
            ),
            ("len" | "previous", ..) => refuse(whole, format!("`{}` takes one field", name.text)),
            (_, [value, options @ ..], Some(reducer), _) if has_one_value => {
                self.aggregate(reducer, *value, options)
            }
            (.., Some(function)) if function.takes(entries.len()) => {
                let arguments = entries.into_iter().map(|entry| self.whole(entry));
                Ok(TermKind::Call(function, arguments.collect::<Parsed<_>>()?))
            }
            (.., Some(reducer), _) => {
                let message = format!("expected one value, as in `{}`", reducer.usage());
                refuse(whole, message)
            }
            (.., Some(function)) => refuse(
                whole,
                format!("expected a call such as `{}`", function.usage()),
            ),
            _ => Err(unknown_function(&name)),
        }
    }

    fn aggregate(
        &mut self,
        reducer: Reducer,
        value: Cursor<'_>,
        options: &[Cursor<'_>],
    ) -> Parsed<TermKind> {
        self.open_aggregates += 1;
        let value = self.whole(value)?;
        let mut filter = None;
        for mut option in options.iter().copied() {
            let key = option.name()?;
            if key.text != "when" {
                return Err(Mistake::unknown(
                    key.span,
                    "attribute",
                    &key.text,
                    &["when"],
                ));
            } else if filter.is_some() {
                return refuse(key.span, "`when` is given twice");
            }
            filter = Some(Box::new(self.whole(option.value(&key)?)?));
        }
        self.open_aggregates -= 1;

        if reducer == Reducer::Count && !matches!(value.kind, TermKind::Field(_)) {
            let message = format!("`count` takes a list, as in `{}`", reducer.usage());
            return refuse(value.span, message);
        }
        if reducer == Reducer::Sum
            && filter.is_none()
            && self.open_aggregates == 0
            && let Some(column) = column_sum(&value)
        {
            return Ok(column);
        }
        Ok(TermKind::Aggregate(Aggregate {
            reducer,
            skips_null: reducer == Reducer::Sum && matches!(value.kind, TermKind::Fallback(..)),
            value: value.into(),
            filter,
        }))
    }

    fn method(&mut self, receiver: Term, method: Name, arguments: Cursor<'_>) -> Parsed<TermKind> {
        let value = match (method.text.as_str(), &arguments.entries()[..]) {
            ("len", []) => return Ok(length(receiver)),
            ("is_some", []) => return Ok(TermKind::Present(into_path(receiver)?)),
            ("is_none", []) => return absent(receiver),
            ("unwrap_or", [value]) => {
                self.count_operator(arguments)?;
                self.whole(*value)?
            }
            ("unwrap_or_default", []) => {
                Term::new(TermKind::Constant(Constant::zero(method.span)), method.span)
            }
            ("unwrap_or" | "unwrap_or_default", _) => {
                return refuse(method.span, "expected one value, as in `unwrap_or(0)`");
            }
            _ => {
                let message = "a check can call only `len`, `is_some`, `is_none` and `unwrap_or`; \
                    for more, use `validate = function`";
                return refuse(method.span, message);
            }
        };
        let value = value.into();
        with_fallback(receiver, Fallback { method, value })
    }
}

fn too_many_operators(cursor: Cursor<'_>) -> Mistake {
    let message = format!("an expression has at most {MAX_OPERATORS} operators");
    Mistake::new(cursor.next_span(), message)
}

fn compared(mut left: Term, operator: Comparison, mut right: Term, span: Span) -> Term {
    left.set_enum(right.field());
    right.set_enum(left.field());
    Term::new(
        TermKind::Comparison(left.into(), operator, right.into()),
        span,
    )
}

fn length(of: Term) -> TermKind {
    match of.kind {
        TermKind::Field(path) => TermKind::Len(path),
        _ => TermKind::Call(Function::Len, vec![of]),
    }
}

/// `field.is_none()`.
fn absent(field: Term) -> Parsed<TermKind> {
    let span = field.span;
    let present = Term::new(TermKind::Present(into_path(field)?), span);
    Ok(TermKind::Not(present.into()))
}

fn into_path(term: Term) -> Parsed<Vec<Name>> {
    match term.kind {
        TermKind::Field(path) => Ok(path),
        _ => refuse(
            term.span,
            "expected a field, such as `total` or `lines.amount`",
        ),
    }
}

/// What follows a dot: a name, or positions in tuples. In `pair.0.1` they are one number.
fn members(cursor: &mut Cursor<'_>) -> Parsed<Vec<Name>> {
    let [Token::Number(digits), ..] = cursor.rest() else {
        return Ok(vec![cursor.name()?]);
    };
    let span = cursor.skip(1);
    let name = |position: &str| Name {
        text: position.to_owned(),
        span,
    };
    Ok(digits.split('.').map(name).collect())
}

/// Whether an argument is of the form `key = value`.
fn is_option(entry: Cursor<'_>) -> bool {
    matches!(entry.rest(), [Token::Word(_), Token::Mark("="), ..])
}

/// `MAX_DAYS` or `State::Paid`. A schema has no constants, so there it can only be a variant.
fn named_constant(cursor: &mut Cursor<'_>) -> Parsed<TermKind> {
    let start = *cursor;
    let last = last_segment(cursor)?;
    let span = cursor.since(start);
    Ok(match cursor.dialect {
        _ if cursor.is_at("(") => return Err(unknown_function(&last)),
        Dialect::Rust => TermKind::Constant(Constant {
            value: Value::Rust,
            span,
        }),
        Dialect::Schema => TermKind::Variant(last, None),
    })
}

/// Passes over a Rust path, such as `<A as B>::c::<D>::E`, and gives its last name.
fn last_segment(cursor: &mut Cursor<'_>) -> Parsed<Name> {
    cursor.eat("::");
    loop {
        if cursor.is_at("<") {
            skip_angles(cursor);
            cursor.eat("::");
        }
        let name = cursor.name()?;
        if !cursor.eat("::") {
            return Ok(name);
        }
    }
}

fn skip_angles(cursor: &mut Cursor<'_>) {
    let mut open = 0_usize;
    while let [token, ..] = cursor.rest() {
        open += usize::from(*token == Token::Mark("<"));
        open -= usize::from(*token == Token::Mark(">"));
        cursor.skip(1);
        if open == 0 {
            return;
        }
    }
}

/// Passes over `{ .. }`, `(..)` or `(_)` after a variant.
fn skip_payload(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let open = if cursor.is_at("{") { "{" } else { "(" };
    let Some(payload) = cursor.group(open)? else {
        return Ok(());
    };
    let is_wildcard = |token: &Token| match token {
        Token::Word(word) => word == "_",
        token => matches!(token, Token::Mark(".." | ",")),
    };
    if !payload.rest().iter().all(is_wildcard) {
        let message = "a pattern cannot look inside a variant; write `..` here, and put a `check` \
            on the variant";
        return refuse(payload.span(), message);
    }
    Ok(())
}

fn unknown_function(name: &Name) -> Mistake {
    let mut known = Reducer::ALL.map(Reducer::name).to_vec();
    known.push("previous");
    for function in Function::ALL.map(Function::name) {
        if !known.contains(&function) {
            known.push(function);
        }
    }
    Mistake::unknown(name.span, "function", &name.text, &known)
}

fn column_sum(value: &Term) -> Option<TermKind> {
    match &value.kind {
        TermKind::Field(path) => Some(TermKind::ColumnSum(path.clone(), None)),
        TermKind::Fallback(field, fallback) => {
            let is_number = fallback.value.constant()?.may_be_number();
            match &field.kind {
                TermKind::Field(path) if is_number => {
                    Some(TermKind::ColumnSum(path.clone(), Some(fallback.clone())))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn with_fallback(receiver: Term, mut fallback: Fallback) -> Parsed<TermKind> {
    fallback.value.set_enum(receiver.field());
    let is_zero = fallback.value.constant().and_then(Constant::to_f64) == Some(0.0);
    match receiver.kind {
        TermKind::Field(_)
        | TermKind::Len(_)
        | TermKind::Previous(_)
        | TermKind::Aggregate(Aggregate {
            reducer: Reducer::Min | Reducer::Max | Reducer::First | Reducer::Last,
            ..
        }) => Ok(TermKind::Fallback(receiver.into(), fallback)),
        // Whoever writes these means to skip the nulls, and not to lose the other terms too.
        TermKind::ColumnSum(path, None) if is_zero => Ok(TermKind::ColumnSum(path, Some(fallback))),
        TermKind::Aggregate(
            aggregate @ Aggregate {
                reducer: Reducer::Sum | Reducer::Count,
                ..
            },
        ) if is_zero => Ok(TermKind::Aggregate(Aggregate {
            skips_null: true,
            ..aggregate
        })),
        _ => refuse(
            fallback.method.span,
            "this goes on the field that may be null, as in `tax.unwrap_or(0)` or \
            `sum(lines.tax.unwrap_or(0))`",
        ),
    }
}
