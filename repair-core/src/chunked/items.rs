//! What is wanted of each part of a list: places the items of a part, and has each that fails repaired by itself.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Listed;
use super::elements::{AnyList, narrow};
use super::entry::Entry;
use super::excerpt::Excerpt;
use super::parts::{Found, PartOutput, PartReply, PartSpec, PartTask};
use super::place::{Place, Seat, place_all};
use super::run::{Run, start_on};
use crate::document::outline::Cut;
use crate::driver::{Error, offload};
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::Ordered;
use crate::message::Reply;
use crate::prompt;
use crate::repair::{Abort, Case, Conclusion, Input, Settings, Status, Unchecked};
use crate::validate::{Contract, ReadOptions, Reading};

/// How many lines beside an item are shown for its repair, if they are no other item's.
const MAX_BESIDE: usize = 4;

/// An item, with the text from which its value is built.
pub(super) type Item = Result<Listed<String>, Box<Case<String>>>;

pub(super) struct Items {
    spec: PartSpec,
    item: Arc<dyn Contract>,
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
    pub fn new(settings: &Settings, item: Arc<dyn Contract>) -> Self {
        let mut settings = settings.clone();
        // A reply to a repair may be a list of the stretch's items, which a patch could not be told from.
        settings.patch_above = usize::MAX;
        let mut of_part = settings.clone();
        of_part
            .instructions
            .insert(0, prompt::parts::LIST.to_owned());
        Self {
            spec: PartSpec {
                contract: Arc::new(AnyList::of(item.schema())),
                settings: Arc::new(of_part),
                is_grounded: item.schema().has_grounded_value(),
            },
            settings: Arc::new(settings),
            item,
        }
    }

    /// Runs the loop on one element, with `stretch` as its document.
    async fn judge(&self, run: &Run, element: &Element, stretch: &Excerpt) -> Result<Item, Error> {
        let driver = &run.driver;
        let machine = start_on(stretch, &self.item, &self.settings).await?;
        let reply = Reply::new(&element.text);
        // With no row to read again, a repair could only invent one or repeat another.
        if element.seat.is_none() && !element.entry.is_sound {
            let machine = driver.step(machine, Input::StoredReply(reply)).await?;
            let abort = Abort::new(Status::Unverified, "no row is left for this item");
            let machine = driver
                .step(machine, Input::Abort(abort, Issues::new()))
                .await?;
            return listed(run, machine.conclude(), stretch).await;
        }
        let options = machine.read_options().for_building();
        let screen = |reply: &mut Reply| {
            let schema = self.item.schema();
            let has_item = narrow(&mut reply.text, &element.entry.json, schema, &options);
            let lost = || Issue::new(Code::Missing, "the repair has no item");
            has_item.then_some(()).ok_or_else(lost)
        };
        let machine = driver.step(machine, Input::Call(reply.into())).await?;
        let (machine, interruption) = run.converse(machine, &screen).await?;
        if let Some(interruption) = interruption {
            run.give_up(interruption);
        }
        listed(run, machine.conclude(), stretch).await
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
        if is_clean && run.driver.hooks.validators.is_empty() {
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
        let options = self.settings.build_options_for(&stretch.document);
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

impl PartTask for Items {
    type Content = Item;

    fn spec(&self) -> &PartSpec {
        &self.spec
    }

    async fn take(
        &self,
        run: &Run,
        reply: PartReply,
        output: &mut PartOutput<Item>,
    ) -> Result<Option<Abort>, Error> {
        let PartReply {
            excerpt,
            conclusion,
            ..
        } = reply;
        let mut at = excerpt.stretch.start;
        let (texts, options) = match conclusion {
            Conclusion {
                failure: None,
                record: Some(record),
                options,
                ..
            } => (record.items, options),
            failed => {
                let content = listed(run, failed, &excerpt).await?;
                let case = content.as_ref().err();
                let unread = case.map(|case| Abort::new(case.status, case.to_string()));
                let seat = None;
                output.found.push(Found { at, seat, content });
                return Ok(unread);
            }
        };
        let (item, shown) = (Arc::clone(&self.item), Arc::clone(&excerpt));
        let bytes = texts.iter().map(String::len).sum::<usize>() + excerpt.document.bytes();
        let mut all = offload(bytes, move || placed(texts, &*item, &shown, &options)).await?;
        all.retain(|one| !one.seat.as_ref().is_some_and(|it| output.tally.has(it)));

        for element in &all {
            let Some(content) = self.settle(run, &excerpt, element, &all).await? else {
                continue;
            };
            let seat = element.seat.clone().filter(|_| self.spec.is_grounded);
            if let Some(seat) = &seat {
                at = seat.anchor;
                output.tally.enter(seat);
                if element.entry.is_sound || content.is_ok() {
                    output.tally.learn(&Path::root(), seat.shape);
                }
            }
            output.found.push(Found { at, seat, content });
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
            warnings: reading.warnings.clone(),
        }
    }
}

/// The elements of a reply that are this excerpt's own.
fn placed(
    texts: Vec<String>,
    item: &dyn Contract,
    excerpt: &Excerpt,
    options: &ReadOptions,
) -> Vec<Element> {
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
        let before = (0..own).rev().take(MAX_BESIDE);
        lines.extend(before.take_while(|&line| follows(line + 1) && is_free(line)));
        let after = (own + 1..outline.lines.len()).take(MAX_BESIDE);
        lines.extend(after.take_while(|&line| follows(line) && is_free(line)));
    }
    lines.into_iter().collect()
}

/// The end of a conversation on `stretch` as an item. A case is stored first.
async fn listed(run: &Run, conclusion: Conclusion, stretch: &Excerpt) -> Result<Item, Error> {
    let record = conclusion.record.as_ref();
    let text = record.map(|record| record.text().to_owned());
    let outcome = run.driver.store(conclusion.into_outcome_with(text)).await?;
    Ok(outcome.into_result().map(|done| {
        let evidence = done.evidence.into_iter();
        Listed {
            value: done.value,
            span: None,
            evidence: evidence.map(|one| stretch.evidence(one)).collect(),
            mends: done.mends,
            unchecked: done.unchecked,
            warnings: done.warnings,
        }
    }))
}
