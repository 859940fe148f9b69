//! Fits a ranker to labels, and cross-fits it: each label also gets a proposal from a ranker that was
//! fitted to the other folds, so that every label serves both to learn and to calibrate.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::arbiter::{Arbiter, Proposal};
use super::candidates::DocumentCandidates;
use super::choice::{Choices, ModelAnswer, RankedDocument};
use super::descent::{self, Lesson};
use super::field::{CandidateKind, RankedField, SchemaFields};
use super::hash::{TextHash, mix};
use super::label::{FieldLabel, mark_ranked, mark_unranked};
use super::ranking::{ApprovedTexts, Ranking};
use super::table::Vocabulary;
use super::{FieldRanker, KnownLayouts, Ranker, WEIGHT_UNIT};
use crate::issue::Path;
use crate::learn::labels::Labelled;
use crate::learn::matching::{Equality, ValueTree};
use crate::repair::Settings;
use crate::validate::ErasedSchema;

const FOLDS: usize = 10;

/// A field is ranked if at least one in so many of its labels is a candidate. A summary is not.
const PRINTED_ONE_IN: usize = 3;

/// Smaller weights, in their stored unit, are most of all and change next to nothing.
const MIN_WEIGHT: u16 = 5;

/// Labelled documents with their candidates.
pub(crate) struct TrainingSet {
    erased: Arc<dyn ErasedSchema>,
    settings: Arc<Settings>,
    equalities: BTreeMap<String, Equality>,
    fields: Vec<RankedField>,
    /// Each path that only a model can fill, with what it is.
    pub unfillable: Vec<(Path, &'static str)>,
    vocabulary: Vocabulary,
    pub documents: Vec<TrainingDocument>,
    /// The positions of the documents, shuffled. A file is often sorted by sender or by time.
    order: Vec<usize>,
}

pub(crate) struct TrainingDocument {
    pub labelled: Labelled,
    /// `None` until the model has been asked, and if it gave no record.
    pub answer: Option<ModelAnswer>,
    candidates: DocumentCandidates,
    /// By field.
    labels: Vec<Option<FieldLabel>>,
}

/// What a ranker that never saw a label makes of its document.
pub(crate) struct HeldOut {
    /// Its position among the documents.
    pub document: usize,
    pub with_model: Option<Proposal>,
    pub alone: Proposal,
}

pub(crate) struct CrossFit {
    pub held_out: Vec<HeldOut>,
    /// The arbiters of all folds together.
    with_model: Arbiter,
    alone: Arbiter,
}

struct HeldOutChoices {
    document: usize,
    fold: usize,
    with_model: Option<Choices>,
    alone: Choices,
}

/// One field's weights, by position in the vocabulary.
struct FittedField {
    approved: ApprovedTexts,
    weights: Vec<f32>,
}

impl TrainingSet {
    pub fn new(
        erased: Arc<dyn ErasedSchema>,
        settings: Arc<Settings>,
        equalities: BTreeMap<String, Equality>,
        labelled: Vec<Labelled>,
    ) -> Self {
        let SchemaFields { ranked, unfillable } = SchemaFields::of(erased.schema());
        let kinds: Vec<_> = ranked.iter().map(|field| field.kind).collect();
        let mut vocabulary = Vocabulary::new();
        let documents = labelled.into_iter().map(|labelled| {
            let options = settings.read_options_for(&labelled.document);
            let source = options.indexed_source();
            let mut candidates = DocumentCandidates::new(&labelled.document, source, &kinds);
            for list in &mut candidates.lists {
                vocabulary.intern(&mut list.table);
            }
            let tree = ValueTree::new(&labelled.record, erased.schema(), options.date_order);
            let label = |it: &RankedField| FieldLabel::of(it, &tree, candidates.of(it.kind));
            TrainingDocument {
                labels: ranked.iter().map(label).collect(),
                answer: None,
                candidates,
                labelled,
            }
        });
        let documents: Vec<_> = documents.collect();
        let mut order: Vec<_> = (0..documents.len()).collect();
        order.sort_by_cached_key(|&position| {
            let text = documents[position].labelled.document.text();
            mix(
                0,
                text.map_or(position as u64, |text| TextHash::of(&text).value),
            )
        });
        let mut set = Self {
            erased,
            settings,
            equalities,
            fields: ranked,
            unfillable,
            vocabulary,
            documents,
            order,
        };
        set.drop_unprinted_fields();
        set
    }

    /// The columns that have candidates.
    pub fn ranked_columns(&self) -> Vec<String> {
        self.fields.iter().map(RankedField::column).collect()
    }

    /// Cross-fits on `count` of the documents, drawn at random.
    pub fn cross_fit(&self, count: usize) -> CrossFit {
        let folds = FOLDS.min(count);
        let drawn = || self.order.iter().copied().take(count).enumerate();
        let mut choices = Vec::new();
        for fold in 0..folds {
            let others = drawn().filter(|(place, _)| place % folds != fold);
            let others: Vec<_> = others.map(|(_, it)| &self.documents[it]).collect();
            let (fields, layouts) = self.fit_places(&others);
            for (_, document) in drawn().filter(|(place, _)| place % folds == fold) {
                let (with_model, alone) =
                    self.choices(&self.documents[document], &fields, &layouts);
                choices.push(HeldOutChoices {
                    document,
                    fold,
                    with_model,
                    alone,
                });
            }
        }
        CrossFit::new(&choices, folds)
    }

