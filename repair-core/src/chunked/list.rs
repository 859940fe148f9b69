//! One list's way from a document to a listing. Only the last steps know the item's type.

use std::sync::Arc;

use super::items::Items;
use super::parts::{PartTask, Parts};
use super::run::Run;
use super::window::Window;
use super::{Listed, Listing, Missed, outline_of};
use crate::document::outline::Outline;
use crate::driver::{Driver, Error, offload, trace};
use crate::message::Document;
use crate::repair::{Case, Transcript};
use crate::schema::Schema;
use crate::validate::{Contract, Extractable, ReadOptions};

/// A higher cap than this gives no longer parts, since models lose their place in them.
const MAX_REPLY_TOKENS: usize = 32 << 10;
const MIN_REPLY_TOKENS: usize = 512;
/// For a key, its value and the blanks of indented JSON.
const TOKENS_PER_FIELD: usize = 11;

pub(crate) struct List {
    parts: Parts<Items>,
    item: Arc<dyn Contract>,
    run: Arc<Run>,
    outline: Arc<Outline>,
    transcript: Transcript,
    options: ReadOptions,
    failed: Vec<(usize, Case<String>)>,
    unbuilt: Vec<Missed>,
    is_checked: bool,
}

impl List {
    pub async fn start(
        driver: &Driver,
        item: Arc<dyn Contract>,
        document: Document,
    ) -> Result<Self, Error> {
        let run = Run::new(driver, Vec::new());
        let task = Items::new(&run.driver.settings, Arc::clone(&item));
        let spec = task.spec();
        let schema = spec.contract.schema();
        let document = driver.within_limit(document, schema)?;
        let transcript = Transcript::new(schema, document.clone(), &spec.settings);

        let window = Window::ask(driver, &transcript).await;
        let max_tokens = spec.settings.max_tokens as usize;
        let reply_tokens = max_tokens
            .clamp(MIN_REPLY_TOKENS, MAX_REPLY_TOKENS)
            .min(window.list_reply_tokens());

        let options = driver.settings.build_options_for(&document);
        let is_checked = spec.is_grounded && document.source().is_some();
        let outline = Arc::new(offload(document.bytes(), || outline_of(document)).await?);
        let size = part_size(&outline, schema, reply_tokens);
        let mut parts = Parts::new(task, &run, &outline, size, trace::extraction(&transcript));
        parts.tally.expects_rows = is_checked;
        Ok(Self {
            failed: Vec::new(),
            unbuilt: Vec::new(),
            parts,
            item,
            run,
            outline,
            transcript,
            options,
            is_checked,
        })
    }

    /// The valid items of the next part, each after the byte that puts it in order.
    pub async fn next(&mut self) -> Result<Option<Vec<(usize, Listed<String>)>>, Error> {
        let found = match self.parts.next().await {
            Ok(Some(found)) => found,
            Ok(None) if self.run.has_answered() => return Ok(None),
            Ok(None) => {
                let first = self.run.take_errors().into_iter().next();
                return first.map_or(Ok(None), |error| Err(self.with_transcript(error)));
            }
            Err(error) => return Err(self.with_transcript(error)),
        };
        let mut items = Vec::with_capacity(found.len());
        for find in found {
            match find.content {
                Ok(mut item) => {
                    for evidence in &mut item.evidence {
                        self.outline.words.add_boxes(evidence);
                    }
                    self.is_checked &= find.seat.is_some();
                    items.push((find.at, item));
                }
                Err(case) => self.failed.push((find.at, *case)),
            }
        }
        Ok(Some(items))
    }

    fn with_transcript(&mut self, error: Error) -> Error {
        self.transcript.add_parts(self.run.take_transcripts());
        error.with_transcript(self.transcript.clone())
    }

    pub fn build<T: Extractable>(&mut self, item: Listed<String>) -> Option<Listed<T>> {
        let Some(value) = self.item.build(&item.value, &self.options) else {
            self.unbuilt.push(Missed {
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
            let start = first.map_or(self.outline.text.len(), |line| line.span.start);
            Missed {
                span: start..start,
                reason: unread.to_string(),
            }
        });
        Listing {
            items,
            failed: self.failed.into_iter().map(typed).collect(),
            missed: [
                self.parts.tally.missed(&self.outline),
                self.unbuilt,
                unread.collect(),
            ]
            .concat(),
            errors: self.run.take_errors(),
            transcript: self.transcript,
            is_checked: self.is_checked,
        }
    }
}

/// The bytes of a part whose reply should fit into so many tokens: one for each, or fewer where the
/// rows are shorter than the items that they give.
fn part_size(outline: &Outline, list: &Schema, tokens: usize) -> usize {
    let rows = outline.lines.iter().filter(|it| it.shape.is_table_row());
    let bytes_per_row = outline.text.len().div_ceil(rows.count().max(1));
    let tokens_per_item = list.outermost_keys().count().max(1) * TOKENS_PER_FIELD;
    tokens.min((tokens / tokens_per_item).saturating_mul(bytes_per_row.max(1)))
}
