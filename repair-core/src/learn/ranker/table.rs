//! The features of a document's candidates, and the softmax over them.
//!
//! Candidates that start at one term, or stand in one cell, share most of their features. So features
//! come in groups, a candidate is a list of groups, and each group is added up once.

use std::ops::Range;

use super::hash::ByHash;

/// The feature of "none of the candidates".
const NONE: u32 = 0;

/// The features of a candidate whose value was approved in no other document, in one, and in more.
const APPROVED: [u32; 3] = [1, 2, 3];

/// One feature among dozens would learn too slowly, and this one holds across layouts.
const APPROVED_SCALE: f32 = 3.0;

/// A candidate whose score is this far below the best has no chance worth working out.
const HOPELESS: f32 = 14.0;

pub(super) type GroupId = u32;

/// Lists of numbers, end to end.
#[derive(Default)]
struct Lists {
    items: Vec<u32>,
    ranges: Vec<Range<u32>>,
}

impl Lists {
    /// Makes a list of the items that were pushed since the last one, and gives its index.
    #[expect(clippy::cast_possible_truncation, reason = "a grid is bounded")]
    fn close(&mut self) -> u32 {
        let start = self.ranges.last().map_or(0, |last| last.end);
        self.ranges.push(start..self.items.len() as u32);
        self.ranges.len() as u32 - 1
    }

    fn get(&self, index: usize) -> &[u32] {
        let range = &self.ranges[index];
        &self.items[range.start as usize..range.end as usize]
    }

    /// For each list, the sum of `value` over its items.
    fn sums(&self, value: impl Fn(u32) -> f32) -> Vec<f32> {
        let sum = |index| self.get(index).iter().map(|&item| value(item)).sum();
        (0..self.ranges.len()).map(sum).collect()
    }
}

/// The features are hashes, or after [`Vocabulary::intern`] the positions of their weights.
#[derive(Default)]
pub(super) struct FeatureTable {
    groups: Lists,
    candidates: Lists,
}

/// The chance of each candidate, and that none is right. Together they make 1.
pub(super) struct Chances {
    pub candidates: Vec<f32>,
    pub none: f32,
}

impl FeatureTable {
    pub fn add_feature(&mut self, feature: u32) {
        self.groups.items.push(feature);
    }

    /// Makes a group of the features that were added since the last one.
    pub fn close_group(&mut self) -> GroupId {
        self.groups.close()
    }

    pub fn add_candidate(&mut self, groups: impl IntoIterator<Item = GroupId>) {
        self.candidates.items.extend(groups);
        self.candidates.close();
    }

    /// `approvals` has, for each candidate, in how many other documents its value was approved.
    pub fn chances(&self, approvals: &[u8], weight: impl Fn(u32) -> f32) -> Chances {
        let groups = self.groups.sums(&weight);
        let mut scores = self.candidates.sums(|group| groups[group as usize]);
        let approved = APPROVED.map(|feature| weight(feature) * APPROVED_SCALE);
        for (score, &count) in scores.iter_mut().zip(approvals) {
            *score += approved[level(count)];
        }
        let best = scores.iter().copied().fold(weight(NONE), f32::max);
        let none = (weight(NONE) - best).exp();
        let mut total = none;
        for score in &mut scores {
            let behind = best - *score;
            *score = if behind < HOPELESS {
                (-behind).exp()
            } else {
                0.0
            };
            total += *score;
        }
        for odds in &mut scores {
            *odds /= total;
        }
        Chances {
            candidates: scores,
            none: none / total,
        }
    }

    /// Spreads a gradient with respect to the scores over the features. A feature may come many times.
    pub fn backpropagate(&self, slopes: &Chances, approvals: &[u8], mut add: impl FnMut(u32, f32)) {
        const NEGLIGIBLE: f32 = 1e-3;

        add(NONE, slopes.none);
        let mut groups = vec![0.0; self.groups.ranges.len()];
        for (candidate, &slope) in slopes.candidates.iter().enumerate() {
            if slope.abs() < NEGLIGIBLE / 10.0 {
                continue;
            }
            if let Some(&count) = approvals.get(candidate) {
                add(APPROVED[level(count)], slope * APPROVED_SCALE);
            }
            for &group in self.candidates.get(candidate) {
                groups[group as usize] += slope;
            }
        }
        for (group, &slope) in groups.iter().enumerate() {
            if slope.abs() >= NEGLIGIBLE {
                for &feature in self.groups.get(group) {
                    add(feature, slope);
                }
            }
        }
    }
}

fn level(approvals: u8) -> usize {
    usize::from(approvals).min(APPROVED.len() - 1)
}

/// Numbers the features of all labelled documents, so that fitting looks weights up by position.
pub(super) struct Vocabulary {
    positions: ByHash<u32, u32>,
    /// By position.
    pub features: Vec<u32>,
}

impl Vocabulary {
    pub fn new() -> Self {
        let features = [&[NONE], &APPROVED[..]].concat();
        let positions = features.iter().map(|&it| (it, it)).collect();
        Self {
            positions,
            features,
        }
    }

    #[expect(clippy::cast_possible_truncation, reason = "features have 32 bits")]
    pub fn intern(&mut self, table: &mut FeatureTable) {
        for feature in &mut table.groups.items {
            *feature = *self.positions.entry(*feature).or_insert_with(|| {
                self.features.push(*feature);
                (self.features.len() - 1) as u32
            });
        }
        for lists in [&mut table.groups, &mut table.candidates] {
            lists.items.shrink_to_fit();
            lists.ranges.shrink_to_fit();
        }
    }
}
