//! One record from a document that does not fit: each part gives what it has, and the rules judge
//! the merged record.

mod conflicts;
mod lenient;
mod merge;
mod pieces;
mod prose;

use std::sync::Arc;

use tracing::Span;

use super::outline_of;
use super::parts::{PartTask, Parts};
use super::run::Run;
use crate::driver::{Driver, Error, LiveCaller, offload, start_machine};
use crate::grounding::rows::RowPattern;
use crate::issue::{Code, Issues};
use crate::message::Document;
use crate::repair::{Abort, Failure, Input, Machine, Status, Transcript};
use crate::validate::ErasedSchema;
use merge::Merger;
use pieces::Pieces;

/// What the parts gave together.
struct MergedRecord {
    json: String,
    /// What is wrong that only the parts show.
    doubts: Issues,
    /// Why a part was not read, if one was not.
    unread: Option<Abort>,
}

/// Reads the document in parts of about `part_bytes`, and gives a machine that has judged the merged
/// record. `earlier` are the conversations that the document has cost already.
pub(crate) async fn read_record(
    driver: &Driver,
    erased: Arc<dyn ErasedSchema>,
    document: Document,
    part_bytes: usize,
    earlier: Vec<Transcript>,
) -> Result<Box<Machine>, Error> {
    let run = Run::new(driver, earlier);
    let mut driver = run.driver.clone();
    Arc::make_mut(&mut driver.settings).is_whole_document = true;
    let driver = &driver;
    let merged = match read_parts(&run, &erased, document.clone(), part_bytes).await {
        Ok(merged) => merged,
        Err(error) => {
            let mut whole = Transcript::new(erased.schema(), document, &driver.settings);
            whole.add_parts(run.take_transcripts());
            return Err(error.with_transcript(whole));
        }
    };

    // It is judged and not repaired, since no model can be shown all of the document.
    let machine = start_machine(&erased, document, &driver.settings).await?;
    let machine = machine.after_parts(run.take_transcripts());
    let machine = driver.step(machine, Input::Record(merged.json)).await?;
    let machine = LiveCaller::new(driver, None).run(machine).await?;

    let abort = match merged.unread {
        Some(abort) => Input::Abort(abort, Issues::new()),
        None => match status_in_doubt(machine.failure(), &merged.doubts) {
            Some(status) => Input::Abort(Abort::new(status, ""), merged.doubts),
            None => return Ok(machine),
        },
    };
    driver.step(machine, abort).await
}

async fn read_parts(
    run: &Arc<Run>,
    erased: &Arc<dyn ErasedSchema>,
    document: Document,
    part_bytes: usize,
) -> Result<MergedRecord, Error> {
    let outline = Arc::new(offload(document.bytes(), || outline_of(document)).await?);
    let task = Pieces::new(&run.driver.settings, erased);
    let spec = task.spec().clone();
    let pattern = RowPattern::default();
    let mut parts = Parts::new(task, run, &outline, pattern, part_bytes, Span::current());
    let mut found = Vec::new();
    while let Some(more) = parts.next().await? {
        found.extend(more);
        // A part that was not read may hold any value, so the record cannot be valid.
        if let Some(abort) = parts.unread.first() {
            run.stop(abort.clone());
        }
    }
    if let Some(error) = run.take_errors().into_iter().next() {
        return Err(error);
    }
    found.sort_by_key(|one| one.at);
    let pieces = found.into_iter().map(|one| one.content);
    let mut merger = Merger::new(erased.schema(), pieces);
    conflicts::resolve(run, &**erased, &outline, merger.conflicts()).await;
    prose::settle(run, &spec, &outline, part_bytes, merger.prose_lists()).await?;
    let (record, doubts) = merger.finish();
    Ok(MergedRecord {
        json: record.to_string(),
        doubts,
        unread: parts.unread.into_iter().next(),
    })
}

/// The status of a merged record, given the rules' `failure` and the parts' `doubts`. `None` leaves
/// it to the rules.
fn status_in_doubt(failure: Option<&Failure>, doubts: &Issues) -> Option<Status> {
    let only_ungrounded = |issues: &Issues| issues.iter().all(|it| it.code() == Code::Ungrounded);
    match failure {
        _ if !only_ungrounded(doubts) => Some(Status::PartsDisagree),
        Some(failure) if only_ungrounded(&failure.issues) => Some(Status::Unverified),
        _ if doubts.is_empty() => None,
        Some(failure) => Some(failure.status),
        None => Some(Status::Unverified),
    }
}
