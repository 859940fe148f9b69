//! A field's values in one document, by where they stand. The model has no part in this.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

use super::candidates::CandidateList;
use super::field::RankedField;
use super::hash::{ByHash, short};
use super::table::Chances;
use crate::document::source::{Occurrence, Source};
use crate::json::Ordered;

/// The texts that a field has in the labels, by the short hash of their letters.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ApprovedTexts(#[serde(serialize_with = "in_order")] ByHash<u32, ApprovedText>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct ApprovedText {
    /// The most frequent one.
    spelling: String,
    count: u8,
}

impl ApprovedTexts {
    /// `labels` gives each label's key and text.
    pub fn new<'a>(labels: impl Iterator<Item = (u64, &'a str)>) -> Self {
        let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
        for (key, text) in labels {
            *counts
                .entry(short(key))
                .or_default()
                .entry(text)
                .or_default() += 1;
        }
        let texts = counts.into_iter().filter_map(|(key, spellings)| {
            let count = spellings
                .values()
                .sum::<usize>()
                .try_into()
                .unwrap_or(u8::MAX);
            let (spelling, _) = spellings.into_iter().max_by_key(|(_, count)| *count)?;
            let spelling = spelling.to_owned();
            Some((key, ApprovedText { spelling, count }))
        });
        Self(texts.collect())
    }

    /// For each candidate, in how many labels its value stands. `own` is the key of the document's
    /// own label, which must not count while the ranker is fitted to it.
    pub fn approvals(&self, list: &CandidateList, own: Option<u64>) -> Vec<u8> {
        let values = list.values.iter().filter(|_| !self.0.is_empty());
        let counts = values.map(|value| {
            let count = self.0.get(&short(value.key)).map_or(0, |it| it.count);
            count.saturating_sub(u8::from(own == Some(value.key)))
        });
        counts.collect()
    }
}

/// Writes a map by key, so that the same labels give the same file.
pub(super) fn in_order<V: Serialize, S: Serializer>(
    map: &ByHash<u32, V>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(map.iter().collect::<BTreeMap<_, _>>())
}

/// A value, with the chance of all its places together.
#[derive(Clone, Copy)]
pub(super) struct RankedValue {
    pub key: u64,
    pub chance: f64,
    /// The candidate at its likeliest place.
    candidate: usize,
}

pub(super) struct Ranking<'a> {
    pub field: &'a RankedField,
    list: &'a CandidateList,
    approved: &'a ApprovedTexts,
    /// Those that have any chance, the best first.
    pub values: Vec<RankedValue>,
    /// The chance that the right value is no candidate, or that there is none.
    pub none: f64,
}

impl<'a> Ranking<'a> {
    pub fn new(
        field: &'a RankedField,
        list: &'a CandidateList,
        approved: &'a ApprovedTexts,
        weight: impl Fn(u32) -> f32,
    ) -> Self {
        let Chances { candidates, none } =
            list.table.chances(&approved.approvals(list, None), weight);
        let mut by_key = ByHash::<u64, RankedValue>::default();
        for (candidate, &chance) in candidates.iter().enumerate().filter(|(_, it)| **it > 0.0) {
            let key = list.values[candidate].key;
            let value = by_key.entry(key).or_insert(RankedValue {
                key,
                chance: 0.0,
                candidate,
            });
            value.chance += f64::from(chance);
            if chance > candidates[value.candidate] {
                value.candidate = candidate;
            }
        }
        let mut values: Vec<_> = by_key.into_values().collect();
        values.sort_by(|a, b| (b.chance.total_cmp(&a.chance)).then(a.candidate.cmp(&b.candidate)));
        Self {
            field,
            list,
            approved,
            values,
            none: none.into(),
        }
    }

    /// The chance of the value with this key, or `None` if it is no candidate.
    pub fn chance_of(&self, key: u64) -> Option<f64> {
        let ranked = self.values.iter().find(|value| value.key == key);
        let is_listed = || self.list.values.iter().any(|value| value.key == key);
        ranked
            .map(|it| it.chance)
            .or_else(|| is_listed().then_some(0.0))
    }

    pub fn is_approved(&self, key: u64) -> bool {
        self.approved.0.contains_key(&short(key))
    }

    /// The value as a record holds it, and its place. A text that people have approved before is
    /// spelled their way, if grounding finds that spelling.
    pub fn read(&self, value: &RankedValue, source: &Source) -> (Ordered, Option<Occurrence>) {
        let (mut read, pieces) = self.list.read(value.candidate, source);
        if let Ordered::Text(text) = &mut read
            && let Some(ApprovedText { spelling, .. }) = self.approved.0.get(&short(value.key))
            && text != spelling
            && !source.find_text(spelling).is_empty()
        {
            text.clone_from(spelling);
        }
        (read, source.occurrence(&pieces))
    }
}
