//! The job of a list: places the items of a part, and has each that fails repaired by itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Listed;
use super::elements::{AnyList, elements, narrow};
use super::entry::Entry;
use super::excerpt::Excerpt;
use super::parts::{Brief, Find, Harvest, Heard, Job};
use super::place::{Place, Seat, place_all};
use super::run::{Attempt, Run, Setback};
use crate::document::outline::Cut;
use crate::extractor::offload::offload;
use crate::extractor::{Error, Extractor};
use crate::issue::{Code, Issue, Path};
use crate::json::Ordered;
use crate::message::Reply;
use crate::prompt;
use crate::repair::{Case, Ending, Outcome, Settings, Status, Unchecked};
use crate::validate::{Contract, ReadOptions, Reading};

/// How many lines beside an item are shown for its repair, if they are no other item's.
const MOST_BESIDE: usize = 4;

/// An item, with the text from which its value is built.
pub(super) type Item = Result<Listed<String>, Box<Case<String>>>;

pub(super) struct Items {
    brief: Brief,
    item: Arc<dyn Contract>,
    attempt: Attempt,
    /// Those of a conversation on one item.
    settings: Arc<Settings>,
}

/// One element of a reply.
struct Element {
    text: String,
    reading: Reading<()>,
    entry: Entry,
    seat: Option<Seat>,
}

impl Items {
    pub fn new(extractor: &Extractor, item: Arc<dyn Contract>, attempt: Attempt) -> Self {
        let mut settings = Settings::clone(&extractor.settings);
        // A reply to a repair may be a list of the stretch's items, which a patch could not be told from.
        settings.patch_above = usize::MAX;
        let mut of_part = settings.clone();
        (of_part.instructions).insert(0, prompt::parts::LIST.to_owned());
        Self {
            brief: Brief {
                contract: Arc::new(AnyList::of(item.schema())),
                settings: Arc::new(of_part),
                is_grounded: item.schema().has_grounded_value(),
            },
            settings: Arc::new(settings),
            item,
            attempt,
        }
    }

    /// Runs the loop on one element, with `stretch` as its document.
    async fn judge(&self, run: &Run, element: &Element, stretch: &Excerpt) -> Result<Item, Error> {
        let mut machine = Run::open(&self.item, stretch, &self.settings).await?;
        let given = Reply::new(&element.text);
        // With no row to read again, a repair could only invent one or repeat another.
        if element.seat.is_none() && !element.entry.is_sound {
            let verdict = machine.judge(given);
            machine.file(verdict);
            let ending = machine.abandon(Status::Unverified, "no row is left for this item");
            return listed(run, machine.conclude(ending), stretch).await;
        }
        let options = machine.read_options().for_building();
        let vet = |reply: &mut Reply| {
            let schema = self.item.schema();
            let has_item = narrow(&mut reply.text, &element.entry.json, schema, &options);
            let lost = || Issue::new(Code::Missing, "the repair has no item");
            has_item.then_some(()).ok_or_else(lost)
        };
        let (mut machine, end) = run
            .converse(machine, Some(given), self.attempt, vet)
            .await?;
        let ending = end.unwrap_or_else(|halt| {
            let Setback { status, reason } = run.setback(halt);
            machine.abandon(status, &reason)
        });
        listed(run, machine.conclude(ending), stretch).await
    }

    /// The item, unless its repair has made it one of `others` that stands in its stretch.
    async fn settle(
        &self,
        run: &Run,
        excerpt: &Excerpt,
        element: &Element,
        others: &[Element],
    ) -> Result<Option<Item>, Error> {
        let is_astray = element.seat.as_ref().is_some_and(|seat| seat.is_astray);
        let is_clean = element.reading.issues.is_empty() && !is_astray;
        if is_clean && !run.extractor.hooks.has_validators() {
            return Ok(Some(Ok(element.as_given(excerpt))));
        }
        let Some(seat) = &element.seat else {
            return self.judge(run, element, excerpt).await.map(Some);
        };
        let lines = stretch(excerpt, seat, others);
        let mut stretch = Excerpt::new(&excerpt.outline, &lines, false);
        stretch.stretch = excerpt.outline.span(&seat.lines);
        let mut item = match self.judge(run, element, &stretch).await? {
            Ok(item) if item.value == element.text && is_clean => element.as_given(excerpt),
            Ok(item) => item,
            failed => return Ok(Some(failed)),
        };
        item.span = Some(stretch.stretch);
        let options = run.extractor.rereading(&stretch.document);
        let json = self.item.read(&item.value, &options).json;
        let is_repeat = others.iter().any(|other| {
            let is_shown = |it: &Seat| lines.binary_search(&it.row).is_ok();
            other.entry.json != element.entry.json
                && json.as_ref() == Some(&other.entry.json)
                && other.seat.as_ref().is_some_and(is_shown)
        });
        Ok((!is_repeat).then_some(Ok(item)))
    }
}

impl Job for Items {
    type Yield = Item;

    fn brief(&self) -> &Brief {
        &self.brief
    }

