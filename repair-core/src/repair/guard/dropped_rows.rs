//! A repair may not drop a row that the document prints, whether or not its fields are `grounded`.
//!
//! A row counts as printed if more than half of its values are.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::change::Revision;
use super::leaves::Leaf;
use super::objection::{Charges, MAX_ISSUES};
use super::occurrences::PrintedValues;
use crate::issue::{Code, Issue, Path, excerpt};
use crate::prompt;

pub(super) fn judge(revision: &Revision<'_>, charges: &mut Charges) {
    let Some(printed) = &revision.printed else {
        return;
    };
    let dropped = dropped_rows(revision, printed);
    if dropped.is_empty() {
        return;
    }
    let before = revision.before;
    // The rows in which a printed value broke a rule, and the lists that broke one as a whole.
    let mut troubled = HashSet::new();
    let faulty = before.all.iter().filter(|leaf| before.is_faulty(leaf));
    troubled.extend(faulty.filter(|it| printed.count(it) > 0).map(Leaf::row));
    troubled.extend(before.record.paths_of(Code::Length));
    troubled.extend(before.record.paths_of(Code::NotUnique));

    for row in dropped.into_iter().take(MAX_ISSUES) {
        let list = row.outside_lists();
        let json = before.record.tree().at(row).map(ToString::to_string);
        let shown = excerpt(&json.unwrap_or_default());
        if troubled.contains(row) || troubled.contains(row.parent()) {
            // The document itself breaks the rule, so asking again would only bring the issue back.
            let text = format!("a repair dropped {shown}, which the document prints");
            charges
                .refused
                .push(Issue::new(Code::Conflict, text).at(list));
            charges.changed.push(list.clone());
        } else if !charges.missing.iter().any(|issue| issue.path() == list) {
            let issue = Issue::new(Code::Missing, prompt::lost(&shown));
            charges.missing.push(issue.at(list));
        }
    }
}

/// The printed rows that are gone, but for those whose going is judged elsewhere.
fn dropped_rows<'a>(revision: &Revision<'a>, printed: &PrintedValues<'_>) -> Vec<&'a Path> {
    let before = revision.before;
    let unique_lists: HashSet<_> = before.record.paths_of(Code::NotUnique).collect();
    let later_rows: HashSet<_> = revision.after.all.iter().map(|it| it.row_hash).collect();
    let mut lost_values = BTreeMap::<&Path, usize>::new();
    for change in &revision.changes {
        let mut left = HashMap::<_, usize>::new();
        for leaf in &change.after {
            *left.entry(&leaf.value).or_default() += 1;
        }
        let unreplaced = change
            .replacements()
            .into_iter()
            .filter(|it| it.new.is_none());
        for old in unreplaced.filter_map(|it| it.old) {
            let is_repeat =
                unique_lists.contains(old.row().parent()) && later_rows.contains(&old.row_hash);
            let is_lost = printed.count(old) > left.get(&old.value).copied().unwrap_or(0);
            if old.row_hash.is_some() && is_lost && !is_repeat {
                *lost_values.entry(old.row()).or_default() += 1;
            }
        }
    }

    let mut sizes = HashMap::<&Path, usize>::with_capacity(before.all.len());
    let mut judged_elsewhere = HashSet::with_capacity(before.all.len());
    let has_failed_check = before.record.has_failed_check();
    for leaf in &before.all {
        *sizes.entry(leaf.row()).or_default() += 1;
        if (has_failed_check && leaf.term.is_some()) || before.is_rejected_by_validator(&leaf.path)
        {
            judged_elsewhere.insert(leaf.row());
        }
    }
    let ungrounded = before.record.paths_of(Code::Ungrounded);
    judged_elsewhere.extend(ungrounded.filter_map(Path::element));

    // A list of single values has no rows. Those of its values that are `grounded` are held in `loss`.
    let is_row = |path: &Path| sizes[path] > 1;
    lost_values.retain(|row, lost| {
        is_row(row) && *lost * 2 > sizes[row] && !judged_elsewhere.contains(row)
    });
    lost_values.into_keys().collect()
}
