//! Reads a document part by part, and then whatever looks missed.
//!
//! What is asked depends only on the document and the replies, never on which reply came first. So
//! a run that is started again makes the same requests, and a recording can answer them.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use tracing::{Instrument, Span};

use super::Progress;
use super::excerpt::Excerpt;
use super::place::Seat;
use super::run::{Halt, Run, Setback, Untyped, attempt};
use super::tally::Tally;
use crate::document::outline::Outline;
use crate::extractor::Error;
use crate::issue::{Code, Issue};
use crate::message::{Reply, Stop};
use crate::provider::BoxFuture;
use crate::repair::{Ending, Machine, Settings};
use crate::validate::Contract;

/// Parts are not planned smaller than this, though one that overflows is split down to a line.
pub(super) const SMALLEST_PART: usize = 200;

/// What is wanted of each part: the items of a list, or some of a record.
pub(super) trait Job: Send + Sync + 'static {
    type Yield: Send + 'static;

    fn brief(&self) -> &Brief;

    /// Takes what a part's conversation gave. Gives a setback if the part counts as unread.
    fn take(
        &self,
        run: &Run,
        heard: Heard,
        harvest: &mut Harvest<Self::Yield>,
    ) -> impl Future<Output = Result<Option<Setback>, Error>> + Send;
}

/// How a part is asked for.
pub(super) struct Brief {
    pub contract: Arc<dyn Contract>,
    pub settings: Arc<Settings>,
    /// Whether items can be placed. If not, parts do not overlap and nothing is asked again.
    pub is_grounded: bool,
}

pub(super) struct Heard {
    pub excerpt: Arc<Excerpt>,
    pub machine: Box<Machine>,
    pub ending: Ending,
    /// Whether these lines were asked about before.
    pub is_again: bool,
}

/// One thing that a part gave.
pub(super) struct Find<Y> {
    /// The byte by which it is put in order.
    pub at: usize,
    pub seat: Option<Seat>,
    pub content: Y,
}

pub(super) struct Harvest<Y> {
    pub finds: Vec<Find<Y>>,
    pub tally: Tally,
    setbacks: Vec<Setback>,
    /// How many of its lines a first part left for later, since they did not fit.
    returned: usize,
    has_overflowed: bool,
    /// The bytes of the longest piece that fitted.
    longest: usize,
    /// Its last line.
    end: usize,
}

pub(super) struct Parts<J: Job> {
    reader: Arc<Reader<J>>,
    pub tally: Tally,
    pub setbacks: Vec<Setback>,
    /// The lines of this pass, and how many have been handed out.
    lines: Vec<usize>,
    given: usize,
    is_again: bool,
    size: usize,
    /// The first part goes alone, so that the others can be cut to a size that fits.
    is_sized: bool,
    under_way: FuturesOrdered<BoxFuture<'static, Result<Harvest<J::Yield>, Error>>>,
    span: Span,
}

struct Reader<J> {
    job: J,
    run: Arc<Run>,
    outline: Arc<Outline>,
}

enum Asked {
    Read,
    TooLong,
    Unread(Setback),
}

impl<J: Job> Parts<J> {
    pub fn new(job: J, run: &Arc<Run>, outline: &Arc<Outline>, size: usize, span: Span) -> Self {
        let (run, outline) = (Arc::clone(run), Arc::clone(outline));
        Self {
            lines: (0..outline.lines.len()).collect(),
            reader: Arc::new(Reader { job, run, outline }),
            tally: Tally::default(),
            setbacks: Vec::new(),
            given: 0,
            is_again: false,
            size: size.max(SMALLEST_PART),
            is_sized: false,
            under_way: FuturesOrdered::new(),
            span,
        }
    }

    /// What the next part gave, in order, or `None` when nothing is left to ask.
    pub async fn next(&mut self) -> Result<Option<Vec<Find<J::Yield>>>, Error> {
        self.hand_out();
        let Some(mut harvest) = self.under_way.next().await.transpose()? else {
            return Ok(None);
        };
        (self.given, self.is_sized) = (self.given - harvest.returned, true);
        if harvest.has_overflowed && harvest.longest > 0 {
            self.size = self.size.min(harvest.longest).max(SMALLEST_PART);
        }
        let is_new = |find: &Find<_>| !find.seat.as_ref().is_some_and(|it| self.tally.has(it));
        harvest.finds.retain(is_new);
        harvest.finds.sort_by_key(|find| find.at);
        self.tally.absorb(harvest.tally);
        self.setbacks.append(&mut harvest.setbacks);

        let Reader { run, outline, .. } = &*self.reader;
        let total = outline.text.len();
        let read = outline.lines[harvest.end].span.end;
        let progress = Progress {
            read: if self.is_again { total } else { read },
            total,
            usage: run.spent(),
        };
        run.extractor.tell_progress(&outline.document, &progress);
        // A model that answers at once would keep the runtime's thread for the whole document.
        tokio::task::yield_now().await;
        Ok(Some(harvest.finds))
    }

