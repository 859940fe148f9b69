//! Picks a threshold whose error is bounded, by testing thresholds as in Learn then Test
//! (Angelopoulos et al., 2021). The best cut on the sample would miss its bound half of the time.

use super::statistics::{RISK, Rate, at_most, real};

/// A scored record or value.
#[derive(Clone, Copy)]
pub(super) struct ScoredSample {
    pub score: f64,
    pub is_wrong: bool,
}

/// What a threshold lets through.
#[derive(Clone, Copy)]
pub(super) struct ThresholdCut {
    pub threshold: f64,
    pub wrong: Rate,
}

/// Each threshold that lets a different set through, the strictest first.
pub(super) fn cuts(mut samples: Vec<ScoredSample>) -> Vec<ThresholdCut> {
    samples.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut wrong = Rate::new(0, 0);
    let ties = samples.chunk_by(|a, b| a.score.total_cmp(&b.score).is_eq());
    let cuts = ties.map(|ties| {
        wrong.count += ties.iter().filter(|sample| sample.is_wrong).count();
        wrong.total += ties.len();
        let threshold = ties[0].score;
        ThresholdCut { threshold, wrong }
    });
    cuts.collect()
}

/// How many samples, none of them wrong, show an error below `max_error`.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
pub(super) fn needed(max_error: f64, risk: f64) -> usize {
    (risk.ln() / (-max_error).ln_1p()).ceil() as usize
}

/// How many right samples the strictest cut must let through. It grows with the number of
/// `samples`, since more runs then share the risk.
pub(super) fn needed_among(samples: usize, max_error: f64) -> usize {
    let first = starts(samples, max_error).first().copied();
    first.unwrap_or_else(|| needed(max_error, RISK))
}

/// How many right samples are needed, if further ones are wrong as often as these. The wrong ones
/// make the whole larger, and so raise the [need](needed_among).
pub(super) fn needed_at_this_rate(wrong: Rate, max_error: f64) -> usize {
    let right = wrong.total - wrong.count;
    let mut needed = needed_among(wrong.total, max_error);
    while right > 0 && right < needed {
        let samples = needed.saturating_mul(wrong.total).div_ceil(right);
        match needed_among(samples, max_error) {
            more if more > needed => needed = more,
            _ => break,
        }
    }
    needed
}

/// About how many more than `samples` would show the bound, if they came out as these did. `None` if
/// twenty times as many would not.
pub(super) fn more_samples(cuts: &[ThresholdCut], samples: usize, max_error: f64) -> Option<usize> {
    let sizes = std::iter::successors(Some(samples + 1), |size| Some(size + size.div_ceil(20)));
    let suffices = |&size: &usize| {
        let scaled = cuts.iter().map(|cut| ThresholdCut {
            wrong: Rate::new(
                (cut.wrong.count * size).div_ceil(samples),
                cut.wrong.total * size / samples,
            ),
            ..*cut
        });
        laxest(&scaled.collect::<Vec<_>>(), max_error).is_some()
    };
    let size = sizes
        .take_while(|size| *size <= samples * 20)
        .find(suffices)?;
    Some(size - samples)
}

/// The laxest cut whose error is shown to be at most `max_error`.
pub(super) fn laxest(cuts: &[ThresholdCut], max_error: f64) -> Option<ThresholdCut> {
    certified(cuts, max_error).last()
}

/// Each cut whose error is shown to be at most `max_error`. The risk is that of all together, so
/// any of them may be picked.
///
/// Cuts are tested in order, and a test that succeeds hands its share of the risk on to the next.
/// One unlucky error among the top scores would end a single such run, so runs start at several
/// places, which are chosen without a look at what is wrong, and the risk is split between them.
pub(super) fn certified(
    cuts: &[ThresholdCut],
    max_error: f64,
) -> impl Iterator<Item = ThresholdCut> {
    let starts = starts(cuts.last().map_or(0, |cut| cut.wrong.total), max_error);
    let share = RISK / real(starts.len());
    let mut starts = starts.into_iter().peekable();
    let mut risk = 0.0;
    cuts.iter().copied().filter(move |cut| {
        let Rate { count, total } = cut.wrong;
        while starts.next_if(|&start| start <= total).is_some() {
            risk += share;
        }
        if risk > 0.0 && at_most(count, total, max_error) > risk {
            risk = 0.0;
        }
        risk > 0.0
    })
}

/// The sample counts at which runs start: the fewest that can pass a test, twice as many, and so
/// on. A last run starts at all `samples` if they can bear an error, since scores may say little.
fn starts(samples: usize, max_error: f64) -> Vec<usize> {
    let doubling = |runs: u32| {
        let first = needed(max_error, RISK / f64::from(runs));
        (0..runs).map(move |run| first.saturating_mul(1 << run))
    };
    let fitting = (1..32).take_while(|&runs| doubling(runs).all(|start| start <= samples));
    let Some(runs) = fitting.last() else {
        return Vec::new();
    };
    if at_most(1, samples, max_error) > RISK / f64::from(runs + 1) {
        return doubling(runs).collect();
    }
    let mut starts: Vec<_> = doubling(runs + 1).map(|it| it.min(samples)).collect();
    starts[runs as usize] = samples;
    starts
}

#[cfg(test)]
mod tests {
    use super::{RISK, Rate, ScoredSample, cuts, laxest, needed, needed_at_this_rate};

    const RUNS: u32 = 1000;

