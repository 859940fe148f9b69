//! Parses the `check` language, and refuses in it what the derive does.

use super::tokens::{Cursor, Token};
use crate::issue::excerpt;
use crate::json::{Arithmetic, Number};
use crate::schema::declaration::{Body, Core, Field, Missing, Record, Style, Type};
use crate::schema::{
    Check, Comparison, Constant, Expr, Family, Format, Literal, Moment, Shared, Step,
};

/// Of one expression. Each may be a level of its tree, which is walked by recursion.
const MOST_OPERATORS: usize = 50;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<", Comparison::Less),
    ("<=", Comparison::LessOrEqual),
    (">", Comparison::Greater),
    (">=", Comparison::GreaterOrEqual),
];
/// The loosest come first.
const ARITHMETIC: [[(&str, Arithmetic); 2]; 2] = [
    [("+", Arithmetic::Add), ("-", Arithmetic::Subtract)],
    [("*", Arithmetic::Multiply), ("/", Arithmetic::Divide)],
];

type Parsed<T> = Result<T, String>;

/// Reads the arguments of `check(...)`.
pub(super) fn check(tokens: &[Token], record: &Record, types: &[Type]) -> Parsed<Check> {
    let mut entries = Cursor(tokens).arguments()?.into_iter();
    let mut parser = Parser::new(entries.next().ok_or("expected a condition")?, record, types);
    let mut check = Check {
        condition: parser.whole()?,
        tolerance: None,
        when: None,
        unless: None,
        message: None,
    };
    for mut entry in entries {
        let key = entry.word()?;
        let is_repeat = match key {
            "when" => check
                .when
                .replace(condition(entry.0, record, types)?)
                .is_some(),
            "unless" => check
                .unless
                .replace(condition(entry.0, record, types)?)
                .is_some(),
            "message" => check
                .message
                .replace(entry.value(Cursor::text)?.as_str().into())
                .is_some(),
            "tolerance" => check
                .tolerance
                .replace(entry.value(Cursor::number)?)
                .is_some(),
            _ => {
                return Err(format!(
                    "expected tolerance, when, unless or message, not `{}`",
                    excerpt(key)
                ));
            }
        };
        if is_repeat {
            return Err(format!("`{key}` is given twice"));
        }
    }
    match check.tolerance {
        Some(tolerance) if tolerance.to_f64() < 0.0 => Err("`tolerance` must be 0 or more".into()),
        Some(_) if !parser.compares_numbers => Err(
            "`tolerance` needs a comparison of numbers; for dates, write `due - issued <= 1`"
                .into(),
        ),
        _ => Ok(check),
    }
}

/// Reads `= condition`.
pub(super) fn condition(tokens: &[Token], record: &Record, types: &[Type]) -> Parsed<Expr> {
    let mut cursor = Cursor(tokens);
    cursor.expect("=")?;
    Parser::new(cursor, record, types).whole()
}

/// Whether a field may have no value.
pub(super) fn may_be_null(field: &Field, types: &[Type]) -> bool {
    field.missing == Missing::Omitted
        || field.missing == Missing::Default("null".to_owned())
        || Core::of(&field.form, &[], types).is_optional
}

struct Parser<'p> {
    cursor: Cursor<'p>,
    record: &'p Record,
    types: &'p [Type],
    operators: usize,
    compares_numbers: bool,
}

struct Term<'p> {
    expr: Expr,
    family: Family,
    /// The field whose value this is.
    field: Option<Reached<'p>>,
}

/// The end of a path of fields.
#[derive(Clone)]
struct Reached<'p> {
    steps: Vec<Step>,
    core: Core<'p>,
    is_optional: bool,
    /// Whether anything on the way, or in its lists, may be null.
    may_meet_null: bool,
    is_repeated: bool,
}

