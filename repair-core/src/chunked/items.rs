//! What is wanted of each part of a list: its items, each placed, and repaired by itself if it fails.

use std::any::Any;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::Listed;
use super::elements::{AnyList, is_prose, narrow};
use super::excerpt::Excerpt;
use super::parts::{Found, PartOutput, PartReply, PartSpec, PartTask};
use super::placing::{ListElement, Location, RowPlace, locate};
use super::run::{Run, start_on};
use crate::document::outline::{Cut, Outline};
use crate::driver::{Error, offload};
use crate::grounding::rows::RowPattern;
use crate::issue::{Code, Issue, Path};
use crate::json::{Comparable, Ordered};
use crate::message::{Reply, Stop};
use crate::prompt;
use crate::repair::accounting::has_grounded_list;
use crate::repair::{Abort, Case, Conclusion, Input, Settings, Status, Unchecked};
use crate::schema::Schema;
use crate::validate::{CheckVerdict, ErasedSchema, ReadOptions, Reading};

/// How many lines beside an item are shown for its repair, if they are no other item's.
const MAX_BESIDE: usize = 4;

/// An item, with the text from which its value is built.
pub(super) type Item = Result<Listed<String>, Box<Case<String>>>;

pub(super) struct Items {
    spec: PartSpec,
    item: Arc<dyn ErasedSchema>,
    /// Those of a conversation on one item.
    settings: Arc<Settings>,
    /// An item with rows of its own, as an invoice has, is judged as a record on its own lines.
    has_rows: bool,
}

/// One element of a reply.
struct ReplyElement {
    text: String,
    reading: Reading<()>,
    tree: Ordered,
    place: Option<RowPlace>,
}

/// An item's erased schema, with the faults that only the other rows of its list show. Each stands for as
/// long as the value that it is about.
struct AmongRows {
    item: Arc<dyn ErasedSchema>,
    faults: Vec<Issue>,
}

impl Items {
    pub fn new(settings: &Settings, item: Arc<dyn ErasedSchema>) -> Self {
        let mut settings = settings.clone();
        // A reply to a repair may be a list of the stretch's items, which a patch could not be told from.
        settings.patch_above = usize::MAX;
        let mut of_part = settings.clone();
        of_part
            .instructions
            .insert(0, prompt::parts::LIST.to_owned());
        let has_rows = has_grounded_list(item.schema());
        settings.is_whole_document = has_rows;
        Self {
            spec: PartSpec {
                erased: Arc::new(AnyList::of(item.schema())),
                settings: Arc::new(of_part),
                is_grounded: item.schema().has_grounded_value(),
            },
            settings: Arc::new(settings),
            item,
            has_rows,
        }
    }

    /// Runs the loop on one element, with `stretch` as its document.
    async fn judge(
        &self,
        run: &Run,
        element: &ReplyElement,
        stretch: &Excerpt,
    ) -> Result<Item, Error> {
        let erased: Arc<dyn ErasedSchema> = Arc::new(AmongRows {
            item: Arc::clone(&self.item),
            faults: element
                .place
                .iter()
                .flat_map(|it| it.faults.clone())
                .collect(),
        });
        let machine = start_on(stretch, &erased, &self.settings).await?;
        let options = machine.read_options().for_building();
        let earlier = element.tree.to_string();
        let screen = |reply: &mut Reply| {
            let has_item = narrow(&mut reply.text, &earlier, self.item.schema(), &options);
            let lost = || Issue::new(Code::Missing, "the repair has no item");
            has_item.then_some(()).ok_or_else(lost)
        };
        let reply = Reply::new(&element.text);
        let machine = run.driver.step(machine, Input::Call(reply.into())).await?;
        let (machine, interruption) = run.converse(machine, &screen).await?;
        if let Some(interruption) = interruption {
            run.give_up(interruption);
        }
        listed(run, machine.conclude(), stretch).await
    }

