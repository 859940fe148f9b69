//! One list's way from a document to a listing. Only the last steps know the item's type.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::sync::Arc;

use super::audit::ListAudit;
use super::excerpt::Excerpt;
use super::items::Items;
use super::parts::{PartTask, Parts};
use super::placing::RowPlace;
use super::run::Run;
use super::window::Window;
use super::{Listed, Listing, outline_of};
use crate::document::outline::Outline;
use crate::driver::{Driver, Error, offload, trace};
use crate::grounding::rows::{PlacedRow, RowPattern, Scope, Table};
use crate::issue::{Issue, Path};
use crate::message::Document;
use crate::repair::accounting::item_kinds;
use crate::repair::{Case, Missed, Transcript};
use crate::validate::{ErasedSchema, Extractable, ReadOptions};

/// Up to so many missed lines are named one by one, each in a letter that a person can turn into an
/// item. Of more, those that follow each other are named together.
const MAX_SINGLE_LINES: usize = 200;

pub(crate) struct List {
    parts: Parts<Items>,
    item: Arc<dyn ErasedSchema>,
    run: Arc<Run>,
    outline: Arc<Outline>,
    transcript: Transcript,
    options: ReadOptions,
    failed: Vec<(usize, Case<String>)>,
    /// The place of each item that is valid so far, with its text.
    rows: Vec<(RowPlace, String)>,
    /// Where the items stand that were handed out, and that the last look has faulted.
    withdrawn: HashSet<usize>,
    audit: ListAudit,
    missed: Vec<Missed>,
    can_account: bool,
    are_all_placed: bool,
}

impl List {
    pub async fn start(
        driver: &Driver,
        item: Arc<dyn ErasedSchema>,
        document: Document,
    ) -> Result<Self, Error> {
        let run = Run::new(driver, Vec::new());
        let task = Items::new(&run.driver.settings, Arc::clone(&item));
        let spec = task.spec();
        let schema = spec.erased.schema();
        let document = driver.within_limit(document, schema)?;
        let transcript = Transcript::new(schema, document.clone(), &spec.settings);

        let window = Window::ask(driver, &transcript).await;
        let options = driver.settings.build_options_for(&document);
        let can_account = spec.is_grounded && document.source().is_some();
        let outline = Arc::new(offload(document.bytes(), || outline_of(document)).await?);
        let rows = outline
            .lines
            .iter()
            .filter(|line| line.shape.is_table_row())
            .count();
        let fields = schema.outermost_keys().count();
        let size =
            window.list_part_bytes(spec.settings.max_tokens, outline.text().len(), rows, fields);
        let kinds = item_kinds(&item.schema().cursor(), false).unwrap_or_default();
        let pattern = RowPattern::new(Scope::WholeList, kinds);
        let parts = Parts::new(
            task,
            &run,
            &outline,
            pattern,
            size,
            trace::extraction(&transcript),
        );
        Ok(Self {
            parts,
            item,
            run,
            outline,
            transcript,
            options,
            failed: Vec::new(),
            rows: Vec::new(),
            withdrawn: HashSet::new(),
            audit: ListAudit::default(),
            missed: Vec::new(),
            can_account,
            are_all_placed: true,
        })
    }

    /// The valid items of the next part, each after the byte that puts it in order.
    pub async fn next(&mut self) -> Result<Option<Vec<(usize, Listed<String>)>>, Error> {
        let next = self.next_part().await;
        next.map_err(|error| self.with_transcript(error))
    }

    async fn next_part(&mut self) -> Result<Option<Vec<(usize, Listed<String>)>>, Error> {
        let found = loop {
            if let Some(found) = self.parts.next().await? {
                break found;
            }
            if !self.run.has_answered()
                && let Some(error) = self.run.take_errors().into_iter().next()
            {
                return Err(error);
            }
            let table = self.table();
            if !self.ask_about_lines(&table).await {
                self.withdraw_faulty_rows(&table).await?;
                self.report_missed().await?;
                return Ok(None);
            }
        };
        let mut items = Vec::with_capacity(found.len());
        for find in found {
            match find.content {
                Ok(mut item) => {
                    for evidence in &mut item.evidence {
                        self.outline.words.add_boxes(evidence);
                    }
                    self.are_all_placed &= find.place.is_some();
                    self.rows
                        .extend(find.place.map(|place| (place, item.value.clone())));
                    items.push((find.at, item));
                }
                Err(case) => self.failed.push((find.at, *case)),
            }
        }
        Ok(Some(items))
    }

    /// The valid items as one list, in which each has the index that it has in `rows`.
    fn table(&self) -> Table {
        let rows = self.rows.iter().enumerate().map(|(index, (place, _))| {
            let mut row = PlacedRow {
                path: Path::root().index(index),
                ..place.row.clone()
            };
            for value in &mut row.values {
                value.path = row.path.join(&value.path);
            }
            row
        });
        Table {
            rows: rows.collect(),
        }
    }

    /// Asks about the doubtful lines. True if some hold an item, and are now to be read again.
    async fn ask_about_lines(&mut self, table: &Table) -> bool {
        if !self.can_account {
            return false;
        }
        let source = &self.outline.source;
        self.parts.ledger.add_totals(source, &Path::root(), table);
        let unused = self.parts.ledger.doubtful_lines(&self.outline);
        self.audit
            .ask(&self.run, source, table, unused, &mut self.transcript)
            .await;
        let lines: Vec<_> = self.audit.items.iter().map(|it| it.line).collect();
        self.parts.read_again(&lines)
    }

