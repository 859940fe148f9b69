//! What a trained gate would do with the labelled documents, each under a ranker that never saw it.
//! The threshold, and every figure of a training, come from this.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::statistics::real;
use super::threshold::{self, ScoredSample, ThresholdCut};
use super::{Coverage, CurvePoint, Error, FieldAccuracy, Rate, TrainOptions};
use crate::driver::Driver;
use crate::extractor::ranking::{judge, overrule};
use crate::issue::Score;
use crate::learn::matching::{Matcher, ValueTree};
use crate::learn::ranker::{CrossFit, Proposal, TrainingSet};
use crate::repair::{Conclusion, Failure};
use crate::schema::Schema;
use crate::validate::ErasedSchema;

/// By their own scores, the records that skip the model may use this share of the error that is allowed.
/// The rest is the margin that the proof of the bound needs.
const SKIP_SHARE: f64 = 0.8;

/// How the model's loop ended for one document.
pub(super) struct LoopEnding {
    pub failure: Option<Failure>,
    pub calls: usize,
}

pub(super) struct Rehearsal {
    documents: Vec<RehearsedDocument>,
    max_error: f64,
    /// If the model may be skipped, the lowest score of the ranker alone at which it is.
    pub skip_threshold: Option<f64>,
    cuts: Vec<ThresholdCut>,
    /// The gate's, if any is shown to hold the error.
    cut: Option<ThresholdCut>,
}

struct RehearsedDocument {
    model: GradedRecord,
    ranker: GradedRecord,
    both: GradedRecord,
    calls: usize,
}

#[derive(Clone)]
struct GradedRecord {
    /// For each labelled value, its column and whether the record has it right.
    marks: Vec<(String, bool)>,
    /// `None` if it could pass no gate.
    score: Option<f64>,
}

impl Rehearsal {
    pub async fn new(
        driver: &Driver,
        erased: &Arc<dyn ErasedSchema>,
        options: &TrainOptions,
        set: &TrainingSet,
        endings: &[LoopEnding],
        cross_fit: &CrossFit,
    ) -> Self {
        let mut documents = Vec::new();
        for held_out in &cross_fit.held_out {
            let (own, ending) = (
                &set.documents[held_out.document],
                &endings[held_out.document],
            );
            let (document, failure) = (&own.labelled.document, ending.failure.as_ref());
            let order = driver.settings.build_options_for(document).date_order;
            let label = ValueTree::new(&own.labelled.record, erased.schema(), order);
            // A label that says nothing of the record does not make it right.
            if label.json.is_object() && label.is_blank() {
                continue;
            }
            let grade = |json: &str, score| {
                let json: Value = serde_json::from_str(json).unwrap_or_default();
                let record = ValueTree::new(&json, erased.schema(), order);
                let pairs =
                    Matcher::of_labels(&options.evaluation.equalities).pairs(&label, &record);
                let marks = pairs.iter().filter_map(|pair| {
                    let place = pair.value.filter(|it| !it.is_blank()).or(pair.reference)?;
                    Some((place.column.clone(), !pair.verdict.is_fault()))
                });
                let marks = marks.collect();
                GradedRecord { marks, score }
            };
            let grade_valid = |judged: Option<Conclusion>, proposal: &Proposal| {
                Some(grade(
                    judged?.transcript.record()?,
                    proposal.scores.lowest(),
                ))
            };

            let model = grade(own.answer.as_ref().map_or("", |it| &it.finished_json), None);
            let both = match &held_out.with_model {
                Some(proposal) if proposal.replaced.is_empty() => Some(GradedRecord {
                    score: proposal.scores.lowest().filter(|_| failure.is_none()),
                    ..model.clone()
                }),
                Some(proposal) => grade_valid(
                    overrule(driver, erased, document, failure, proposal).await,
                    proposal,
                ),
                None => None,
            };
            let (alone, mut ranker) = (&held_out.alone, None);
            if options.skips_model {
                ranker = grade_valid(judge(driver, erased, document, alone, false).await, alone);
            }
            documents.push(RehearsedDocument {
                ranker: ranker.unwrap_or_else(|| grade(&alone.json, None)),
                both: both.unwrap_or_else(|| model.clone()),
                calls: ending.calls,
                model,
            });
        }
        let skip_threshold = options
            .skips_model
            .then(|| skip_threshold(&documents, options.max_error));
        let cuts = cuts(&documents, skip_threshold, options.max_error);
        Self {
            cut: best_cut(&cuts, options.max_error),
            max_error: options.max_error,
            documents,
            skip_threshold,
            cuts,
        }
    }

