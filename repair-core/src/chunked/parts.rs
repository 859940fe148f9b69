//! Reads a document part by part, and then whatever looks missed.
//!
//! What is asked depends only on the document and the replies, never on which reply came first. So
//! a run that is started again makes the same requests, and a recording can answer them.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tracing::{Instrument, Span};

use super::excerpt::Excerpt;
use super::ledger::LineLedger;
use super::placing::RowPlace;
use super::run::{Interruption, Run, start_on};
use crate::document::outline::Outline;
use crate::driver::{Error, Progress};
use crate::grounding::rows::RowPattern;
use crate::issue::{Code, Issue};
use crate::message::{Reply, Stop};
use crate::provider::BoxFuture;
use crate::repair::{Abort, Conclusion, Settings};
use crate::validate::ErasedSchema;

/// Parts are not planned smaller than this, though one that overflows is split down to a line.
pub(super) const MIN_PART_BYTES: usize = 200;

/// What is wanted of each part: the items of a list, or some of a record.
pub(super) trait PartTask: Send + Sync + 'static {
    type Content: Send + 'static;

    fn spec(&self) -> &PartSpec;

    /// Takes what a part's conversation gave. Gives why, if the part counts as unread.
    fn take(
        &self,
        run: &Run,
        reply: PartReply,
        output: &mut PartOutput<Self::Content>,
    ) -> impl Future<Output = Result<Option<Abort>, Error>> + Send;
}

/// How a part is asked for.
#[derive(Clone)]
pub(super) struct PartSpec {
    pub erased: Arc<dyn ErasedSchema>,
    pub settings: Arc<Settings>,
    /// Whether items can be placed. If not, parts do not overlap and nothing is asked again.
    pub is_grounded: bool,
}

/// How the conversation on one part ended.
pub(super) struct PartReply {
    pub excerpt: Arc<Excerpt>,
    pub conclusion: Conclusion,
    /// Whether these lines were asked about before.
    pub is_again: bool,
}

/// One thing that a part gave.
pub(super) struct Found<Y> {
    /// The byte by which it is put in order.
    pub at: usize,
    pub place: Option<RowPlace>,
    pub content: Y,
}

/// All that one part gave, with the halves and gaps that were read for it.
pub(super) struct PartOutput<Y> {
    pub found: Vec<Found<Y>>,
    pub ledger: LineLedger,
    unread: Vec<Abort>,
    /// How many of its lines a first part left for later, since they did not fit.
    returned: usize,
    has_overflowed: bool,
    /// The bytes of the longest piece that fitted.
    longest: usize,
    /// The lines that it was given.
    lines: Vec<usize>,
    /// Its last line.
    end: usize,
}

pub(super) struct Parts<J: PartTask> {
    reader: Arc<PartReader<J>>,
    pub ledger: LineLedger,
    pub unread: Vec<Abort>,
    /// The lines of this pass, and how many have been handed out.
    lines: Vec<usize>,
    given: usize,
    is_again: bool,
    size: usize,
    /// The first part goes alone, so that the others can be cut to a size that fits.
    is_sized: bool,
    under_way: FuturesOrdered<BoxFuture<'static, Result<PartOutput<J::Content>, Error>>>,
    span: Span,
}

struct PartReader<J> {
    task: J,
    run: Arc<Run>,
    outline: Arc<Outline>,
}

enum Asked {
    Read,
    TooLong,
    Unread(Abort),
}

impl<J: PartTask> Parts<J> {
    pub fn new(
        task: J,
        run: &Arc<Run>,
        outline: &Arc<Outline>,
        blank: RowPattern,
        size: usize,
        span: Span,
    ) -> Self {
        let (run, outline) = (Arc::clone(run), Arc::clone(outline));
        Self {
            lines: (0..outline.lines.len()).collect(),
            reader: Arc::new(PartReader { task, run, outline }),
            ledger: LineLedger::new(blank),
            unread: Vec::new(),
            given: 0,
            is_again: false,
            size: size.max(MIN_PART_BYTES),
            is_sized: false,
            under_way: FuturesOrdered::new(),
            span,
        }
    }

    /// What the next part gave, in order, or `None` when nothing is left to ask.
    pub async fn next(&mut self) -> Result<Option<Vec<Found<J::Content>>>, Error> {
        self.hand_out();
        let Some(mut output) = self.under_way.next().await.transpose()? else {
            return Ok(None);
        };
        self.given -= output.returned;
        self.is_sized = true;
        if output.has_overflowed && output.longest > 0 {
            self.size = self.size.min(output.longest).max(MIN_PART_BYTES);
        }
        let is_new = |find: &Found<_>| !find.place.as_ref().is_some_and(|it| self.ledger.has(it));
        output.found.retain(is_new);
        // The part itself cannot know which of its items other parts have given.
        if self.is_again && !has_new_row(&output.found) {
            self.ledger.exhaust(&output.lines);
        }
        output.found.sort_by_key(|find| find.at);
        self.ledger
            .absorb(output.ledger, &self.reader.outline.source);
        self.unread.append(&mut output.unread);

        let PartReader { run, outline, .. } = &*self.reader;
        let total = outline.text().len();
        let read = outline.lines[output.end].span.end;
        let progress = Progress {
            read: if self.is_again { total } else { read },
            total,
            usage: run.spent(),
        };
        run.driver
            .hooks
            .report_progress(&outline.document, &progress);
        // A model that answers at once would keep the runtime's thread for the whole document.
        tokio::task::yield_now().await;
        Ok(Some(output.found))
    }

