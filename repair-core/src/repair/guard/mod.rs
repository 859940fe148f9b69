//! A repair may not make trouble disappear.
//!
//! The cheapest way to satisfy a failed check is to change a figure that was read correctly. So
//! once a check is in doubt, each later answer is compared with the last one that was believed: a
//! figure that the source prints must stay, and a figure that comes in must be printed, in its
//! place. Only a field that a check computes is free to follow.

mod audit;
mod change;
mod claims;
mod figure;
mod layout;
mod page;
mod places;
mod printing;
mod roles;
mod spot;
mod table;

use audit::Audit;
use figure::Figure;
use page::Page;
use roles::Roles;

use crate::issue::{Class, Issue};
use crate::json::Ordered;
use crate::validate::{ReadOptions, Reading};

#[derive(Debug, Default)]
pub(super) struct Guard {
    roles: Roles,
    /// The operands of every check in the last answer that raised no objection.
    believed: Vec<Figure>,
}

impl Guard {
    /// A `conflict` for each figure that this answer changed without the source's backing.
    pub fn review<T>(
        &mut self,
        answer: &Ordered,
        reading: &Reading<T>,
        options: &ReadOptions,
    ) -> Vec<Issue> {
        self.roles.learn(reading);
        let figures = figure::collect(answer, reading, &self.roles);

        let watched = |figures: &[Figure]| {
            let watched = figures
                .iter()
                .filter(|one| self.roles.is_watched(&one.column));
            watched.cloned().collect()
        };
        let audit = Audit {
            before: watched(&self.believed),
            after: watched(&figures),
            roles: &self.roles,
        };
        let mut objections = match options.indexed_source() {
            Some(source) => audit.against(&Page::new(source)),
            None if self.roles.has_failed() => audit.unseen(),
            None => Vec::new(),
        };

        self.roles.watch(reading);
        if objections.is_empty() {
            self.believed = figures;
        }
        // A value that is merely malformed or left out has its own issue, and can still come back.
        objections.retain(|objection| {
            let mut faults = reading.issues.iter();
            !faults.any(|fault| {
                fault.class() == Class::Structural && objection.path().starts_with(fault.path())
            })
        });
        objections
    }
}