impl Term<'_> {
    fn new(expr: Expr, family: Family) -> Self {
        Self {
            expr,
            family,
            field: None,
        }
    }

    /// A bare field that may be null counts as true when it has a value.
    fn condition(self) -> Parsed<Shared<Expr>> {
        let tells_by_presence =
            matches!(self.expr, Expr::Field(_)) && self.field.is_some_and(|it| it.is_optional);
        if self.family != Family::Bool && !tells_by_presence {
            return Err(format!(
                "`{}` is not true or false; compare it with something",
                self.expr
            ));
        }
        Ok(Shared::new(self.expr))
    }

    fn variants(&self) -> Option<Vec<&str>> {
        match self.field.as_ref()?.core.body? {
            Body::Enum(declared) => Some(declared.variants.iter().map(|it| &*it.name).collect()),
            _ => None,
        }
    }

    /// Whether this is a string that stands for a date or a variant of `other`.
    fn spells(&self, other: &Self, is_ordered: bool) -> bool {
        let Expr::Constant(Constant::Literal(Literal::Text(text))) = &self.expr else {
            return false;
        };
        let formats = [
            Format::Date,
            Format::Time,
            Format::DateTime,
            Format::LocalDateTime,
        ];
        let mut formats = formats.into_iter().filter(|it| it.family() == other.family);
        formats.any(|format| Moment::from_iso(text, format).is_some())
            || (!is_ordered
                && other
                    .variants()
                    .is_some_and(|names| names.contains(&&**text)))
    }

    fn compares_with(&self, other: &Self, is_ordered: bool) -> bool {
        (self.family.compares_with(other.family, is_ordered) && self.variants() == other.variants())
            || self.spells(other, is_ordered)
            || other.spells(self, is_ordered)
    }
}

impl<'p> Parser<'p> {
    fn new(cursor: Cursor<'p>, record: &'p Record, types: &'p [Type]) -> Self {
        Self {
            cursor,
            record,
            types,
            operators: 0,
            compares_numbers: false,
        }
    }

    fn whole(&mut self) -> Parsed<Expr> {
        let term = self.either()?;
        if self.cursor.is_at("=") {
            return Err("a check compares with `==`".into());
        }
        self.cursor.end()?;
        if term.expr.first_field().is_none() {
            return Err("this names no field, so it says nothing about the record".into());
        }
        Ok(Expr::clone(&*term.condition()?))
    }

    fn operator(&mut self, mark: &str) -> Parsed<bool> {
        let is_next = self.cursor.eat(mark);
        self.operators += usize::from(is_next);
        if self.operators > MOST_OPERATORS {
            return Err(format!(
                "an expression has at most {MOST_OPERATORS} operators"
            ));
        }
        Ok(is_next)
    }

    fn operator_among<T: Copy>(&mut self, all: &[(&str, T)]) -> Parsed<Option<T>> {
        let Some(&(mark, operator)) = all.iter().find(|(mark, _)| self.cursor.is_at(mark)) else {
            return Ok(None);
        };
        self.operator(mark).map(|_| Some(operator))
    }

