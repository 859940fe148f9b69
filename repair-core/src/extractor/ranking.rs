//! What a trained gate does to a document: it may fill the record with no call, and it may put its
//! own values in place of the model's. Either record is judged as any other, by every rule.

use std::sync::Arc;

use crate::driver::{Driver, offload};
use crate::issue::{Code, Confidence, Issue};
use crate::learn::confidence::Gate;
use crate::learn::ranker::{ModelAnswer, Proposal};
use crate::message::{Document, WordIndex};
use crate::repair::{Conclusion, Failure, Input, Machine, Need, Status};
use crate::validate::{ErasedSchema, ReadOptions};

/// The valid record of a document that the gate is sure of with no model, if it may skip that.
pub(super) async fn without_model(
    gate: &Arc<Gate>,
    driver: &Driver,
    machine: &Machine,
) -> Option<Conclusion> {
    let (erased, document) = (machine.erased(), machine.transcript().document());
    let proposal = propose(gate, erased, document, machine.read_options(), None).await?;
    if !gate.passes_without_model(proposal.scores.lowest()) {
        return None;
    }
    let mut conclusion = judge(driver, erased, document, &proposal, false).await?;
    conclusion.confidence = proposal.scores;
    conclusion.transcript.set_skipped_model();
    Some(conclusion)
}

/// Gives the model's record the ranker's scores, and its values too if the record then passes. One
/// that does not pass keeps the model's values, and gets the next best for a person to see.
pub(super) async fn with_model(gate: &Arc<Gate>, driver: &Driver, conclusion: &mut Conclusion) {
    let (erased, document) = (&conclusion.erased, conclusion.transcript.document());
    let proposal = match ModelAnswer::of(conclusion) {
        None => None,
        answer => propose(gate, erased, document, &conclusion.options, answer).await,
    };
    let Some(proposal) = proposal else {
        conclusion.confidence = Confidence::default();
        return doubt(gate, conclusion);
    };
    if gate.passes(proposal.scores.lowest()) {
        let failure = conclusion.failure.as_ref();
        if proposal.replaced.is_empty() && failure.is_none() {
            conclusion.confidence = proposal.scores;
            return;
        }
        let overruled = overrule(driver, erased, document, failure, &proposal).await;
        if let Some(mut record) = overruled.and_then(|it| it.record) {
            let mends = conclusion.record.take().into_iter().flat_map(|it| it.mends);
            let is_kept = |path: &_| proposal.replaced.iter().all(|it| it.path != *path);
            record.mends = mends.filter(|mend| is_kept(mend.path())).collect();
            conclusion
                .transcript
                .set_replaced(&record, proposal.replaced);
            conclusion.record = Some(record);
            conclusion.confidence = proposal.scores;
            conclusion.failure = None;
            return;
        }
    }
    conclusion.confidence = proposal.answer_scores;
    doubt(gate, conclusion);
    let issues = conclusion
        .failure
        .iter()
        .flat_map(|failure| failure.issues.iter());
    let mut doubted: Vec<_> = issues.map(Issue::path).collect();
    doubted.extend(proposal.replaced.iter().map(|it| &it.path));
    let candidates = proposal
        .candidates
        .iter()
        .filter(|it| doubted.contains(&&it.path));
    conclusion
        .transcript
        .set_candidates(candidates.cloned().collect());
}

/// Escalates a record that has no other fault.
fn doubt(gate: &Gate, conclusion: &mut Conclusion) {
    let doubts = || {
        Failure::new(
            Status::LowConfidence,
            gate.doubts_together(&conclusion.confidence),
        )
    };
    conclusion.failure.get_or_insert_with(doubts);
}

/// The valid record with the proposal's values in place of the model's, whose loop ended in `failure`.
///
/// A failed record can become valid only if each of its faults is a value that is replaced, or a check
/// that holds once the values are taken from their usual places. Any other value that makes it hold
/// could hide a misprint. What the model says that the document lacks or contradicts stays for a person.
pub(crate) async fn overrule(
    driver: &Driver,
    erased: &Arc<dyn ErasedSchema>,
    document: &Document,
    failure: Option<&Failure>,
    proposal: &Proposal,
) -> Option<Conclusion> {
    let is_replaced = |issue: &Issue| {
        let mut paths = proposal.replaced.iter().map(|it| &it.path);
        issue.class().is_retryable()
            && match issue.code() {
                Code::CrossField => proposal.is_by_place,
                _ => paths.any(|path| path == issue.path()),
            }
    };
    let is_mended = |Failure { status, issues, .. }: &Failure| {
        matches!(
            status,
            Status::Unverified | Status::Stalled | Status::CircuitBreakerTripped
        ) && !issues.is_empty()
            && issues.iter().all(is_replaced)
    };
    if !failure.is_none_or(is_mended) {
        return None;
    }
    judge(driver, erased, document, proposal, failure.is_none()).await
}

/// The proposal as a valid record, unless a rule or a validator has anything against it.
///
/// No model is asked about lines that could be rows. They stand in its way, unless `are_rows_settled`.
pub(crate) async fn judge(
    driver: &Driver,
    erased: &Arc<dyn ErasedSchema>,
    document: &Document,
    proposal: &Proposal,
    are_rows_settled: bool,
) -> Option<Conclusion> {
    let machine = driver.start(erased, document.clone()).await.ok()?;
    let mut machine = driver
        .step(machine, Input::Record(proposal.json.clone()))
        .await
        .ok()?;
    if let Need::Validation(record) = machine.need() {
        let issues = driver
            .hooks
            .validate(&**erased, record.text(), machine.read_options())
            .await;
        let issues = issues
            .inspect_err(|error| tracing::warn!(%error, "the ranker's record was not judged"));
        machine = driver
            .step(machine, Input::Validation(issues.ok()?))
            .await
            .ok()?;
    }
    let doubts_rows = matches!(machine.need(), Need::Reply)
        || machine
            .failure()
            .is_some_and(|it| it.status == Status::RowsMissed);
    let mut conclusion = machine.conclude();
    if conclusion.failure.take().is_some() && !(doubts_rows && are_rows_settled) {
        return None;
    }
    // Grounding takes any place that prints a value, and the ranker knows which one is meant.
    let record = conclusion.record.as_mut()?;
    let words = WordIndex::of(document);
    for mut evidence in proposal.evidence.iter().cloned() {
        if words.is_doubtful(evidence.spans()) {
            return None;
        }
        words.add_boxes(&mut evidence);
        match record
            .evidence
            .iter_mut()
            .find(|it| it.path() == evidence.path())
        {
            Some(found) => *found = evidence,
            None => record.evidence.push(evidence),
        }
    }
    Some(conclusion)
}

async fn propose(
    gate: &Arc<Gate>,
    erased: &Arc<dyn ErasedSchema>,
    document: &Document,
    options: &ReadOptions,
    answer: Option<ModelAnswer>,
) -> Option<Proposal> {
    let (gate, erased) = (Arc::clone(gate), Arc::clone(erased));
    let (document, options) = (document.clone(), options.clone());
    let bytes = document.bytes();
    let work = move || {
        gate.ranker()?
            .propose(&*erased, &document, &options, answer.as_ref())
    };
    offload(bytes, work).await.ok()?
}