    /// Scores are uniform, and `wrong_above` gives the share of all records that are wrong and
    /// score above a threshold. So the error on fresh records is known exactly.
    struct World {
        name: &'static str,
        wrong_above: fn(f64) -> f64,
    }

    const TELLING: World = World {
        name: "telling scores",
        wrong_above: |threshold| 0.01 * (1.0 - threshold) + 0.2 * (1.0 - threshold).powf(4.8),
    };
    const HARD: [World; 3] = [
        World {
            name: "useless scores, just over the bound",
            wrong_above: |threshold| 0.101 * (1.0 - threshold),
        },
        World {
            name: "an error that grows slowly",
            wrong_above: |threshold| 0.04 * (1.0 - threshold) + 0.1 * (1.0 - threshold).powi(2),
        },
        World {
            name: "confident mistakes",
            wrong_above: |threshold| 0.08 * (1.0 - threshold) + 0.03 * (1.0 - threshold.powi(9)),
        },
    ];

    impl World {
        /// The share of runs whose gate breaks a bound of 10%, and the mean share of the right
        /// records that pass, where a refusal passes none.
        fn simulate(
            &self,
            labels: usize,
            pick: fn(Vec<ScoredSample>) -> Option<f64>,
        ) -> (f64, f64) {
            let mut state = 2026_u64;
            let mut uniform = || {
                state = state
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1);
                f64::from(u32::try_from(state >> 32).unwrap()) / f64::from(u32::MAX)
            };
            let wrong_above = self.wrong_above;
            let (mut broken, mut kept) = (0.0, 0.0);
            for _ in 0..RUNS {
                let sample = |_| {
                    let score = uniform();
                    let chance = (wrong_above(score - 1e-6) - wrong_above(score)) / 1e-6;
                    let is_wrong = uniform() < chance;
                    ScoredSample { score, is_wrong }
                };
                if let Some(threshold) = pick((0..labels).map(sample).collect()) {
                    let (passing, wrong) = (1.0 - threshold, wrong_above(threshold));
                    broken += f64::from(wrong / passing > 0.1);
                    kept += (passing - wrong) / (1.0 - wrong_above(0.0));
                }
            }
            let (broken, kept) = (broken / f64::from(RUNS), kept / f64::from(RUNS));
            println!(
                "{}, {labels} labels: {broken:.3} broken, {kept:.3} kept",
                self.name
            );
            (broken, kept)
        }
    }

    fn tested(samples: Vec<ScoredSample>) -> Option<f64> {
        laxest(&cuts(samples), 0.1).map(|cut| cut.threshold)
    }

    fn best_on_the_sample(samples: Vec<ScoredSample>) -> Option<f64> {
        let mut cuts = cuts(samples).into_iter();
        let best = cuts.rfind(|cut| cut.wrong.share() <= Some(0.1));
        best.map(|cut| cut.threshold)
    }

    #[test]
    fn the_bound_holds_as_often_as_claimed_and_most_right_records_pass() {
        for (labels, least_kept) in [(100, 0.25), (300, 0.6), (1000, 0.8)] {
            let (broken, kept) = TELLING.simulate(labels, tested);
            assert!(broken <= RISK && kept > least_kept);
        }
    }

    #[test]
    fn the_bound_holds_where_scores_say_little() {
        for world in HARD {
            for labels in [60, 100, 300] {
                assert!(world.simulate(labels, tested).0 <= RISK);
            }
        }
    }

    #[test]
    fn the_best_cut_on_the_sample_would_not_hold() {
        assert!(TELLING.simulate(300, best_on_the_sample).0 > 0.4);
    }

    #[test]
    fn one_error_at_the_top_does_not_cost_the_gate() {
        for samples in 54..400 {
            let sample = |place| ScoredSample {
                score: 1.0 - f64::from(place) / 1000.0,
                is_wrong: place == 0,
            };
            let laxest = tested((0..samples).map(sample).collect());
            assert_eq!(laxest, Some(sample(samples - 1).score));
        }
    }

    #[test]
    fn a_sample_that_holds_the_bound_as_a_whole_passes_whatever_its_scores() {
        let sample = |place| ScoredSample {
            score: 1.0 - f64::from(place) / 1000.0,
            is_wrong: place < 6,
        };
        let laxest = tested((0..150).map(sample).collect());
        assert_eq!(laxest, Some(sample(149).score));
    }

    #[test]
    fn the_need_that_is_named_is_enough_for_a_larger_sample() {
        for (wrong, total, named) in [(0, 58, 59), (10, 40, 59), (30, 50, 80), (45, 50, 90)] {
            assert_eq!(needed_at_this_rate(Rate::new(wrong, total), 0.05), named);
            let sample = |place| ScoredSample {
                score: if place < named { 0.9 } else { 0.3 },
                is_wrong: place >= named,
            };
            let samples = (0..named * total / (total - wrong)).map(sample).collect();
            assert!(laxest(&cuts(samples), 0.05).is_some());
        }
    }

    #[test]
    fn flawless_samples_pass_from_the_needed_number_on() {
        assert_eq!([0.1, 0.05, 0.01].map(|it| needed(it, RISK)), [29, 59, 299]);
        let flawless = ScoredSample {
            score: 0.9,
            is_wrong: false,
        };
        for samples in 0..200 {
            let threshold = tested(vec![flawless; samples]);
            assert_eq!(threshold, (samples >= 29).then_some(0.9));
        }
    }
}