    fn either(&mut self) -> Parsed<Term<'p>> {
        let mut left = self.both()?;
        while self.operator("||")? {
            left = Term::new(
                Expr::Or(left.condition()?, self.both()?.condition()?),
                Family::Bool,
            );
        }
        Ok(left)
    }

    fn both(&mut self) -> Parsed<Term<'p>> {
        let mut left = self.comparison()?;
        while self.operator("&&")? {
            left = Term::new(
                Expr::And(left.condition()?, self.comparison()?.condition()?),
                Family::Bool,
            );
        }
        Ok(left)
    }

    fn comparison(&mut self) -> Parsed<Term<'p>> {
        let left = self.arithmetic(0)?;
        let Some(operator) = self.operator_among(&COMPARISONS)? else {
            return Ok(left);
        };
        let right = self.arithmetic(0)?;
        let is_ordered = !matches!(operator, Comparison::Equal | Comparison::NotEqual);
        if !left.compares_with(&right, is_ordered) {
            return Err(format!(
                "`{}` and `{}` cannot be compared this way: they are of unlike types, or of one with no order",
                left.expr, right.expr
            ));
        }
        self.compares_numbers |= left.family == Family::Number;
        let expr = Expr::Comparison(Shared::new(left.expr), operator, Shared::new(right.expr));
        Ok(Term::new(expr, Family::Bool))
    }

    fn arithmetic(&mut self, level: usize) -> Parsed<Term<'p>> {
        let Some(operators) = ARITHMETIC.get(level) else {
            return self.unary();
        };
        let mut left = self.arithmetic(level + 1)?;
        while let Some(operator) = self.operator_among(operators)? {
            let right = self.arithmetic(level + 1)?;
            let family = left.family.combined(operator, right.family);
            let expr = Expr::Arithmetic(Shared::new(left.expr), operator, Shared::new(right.expr));
            let unfit = || format!("`{expr}`: arithmetic works on numbers, and on dates with days");
            let family = family.ok_or_else(unfit)?;
            left = Term::new(expr, family);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Term<'p>> {
        if let Ok(literal) = self.cursor.literal() {
            let family = match literal {
                Literal::Bool(_) => Family::Bool,
                Literal::Number(_) => Family::Number,
                _ => Family::Text,
            };
            return Ok(Term::new(
                Expr::Constant(Constant::Literal(literal)),
                family,
            ));
        }
        if self.operator("!")? {
            return Ok(Term::new(
                Expr::Not(self.unary()?.condition()?),
                Family::Bool,
            ));
        }
        if self.operator("-")? {
            let inner = self.unary()?;
            if inner.family != Family::Number {
                return Err("only a number can be negated".into());
            }
            return Ok(Term::new(
                Expr::Negative(Shared::new(inner.expr)),
                Family::Number,
            ));
        }
        if self.operator("(")? {
            let inner = self.either()?;
            return self.cursor.expect(")").map(|()| inner);
        }
        self.operand()
    }

    fn operand(&mut self) -> Parsed<Term<'p>> {
        if let [Token::Word(function), Token::Mark("("), rest @ ..] = self.cursor.0 {
            self.cursor.0 = rest;
            let field = self.path()?;
            let term = match &**function {
                "sum" => return self.sum(&field),
                "len" => length(&field)?,
                _ => {
                    return Err(format!(
                        "unknown function `{}`; expected sum or len",
                        excerpt(function)
                    ));
                }
            };
            self.cursor.expect(")")?;
            return self.with_fallback(term, &field);
        }
        let field = self.path()?;
        if field.is_repeated {
            return Err(
                "this is inside a list; use `sum(..)`, or put the check on the element's type"
                    .into(),
            );
        }
        let steps = Shared::from(field.steps.clone());
        let term = if self.method("is_some")? {
            return Ok(Term::new(Expr::Present(steps), Family::Bool));
        } else if self.method("is_none")? {
            return Ok(Term::new(
                Expr::Not(Shared::new(Expr::Present(steps))),
                Family::Bool,
            ));
        } else if self.method("len")? {
            length(&field)?
        } else {
            Term {
                field: Some(field.clone()),
                ..Term::new(Expr::Field(steps), field.core.spelled_family())
            }
        };
        self.with_fallback(term, &field)
    }

    /// Goes on after `sum(field`.
    fn sum(&mut self, field: &Reached<'p>) -> Parsed<Term<'p>> {
        let is_many = field.is_repeated || field.core.element(self.types).is_some();
        let innermost = field.core.levels(self.types).last().map(Core::family);
        if !is_many || innermost != Some(Family::Number) {
            return Err("`sum` needs a list of numbers, or a number inside a list, as in `sum(lines.amount)`".into());
        }
        let inner = self.fallback(field)?;
        self.cursor.expect(")")?;
        let outer = if inner.is_none() {
            self.fallback(field)?
        } else {
            None
        };
        let is_inside = inner.is_some();
        let null =
            match inner.or(outer).map(|term| term.expr) {
                None => None,
                Some(Expr::Constant(Constant::Literal(Literal::Number(it))))
                    if is_inside || it.to_f64() == 0.0 =>
                {
                    Some(it)
                }
                Some(_) => return Err(
                    "a null in a `sum` counts as a constant, as in `sum(lines.tax.unwrap_or(0))`"
                        .into(),
                ),
            };
        Ok(Term::new(
            Expr::Sum(field.steps.clone().into(), null),
            Family::Number,
        ))
    }

    fn with_fallback(&mut self, mut term: Term<'p>, field: &Reached<'p>) -> Parsed<Term<'p>> {
        if let Some(fallback) = self.fallback(field)? {
            if !term.compares_with(&fallback, false) {
                return Err(format!(
                    "`{}` is not a value of the type of `{}`",
                    fallback.expr, term.expr
                ));
            }
            term.expr = Expr::Fallback(Shared::new(term.expr), Shared::new(fallback.expr));
        }
        Ok(term)
    }

    /// What `.unwrap_or(..)` or `.unwrap_or_default()` gives, if one is next.
    fn fallback(&mut self, field: &Reached<'p>) -> Parsed<Option<Term<'p>>> {
        let value = if self.method("unwrap_or_default")? {
            Term::new(
                Expr::Constant(Constant::Literal(Literal::Number(Number::ZERO))),
                Family::Number,
            )
        } else if self.method_name() == Some("unwrap_or") {
            self.cursor.0 = &self.cursor.0[2..];
            self.unary()?
        } else if self.method_name().is_some() {
            return Err("a check can call only `len`, `is_some`, `is_none` and `unwrap_or`".into());
        } else {
            return Ok(None);
        };
        if !field.may_meet_null {
            return Err(
                "`unwrap_or` needs a field that may be null; this one always has a value".into(),
            );
        }
        Ok(Some(value))
    }

    fn method_name(&self) -> Option<&'p str> {
        match self.cursor.0 {
            [Token::Mark("."), Token::Word(name), Token::Mark("("), ..] => Some(name),
            _ => None,
        }
    }

    /// Passes over `.name()` if it is next.
    fn method(&mut self, name: &str) -> Parsed<bool> {
        let is_next = self.method_name() == Some(name);
        if is_next {
            self.cursor.0 = &self.cursor.0[3..];
            self.cursor.expect(")")?;
        }
        Ok(is_next)
    }

    fn path(&mut self) -> Parsed<Reached<'p>> {
        let (mut fields, mut steps) = (&self.record.fields[..], Vec::new());
        let (mut is_repeated, mut may_meet_null) = (false, false);
        loop {
            let name = self.cursor.word()?;
            let found = fields.iter().position(|it| it.name == name && !it.flatten);
            if name == "self" && found.is_none() && steps.is_empty() && self.cursor.eat(".") {
                continue;
            }
            let Some(index) = found else {
                let names: Vec<_> = fields.iter().map(|it| &*it.name).collect();
                let (name, names) = (excerpt(name), excerpt(&names.join(", ")));
                return Err(format!(
                    "no field `{name}` is read here; there are: {names}"
                ));
            };
            let field = &fields[index];
            let core = Core::of(&field.form, &field.rules, self.types);
            let is_optional = may_be_null(field, self.types);
            may_meet_null |= is_optional || core.levels(self.types).any(|it| it.is_optional);
            steps.push(Step {
                index,
                wire: Some(name.into()),
                family: core.spelled_family(),
                repeated: is_repeated,
            });
            if self.method_name().is_some() || !self.operator(".")? {
                return Ok(Reached {
                    steps,
                    core,
                    is_optional,
                    may_meet_null,
                    is_repeated,
                });
            }
            is_repeated |= core.element(self.types).is_some();
            fields = match core.levels(self.types).last().and_then(|it| it.body) {
                Some(Body::Struct(record)) if record.style == Style::Named => &record.fields,
                _ => {
                    return Err(format!(
                        "`{}` has no fields that a check can name",
                        excerpt(name)
                    ));
                }
            };
        }
    }
}

fn length<'p>(field: &Reached<'_>) -> Parsed<Term<'p>> {
    if field.is_repeated
        || !field
            .core
            .family()
            .among(&[Family::Text, Family::List, Family::Map])
    {
        return Err("`len` needs one string, list or map".into());
    }
    Ok(Term::new(
        Expr::Len(field.steps.clone().into()),
        Family::Number,
    ))
}
