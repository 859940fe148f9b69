//! For each value of a record, what it could be, and the signals of each alternative.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::field::{CandidateKind, letters};
use super::ranking::Ranking;
use super::signals::{Signal, Signals};
use crate::document::source::{Occurrence, Source};
use crate::issue::{Code, Confidence, Issues, Path};
use crate::json::{Comparable, Ordered};
use crate::learn::matching::ValueTree;
use crate::repair::Conclusion;
use crate::validate::{ErasedSchema, ReadOptions};

/// How many of the ranker's values are weighed against the model's.
const SHORTLIST: usize = 4;

/// A value with a smaller chance is not worth a reading of the record, to see which rules it breaks.
const WORTH_READING: f64 = 0.02;

/// Added to each chance that the ranker gives, since it is never as sure as it may seem.
const MIN_CHANCE: f64 = 1e-3;

/// The column of the choice that asks whether the record lacks a row or a key.
pub(super) const COMPLETENESS: &str = "";

/// The record that the loop ended with.
pub(crate) struct ModelAnswer {
    json: Arc<String>,
    /// With its computed fields.
    pub finished_json: Arc<String>,
    issues: Issues,
    confidence: Confidence,
}

impl ModelAnswer {
    pub fn of(conclusion: &Conclusion) -> Option<Self> {
        let record = conclusion.record.as_ref()?;
        Some(Self {
            json: Arc::clone(&record.json),
            finished_json: Arc::clone(record.finished_json()),
            issues: record.issues.clone(),
            confidence: conclusion.confidence.clone(),
        })
    }
}

/// One value that a field could have.
pub(super) struct Alternative {
    pub value: Ordered,
    pub key: Option<u64>,
    /// Where the ranker found it.
    pub place: Option<Occurrence>,
    /// Whether it is the ranker's choice by its place alone, with no look at the rules.
    pub is_first_by_place: bool,
}

/// What one value of a record could be.
pub(super) struct Choice {
    pub path: Path,
    pub column: String,
    /// The model's answer comes first, if there is one.
    pub alternatives: Vec<Alternative>,
    /// Those of each alternative, and last those of "some other value".
    pub signals: Vec<Signals>,
    /// In training, the position of the signals of the right one, if the label says.
    pub right: Option<usize>,
}

/// The choices of one record.
pub(super) struct Choices {
    /// The model's record, or else the ranker's best values.
    pub record: Ordered,
    pub has_answer: bool,
    /// Whether the ranker has read the whole document. Otherwise it only scores.
    pub is_whole: bool,
    pub all: Vec<Choice>,
}

/// A document with the ranking of each field.
pub(super) struct RankedDocument<'a> {
    pub erased: &'a dyn ErasedSchema,
    /// They hold the source.
    pub options: &'a ReadOptions,
    pub rankings: Vec<Ranking<'a>>,
    /// The share of its layout that the labelled documents do not have.
    pub novelty: f64,
    pub is_whole: bool,
}

/// A record into which alternatives are put, one at a time.
struct Draft<'a> {
    record: &'a Ordered,
    issues: &'a Issues,
}

/// The model's value for a ranked field.
struct GivenValue {
    value: Ordered,
    key: Option<u64>,
    likelihood: Option<f64>,
}

