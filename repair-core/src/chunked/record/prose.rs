//! Settles a list that parts drew from prose, by one more reading of every passage on its elements.
//!
//! The rows of a table can be joined, since each stands for itself. Prose cannot: the last page
//! names a signatory who looks like a party, and a later clause revokes what an earlier one grants.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::merge::{MergedList, agree};
use super::pieces::Given;
use crate::chunked::excerpt::Excerpt;
use crate::chunked::parts::PartSpec;
use crate::chunked::run::{Run, start_on};
use crate::document::outline::Outline;
use crate::driver::Error;
use crate::issue::Path;
use crate::json::Ordered;
use crate::repair::Record;

/// Leaves in each list the elements that the reading confirms, or marks it as unsettled.
pub(super) async fn settle(
    run: &Run,
    spec: &PartSpec,
    outline: &Arc<Outline>,
    part_bytes: usize,
    lists: Vec<(&Path, &mut MergedList)>,
) -> Result<(), Error> {
    let mut lines = BTreeSet::new();
    let mut asked = Vec::new();
    for (path, list) in lists {
        let passages = list.elements.iter().map(|it| lines_naming(it, outline));
        match passages.collect::<Option<Vec<_>>>() {
            Some(passages) => {
                lines.extend(passages.into_iter().flatten());
                asked.push((path, list));
            }
            // Elements in the model's own words have no passage, so only one part's can be trusted.
            None => list.is_unsettled = list.prose_parts.len() > 1,
        }
    }
    if asked.is_empty() {
        return Ok(());
    }
    let record = read_passages(run, spec, outline, &Vec::from_iter(lines), part_bytes).await?;
    for (path, list) in asked {
        let answer = record.as_ref().and_then(|record| record.tree().at(path));
        match answer.and_then(|answer| confirmed(answer, &list.elements)) {
            Some(is_confirmed) => {
                let mut is_confirmed = is_confirmed.into_iter();
                list.elements.retain(|_| is_confirmed.next() == Some(true));
            }
            None => list.is_unsettled = true,
        }
    }
    Ok(())
}

/// The lines that print any text of the element. `None` if none does.
fn lines_naming(element: &Given, outline: &Outline) -> Option<Vec<usize>> {
    let source = &outline.source;
    let mut lines = Vec::new();
    element
        .tree
        .for_each_scalar(Path::root(), &mut |path, value| {
            // A number names an element only if it is all of it. Otherwise it is on every page.
            if path.is_root() || matches!(value, Ordered::Text(_)) {
                for found in source.find_value(value).iter() {
                    lines.extend(source.line_at(found.start)..=source.line_at(found.end - 1));
                }
            }
        });
    (!lines.is_empty()).then_some(lines)
}

/// The record that the model reads from these lines alone. `None` if they are too many for one part,
/// or the call fails: that leaves the case to a person, and is no error.
async fn read_passages(
    run: &Run,
    spec: &PartSpec,
    outline: &Arc<Outline>,
    lines: &[usize],
    part_bytes: usize,
) -> Result<Option<Record>, Error> {
    let mut excerpts = [true, false]
        .into_iter()
        .map(|with_context| Excerpt::new(outline, lines, with_context));
    let Some(excerpt) = excerpts.find(|it| it.document.bytes() <= part_bytes) else {
        return Ok(None);
    };
    let machine = start_on(&excerpt, &spec.erased, &spec.settings).await?;
    let (machine, interruption) = run.converse(machine, &|_| Ok(())).await?;
    run.take_errors();
    Ok(machine.conclude().record.filter(|_| interruption.is_none()))
}

/// For each of the parts' elements, whether the answer has it. `None` if the answer is empty or has
/// an element that no part gave, since it then settles nothing.
fn confirmed(answer: &Ordered, elements: &[Given]) -> Option<Vec<bool>> {
    let Ordered::List(answers) = answer else {
        return None;
    };
    let mut is_confirmed = vec![false; elements.len()];
    for answer in answers {
        let mut equal = (0..elements.len()).filter(|&at| agree(&elements[at].tree, answer));
        let first = equal.clone().next()?;
        let unused = equal.find(|&at| !is_confirmed[at]);
        is_confirmed[unused.unwrap_or(first)] = true;
    }
    (!answers.is_empty()).then_some(is_confirmed)
}