    pub fn task(&self) -> &J {
        &self.reader.task
    }

    /// Has [`next`](Self::next) read these lines again, with those around them. False if all of them
    /// have been read again already, to no avail.
    pub fn read_again(&mut self, wanted: &[usize]) -> bool {
        let outline = &self.reader.outline;
        self.lines = self.ledger.gaps(
            outline,
            wanted,
            &(0..outline.lines.len()).collect::<Vec<_>>(),
        );
        self.given = 0;
        self.is_again = true;
        !self.lines.is_empty()
    }

    fn hand_out(&mut self) {
        let reader = Arc::clone(&self.reader);
        let PartReader { task, run, outline } = &*reader;
        if self.given == self.lines.len() && self.under_way.is_empty() && task.spec().is_grounded {
            let all = (0..outline.lines.len()).collect::<Vec<_>>();
            self.read_again(&self.ledger.likely_rows(outline, &all));
        }
        let at_once = run.driver.parts_at_once;
        let at_once = if self.is_sized { at_once } else { 1 };
        while self.under_way.len() < at_once && self.given < self.lines.len() {
            let rest = &self.lines[self.given..];
            let lines = rest[..outline.part(rest, self.size)].to_vec();
            self.given += lines.len();
            let ledger = self.ledger.fork();
            let reading =
                Arc::clone(&self.reader).read(lines, ledger, self.is_again, self.is_sized);
            let reading = reading.instrument(self.span.clone());
            self.under_way.push_back(Box::pin(reading));
        }
    }
}

impl<J: PartTask> PartReader<J> {
    /// Reads one part: in halves if it overflows, and its gaps again for as long as that helps.
    async fn read(
        self: Arc<Self>,
        lines: Vec<usize>,
        ledger: LineLedger,
        is_again: bool,
        mut is_sized: bool,
    ) -> Result<PartOutput<J::Content>, Error> {
        let mut output = PartOutput {
            found: Vec::new(),
            unread: Vec::new(),
            returned: 0,
            has_overflowed: false,
            longest: 0,
            lines: lines.clone(),
            end: lines.last().copied().unwrap_or_default(),
            ledger,
        };
        let (outline, mut pending) = (&self.outline, vec![(lines, is_again)]);
        while let Some((mut lines, is_again)) = pending.pop() {
            let found_before = output.found.len();
            let bytes = outline.bytes(&lines);
            match self.ask(&lines, is_again, &mut output).await? {
                Asked::TooLong => {
                    let half = outline.part(&lines, bytes / 2 + bytes / 16);
                    let rest = lines.split_off(half.min(lines.len() - 1));
                    output.has_overflowed = true;
                    if is_sized {
                        pending.push((rest, is_again));
                    } else {
                        output.returned += rest.len();
                        output.end = rest[0] - 1;
                    }
                    pending.push((lines, is_again));
                    continue;
                }
                Asked::Unread(abort) => {
                    output.ledger.give_up(&lines, &abort.reason);
                    output.unread.push(abort);
                }
                Asked::Read if is_again && !has_new_row(&output.found[found_before..]) => {
                    output.ledger.exhaust(&lines);
                }
                Asked::Read => {
                    output.longest = output.longest.max(bytes);
                    let likely = output.ledger.likely_rows(outline, &lines);
                    let gaps = output.ledger.gaps(outline, &likely, &lines);
                    if !gaps.is_empty() && self.task.spec().is_grounded {
                        pending.push((gaps, true));
                    }
                }
            }
            is_sized = true;
        }
        Ok(output)
    }

    async fn ask(
        &self,
        lines: &[usize],
        is_again: bool,
        output: &mut PartOutput<J::Content>,
    ) -> Result<Asked, Error> {
        if let Some(abort) = self.run.stopped() {
            return Ok(Asked::Unread(abort));
        }
        let (spec, can_split) = (self.task.spec(), lines.len() > 1);
        let excerpt = Arc::new(Excerpt::new(&self.outline, lines, spec.is_grounded));
        let machine = start_on(&excerpt, &spec.erased, &spec.settings).await?;
        let screen = |reply: &mut Reply| match reply.stop {
            // A model that spent the cap on thinking needs a higher one, which the loop gives it.
            Stop::TokenCap if reply.text.trim().is_empty() => Ok(()),
            Stop::TokenCap | Stop::ContextFull if can_split => {
                Err(Issue::new(Code::Truncated, "the reply was cut off"))
            }
            _ => Ok(()),
        };
        let (machine, interruption) = self.run.converse(machine, &screen).await?;
        match interruption {
            Some(Interruption::Overflow(_) | Interruption::Unusable(_)) if can_split => {
                return Ok(Asked::TooLong);
            }
            Some(interruption) => return Ok(Asked::Unread(self.run.give_up(interruption))),
            None => {}
        }
        let reply = PartReply {
            excerpt,
            conclusion: machine.conclude(),
            is_again,
        };
        let abort = self.task.take(&self.run, reply, output).await?;
        Ok(abort.map_or(Asked::Read, Asked::Unread))
    }
}

fn has_new_row<Y>(found: &[Found<Y>]) -> bool {
    let mut places = found.iter().filter_map(|find| find.place.as_ref());
    places.any(RowPlace::is_distinct)
}
