//! Reports a check that failed: at its first field, or for `all(..)` at that of each failing row.

use std::ops::ControlFlow;

use super::scope::CheckScope;
use super::wording::Wording;
use crate::issue::{Code, Issue, Path};
use crate::json::syntax::Json;
use crate::schema::{Check, Expr, Operand, Reducer, Scalar, Step};
use crate::validate::canonical;
use crate::validate::explanation::{Evaluated, Explanation};
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::sum::NoValue;

pub(super) struct FailedCheck<'a, 'f, 's> {
    pub check: &'a Check,
    /// The record in the reply.
    pub json: Option<Json<'f>>,
    pub at: &'f Place<'f>,
    pub reader: &'f mut Reader<'s>,
    /// How many parts of the check have been reported.
    pub reported: usize,
}

impl<'a> FailedCheck<'a, '_, '_> {
    #[cold]
    pub fn report(mut self, scope: CheckScope<'a, '_>, truth: Result<bool, NoValue>) {
        let condition = &self.check.condition;
        scope.visits.set(0);
        self.part(scope, condition);
        // What failed may be a `when`, an `unless` or a filter, which could not be computed.
        if self.reported == 0 {
            self.leaf(scope, condition, truth.is_err());
        }
    }

    /// Reports what fails in one part of the condition.
    fn part(&mut self, scope: CheckScope<'a, '_>, expr: &'a Expr) {
        let truth = scope.truth(expr, self.check.tolerance.as_ref());
        if !matches!(truth, Ok(false) | Err(NoValue::Incomputable)) {
            return;
        }
        let is_of_rows = scope.row.is_some() || expr.find(&is_all).is_some();
        match expr {
            Expr::Aggregate(rows) if is_all(expr) => scope.for_each_row(rows, &mut |row| {
                if let Ok(row) = row {
                    self.part(row, &rows.value);
                }
                if self.reported > self.reader.options.max_issues {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(())
            }),
            Expr::And(left, right) if is_of_rows => {
                self.part(scope, left);
                self.part(scope, right);
            }
            Expr::If(condition, then, otherwise)
                if expr.find(&is_all).is_some()
                    && let Ok(branch) = scope.branch(condition, then, otherwise) =>
            {
                self.part(scope, branch);
            }
            _ => self.leaf(scope, expr, truth.is_err()),
        }
    }

    fn leaf(&mut self, scope: CheckScope<'a, '_>, expr: &'a Expr, is_incomputable: bool) {
        self.reported += 1;
        let wording = Wording {
            scope,
            is_for_model: self.check.severity.is_repair(),
        };
        let shown = wording.shown(expr);
        let steps = culprit(scope, &shown).unwrap_or_default();
        let expected = || wording.failure(self.check, expr, is_incomputable);
        if let (true, Some(log)) = (scope.options.explains_checks, &mut self.reader.checks) {
            let record = self.at.path();
            let tolerance = self.check.tolerance.as_ref();
            let tolerance = tolerance.and_then(|it| scope.tolerance(it).ok());
            log.explanations.push(Explanation {
                path: record.join(&scope.path_of(steps)),
                expected: expected(),
                failed: evaluated(scope, expr, &record),
                record,
                message: self.check.message.as_deref().map(str::to_owned),
                tolerance: tolerance.map(|amount| amount.to_string()),
                is_incomputable,
            });
        }
        report_at(
            scope,
            steps,
            Code::CrossField,
            self.json,
            self.at,
            self.reader,
            expected,
        );

        if let (Some(log), Some(_), true) =
            (&mut self.reader.checks, scope.row, wording.is_for_model)
        {
            let mut operands = Vec::new();
            row_operands(scope, &shown, &mut operands);
            log.add_failed_row(operands);
        }
    }
}

/// Reports an issue at the field that `steps` lead to, or at the list that holds it.
pub(super) fn report_at(
    scope: CheckScope<'_, '_>,
    steps: &[Step],
    code: Code,
    record: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    expected: impl FnOnce() -> String,
) {
    let path = scope.path_of(steps);
    let node = record.and_then(|json| canonical::locate(json, &path));
    let field = steps
        .first()
        .and_then(|first| scope.record.fields.get(first.index));
    let hinted = at.inside(field.map_or(&[], |field| field.rules));
    reader.report_with(&hinted, node.or(record), code, || {
        let issue = Issue::new(code, expected()).at(path);
        match node.filter(|node| !node.raw().starts_with(['[', '{'])) {
            Some(node) => issue.with_received(canonical::start_of(node)),
            None => issue,
        }
    });
}

fn evaluated<'a>(scope: CheckScope<'a, '_>, expr: &'a Expr, record: &Path) -> Evaluated {
    let part = |child: &'a Expr| match expr {
        Expr::Previous(_) => scope
            .in_previous_row(child, |row| Ok(evaluated(row, child, record)))
            .unwrap_or_else(|_| evaluated(scope, child, record)),
        // What an aggregate reads has a value in each of its rows, and none in the row around it.
        Expr::Aggregate(_) => evaluated(CheckScope { row: None, ..scope }, child, record),
        _ => evaluated(scope, child, record),
    };
    Evaluated {
        expr: expr.clone(),
        value: scope.value(expr).ok().map(Scalar::into_owned),
        path: expr.steps().map(|steps| record.join(&scope.path_of(steps))),
        parts: expr.children().map(part).collect(),
    }
}

fn is_all(expr: &Expr) -> bool {
    matches!(expr, Expr::Aggregate(rows) if rows.reducer == Reducer::All)
}

/// The field at which a failed condition is reported. In a row, it is the first of the row's own.
fn culprit<'e>(scope: CheckScope<'_, '_>, expr: &'e Expr) -> Option<&'e [Step]> {
    fn own_fields<'e>(expr: &'e Expr, fields: &mut Vec<&'e [Step]>) {
        if !matches!(expr, Expr::Aggregate(_) | Expr::Previous(_)) {
            fields.extend(expr.steps());
            expr.children().for_each(|child| own_fields(child, fields));
        }
    }
    let mut fields = Vec::new();
    if scope.row.is_some() {
        own_fields(expr, &mut fields);
    }
    let depth = |steps: &&[Step]| {
        steps
            .iter()
            .map(|step| usize::from(step.lists))
            .sum::<usize>()
    };
    // Of equals, `max_by_key` gives the last, and the first is wanted.
    let deepest = fields.into_iter().rev().max_by_key(depth);
    deepest
        .filter(|steps| depth(steps) > 0)
        .or_else(|| expr.first_field())
}

/// The values that `expr` reads in one row, each by its own path.
fn row_operands<'a>(scope: CheckScope<'a, '_>, expr: &'a Expr, operands: &mut Vec<Operand>) {
    match (expr, expr.steps()) {
        (Expr::Aggregate(_) | Expr::Sum(..), _) => operands.extend(expr.operands()),
        (Expr::Previous(inner), _) => {
            _ = scope.in_previous_row(inner, |row| {
                row_operands(row, inner, operands);
                Ok(())
            });
        }
        (_, Some(steps)) => operands.push(Operand::at(&scope.path_of(steps))),
        (_, None) => expr
            .children()
            .for_each(|child| row_operands(scope, child, operands)),
    }
}
