//! Makes checks, conditions and formulas of what the grammar has parsed.

use repair_grammar as grammar;
use repair_grammar::{Checker, Name, Term, TermKind, Token};

use super::attribute::{literal, number};
use super::fields::FieldTypes;
use crate::schema::{Aggregate, Check, Constant, Expr, Literal, Shared, Tolerance};

/// Builds the expressions of one record, from one string of attributes. An error is a message.
#[derive(Clone, Copy)]
pub(super) struct Expressions<'d> {
    fields: FieldTypes<'d>,
    tokens: &'d [Token],
    is_in_row: bool,
}

type Built<T> = Result<T, String>;

impl<'d> Expressions<'d> {
    pub fn new(fields: FieldTypes<'d>, tokens: &'d [Token]) -> Self {
        Self {
            fields,
            tokens,
            is_in_row: false,
        }
    }

    pub fn check(self, check: &grammar::Check) -> Built<Check> {
        self.require(&self.names(), |checker| checker.check(check))?;
        let optional = |term: &Option<Term>| term.as_ref().map(|term| self.term(term)).transpose();
        let tolerance = check.tolerance.as_ref().map(|tolerance| match tolerance {
            grammar::Tolerance::Fixed(constant) => number(constant).map(Tolerance::Fixed),
            grammar::Tolerance::Computed(term) => {
                let is_in_row = check.condition.aggregate().is_some();
                Self { is_in_row, ..self }
                    .term(term)
                    .map(Tolerance::Computed)
            }
        });
        Ok(Check {
            condition: self.term(&check.condition)?,
            tolerance: tolerance.transpose()?,
            when: optional(&check.when)?,
            unless: optional(&check.unless)?,
            message: check.message.as_deref().map(Into::into),
            severity: check.severity,
        })
    }

    pub fn condition(self, term: &Term) -> Built<Expr> {
        self.require(&self.names(), |checker| checker.condition(term))?;
        self.term(term)
    }

    pub fn formula(self, field: &str, formula: &Term) -> Built<Expr> {
        let own = [Name {
            text: field.to_owned(),
            span: formula.span,
        }];
        self.require(&self.names(), |checker| checker.formula(&own, formula))?;
        self.term(formula)
    }

    /// Refuses the key of a `unique = key` on `field`, if its rows do not have it.
    pub fn row_key(self, field: &str, key: &[Name]) -> Built<()> {
        let mut path = vec![Name {
            text: field.to_owned(),
            span: key[0].span,
        }];
        path.extend_from_slice(key);
        self.require(&self.names(), |checker| checker.row_key(&path))
    }

    fn names(self) -> Vec<&'d str> {
        let keyed = self
            .fields
            .record
            .fields
            .iter()
            .filter(|field| !field.flatten);
        keyed.map(|field| field.name.as_str()).collect()
    }

    /// Has a [`Checker`] look at something, and tests what that requires.
    fn require<'t>(self, names: &'t [&'t str], look: impl FnOnce(&mut Checker<'t>)) -> Built<()>
    where
        'd: 't,
    {
        let mut checker = Checker::new(self.tokens, names);
        look(&mut checker);
        let findings = checker.finish();
        if let Some(mistake) = findings.mistakes.into_iter().next() {
            return Err(mistake.message);
        }
        let mut requirements = findings.requirements.into_iter().flatten();
        match requirements.find(|requirement| !self.fields.passes(&requirement.test)) {
            Some(unmet) => Err(unmet.message),
            None => Ok(()),
        }
    }

    fn term(self, term: &Term) -> Built<Expr> {
        let part = |term: &Term| self.term(term).map(Shared::new);
        let steps = |path: &[Name]| self.fields.steps(path, self.is_in_row).into();
        Ok(match &term.kind {
            TermKind::Constant(constant) => Expr::Constant(Constant::Literal(literal(constant)?)),
            TermKind::Variant(name, path) => {
                let wire = path
                    .as_ref()
                    .and_then(|path| self.fields.variant(path, &name.text));
                Expr::Constant(Constant::Literal(Literal::Text(
                    wire.unwrap_or(&name.text).into(),
                )))
            }
            TermKind::Field(path) => Expr::Field(steps(path)),
            TermKind::Len(path) => Expr::Len(steps(path)),
            TermKind::Present(path) => Expr::Present(steps(path)),
            TermKind::ColumnSum(path, fallback) => {
                let null = fallback.as_ref().and_then(|it| it.value.constant());
                Expr::Sum(steps(path), null.map(number).transpose()?)
            }
            TermKind::Fallback(inner, fallback) => {
                Expr::Fallback(part(inner)?, part(&fallback.value)?)
            }
            TermKind::Arithmetic(left, operator, right) => {
                Expr::Arithmetic(part(left)?, *operator, part(right)?)
            }
            TermKind::Comparison(left, operator, right) => {
                Expr::Comparison(part(left)?, *operator, part(right)?)
            }
            TermKind::Negative(inner) => Expr::Negative(part(inner)?),
            TermKind::Not(inner) => Expr::Not(part(inner)?),
            TermKind::Previous(inner) => Expr::Previous(part(inner)?),
            TermKind::And(left, right) => Expr::And(part(left)?, part(right)?),
            TermKind::Or(left, right) => Expr::Or(part(left)?, part(right)?),
            TermKind::If(condition, then, otherwise) => {
                Expr::If(part(condition)?, part(then)?, part(otherwise)?)
            }
            TermKind::Call(function, arguments) => {
                let arguments: Built<Vec<_>> = arguments.iter().map(|it| self.term(it)).collect();
                Expr::Call(*function, arguments?.into())
            }
            TermKind::Aggregate(aggregate) => {
                let in_row = Self {
                    is_in_row: true,
                    ..self
                };
                Expr::Aggregate(Shared::new(Aggregate {
                    reducer: aggregate.reducer,
                    value: in_row.term(&aggregate.value)?,
                    filter: aggregate
                        .filter
                        .as_ref()
                        .map(|it| in_row.term(it))
                        .transpose()?,
                    skips_null: aggregate.skips_null,
                }))
            }
        })
    }
}