impl RankedDocument<'_> {
    /// The choices with no model.
    pub fn choices(&self) -> Choices {
        let mut record = Ordered::object::<String>([]);
        for ranking in &self.rankings {
            let is_likely = |chance| !ranking.field.is_nullable || chance > ranking.none;
            let best = ranking.values.first().filter(|it| is_likely(it.chance));
            let best = best
                .zip(self.source())
                .map(|(it, source)| ranking.read(it, source).0);
            ranking
                .field
                .fill(&mut record, best.unwrap_or(Ordered::Null));
        }
        let draft = Draft {
            record: &record,
            issues: &self.issues_of(&record),
        };
        let all = self.rankings.iter().map(|it| self.ranked(it, &draft, None));
        Choices {
            all: all.collect(),
            has_answer: false,
            is_whole: self.is_whole,
            record,
        }
    }

    /// The choices between the model's values and the ranker's.
    pub fn choices_with(&self, answer: &ModelAnswer) -> Option<Choices> {
        let record = Ordered::parse(&answer.json)?;
        let json: Value = serde_json::from_str(&answer.json).ok()?;
        let tree = ValueTree::new(&json, self.erased.schema(), self.options.date_order);
        let mut leaves = tree.leaves();
        let likelihoods: HashMap<_, _> = answer.confidence.iter().collect();
        let likelihood = |path: &Path| likelihoods.get(path).copied().flatten();
        let draft = Draft {
            record: &record,
            issues: &answer.issues,
        };
        let mut all = Vec::new();
        for ranking in &self.rankings {
            let path = ranking.field.path();
            let leaf = ranking.field.among(&leaves);
            let is_left_out = record.at(&path).is_none()
                && matches!(record.at(path.parent()), Some(Ordered::Object(_)));
            if leaf.is_some_and(|leaf| leaf.path == path) || (leaf.is_none() && is_left_out) {
                let given = GivenValue {
                    value: record.at(&path).cloned().unwrap_or(Ordered::Null),
                    key: leaf.and_then(|leaf| ranking.field.key(leaf)),
                    likelihood: likelihood(&path),
                };
                all.push(self.ranked(ranking, &draft, Some(&given)));
                leaves.retain(|leaf| leaf.path != path);
            }
        }
        for leaf in &leaves {
            let value = record.at(&leaf.path).unwrap_or(&Ordered::Null);
            let is_printed = |source: &Source| !source.find_value(value).is_empty();
            let signals = answer_signals(likelihood(&leaf.path))
                .with(Signal::Null, leaf.is_blank())
                .with(Signal::Unlisted, !self.source().is_some_and(is_printed));
            all.push(self.unranked(&leaf.path, &leaf.column, signals));
        }
        if leaves.iter().any(|leaf| leaf.path.element().is_some()) {
            // Agreement gives a list a score of its own if another answer has more rows.
            let lists = leaves.iter().map(|leaf| leaf.path.outside_lists());
            let lowest = lists.filter_map(likelihood).reduce(f64::min);
            all.push(self.unranked(&Path::root(), COMPLETENESS, answer_signals(lowest)));
        }
        Some(Choices {
            record,
            has_answer: true,
            is_whole: self.is_whole,
            all,
        })
    }

    fn ranked(
        &self,
        ranking: &Ranking<'_>,
        draft: &Draft<'_>,
        given: Option<&GivenValue>,
    ) -> Choice {
        let (field, path) = (ranking.field, ranking.field.path());
        let of_value = |key: Option<u64>, issues: &Issues, signals: Signals| {
            signals
                .with(Signal::Null, key.is_none())
                .with(
                    Signal::Approved,
                    key.is_some_and(|key| ranking.is_approved(key)),
                )
                .with(Signal::FailedChecks, failed_checks(issues))
        };
        // Each alternative with the ranker's chance for it, and its other signals.
        let mut listed = Vec::new();
        if let Some(GivenValue {
            value,
            key,
            likelihood,
        }) = given
        {
            let chance = key.and_then(|key| ranking.chance_of(key));
            let signals = of_value(*key, draft.issues, answer_signals(*likelihood))
                .with(Signal::Unlisted, key.is_some() && chance.is_none())
                .with(Signal::Faulty, breaks_rule(draft.issues, &path));
            let answer = Alternative::unplaced(value.clone(), *key);
            listed.push((answer, chance.unwrap_or(ranking.none), signals));
        }
        if field.is_nullable && given.is_none_or(|given| given.key.is_some()) {
            let signals = of_value(None, &Issues::new(), Signals::default());
            listed.push((
                Alternative::unplaced(Ordered::Null, None),
                ranking.none,
                signals,
            ));
        }
        let mut ruled_out = 0.0;
        for (ranked, source) in ranking
            .values
            .iter()
            .take(SHORTLIST)
            .zip(self.source().into_iter().cycle())
        {
            let (value, place) = ranking.read(ranked, source);
            let Some(signals) = given.map_or(Some(Signals::default()), |given| {
                given.relation(field.kind, ranked.key, &value)
            }) else {
                continue;
            };
            let is_new = draft.record.at(&path) != Some(&value);
            let issues = match (is_new, ranked.chance >= WORTH_READING) {
                (false, _) => draft.issues.clone(),
                (true, false) => draft
                    .issues
                    .iter()
                    .filter(|it| it.code() == Code::CrossField)
                    .cloned()
                    .collect(),
                (true, true) => {
                    let mut record = draft.record.clone();
                    field.fill(&mut record, value.clone());
                    self.issues_of(&record)
                }
            };
            let key = Some(ranked.key);
            if !breaks_rule(&issues, &path) {
                let signals = of_value(key, &issues, signals);
                let alternative = Alternative {
                    is_first_by_place: ranked.key == ranking.values[0].key,
                    value,
                    key,
                    place,
                };
                listed.push((alternative, ranked.chance, signals));
            } else if given.is_none_or(|given| given.key != key) {
                ruled_out += ranked.chance;
            }
        }

        let rank = |chance: f64| (chance / (1.0 - ruled_out).max(0.05) + MIN_CHANCE).ln();
        let unlisted = ranking.values.iter().skip(SHORTLIST).map(|it| it.chance);
        let other = self
            .other()
            .with(Signal::Rank, rank(ranking.none + unlisted.sum::<f64>()));
        let signals = listed
            .iter()
            .map(|(_, chance, it)| it.with(Signal::Rank, rank(*chance)));
        Choice {
            signals: signals.chain([other]).collect(),
            alternatives: listed.into_iter().map(|(it, ..)| it).collect(),
            column: field.column(),
            right: None,
            path,
        }
    }

    /// The choice of a value that has no candidates: it is the model's, or some other.
    fn unranked(&self, path: &Path, column: &str, answer: Signals) -> Choice {
        Choice {
            path: path.clone(),
            column: column.to_owned(),
            alternatives: Vec::new(),
            signals: vec![answer, self.other()],
            right: None,
        }
    }

    fn other(&self) -> Signals {
        let signals = Signals::default().with(Signal::Other, true);
        // Every document has some lines of its own, so a little novelty says next to nothing.
        signals.with(Signal::Novelty, self.novelty.powi(2))
    }

    fn source(&self) -> Option<&Source> {
        self.options.indexed_source()
    }

    fn issues_of(&self, record: &Ordered) -> Issues {
        let options = self.options.clone().without_validators();
        self.erased.read(&record.to_string(), &options).issues
    }
}