    /// Ends the item with this `text` as a case, without a repair.
    pub async fn reject(
        &self,
        run: &Run,
        text: &str,
        faults: Vec<Issue>,
        reason: &str,
        stretch: &Excerpt,
    ) -> Result<Item, Error> {
        let driver = &run.driver;
        let machine = start_on(stretch, &self.item, &self.settings).await?;
        let machine = driver
            .step(machine, Input::StoredReply(Reply::new(text)))
            .await?;
        let abort = Input::Abort(Abort::new(Status::Unverified, reason), faults.into());
        listed(run, driver.step(machine, abort).await?.conclude(), stretch).await
    }

    /// Writes the letter of a stretch that gave no item, from which a person can supply it.
    pub async fn report_missed(
        &self,
        run: &Run,
        reason: &str,
        stretch: &Excerpt,
    ) -> Result<(), Error> {
        let machine = start_on(stretch, &self.item, &self.settings).await?;
        let issues = Issue::new(Code::Missing, "must be read from these lines").into();
        let abort = Input::Abort(Abort::new(Status::RowsMissed, reason), issues);
        let machine = run.driver.step(machine, abort).await?;
        listed(run, machine.conclude(), stretch).await.map(drop)
    }

    /// An item's lines as a document, with those around them that may be its too. `taken` lines are not.
    pub fn stretch_of(
        &self,
        outline: &Arc<Outline>,
        place: &RowPlace,
        taken: &HashSet<usize>,
    ) -> Excerpt {
        let source = &outline.source;
        let own = place.row.lines(source);
        let mut lines = if self.has_rows {
            paragraphs_around(outline, &own, taken)
        } else {
            lines_beside(outline, place, &own, taken)
        };
        lines.extend(&own);
        let mut carried = place.row.shared_lines(source);
        carried.extend(outline.lines[source.line_at(place.row.anchor)].group_head);
        let mut stretch = Excerpt::with_carried(outline, &Vec::from_iter(lines), &carried);
        stretch.stretch = outline.span(&own);
        stretch
    }

    /// The element as an item, repaired if need be. `None` if its repair has made it one of the
    /// `others` that stands in its stretch. `taken` are the lines of all of them.
    async fn settle(
        &self,
        run: &Run,
        excerpt: &Excerpt,
        element: &ReplyElement,
        others: &[ReplyElement],
        taken: &HashSet<usize>,
    ) -> Result<Option<(Item, Option<RowPlace>)>, Error> {
        let reading = &element.reading;
        let faults = element
            .place
            .as_ref()
            .map_or(&[][..], |place| &place.faults);
        let is_clean = reading.issues.is_empty() && faults.is_empty();
        let has_null_check = reading
            .checks
            .iter()
            .any(|run| run.verdict == CheckVerdict::Null);
        let Some(place) = &element.place else {
            let has_source = !excerpt.outline.text().is_empty();
            let is_unfound = reading
                .issues
                .iter()
                .any(|issue| issue.code() == Code::Ungrounded);
            // With no row to read again, a repair could only invent one or repeat another.
            let item = if self.spec.is_grounded
                && has_source
                && (is_unfound || !reading.claims.is_empty())
            {
                self.reject(
                    run,
                    &element.text,
                    Vec::new(),
                    "no row is left for this item",
                    excerpt,
                )
                .await?
            } else if is_clean && run.driver.hooks.validators.is_empty() {
                Ok(element.as_given(excerpt))
            } else {
                self.judge(run, element, excerpt).await?
            };
            return Ok(Some((item, None)));
        };
        let as_given = || Some((Ok(element.as_given(excerpt)), Some(place.clone())));
        let has_validators = !run.driver.hooks.validators.is_empty();
        if is_clean && !has_null_check && !has_validators && !self.has_rows {
            return Ok(as_given());
        }
        let stretch = self.stretch_of(&excerpt.outline, place, taken);
        let mut item = match self.judge(run, element, &stretch).await? {
            Ok(item) if item.value == element.text && is_clean => return Ok(as_given()),
            Ok(item) => item,
            failed => return Ok(Some((failed, Some(place.clone())))),
        };
        item.span = Some(stretch.stretch.clone());

        let options = self
            .settings
            .read_options_for(&stretch.document)
            .without_validators();
        let blank = RowPattern::default();
        let texts = vec![item.value.clone()];
        let repaired = placed(texts, &*self.item, &stretch, &blank, &options)
            .own
            .pop();
        let is_repeat = |other: &ReplyElement| {
            let is_shown =
                |it: &RowPlace| stretch.shows(excerpt.outline.source.line_at(it.row.anchor));
            other.tree != element.tree
                && repaired.as_ref().is_some_and(|it| it.tree == other.tree)
                && other.place.as_ref().is_some_and(is_shown)
        };
        if others.iter().any(is_repeat) {
            return Ok(None);
        }
        let place = repaired
            .and_then(|it| it.place)
            .unwrap_or_else(|| place.clone());
        Ok(Some((Ok(item), Some(place))))
    }
}

