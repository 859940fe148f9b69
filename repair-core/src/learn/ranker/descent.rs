//! Fits the weights of a field's features by stochastic gradient descent, with a rate for each
//! feature as in `AdaGrad` (Duchi et al., 2011).

use super::table::{Chances, FeatureTable};

/// More passes, and rates from 0.05 to 0.3, did no better on receipts.
const PASSES: usize = 4;
const RATE: f32 = 0.12;

/// Keeps a faint first gradient from taking a whole step.
const DAMPING: f32 = 0.1;

/// One labelled document, for one field.
pub(super) struct Lesson<'a> {
    pub table: &'a FeatureTable,
    pub approvals: Vec<u8>,
    /// The candidates that have the label's value. With none, "none" is right.
    pub right: &'a [usize],
}

/// The weight at each of the vocabulary's `size` positions.
pub(super) fn fit(lessons: &[Lesson<'_>], size: usize) -> Vec<f32> {
    let mut weights = vec![0.0_f32; size];
    let mut squares = vec![DAMPING; size];
    let mut gradient = vec![0.0_f32; size];
    let mut touched = Vec::new();
    for lesson in std::iter::repeat_n(lessons, PASSES).flatten() {
        let (table, approvals) = (lesson.table, &lesson.approvals);
        let chances = table.chances(approvals, |feature| weights[feature as usize]);
        table.backpropagate(
            &slopes(chances, lesson.right),
            approvals,
            |feature, slope| {
                gradient[feature as usize] += slope;
                touched.push(feature as usize);
            },
        );
        for feature in touched.drain(..) {
            let slope = std::mem::take(&mut gradient[feature]);
            squares[feature] += slope * slope;
            weights[feature] -= RATE * slope / squares[feature].sqrt();
        }
    }
    weights
}

/// The gradient of the loss with respect to each score. Any of the right candidates will do, so
/// they share the target as they share the chance.
fn slopes(mut chances: Chances, right: &[usize]) -> Chances {
    const FLOOR: f32 = 1e-9;

    if right.is_empty() {
        chances.none -= 1.0;
    }
    let total: f32 = right.iter().map(|&it| chances.candidates[it] + FLOOR).sum();
    for &candidate in right {
        let chance = &mut chances.candidates[candidate];
        *chance -= (*chance + FLOOR) / total;
    }
    chances
}
