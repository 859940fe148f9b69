//! Settles each choice of a record by what the labels showed of its column.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::choice::{Alternative, Choice, Choices};
use super::signals::{Observation, SignalWeights};
use crate::issue::{Candidate, Confidence, Evidence, Path, Replacement, Score};
use crate::json::Ordered;

/// How many next best values a doubted field gets.
const NEXT_BEST: usize = 3;

/// The score of a value in a column that no labelled document had.
const UNSEEN: f64 = 0.5;

/// By column. It has `None` for one that the labels leave out, which is then not scored.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Arbiter(BTreeMap<String, Option<ColumnWeights>>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct ColumnWeights {
    weights: SignalWeights,
    /// Whether overruling the model mended more of the labels than it spoilt. A model that was never
    /// seen to err is never overruled.
    may_overrule: bool,
}

/// The record that a trained gate would give, before it is judged.
pub(crate) struct Proposal {
    pub json: String,
    /// Each value that the ranker put in, and where it stands.
    pub replaced: Vec<Replacement>,
    pub evidence: Vec<Evidence>,
    /// Whether each of those was chosen by its place alone, and so not to make a check hold.
    pub is_by_place: bool,
    /// At the root is the product of the others.
    pub scores: Confidence,
    /// The same for the model's own values.
    pub answer_scores: Confidence,
    /// For each field, what it could be besides the model's value.
    pub candidates: Vec<Candidate>,
}

impl Arbiter {
    pub fn fit<'a>(records: impl Iterator<Item = &'a Choices>) -> Self {
        let fitted = by_column(records).into_iter();
        Self(
            fitted
                .map(|(column, all)| (column.to_owned(), ColumnWeights::fit(&all)))
                .collect(),
        )
    }

    /// Gives each column that has no candidates the level that it has under `whole`.
    ///
    /// Such a column's score is little more than the model's record on it. That is best in the very
    /// fold that holds its errors out, which would sort the errors to the top. A level that all folds
    /// share tells nothing about any one label.
    pub fn level_with<'a>(&mut self, whole: &Self, records: impl Iterator<Item = &'a Choices>) {
        for (column, choices) in by_column(records) {
            if let (Some(Some(own)), Some(Some(whole))) =
                (self.0.get_mut(column), whole.0.get(column))
                && choices.iter().all(|it| it.alternatives.is_empty())
            {
                let answers = choices.iter().map(|it| (&it.signals[0], &it.signals[1]));
                own.weights
                    .level_with(&whole.weights, &answers.collect::<Vec<_>>());
            }
        }
    }

    pub fn propose(&self, choices: &Choices) -> Proposal {
        let mut record = choices.record.clone();
        let (mut replaced, mut evidence, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        let (mut scores, mut answer_scores) = (Vec::new(), Vec::new());
        let mut is_by_place = true;
        for choice in &choices.all {
            let path = &choice.path;
            let column = match self.0.get(&choice.column) {
                Some(Some(column)) => column,
                Some(None) => continue,
                None => {
                    scores.push((path, UNSEEN));
                    answer_scores.push((path, UNSEEN));
                    continue;
                }
            };
            let chances = column.weights.chances(&choice.signals);
            let picked = if choices.has_answer {
                let may_overrule = column.may_overrule && choices.is_whole;
                Some(
                    challenger(choice, &chances)
                        .filter(|_| may_overrule)
                        .unwrap_or(0),
                )
            } else {
                likeliest(&chances[..choice.alternatives.len()]).filter(|_| choices.is_whole)
            };
            scores.push((path, picked.map_or(0.0, |picked| chances[picked])));
            answer_scores.push((path, chances[0]));
            candidates.extend(next_best(choice, &chances));

            let is_own = |picked: &usize| !choices.has_answer || *picked > 0;
            let Some(picked) = picked.filter(is_own) else {
                continue;
            };
            let Alternative { value, place, .. } = &choice.alternatives[picked];
            is_by_place &= choice.alternatives[picked].is_first_by_place;
            if let Some(place) = place {
                let span = place.start..place.end;
                replaced.push(Replacement {
                    path: path.clone(),
                    before: record.at(path).map(json).unwrap_or_default(),
                    after: json(value),
                    span: Some(span.clone()),
                });
                evidence.push(Evidence::at(
                    path.clone(),
                    span,
                    place.pieces.to_vec(),
                    place.page,
                ));
            }
            record.put(path, value.clone());
        }
        Proposal {
            json: record.to_string(),
            scores: confidence(&scores),
            answer_scores: confidence(&answer_scores),
            replaced,
            evidence,
            is_by_place,
            candidates,
        }
    }
}

impl ColumnWeights {
    /// `None` if no label says which is right.
    fn fit(choices: &[&Choice]) -> Option<Self> {
        let labelled = || choices.iter().filter_map(|it| Some((*it, it.right?)));
        let observations: Vec<Observation<'_>> = labelled()
            .map(|(choice, right)| (&*choice.signals, right))
            .collect();
        if observations.is_empty() {
            return None;
        }
        let weights = SignalWeights::fit(&observations);
        let gains = labelled().filter_map(|(choice, right)| {
            let challenger = challenger(choice, &weights.chances(&choice.signals))?;
            Some(i64::from(right == challenger) - i64::from(right == 0))
        });
        Some(Self {
            may_overrule: gains.sum::<i64>() > 0,
            weights,
        })
    }
}

fn by_column<'a>(records: impl Iterator<Item = &'a Choices>) -> BTreeMap<&'a str, Vec<&'a Choice>> {
    let mut columns = BTreeMap::<_, Vec<_>>::new();
    for choice in records.flat_map(|record| &record.all) {
        columns.entry(&*choice.column).or_default().push(choice);
    }
    columns
}

/// The printed value that is likelier than the model's and than every other, if there is one.
fn challenger(choice: &Choice, chances: &[f64]) -> Option<usize> {
    let best = likeliest(chances)?;
    choice.alternatives.get(best)?.place.as_ref().map(|_| best)
}

/// Of equals, the first.
fn likeliest(chances: &[f64]) -> Option<usize> {
    (0..chances.len()).min_by(|a, b| chances[*b].total_cmp(&chances[*a]))
}

fn next_best(choice: &Choice, chances: &[f64]) -> Vec<Candidate> {
    let alternatives = choice.alternatives.iter().zip(chances);
    let printed = alternatives.filter_map(|(Alternative { value, place, .. }, chance)| {
        let place = place.as_ref()?;
        Some(Candidate {
            path: choice.path.clone(),
            value: json(value),
            span: Some(place.start..place.end),
            score: Score::from(*chance),
        })
    });
    let mut candidates: Vec<_> = printed.collect();
    candidates.sort_by(|a, b| b.score.get().total_cmp(&a.score.get()));
    candidates.truncate(NEXT_BEST);
    candidates
}

/// The scores, with their product at the root.
fn confidence(scores: &[(&Path, f64)]) -> Confidence {
    let product = scores.iter().map(|(_, score)| score).product();
    let values = scores.iter().filter(|(path, _)| !path.is_root());
    let values = values.map(|(path, score)| ((*path).clone(), *score));
    let all = [(Path::root(), product)].into_iter().chain(values);
    Confidence(
        all.map(|(path, score)| (path, Some(Score::from(score).get())))
            .collect(),
    )
}

fn json(value: &Ordered) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}