impl ErasedSchema for AmongRows {
    fn schema(&self) -> &Arc<Schema> {
        self.item.schema()
    }

    fn read(&self, text: &str, options: &ReadOptions) -> Reading<()> {
        let mut reading = self.item.read(text, options);
        let tree = reading.json.as_deref().and_then(Ordered::parse);
        for fault in &self.faults {
            let value = tree.as_ref().and_then(|tree| tree.at(fault.path()));
            let has_issue = reading
                .issues
                .iter()
                .any(|issue| issue.path() == fault.path());
            let given = fault.received().and_then(Ordered::parse);
            if !has_issue
                && value.and_then(Comparable::of) == given.as_ref().and_then(Comparable::of)
            {
                reading.issues.push(fault.clone());
            }
        }
        reading
    }

    fn build_any(&self, text: &str, options: &ReadOptions) -> Option<Box<dyn Any>> {
        self.item.build_any(text, options)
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
            // Whether the part really has no item is for the question on its lines to show.
            failed if self.spec.is_grounded && is_answered_in_words(&failed) => {
                output.ledger.mark_unanswered(excerpt.own_lines());
                return Ok(None);
            }
            failed => {
                let content = listed(run, failed, &excerpt).await?;
                let case = content.as_ref().err();
                let unread = case.map(|case| Abort::new(case.status, case.to_string()));
                output.found.push(Found {
                    at,
                    place: None,
                    content,
                });
                return Ok(unread);
            }
        };
        let item = Arc::clone(&self.item);
        let shown = Arc::clone(&excerpt);
        let pattern = output.ledger.pattern(&Path::root()).clone();
        let bytes = texts.iter().map(String::len).sum::<usize>() + excerpt.document.bytes();
        let placing = move || placed(texts, &*item, &shown, &pattern, &options);
        let PlacedElements {
            own: mut all,
            lines_elsewhere,
        } = offload(bytes, placing).await?;
        output.ledger.mark_mentioned(lines_elsewhere);
        all.retain(|one| !one.place.as_ref().is_some_and(|it| output.ledger.has(it)));

        let source = &excerpt.outline.source;
        let places = all.iter().filter_map(|element| element.place.as_ref());
        let taken = places.flat_map(|place| place.row.lines(source)).collect();
        for element in &all {
            let Some((content, place)) = self.settle(run, &excerpt, element, &all, &taken).await?
            else {
                continue;
            };
            let is_grounded = self.spec.is_grounded;
            let place = place.filter(|_| is_grounded);
            // A repair changes the item, and a later reply may give it in either form.
            let is_known = place.as_ref().is_some_and(|it| output.ledger.has(it));
            if let Some(first) = element.place.as_ref().filter(|_| is_grounded) {
                output.ledger.remember(first);
            }
            if is_known {
                continue;
            }
            if let Some(place) = &place {
                at = place.row.anchor;
                output.ledger.enter(source, &Path::root(), place);
            }
            output.found.push(Found { at, place, content });
        }
        Ok(None)
    }
}

/// Whether the model finished its last reply, and that has no JSON even after feedback.
fn is_answered_in_words(conclusion: &Conclusion) -> bool {
    let last = conclusion.transcript.attempts().last();
    last.is_some_and(|last| last.reply.stop == Stop::Finished && is_prose(&last.reply.text))
}

