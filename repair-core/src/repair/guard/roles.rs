//! What the declared checks say about each column: is it read or computed, and is it in doubt?

use std::collections::{BTreeSet, HashSet};

use super::figure::{column_of, terms};
use crate::issue::{Code, Evidence, Issue, Path};
use crate::repair::answer::{self, column};
use crate::validate::{CheckVerdict, Operand, Reading, Role};

#[derive(Debug, Default)]
pub(super) struct Roles {
    /// The columns of each check.
    checks: BTreeSet<Vec<Path>>,
    /// Those that stand alone against a formula, as in `total == sum(lines.amount)`.
    results: HashSet<Path>,
    /// Pairs that must be equal, as in `stated_total == calculated_total`.
    twins: HashSet<(Path, Path)>,
    summed: HashSet<Path>,
    grounded: HashSet<Path>,
    watched: HashSet<Path>,
    has_failed: bool,
}

impl Roles {
    pub fn learn<T>(&mut self, reading: &Reading<T>) {
        for check in &reading.checks {
            let columns: Vec<_> = terms(check).map(|term| column_of(check, term)).collect();
            let alone = terms(check).zip(&columns).filter(|(term, _)| term.alone);
            match alone
                .map(|(_, column)| column.clone())
                .collect::<Vec<_>>()
                .as_slice()
            {
                [result] if columns.len() > 1 => _ = self.results.insert(result.clone()),
                [a, b] => self
                    .twins
                    .extend([(a.clone(), b.clone()), (b.clone(), a.clone())]),
                _ => {}
            }
            let summed = terms(check).filter(|term| term.role == Role::Sum);
            self.summed
                .extend(summed.map(|term| column_of(check, term)));
            self.checks.insert(columns);
        }
        let unfound = reading
            .issues
            .iter()
            .filter(|issue| issue.code() == Code::Ungrounded);
        let found = reading.evidence.iter().map(Evidence::path);
        self.grounded
            .extend(found.chain(unfound.map(Issue::path)).map(column));
    }

    /// Puts a check in doubt when it fails, or when an issue lies on an operand or on a line that
    /// it sums. The doubt spreads to every check that shares a column with it.
    pub fn watch<T>(&mut self, reading: &Reading<T>) {
        let faulty: HashSet<_> = reading
            .issues
            .iter()
            .map(|issue| column(issue.path()))
            .collect();
        for check in &reading.checks {
            // A check whose condition could not be read did not run, and may hide a failure.
            let is_unread = |operand: &Operand| {
                operand.role == Role::Condition && faulty.contains(&column_of(check, operand))
            };
            let failed = match check.verdict {
                CheckVerdict::Passed => false,
                CheckVerdict::Failed => true,
                _ => check.operands.iter().any(is_unread),
            };
            self.has_failed |= failed;
            for term in terms(check) {
                let column = column_of(check, term);
                let mut scope = answer::ancestry(&column);
                if matches!(term.role, Role::Sum) && term.keys.len() > 1 {
                    scope.pop();
                }
                let is_touched = |scope: &Path| faulty.iter().any(|at| at.starts_with(scope));
                if failed || scope.last().is_some_and(is_touched) {
                    self.watched.insert(column);
                }
            }
        }
        while let Some(columns) = self.checks.iter().find(|columns| {
            let watched = columns.iter().filter(|column| self.is_watched(column));
            (1..columns.len()).contains(&watched.count())
        }) {
            self.watched.extend(columns.iter().cloned());
        }
    }

    pub fn is_watched(&self, column: &Path) -> bool {
        self.watched.contains(column)
    }

    pub fn is_summed(&self, column: &Path) -> bool {
        self.summed.contains(column)
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Whether the model may have worked the column out, so that the source need not print it.
    pub fn is_computed(&self, column: &Path) -> bool {
        self.results.contains(column) && !self.grounded.contains(column)
    }

    /// The columns that hold the printed counterpart of a computed one.
    pub fn witnesses(&self, column: &Path) -> impl Iterator<Item = &Path> {
        let twins = self.twins.iter().filter(move |(one, _)| one == column);
        twins
            .map(|(_, twin)| twin)
            .filter(|twin| !self.is_computed(twin))
    }
}