    pub fn threshold(&self) -> Result<f64, Error> {
        let (max_error, labels) = (self.max_error, self.documents.len());
        if let Some(cut) = self.cut {
            return Ok(cut.threshold);
        }
        let all = self.cuts.last().map_or(Rate::new(0, 0), |cut| cut.wrong);
        let found = format!(
            "of {labels} labelled documents, {} end valid, and {} of those are wrong",
            all.total, all.count
        );
        Err(match self.more_labels() {
            Some(more) => Error::new(format!(
                "too few labels to show an error of at most {max_error}: {found}. Label about {more} \
                 more, or allow more error"
            ))
            .needing(threshold::needed_at_this_rate(all, max_error)),
            None => Error::new(format!(
                "no threshold is shown to hold an error of {max_error}: {found}, and the scores do not \
                 tell which. Allow more error, label many more documents, or use a better model"
            )),
        })
    }

    pub fn more_labels(&self) -> Option<usize> {
        let more = || threshold::more_samples(&self.cuts, self.documents.len(), self.max_error);
        self.cut.is_none().then(more)?
    }

    pub fn coverages(&self) -> Vec<Coverage> {
        self.cuts
            .iter()
            .map(|cut| self.coverage(cut.wrong))
            .collect()
    }

    pub fn curve_point(&self) -> CurvePoint {
        CurvePoint {
            labels: self.documents.len(),
            right: self.wholly_right(|it| &it.both),
            coverage: self.coverage(self.cut.map_or(Rate::new(0, 0), |cut| cut.wrong)),
        }
    }

    /// The documents that pass with no call, and the calls that they would have cost.
    pub fn savings(&self) -> (Rate, Rate) {
        let lowest = self
            .skip_threshold
            .zip(self.cut)
            .map(|(it, cut)| it.max(cut.threshold));
        let skipped = || {
            self.documents
                .iter()
                .filter(|it| it.without_model(lowest).is_some())
        };
        let calls = self.documents.iter().map(|it| it.calls).sum();
        (
            Rate::new(skipped().count(), self.documents.len()),
            Rate::new(skipped().map(|it| it.calls).sum(), calls),
        )
    }

    /// That of each column, and that of whole records.
    pub fn accuracy(
        &self,
        schema: &Schema,
        ranked: &[String],
    ) -> (Vec<FieldAccuracy>, FieldAccuracy) {
        let mut columns = BTreeMap::<&String, [Rate; 3]>::new();
        for document in &self.documents {
            let records = [&document.model, &document.ranker, &document.both];
            for (who, record) in records.into_iter().enumerate() {
                for (column, is_right) in &record.marks {
                    let rate = &mut columns.entry(column).or_insert([Rate::new(0, 0); 3])[who];
                    *rate = Rate::new(rate.count + usize::from(*is_right), rate.total + 1);
                }
            }
        }
        let fields = columns
            .into_iter()
            .map(|(column, [model, ranker, both])| FieldAccuracy {
                column: column.clone(),
                ranker: ranked.contains(column).then_some(ranker),
                model,
                both,
            });
        let mut fields: Vec<_> = fields.collect();
        fields.sort_by_cached_key(|field| position(schema, &field.column));
        let is_all_ranked = fields.iter().all(|field| field.ranker.is_some());
        let records = FieldAccuracy {
            column: "record".to_owned(),
            model: self.wholly_right(|it| &it.model),
            ranker: is_all_ranked.then(|| self.wholly_right(|it| &it.ranker)),
            both: self.wholly_right(|it| &it.both),
        };
        (fields, records)
    }

    fn wholly_right(&self, whose: fn(&RehearsedDocument) -> &GradedRecord) -> Rate {
        let right = self.documents.iter().filter(|it| !whose(it).is_wrong());
        Rate::new(right.count(), self.documents.len())
    }