    fn hand_out(&mut self) {
        let Reader { job, run, outline } = &*self.reader;
        if self.given == self.lines.len() && self.under_way.is_empty() && job.brief().is_grounded {
            let all: Vec<_> = (0..outline.lines.len()).collect();
            (self.lines, self.given, self.is_again) = (self.tally.gaps(outline, &all), 0, true);
        }
        let at_once = run.extractor.parts_at_once;
        let at_once = if self.is_sized { at_once } else { 1 };
        while self.under_way.len() < at_once && self.given < self.lines.len() {
            let rest = &self.lines[self.given..];
            let lines = rest[..outline.part(rest, self.size)].to_vec();
            self.given += lines.len();
            let mut tally = self.tally.fork();
            tally.expects_rows = self.tally.expects_rows && self.is_again;
            let reading = Arc::clone(&self.reader).read(lines, tally, self.is_again, self.is_sized);
            (self.under_way).push_back(Box::pin(reading.instrument(self.span.clone())));
        }
    }
}

impl<J: Job> Reader<J> {
    /// Reads one part: in halves if it overflows, and its gaps again for as long as that helps.
    async fn read(
        self: Arc<Self>,
        lines: Vec<usize>,
        tally: Tally,
        is_again: bool,
        mut is_sized: bool,
    ) -> Result<Harvest<J::Yield>, Error> {
        let mut harvest = Harvest {
            finds: Vec::new(),
            setbacks: Vec::new(),
            returned: 0,
            has_overflowed: false,
            longest: 0,
            end: lines.last().copied().unwrap_or_default(),
            tally,
        };
        let (outline, mut pending) = (&self.outline, vec![(lines, is_again)]);
        while let Some((mut lines, is_again)) = pending.pop() {
            let (open, bytes) = (harvest.tally.count_open(&lines), outline.bytes(&lines));
            match self.ask(&lines, is_again, &mut harvest).await? {
                Asked::TooLong => {
                    let half = outline.part(&lines, bytes / 2 + bytes / 16);
                    let rest = lines.split_off(half.min(lines.len() - 1));
                    harvest.has_overflowed = true;
                    if is_sized {
                        pending.push((rest, is_again));
                    } else {
                        harvest.returned += rest.len();
                        harvest.end = rest[0] - 1;
                    }
                    pending.push((lines, is_again));
                    continue;
                }
                Asked::Unread(setback) => {
                    harvest.tally.give_up(&lines, &setback.reason);
                    harvest.setbacks.push(setback);
                }
                Asked::Read if is_again && harvest.tally.count_open(&lines) == open => {
                    harvest.tally.spend(&lines);
                }
                Asked::Read => {
                    harvest.longest = harvest.longest.max(bytes);
                    let gaps = harvest.tally.gaps(outline, &lines);
                    if !gaps.is_empty() && self.job.brief().is_grounded {
                        pending.push((gaps, true));
                    }
                }
            }
            is_sized = true;
        }
        Ok(harvest)
    }

    async fn ask(
        &self,
        lines: &[usize],
        is_again: bool,
        harvest: &mut Harvest<J::Yield>,
    ) -> Result<Asked, Error> {
        if let Some(setback) = self.run.stopped() {
            return Ok(Asked::Unread(setback));
        }
        let (brief, can_split) = (self.job.brief(), lines.len() > 1);
        let excerpt = Arc::new(Excerpt::new(&self.outline, lines, brief.is_grounded));
        let machine = Run::open(&brief.contract, &excerpt, &brief.settings).await?;
        let vet = |reply: &mut Reply| match reply.stop {
            // A model that spent the cap on thinking needs a higher one, which the loop gives it.
            Stop::TokenCap if reply.text.trim().is_empty() => Ok(()),
            Stop::TokenCap | Stop::ContextFull if can_split => {
                Err(Issue::new(Code::Truncated, "the reply was cut off"))
            }
            _ => Ok(()),
        };
        let (machine, end) = self
            .run
            .converse(machine, None, attempt::<Untyped>, vet)
            .await?;
        let ending = match end {
            Ok(ending) => ending,
            Err(Halt::Overflow(_) | Halt::Unfit(_)) if can_split => return Ok(Asked::TooLong),
            Err(halt) => return Ok(Asked::Unread(self.run.setback(halt))),
        };
        let heard = Heard {
            excerpt,
            machine,
            ending,
            is_again,
        };
        let setback = self.job.take(&self.run, heard, harvest).await?;
        Ok(setback.map_or(Asked::Read, Asked::Unread))
    }
}
