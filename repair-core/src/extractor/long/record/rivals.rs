//! Puts a value on which parts disagree to a second reading of the lines that print each.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::merge::{agree, essence};
use super::pieces::Given;
use crate::document::outline::Outline;
use crate::extractor::Error;
use crate::extractor::long::excerpt::Excerpt;
use crate::extractor::long::run::Run;
use crate::prompt::{Candidate, Question};
use crate::validate::Contract;

/// More than this many disputes, or rivals in one, go to a person.
const MOST: usize = 20;

/// Leaves one of each set of rivals, where a second reading names one.
pub(super) async fn settle(
    run: &Run,
    contract: &Arc<dyn Contract>,
    outline: &Arc<Outline>,
    disputes: Vec<&mut Vec<Given>>,
) -> Result<(), Error> {
    for rivals in disputes.into_iter().take(MOST) {
        // A reading that is not shown what a value rests on could only guess.
        if rivals.len() > MOST || rivals.iter().any(|it| it.lines.is_empty()) {
            continue;
        }
        let lines: BTreeSet<_> = rivals.iter().flat_map(|it| &it.lines).copied().collect();
        let excerpt = Excerpt::new(outline, &Vec::from_iter(lines), true);
        let candidates = rivals.iter().map(|it| Candidate {
            value: essence(&it.tree).clone(),
            row: Some(outline.text[outline.span(&it.lines[..1])].to_owned()),
        });
        let question = Question {
            path: rivals[0].path.clone(),
            labels: Vec::new(),
            candidates: candidates.collect(),
        };
        let mut machine = Run::open(contract, &excerpt, &run.extractor.settings).await?;
        if !machine.pose(&question) {
            continue;
        }
        let reply = run.call(&mut &run.extractor.model, &mut machine).await;
        let answer = machine.hear(reply.ok(), &question.path);
        run.keep(machine.transcript);
        if let Some(answer) = answer.filter(|it| rivals.iter().any(|one| agree(&one.tree, it))) {
            rivals.retain(|one| agree(&one.tree, &answer));
        }
    }
    // A second reading that cannot be had leaves the case to a person, and is no error.
    run.take_errors();
    Ok(())
}