    fn coverage(&self, wrong: Rate) -> Coverage {
        let passed = Rate::new(wrong.total, self.documents.len());
        Coverage { passed, wrong }
    }
}

impl RehearsedDocument {
    /// The ranker's own record, if its score is enough to skip the model.
    fn without_model(&self, skip_threshold: Option<f64>) -> Option<ScoredSample> {
        let lowest = skip_threshold?;
        self.ranker.sample().filter(|it| it.score >= lowest)
    }
}

impl GradedRecord {
    fn is_wrong(&self) -> bool {
        self.marks.iter().any(|(_, is_right)| !is_right)
    }

    fn sample(&self) -> Option<ScoredSample> {
        Some(ScoredSample {
            score: self.score?,
            is_wrong: self.is_wrong(),
        })
    }
}

/// It is set by the scores alone, with no look at which records are wrong. So it is no second test,
/// and the one threshold that is tested covers the records with a call and without.
fn skip_threshold(documents: &[RehearsedDocument], max_error: f64) -> f64 {
    let allowed = max_error * SKIP_SHARE;
    let mut scores: Vec<_> = documents.iter().filter_map(|it| it.ranker.score).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    let mut expected_errors = 0.0;
    let affordable = scores
        .into_iter()
        .zip(1_usize..)
        .take_while(|(score, count)| {
            expected_errors += 1.0 - score;
            expected_errors <= allowed * real(*count)
        });
    affordable
        .map(|(score, _)| score)
        .fold(Score::from(1.0 - allowed).get(), f64::min)
}

/// What each threshold lets through, the strictest first. A document may pass with the model's help
/// under a strict one, and with the ranker's own record under a laxer one.
fn cuts(
    documents: &[RehearsedDocument],
    skip_threshold: Option<f64>,
    max_error: f64,
) -> Vec<ThresholdCut> {
    // Each score at which a record comes in, with the record that it takes the place of.
    let mut entries = Vec::new();
    for document in documents {
        let alone = document.without_model(skip_threshold);
        let is_earlier = |both: &ScoredSample| alone.is_none_or(|alone| both.score > alone.score);
        let both = document.both.sample().filter(is_earlier);
        entries.extend(both.map(|both| (both.score, Some(both), None)));
        entries.extend(alone.map(|alone| (alone.score, Some(alone), both)));
    }
    // Labels that all score 0.99 are no reason to refuse 0.98, so this score is tested as well.
    let sure_enough = Score::from(1.0 - max_error).get();
    if entries.iter().any(|(score, ..)| *score > sure_enough) {
        entries.push((sure_enough, None, None));
    }
    entries.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
    let mut wrong = Rate::new(0, 0);
    let ties = entries.chunk_by(|(a, ..), (b, ..)| a.total_cmp(b).is_eq());
    let cuts = ties.map(|ties| {
        let faults = |it: &Option<ScoredSample>| usize::from(it.is_some_and(|it| it.is_wrong));
        for (_, comes, goes) in ties {
            wrong.total = wrong.total + usize::from(comes.is_some()) - usize::from(goes.is_some());
            wrong.count = wrong.count + faults(comes) - faults(goes);
        }
        let threshold = ties[0].0;
        ThresholdCut { threshold, wrong }
    });
    cuts.collect()
}

/// The laxest of the cuts that hold the error. But records whose own scores say that they are more
/// likely wrong than right are let in only if they hold the error by themselves.
fn best_cut(cuts: &[ThresholdCut], max_error: f64) -> Option<ThresholdCut> {
    let margin = |cut: &ThresholdCut| real(cut.wrong.total) * max_error - real(cut.wrong.count);
    threshold::certified(cuts, max_error).reduce(|best, laxer| {
        if laxer.threshold >= 0.5 || margin(&laxer) >= margin(&best) {
            laxer
        } else {
            best
        }
    })
}

/// Sorts columns in the order of the schema.
fn position(schema: &Schema, column: &str) -> Vec<Option<usize>> {
    let mut cursor = schema.cursor();
    let positions = column.split('.').map(|key| {
        if cursor.is_list() {
            cursor = cursor.element(0);
        }
        let position = cursor.keys().iter().position(|it| *it == key);
        cursor = cursor.field(key);
        position
    });
    positions.collect()
}
