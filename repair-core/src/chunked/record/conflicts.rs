//! Puts a value on which parts disagree to a second reading of the lines that print each candidate.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::merge::{agree, essence};
use super::pieces::Given;
use crate::chunked::excerpt::Excerpt;
use crate::chunked::run::Run;
use crate::document::outline::Outline;
use crate::driver::LiveCaller;
use crate::json::Ordered;
use crate::message::Usage;
use crate::prompt::{Candidate, Question};
use crate::repair::Transcript;
use crate::repair::second_reading::{self, SecondAnswer};
use crate::validate::ErasedSchema;

/// More conflicts than this, or more candidates in one, go to a person.
const MAX_ASKED: usize = 20;

/// Leaves one candidate in each conflict, where a second reading names one.
pub(super) async fn resolve(
    run: &Run,
    erased: &dyn ErasedSchema,
    outline: &Arc<Outline>,
    conflicts: Vec<&mut Vec<Given>>,
) {
    for candidates in conflicts.into_iter().take(MAX_ASKED) {
        // A reading that is not shown what a value rests on could only guess.
        if candidates.len() > MAX_ASKED || candidates.iter().any(|it| it.lines.is_empty()) {
            continue;
        }
        if let Some(answer) = read_again(run, erased, outline, candidates).await
            && candidates.iter().any(|one| agree(&one.tree, &answer))
        {
            candidates.retain(|one| agree(&one.tree, &answer));
        }
    }
    // A second reading that cannot be had leaves the case to a person, and is no error.
    run.take_errors();
}

/// The value that a second reading gives at the candidates' path.
async fn read_again(
    run: &Run,
    erased: &dyn ErasedSchema,
    outline: &Arc<Outline>,
    candidates: &[Given],
) -> Option<Ordered> {
    let lines: BTreeSet<_> = candidates
        .iter()
        .flat_map(|it| &it.lines)
        .copied()
        .collect();
    let excerpt = Excerpt::new(outline, &Vec::from_iter(lines), true);
    let with_row = |given: &Given| Candidate {
        value: essence(&given.tree).clone(),
        row: Some(outline.text()[outline.span(&given.lines[..1])].to_owned()),
    };
    let question = Question {
        path: candidates.first()?.path.clone(),
        labels: Vec::new(),
        is_deduction: false,
        candidates: candidates.iter().map(with_row).collect(),
    };

    let settings = &run.driver.settings;
    let options = settings.build_options_for(&excerpt.document);
    let mut transcript = Transcript::new(erased.schema(), excerpt.document, settings);
    transcript.set_stretch(excerpt.stretch);
    let max_tokens = settings.max_tokens;
    let request = second_reading::ask(&[&question], &mut transcript, settings, max_tokens, 0)?;

    let mut caller = LiveCaller::new(&run.driver, None);
    let mut lost = Usage::default();
    let reply = run.send(&mut caller, &request, &mut lost).await.ok();
    transcript.add_lost(lost);
    let answer = SecondAnswer::receive(reply, &mut transcript, erased, &options);
    run.add_transcript(transcript);
    answer?.at(&question.path).cloned()
}