    async fn take(
        &self,
        run: &Run,
        heard: Heard,
        harvest: &mut Harvest<Item>,
    ) -> Result<Option<Setback>, Error> {
        let (excerpt, options) = (heard.excerpt, heard.machine.read_options().clone());
        let mut at = excerpt.stretch.start;
        let text = match (&heard.ending, heard.machine.answer_text()) {
            (Ending::Valid, Some(text)) => text.to_owned(),
            _ => {
                let content = listed(run, heard.machine.conclude(heard.ending), &excerpt).await?;
                let setback = content.as_ref().err().map(|case| Setback {
                    status: case.status,
                    reason: case.to_string(),
                });
                let seat = None;
                harvest.finds.push(Find { at, seat, content });
                return Ok(setback);
            }
        };
        let (item, shown) = (Arc::clone(&self.item), Arc::clone(&excerpt));
        let bytes = text.len() + excerpt.document.bytes();
        let mut all = offload(bytes, move || placed(&text, &*item, &shown, &options)).await?;
        all.retain(|one| !one.seat.as_ref().is_some_and(|it| harvest.tally.has(it)));

        for element in &all {
            let Some(content) = self.settle(run, &excerpt, element, &all).await? else {
                continue;
            };
            let seat = element.seat.clone().filter(|_| self.brief.is_grounded);
            if let Some(seat) = &seat {
                at = seat.anchor;
                harvest.tally.enter(seat);
                if element.entry.is_sound || content.is_ok() {
                    harvest.tally.learn(&Path::root(), seat.shape);
                }
            }
            harvest.finds.push(Find { at, seat, content });
        }
        Ok(None)
    }
}

impl Element {
    fn as_given(&self, excerpt: &Excerpt) -> Listed<String> {
        let (reading, seat) = (&self.reading, self.seat.as_ref());
        let evidence = reading.evidence.iter().cloned();
        Listed {
            value: self.text.clone(),
            span: seat.map(|seat| excerpt.outline.span(&seat.lines)),
            evidence: match seat {
                Some(seat) => seat.evidence.clone(),
                None => evidence.map(|one| excerpt.evidence(one)).collect(),
            },
            mends: reading.mends.clone(),
            unchecked: Unchecked::among(&reading.checks),
        }
    }
}

/// The elements of a reply that are this excerpt's own.
fn placed(
    reply: &str,
    item: &dyn Contract,
    excerpt: &Excerpt,
    options: &ReadOptions,
) -> Vec<Element> {
    let texts = elements(reply, item.schema(), options).unwrap_or_default();
    let source = options.indexed_source();
    let is_grounded = source.is_some() && item.schema().has_grounded_value();
    let read = |text: &String| {
        let mut reading = item.read(text, options);
        let tree = reading.json.as_deref().and_then(Ordered::parse);
        let claims = std::mem::take(&mut reading.claims);
        let is_blank = is_grounded && claims.is_empty();
        let is_sound = (reading.issues.iter()).all(|it| it.code() != Code::Ungrounded && !is_blank);
        let tree = tree.unwrap_or(Ordered::Null);
        (
            reading,
            Entry::new(&tree, Path::root(), claims, is_sound, source),
        )
    };
    let (readings, entries): (Vec<_>, Vec<_>) = texts.iter().map(read).unzip();
    let places = place_all(excerpt, &entries);
    let all = texts.into_iter().zip(readings).zip(entries).zip(places);
    let own = all.filter_map(|(((text, reading), entry), place)| {
        let seat = match place {
            Place::Seat(seat) => Some(seat),
            Place::Loose => None,
            Place::Surplus => return None,
        };
        Some(Element {
            text,
            reading,
            entry,
            seat,
        })
    });
    own.collect()
}

/// An item's lines, with those beside them that may be its too.
fn stretch(excerpt: &Excerpt, seat: &Seat, all: &[Element]) -> Vec<usize> {
    let outline = &excerpt.outline;
    let seats = || all.iter().filter_map(|other| other.seat.as_ref());
    let is_free = |line: usize| {
        let shape = outline.shape(line);
        let is_row = seat.shape.is_table_row() && shape.is_table_row();
        !is_row && !shape.is_heading() && !seats().any(|other| other.lines.contains(&line))
    };
    let follows = |line: usize| outline.lines[line].cut < Cut::Items;
    let mut lines: BTreeSet<_> = seat.lines.iter().chain(&seat.borrowed).copied().collect();
    for &own in &seat.lines {
        let before = (0..own).rev().take(MOST_BESIDE);
        lines.extend(before.take_while(|&line| follows(line + 1) && is_free(line)));
        let after = (own + 1..outline.lines.len()).take(MOST_BESIDE);
        lines.extend(after.take_while(|&line| follows(line) && is_free(line)));
    }
    lines.into_iter().collect()
}

/// The end of a conversation on `stretch` as an item. A case is stored first.
async fn listed(run: &Run, outcome: Outcome<String>, stretch: &Excerpt) -> Result<Item, Error> {
    let outcome = run.extractor.stored(outcome).await?;
    Ok(outcome.into_result().map(|done| {
        let evidence = done.evidence.into_iter();
        Listed {
            value: done.value,
            span: None,
            evidence: evidence.map(|one| stretch.evidence(one)).collect(),
            mends: done.mends,
            unchecked: done.unchecked,
        }
    }))
}
