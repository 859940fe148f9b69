//! Scores a finished record from its transcript.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

use super::tokens::AlignedTokens;
use super::value_spans::ValueSpans;
use crate::issue::{Confidence, Path, Score};
use crate::learn::matching::{Matcher, ValueTree};
use crate::message::Stop;
use crate::repair::{Attempt, Transcript};
use crate::validate::{ErasedSchema, ReadOptions};

/// What scores are made from.
pub(crate) struct Scorer<'a> {
    pub transcript: &'a Transcript,
    pub options: &'a ReadOptions,
    pub erased: &'a dyn ErasedSchema,
    pub uses_tokens: bool,
    /// How many other answers were asked for. The transcript has those that came.
    pub samples: u32,
}

type ScoresByPath = HashMap<Path, Option<f64>>;

impl Scorer<'_> {
    /// The product of the likelihood and the agreement, or the one of them that there is.
    pub fn score(&self, record: &Value) -> Confidence {
        let record = self.tree(record);
        let likelihood = self.likelihood(&record);
        let agreement = self.agreement(&record);
        let mut scores = BTreeMap::new();
        for (path, share) in agreement.iter().flatten() {
            scores.insert(path.clone(), *share);
        }
        for leaf in record.leaves() {
            let factors = [&likelihood, &agreement].into_iter().flatten();
            let factors = factors.map(|scores| scores.get(&leaf.path).copied().flatten());
            let product = factors.reduce(|product, factor| Some(product? * factor?));
            scores.insert(leaf.path.clone(), product.flatten());
        }
        let rounded = |score: f64| Score::from(score).get();
        let scores = scores.into_iter();
        Confidence(scores.map(|(path, it)| (path, it.map(rounded))).collect())
    }

    /// Each value's lowest likelihood in any attempt. In a repair the model copies its own answer, and
    /// so seems sure of it.
    fn likelihood(&self, record: &ValueTree<'_>) -> Option<ScoresByPath> {
        let attempts = self.transcript.attempts();
        let tokens: Vec<_> = attempts
            .iter()
            .map(|it| AlignedTokens::of(&it.reply))
            .collect();
        if !self.uses_tokens || tokens.iter().all(Option::is_none) {
            return None;
        }
        let mut scores = ScoresByPath::new();
        for (attempt, tokens) in attempts.iter().zip(&tokens) {
            let record_json = attempt.record.as_deref();
            let Some(answer) = record_json.and_then(|it| serde_json::from_str(it).ok()) else {
                continue;
            };
            let answer = self.tree(&answer);
            let likelihood = self.of_attempt(attempt, &answer, tokens.as_ref());
            for (in_answer, in_record) in shared(&answer, record) {
                if let Some(&score) = likelihood.get(in_answer) {
                    let lowest = scores.entry(in_record.clone()).or_insert(score);
                    *lowest = lowest.zip(score).map(|(a, b)| a.min(b));
                }
            }
        }
        Some(scores)
    }

    /// The likelihood of each value that this reply wrote. A patch writes only some.
    fn of_attempt(
        &self,
        attempt: &Attempt,
        answer: &ValueTree<'_>,
        tokens: Option<&AlignedTokens>,
    ) -> ScoresByPath {
        let is_asked = |path: &&Path| {
            attempt.patched.is_empty() || attempt.patched.iter().any(|to| path.starts_with(to))
        };
        let paths = answer.leaves().into_iter().map(|leaf| &leaf.path);
        let paths: Vec<_> = paths.filter(is_asked).collect();
        let text = &attempt.reply.text;
        let written = ValueSpans::find(text, self.options.syntax(), &paths).unwrap_or_default();
        let scores = paths.into_iter().filter_map(|path| {
            let spans = written.spans(path).iter();
            let scores = spans.map(|span| tokens?.lowest(text, span.clone()));
            Some((path.clone(), scores.reduce(|a, b| Some(a?.min(b?)))?))
        });
        scores.collect()
    }

    /// The share of all answers, the record's own included, that give each value. An answer that
    /// failed or cannot be read counts as disagreeing.
    fn agreement(&self, record: &ValueTree<'_>) -> Option<ScoresByPath> {
        if self.samples == 0 {
            return None;
        }
        let replies = self.transcript.samples().iter();
        let finished = replies.filter(|reply| reply.stop == Stop::Finished);
        let answers: Vec<_> = finished.filter_map(|it| self.read(&it.text)).collect();
        if answers.is_empty() {
            return None;
        }
        let leaves: HashSet<_> = record.leaves().iter().map(|leaf| &leaf.path).collect();
        let mut dissent = HashMap::<Path, u32>::new();
        for answer in &answers {
            let answer = self.tree(answer);
            let pairs = Matcher::of_readings().pairs(&answer, record);
            let faults = pairs.iter().filter(|pair| pair.verdict.is_fault());
            let disputed = faults.flat_map(|pair| match pair.value {
                Some(value) => value.leaves().iter().map(|leaf| &leaf.path).collect(),
                None => vec![pair.at],
            });
            for path in disputed.collect::<BTreeSet<_>>() {
                *dissent.entry(path.clone()).or_default() += 1;
            }
        }
        let received = u32::try_from(answers.len()).ok()?;
        let paths = leaves.into_iter().chain(dissent.keys());
        let shares = paths.map(|path| {
            let agreeing = received - dissent.get(path).copied().unwrap_or(0);
            let share = f64::from(agreeing + 1) / (f64::from(self.samples) + 1.0);
            (path.clone(), Some(share))
        });
        Some(shares.collect())
    }

    /// The record in a reply, with its mends made.
    fn read(&self, text: &str) -> Option<Value> {
        serde_json::from_str(&self.erased.read(text, self.options).json?).ok()
    }

    fn tree<'a>(&self, json: &'a Value) -> ValueTree<'a> {
        ValueTree::new(json, self.transcript.schema(), self.options.date_order)
    }
}

/// The values that are the same in both, as their path in the answer and their path in the record.
fn shared<'t>(answer: &'t ValueTree<'t>, record: &'t ValueTree<'t>) -> Vec<(&'t Path, &'t Path)> {
    let pairs = Matcher::of_readings().pairs(answer, record).into_iter();
    let same = pairs.filter(|pair| !pair.verdict.is_fault());
    same.filter_map(|pair| Some((&pair.reference?.path, &pair.value?.path)))
        .collect()
}