    /// The ranker of all documents, given their cross-fit.
    #[expect(clippy::cast_possible_truncation, reason = "the cast saturates")]
    pub fn fit(&self, cross_fit: CrossFit) -> Ranker {
        let all: Vec<_> = self.order.iter().map(|it| &self.documents[*it]).collect();
        let (fitted, layouts) = self.fit_places(&all);
        let fields = self.fields.iter().zip(fitted).map(|(field, fitted)| {
            let weights = fitted
                .weights
                .iter()
                .map(|it| (it / WEIGHT_UNIT).round() as i16);
            let weights = self.vocabulary.features.iter().copied().zip(weights);
            FieldRanker {
                field: field.clone(),
                approved: fitted.approved,
                weights: weights
                    .filter(|(_, it)| it.unsigned_abs() >= MIN_WEIGHT)
                    .collect(),
            }
        });
        Ranker {
            fields: fields.collect(),
            layouts,
            with_model: cross_fit.with_model,
            alone: cross_fit.alone,
        }
    }

    fn drop_unprinted_fields(&mut self) {
        for index in (0..self.fields.len()).rev() {
            let labels = || {
                self.documents
                    .iter()
                    .filter_map(|it| it.labels[index].as_ref())
            };
            let values = labels().filter(|label| label.key.is_some()).count();
            let printed = labels().filter(|label| !label.right.is_empty()).count();
            let what = if labels().next().is_none() {
                "in no label"
            } else if printed * PRINTED_ONE_IN < values {
                "seldom printed as it is labelled"
            } else {
                continue;
            };
            self.unfillable
                .push((self.fields.remove(index).path(), what));
            for document in &mut self.documents {
                document.labels.remove(index);
            }
        }
    }

    /// Learns where each field's value stands in these documents, and what their layouts are.
    fn fit_places(&self, documents: &[&TrainingDocument]) -> (Vec<FittedField>, KnownLayouts) {
        let fields = self.fields.iter().enumerate().map(|(index, field)| {
            let labelled = || {
                documents
                    .iter()
                    .filter_map(|it| Some((*it, it.labels[index].as_ref()?)))
            };
            let texts = labelled().filter(|_| field.kind == CandidateKind::Text);
            let texts = texts.filter_map(|(_, label)| label.key.zip(label.json.as_str()));
            let approved = ApprovedTexts::new(texts);
            let lessons = labelled().map(|(document, label)| {
                let list = document.candidates.of(field.kind);
                Lesson {
                    table: &list.table,
                    approvals: approved.approvals(list, label.key),
                    right: &label.right,
                }
            });
            let weights =
                descent::fit(&lessons.collect::<Vec<_>>(), self.vocabulary.features.len());
            FittedField { approved, weights }
        });
        let layouts = documents.iter().map(|it| &*it.candidates.layout);
        (fields.collect(), KnownLayouts::new(layouts))
    }

    /// A document's choices with the model's answer and without, with the right alternatives marked.
    fn choices(
        &self,
        document: &TrainingDocument,
        fitted: &[FittedField],
        layouts: &KnownLayouts,
    ) -> (Option<Choices>, Choices) {
        let TrainingDocument {
            labelled,
            answer,
            candidates,
            labels,
        } = document;
        let options = self.settings.read_options_for(&labelled.document);
        let rankings = self.fields.iter().zip(fitted).map(|(field, fitted)| {
            let weight = |feature| fitted.weights[feature as usize];
            Ranking::new(field, candidates.of(field.kind), &fitted.approved, weight)
        });
        let ranked = RankedDocument {
            erased: &*self.erased,
            options: &options,
            rankings: rankings.collect(),
            novelty: layouts.novelty(&candidates.layout),
            is_whole: candidates.is_whole,
        };
        let with_model = answer.as_ref().and_then(|answer| {
            let mut choices = ranked.choices_with(answer)?;
            let record: Value = serde_json::from_str(&answer.finished_json).ok()?;
            let [label, record] = [&labelled.record, &record]
                .map(|json| ValueTree::new(json, self.erased.schema(), options.date_order));
            mark_ranked(&mut choices, &self.fields, labels, &self.equalities);
            mark_unranked(&mut choices, &label, &record, &self.equalities);
            Some(choices)
        });
        let mut alone = ranked.choices();
        mark_ranked(&mut alone, &self.fields, labels, &self.equalities);
        (with_model, alone)
    }
}

impl CrossFit {
    /// The arbiters learn from held-out choices, since a ranker is too sure of the labels that it was
    /// fitted to. They are cross-fitted in turn.
    fn new(choices: &[HeldOutChoices], folds: usize) -> Self {
        let answered = || choices.iter().filter_map(|it| it.with_model.as_ref());
        let mut cross_fit = Self {
            held_out: Vec::new(),
            with_model: Arbiter::fit(answered()),
            alone: Arbiter::fit(choices.iter().map(|it| &it.alone)),
        };
        for fold in 0..folds {
            let (own, others): (Vec<_>, Vec<_>) = choices.iter().partition(|it| it.fold == fold);
            let alone = Arbiter::fit(others.iter().map(|it| &it.alone));
            let mut with_model =
                Arbiter::fit(others.iter().filter_map(|it| it.with_model.as_ref()));
            with_model.level_with(&cross_fit.with_model, answered());
            cross_fit.held_out.extend(own.iter().map(|it| HeldOut {
                document: it.document,
                with_model: it.with_model.as_ref().map(|it| with_model.propose(it)),
                alone: alone.propose(&it.alone),
            }));
        }
        cross_fit
    }
}