    /// Makes a case of each item whose lines hold none, or that only rows of other parts show to have
    /// the wrong column or sign.
    async fn withdraw_faulty_rows(&mut self, table: &Table) -> Result<(), Error> {
        let source = &self.outline.source;
        let mut faults = BTreeMap::<usize, Vec<Issue>>::new();
        let denied = mem::take(&mut self.audit.denied);
        let compared = table
            .faults(source)
            .into_iter()
            .map(|it| (it.path.clone(), it.issue(source)));
        for (path, issue) in denied.into_iter().chain(compared) {
            if let Some((index, within)) = path.split_first_index() {
                faults.entry(index).or_default().push(issue.at(within));
            }
        }
        for (index, issues) in faults {
            let (place, text) = &self.rows[index];
            let task = self.parts.task();
            let stretch = task.stretch_of(&self.outline, place, &HashSet::new());
            let item = task.reject(&self.run, text, issues, "", &stretch).await?;
            self.withdrawn.insert(place.row.anchor);
            self.failed
                .extend(item.err().map(|case| (place.row.anchor, *case)));
        }
        Ok(())
    }

    /// Names what was missed, and writes a letter for each stretch that has none yet.
    async fn report_missed(&mut self) -> Result<(), Error> {
        let outline = &self.outline;
        let items = self
            .audit
            .items
            .iter()
            .map(|it| (it.line, Missed::item(&outline.source, it)));
        let mut lines: Vec<_> = items.chain(mem::take(&mut self.audit.unanswered)).collect();
        lines.sort_by_key(|(_, missed)| missed.span.start);
        let is_many = lines.len() > MAX_SINGLE_LINES;
        let mut stretches = Vec::new();
        for run in lines.chunk_by(|(_, a), (_, b)| {
            is_many && a.reason == b.reason && self.is_free_between(a, b)
        }) {
            let (first, last) = (&run[0], &run[run.len() - 1]);
            let missed = Missed {
                span: first.1.span.start..last.1.span.end,
                reason: first.1.reason.clone(),
            };
            stretches.push(((first.0..=last.0).collect::<Vec<_>>(), missed));
        }
        for (lines, reason) in self.parts.ledger.unread_runs() {
            let missed = Missed {
                span: outline.span(&lines),
                reason: reason.to_owned(),
            };
            stretches.push((lines, missed));
        }
        stretches.sort_by_key(|(_, missed)| missed.span.start);

        let cases = self
            .failed
            .iter()
            .filter_map(|(_, case)| case.transcript.stretch());
        let has_letter: HashSet<_> = cases.collect();
        for (lines, missed) in stretches {
            if self.run.driver.store.is_some() && !has_letter.contains(&missed.span) {
                let mut stretch = Excerpt::new(outline, &lines, true);
                stretch.stretch = missed.span.clone();
                self.parts
                    .task()
                    .report_missed(&self.run, &missed.reason, &stretch)
                    .await?;
            }
            self.missed.push(missed);
        }
        Ok(())
    }

    fn is_free_between(&self, first: &Missed, second: &Missed) -> bool {
        let line_at = |missed: &Missed| self.outline.source.line_at(missed.span.start);
        self.parts
            .ledger
            .is_uncovered(line_at(first) + 1..line_at(second))
    }

    /// Whether the item that was handed out after this byte has turned out not to be valid.
    pub fn is_withdrawn(&self, at: usize) -> bool {
        self.withdrawn.contains(&at)
    }

    fn with_transcript(&mut self, error: Error) -> Error {
        self.transcript.add_parts(self.run.take_transcripts());
        error.with_transcript(self.transcript.clone())
    }

    pub fn build<T: Extractable>(&mut self, item: Listed<String>) -> Option<Listed<T>> {
        let Some(value) = self.item.build(&item.value, &self.options) else {
            self.missed.push(Missed {
                span: item.span.unwrap_or_default(),
                reason: "a conversion refused a value that it had accepted before".to_owned(),
            });
            return None;
        };
        Some(Listed {
            value,
            span: item.span,
            evidence: item.evidence,
            mends: item.mends,
            unchecked: item.unchecked,
            warnings: item.warnings,
        })
    }

    pub fn finish<T: Extractable>(mut self, items: Vec<Listed<T>>) -> Listing<T> {
        self.transcript.add_parts(self.run.take_transcripts());
        self.failed.sort_by_key(|(at, _)| *at);
        let typed =
            |(_, case): (_, Case<String>)| case.map(|text| self.item.build(&text, &self.options));
        let unread = self.outline.document.unread().map(|unread| {
            // What is unread has no text, so it stands where its page begins.
            let mut lines = self.outline.lines.iter();
            let first = lines.find(|line| line.page + 1 >= unread.page);
            let start = first.map_or(self.outline.text().len(), |line| line.span.start);
            Missed {
                span: start..start,
                reason: unread.to_string(),
            }
        });
        Listing {
            items,
            failed: self.failed.into_iter().map(typed).collect(),
            missed: self.missed.into_iter().chain(unread).collect(),
            passed_over: self.audit.passed_over,
            errors: self.run.take_errors(),
            transcript: self.transcript,
            is_checked: self.can_account && self.are_all_placed,
        }
    }
}
