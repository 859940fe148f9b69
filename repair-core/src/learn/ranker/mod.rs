//! Learns from labels where each field's value stands, and how far to trust the model on it.
//!
//! A document is read as a `grid`, whose `figures` and `texts` are the `candidates`. Each is described by
//! its `context`. For each field, a softmax over that `table` gives a `ranking`, with weights from
//! `descent`. The best values and the model's answer make a `choice`, whose `signals` the `arbiter`
//! weighs. `fit` does all this for labels, without their `copies`.

mod arbiter;
mod candidates;
mod choice;
mod context;
mod copies;
mod descent;
mod field;
mod figures;
mod fit;
mod grid;
mod hash;
mod label;
mod ranking;
mod signals;
mod table;
mod texts;

use std::fmt;

use serde::{Deserialize, Serialize};

use self::arbiter::Arbiter;
pub(crate) use self::arbiter::Proposal;
use self::candidates::DocumentCandidates;
pub(crate) use self::choice::ModelAnswer;
use self::choice::RankedDocument;
pub(crate) use self::copies::without_copies;
use self::field::RankedField;
pub(crate) use self::fit::{CrossFit, TrainingSet};
use self::hash::ByHash;
use self::ranking::{ApprovedTexts, Ranking, in_order};
use crate::message::Document;
use crate::validate::{ErasedSchema, ReadOptions};

/// Weights are stored in thousandths.
const WEIGHT_UNIT: f32 = 1e-3;

/// What a trained gate has learned. It is part of the gate's stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ranker {
    fields: Vec<FieldRanker>,
    layouts: KnownLayouts,
    with_model: Arbiter,
    alone: Arbiter,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct FieldRanker {
    field: RankedField,
    approved: ApprovedTexts,
    /// By feature.
    #[serde(serialize_with = "in_order")]
    weights: ByHash<u32, i16>,
}

/// In order, the [marks of a layout](grid::Grid::layout) that several labelled documents have.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct KnownLayouts(Vec<u32>);

impl Ranker {
    /// The record that the ranker makes of the model's answer, or with none of the document alone.
    /// `options` hold the document's source.
    pub fn propose(
        &self,
        erased: &dyn ErasedSchema,
        document: &Document,
        options: &ReadOptions,
        answer: Option<&ModelAnswer>,
    ) -> Option<Proposal> {
        let kinds: Vec<_> = self.fields.iter().map(|it| it.field.kind).collect();
        let candidates = DocumentCandidates::new(document, options.indexed_source(), &kinds);
        let rankings = self.fields.iter().map(|it| {
            let weight = |feature| it.weights.get(&feature).map_or(0.0, |it| f32::from(*it));
            let list = candidates.of(it.field.kind);
            Ranking::new(&it.field, list, &it.approved, |feature| {
                weight(feature) * WEIGHT_UNIT
            })
        });
        let ranked = RankedDocument {
            erased,
            options,
            rankings: rankings.collect(),
            novelty: self.layouts.novelty(&candidates.layout),
            is_whole: candidates.is_whole,
        };
        Some(match answer {
            Some(answer) => self.with_model.propose(&ranked.choices_with(answer)?),
            None => self.alone.propose(&ranked.choices()),
        })
    }
}

/// It holds values of documents, which do not belong in a log.
impl fmt::Debug for Ranker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.fields.iter().map(|it| it.field.column());
        let mut debug = f.debug_struct("Ranker");
        debug.field("fields", &columns.collect::<Vec<_>>());
        debug.finish_non_exhaustive()
    }
}

impl KnownLayouts {
    fn new<'a>(layouts: impl Iterator<Item = &'a [u32]>) -> Self {
        let mut marks: Vec<_> = layouts.flatten().copied().collect();
        marks.sort_unstable();
        let shared = marks.chunk_by(|a, b| a == b).filter(|same| same.len() > 1);
        Self(shared.map(|same| same[0]).collect())
    }

    /// The share of these marks that are not known.
    #[expect(clippy::cast_precision_loss, reason = "a grid is bounded")]
    fn novelty(&self, layout: &[u32]) -> f64 {
        let known = layout
            .iter()
            .filter(|mark| self.0.binary_search(mark).is_ok());
        1.0 - known.count() as f64 / layout.len().max(1) as f64
    }
}
