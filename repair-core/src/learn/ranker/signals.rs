//! What speaks for or against each value that a field could have, and the regression that weighs it.
//!
//! The weights start from what is plausible, and the labels move them as far as they bear out. That
//! is where a model earns trust, or loses it.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

/// A gate stores weights in this order.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    /// The logarithm of the chance that the ranker gives it.
    Rank,
    /// It stands for every value that is not listed.
    Other,
    Null,
    /// A label has this text.
    Approved,
    /// How many of the type's checks fail with it.
    FailedChecks,
    /// For [`Other`](Self::Other): how unlike the labelled documents this one is.
    Novelty,
    /// The model gave it.
    Answer,
    /// The model gave it, and it is no candidate.
    Unlisted,
    /// The model gave it, and it breaks a rule.
    Faulty,
    /// The logarithm of the model's own score for it, from log-probabilities or agreement.
    Likelihood,
    /// The model's text is a part of it.
    HoldsAnswer,
    /// It is a part of the model's text.
    InAnswer,
    /// It is the model's text as the document spells it.
    RespellsAnswer,
}

const COUNT: usize = Signal::RespellsAnswer as usize + 1;

type Vector = [f64; COUNT];

/// Each weight's value with no labels, and how firmly it is held there.
const PRIORS: [(f64, f64); COUNT] = {
    let mut priors = [(0.0, 0.4); COUNT];
    priors[Signal::Rank as usize] = (1.0, 2.0);
    priors[Signal::Other as usize].0 = -1.0;
    priors[Signal::FailedChecks as usize].0 = -2.0;
    // No label shows how an unseen layout fares, so this one is fixed.
    priors[Signal::Novelty as usize] = (3.0, 1e6);
    priors[Signal::Answer as usize] = (2.0, 0.1);
    priors[Signal::Likelihood as usize].0 = 0.5;
    priors[Signal::RespellsAnswer as usize].0 = -2.0;
    priors
};

/// The signals of one value.
#[derive(Clone, Copy, Default)]
pub(super) struct Signals(Vector);

impl Signals {
    #[must_use]
    pub fn with(mut self, signal: Signal, strength: impl Into<f64>) -> Self {
        self.0[signal as usize] = strength.into();
        self
    }
}

/// The signals of a field's values in one labelled document, and which value is right.
pub(super) type Observation<'a> = (&'a [Signals], usize);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct SignalWeights(Vector);

impl SignalWeights {
    /// The likeliest weights, by Newton's method.
    pub fn fit(observations: &[Observation<'_>]) -> Self {
        const MAX_STEPS: usize = 30;
        const SETTLED: f64 = 1e-3;

        let mut weights = Self(PRIORS.map(|(mean, _)| mean));
        let mut loss = weights.loss(observations);
        for _ in 0..MAX_STEPS {
            let step = weights.newton_step(observations);
            // A whole step can overshoot where the labels are all of one mind.
            let better = (0..10).find_map(|halvings| {
                let moved = Self(from_fn(|it| {
                    weights.0[it] - step[it] / f64::from(1 << halvings)
                }));
                Some((moved.loss(observations), moved)).filter(|(lower, _)| *lower < loss)
            });
            let Some((lower, moved)) = better else { break };
            let gain = loss - lower;
            (loss, weights) = (lower, moved);
            if gain < SETTLED {
                break;
            }
        }
        // So few digits survive JSON exactly.
        Self(weights.0.map(|weight| (weight * 1e4).round() / 1e4))
    }

    /// The chance of each value. Together they make 1.
    pub fn chances(&self, values: &[Signals]) -> Vec<f64> {
        let mut scores: Vec<_> = values.iter().map(|it| self.score(it)).collect();
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        for score in &mut scores {
            *score = (*score - best).exp();
        }
        let total: f64 = scores.iter().sum();
        scores.into_iter().map(|odds| odds / total).collect()
    }

    /// Moves the trust in the model, so that these answers get the same score as under `other` on average.
    pub fn level_with(&mut self, other: &Self, answers: &[(&Signals, &Signals)]) {
        let (mut count, mut gap) = (0.0, 0.0);
        for (answer, rest) in answers {
            let lead = |weights: &Self| weights.score(answer) - weights.score(rest);
            (count, gap) = (count + 1.0, gap + lead(other) - lead(self));
        }
        self.0[Signal::Answer as usize] += gap / f64::max(count, 1.0);
    }

    fn score(&self, signals: &Signals) -> f64 {
        signals.0.iter().zip(&self.0).map(|(a, b)| a * b).sum()
    }

    fn loss(&self, observations: &[Observation<'_>]) -> f64 {
        let strain = self.0.iter().zip(PRIORS);
        let strain =
            strain.map(|(weight, (mean, firmness))| firmness * (weight - mean).powi(2) / 2.0);
        let surprise = |(values, right): &Observation<'_>| -self.chances(values)[*right].ln();
        strain.chain(observations.iter().map(surprise)).sum()
    }

    fn newton_step(&self, observations: &[Observation<'_>]) -> Vector {
        let mut gradient: Vector = from_fn(|it| PRIORS[it].1 * (self.0[it] - PRIORS[it].0));
        let mut hessian = [[0.0; COUNT]; COUNT];
        for (index, (_, firmness)) in PRIORS.into_iter().enumerate() {
            hessian[index][index] = firmness;
        }
        let mut add_square = |vector: &Vector, factor: f64| {
            for (row, &entry) in hessian.iter_mut().zip(vector).filter(|(_, it)| **it != 0.0) {
                add_scaled(row, vector, factor * entry);
            }
        };
        for (values, right) in observations {
            let mut mean = [0.0; COUNT];
            for (Signals(signals), chance) in values.iter().zip(self.chances(values)) {
                add_scaled(&mut mean, signals, chance);
                add_square(signals, chance);
            }
            add_square(&mean, -1.0);
            add_scaled(&mut gradient, &mean, 1.0);
            add_scaled(&mut gradient, &values[*right].0, -1.0);
        }
        solve(hessian, gradient)
    }
}

fn add_scaled(sum: &mut Vector, vector: &Vector, factor: f64) {
    for (sum, entry) in sum.iter_mut().zip(vector) {
        *sum += entry * factor;
    }
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut matrix: [Vector; COUNT], mut vector: Vector) -> Vector {
    for pivot in 0..COUNT {
        let pivot_row = matrix[pivot];
        for row in (0..COUNT).filter(|row| *row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            add_scaled(&mut matrix[row], &pivot_row, -factor);
            vector[row] -= factor * vector[pivot];
        }
    }
    from_fn(|it| vector[it] / matrix[it][it])
}