impl Alternative {
    fn unplaced(value: Ordered, key: Option<u64>) -> Self {
        Self {
            value,
            key,
            place: None,
            is_first_by_place: false,
        }
    }
}

impl GivenValue {
    /// How a candidate's value stands to this one. `None` if they are the same.
    fn relation(&self, kind: CandidateKind, key: u64, value: &Ordered) -> Option<Signals> {
        let (signals, has_same_key) = (Signals::default(), self.key == Some(key));
        let (CandidateKind::Text, Ordered::Text(own), Ordered::Text(other)) =
            (kind, &self.value, value)
        else {
            return (!has_same_key).then_some(signals);
        };
        if has_same_key {
            let differs = Comparable::text(own) != Comparable::text(other);
            return differs.then(|| signals.with(Signal::RespellsAnswer, true));
        }
        let (own, other) = (letters(own), letters(other));
        let signals = signals.with(Signal::HoldsAnswer, !own.is_empty() && other.contains(&own));
        Some(signals.with(Signal::InAnswer, own.contains(&other)))
    }
}

fn answer_signals(likelihood: Option<f64>) -> Signals {
    let signals = Signals::default().with(Signal::Answer, true);
    signals.with(Signal::Likelihood, likelihood.unwrap_or(0.5).max(0.01).ln())
}

/// Whether the value at `path` is at fault by itself. A check may fail for another value's sake.
fn breaks_rule(issues: &Issues, path: &Path) -> bool {
    let mut own = issues.iter().filter(|issue| issue.path() == path);
    own.any(|issue| issue.class().is_retryable() && issue.code() != Code::CrossField)
}

fn failed_checks(issues: &Issues) -> u8 {
    let failed = issues
        .iter()
        .filter(|issue| issue.code() == Code::CrossField);
    failed.take(2).map(|_| 1).sum()
}
