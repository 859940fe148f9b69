//! The order of things: every document takes its turn, their requests are sent, the results are
//! waited for, and those that have not ended take another turn.

use std::collections::HashSet;
use std::future::ready;
use std::io;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use tokio::task::JoinSet;
use tracing::Instrument;

use super::ledger::BatchLedger;
use super::session::BatchSession;
use super::spool::DocumentSpool;
use super::submit::RoundRequests;
use super::turn::{DocumentTurn, Extraction, TurnEnd};
use super::{BatchError, BatchStream, Batches, Ended};
use crate::driver::{Error, ErrorKind};
use crate::journal::DocumentIdentity;
use crate::message::Document;

type Documents<'a> = BoxStream<'a, io::Result<(DocumentIdentity, Document)>>;

pub(super) struct Rounds<'a, R> {
    session: BatchSession,
    extraction: Extraction<R>,
    turns: BoxStream<'a, io::Result<TurnEnd<R>>>,
    waiting: DocumentSpool,
    requests: RoundRequests,
}

impl<'a, R: Send + 'static> Rounds<'a, R> {
    pub fn stream(
        batches: Batches,
        extraction: Extraction<R>,
        documents: BoxStream<'a, (DocumentIdentity, Document)>,
    ) -> BatchStream<'a, R> {
        let mut seen = HashSet::new();
        let documents = documents.filter(move |(identity, _)| ready(seen.insert(*identity)));
        let rounds = Self::start(batches, extraction, documents.map(Ok).boxed());
        let ended = stream::once(rounds).map_ok(|rounds| stream::try_unfold(rounds, Self::next));
        ended.try_flatten().boxed()
    }

    /// Takes up what an earlier run has left.
    async fn start(
        batches: Batches,
        extraction: Extraction<R>,
        documents: Documents<'a>,
    ) -> Result<Self, BatchError> {
        let ledger = BatchLedger::open(&batches.journal).await?;
        let mut session = BatchSession::new(batches, ledger);
        session.resume().await?;
        Self::round(session, extraction, documents)
    }

    fn round(
        session: BatchSession,
        extraction: Extraction<R>,
        documents: Documents<'a>,
    ) -> Result<Self, BatchError> {
        Ok(Self {
            turns: turns(&session, &extraction, documents),
            waiting: DocumentSpool::new(session.ledger.folder())?,
            requests: RoundRequests::new(&session)?,
            session,
            extraction,
        })
    }

    async fn next(mut self) -> Result<Option<(Ended<R>, Self)>, BatchError> {
        loop {
            while let Some(turn) = self.turns.try_next().await? {
                match turn {
                    TurnEnd::Ended(ended) => return Ok(Some((ended, self))),
                    TurnEnd::Waits(..) if self.session.batches.is_cancelling => {}
                    TurnEnd::Waits(identity, document, requests) => {
                        self.waiting.add(identity, &document)?;
                        self.requests.add(&self.session, requests)?;
                    }
                }
            }
            self.session.send(self.requests).await?;
            self.session.wait().await?;
            if self.waiting.count == 0 {
                let ledger = &self.session.ledger;
                if self.session.batches.is_cancelling || !ledger.has_waiting() {
                    ledger.delete_scratch()?;
                }
                return Ok(None);
            }
            let documents = stream::iter(self.waiting.into_documents()?).boxed();
            self = Self::round(self.session, self.extraction, documents)?;
        }
    }
}

/// Gives each document its turn, a few at a time and in order.
fn turns<'a, R: Send + 'static>(
    session: &BatchSession,
    extraction: &Extraction<R>,
    documents: Documents<'a>,
) -> BoxStream<'a, io::Result<TurnEnd<R>>> {
    let (batches, ledger) = (session.batches.clone(), session.ledger.clone());
    let (extraction, at_once) = (extraction.clone(), batches.concurrency);
    let turns = documents.map_ok(move |(identity, document)| {
        let turn = DocumentTurn::new(&batches.job, &batches.journal, &ledger, identity);
        let (job, extraction) = (batches.job.clone(), extraction.clone());
        let id = document.id.clone();
        async move {
            // In a set, the task ends when the stream is dropped.
            let mut task = JoinSet::new();
            task.spawn(turn?.take(job, extraction, document).in_current_span());
            match task.join_next().await.expect("a task was spawned") {
                Ok(end) => end,
                Err(panic) => Ok(TurnEnd::Ended(Ended {
                    identity,
                    id,
                    result: Err(Error::new(ErrorKind::Task, panic.to_string())),
                })),
            }
        }
    });
    turns.try_buffered(at_once).boxed()
}