impl ReplyElement {
    fn as_given(&self, excerpt: &Excerpt) -> Listed<String> {
        let reading = &self.reading;
        let outline = &excerpt.outline;
        let evidence = reading.evidence.iter().cloned();
        Listed {
            value: self.text.clone(),
            span: self
                .place
                .as_ref()
                .map(|it| outline.span(&it.row.lines(&outline.source))),
            evidence: match &self.place {
                Some(place) => place.evidence.clone(),
                None => evidence.map(|one| excerpt.evidence(one)).collect(),
            },
            mends: reading.mends.clone(),
            unchecked: Unchecked::among(&reading.checks),
            warnings: reading.warnings.clone(),
        }
    }
}

#[derive(Default)]
struct PlacedElements {
    /// The elements of a reply that are its excerpt's own.
    own: Vec<ReplyElement>,
    /// The lines of those that another part must give.
    lines_elsewhere: Vec<usize>,
}

fn placed(
    texts: Vec<String>,
    item: &dyn ErasedSchema,
    excerpt: &Excerpt,
    pattern: &RowPattern,
    options: &ReadOptions,
) -> PlacedElements {
    let read = |text: String| {
        let reading = item.read(&text, options);
        let tree = reading.json.as_deref().and_then(Ordered::parse);
        ReplyElement {
            text,
            reading,
            tree: tree.unwrap_or(Ordered::Null),
            place: None,
        }
    };
    let elements: Vec<_> = texts.into_iter().map(read).collect();
    let given = elements.iter().map(|element| ListElement {
        tree: &element.tree,
        path: Path::root(),
        claims: &element.reading.claims,
        issues: element.reading.issues.iter().collect(),
    });
    let locations = locate(
        excerpt,
        options.indexed_source(),
        pattern,
        &given.collect::<Vec<_>>(),
    );
    let mut placed = PlacedElements::default();
    for (element, location) in elements.into_iter().zip(locations) {
        match location {
            Location::At(place) => placed.own.push(ReplyElement {
                place: Some(*place),
                ..element
            }),
            Location::Unknown => placed.own.push(element),
            Location::Elsewhere(line) => placed.lines_elsewhere.push(line),
            Location::Surplus => {}
        }
    }
    placed
}

/// The few lines beside a row's `own` that may be the rest of it.
fn lines_beside(
    outline: &Outline,
    place: &RowPlace,
    own: &[usize],
    taken: &HashSet<usize>,
) -> BTreeSet<usize> {
    let is_in_table = outline
        .shape(outline.source.line_at(place.row.anchor))
        .is_table_row();
    let is_free = |line: usize| {
        let shape = outline.shape(line);
        let is_row = is_in_table && shape.is_table_row();
        !is_row && !shape.is_heading() && !taken.contains(&line)
    };
    let follows = |line: usize| outline.lines[line].cut < Cut::Items;
    let mut lines = BTreeSet::new();
    for &line in own {
        let before = (0..line).rev().take(MAX_BESIDE);
        lines.extend(before.take_while(|&line| follows(line + 1) && is_free(line)));
        let after = (line + 1..outline.lines.len()).take(MAX_BESIDE);
        lines.extend(after.take_while(|&line| follows(line) && is_free(line)));
    }
    lines
}

/// The free lines between an item's `own`, and on both sides up to the end of the paragraph.
fn paragraphs_around(outline: &Outline, own: &[usize], taken: &HashSet<usize>) -> BTreeSet<usize> {
    let (Some(&first), Some(&last)) = (own.first(), own.last()) else {
        return BTreeSet::new();
    };
    let is_free = |line: &usize| !taken.contains(line);
    let follows = |line: usize| outline.lines[line].cut < Cut::Paragraphs;
    let before = (0..first)
        .rev()
        .take_while(|line| follows(line + 1) && is_free(line));
    let after = (last + 1..outline.lines.len()).take_while(|line| follows(*line) && is_free(line));
    let between = (first..last).filter(is_free);
    before.chain(between).chain(after).collect()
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
