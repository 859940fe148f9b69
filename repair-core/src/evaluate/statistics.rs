//! Exact binomial tests and intervals.

use std::f64::consts::TAU;
use std::fmt;

/// The chance that an interval misses, or that a gate's bound does not hold.
pub(super) const RISK: f64 = 0.05;

/// A count out of a total. It displays with its interval, as in `9/22 40.9% (20.7–63.6%)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rate {
    /// How many there are.
    pub count: usize,
    /// How many there could have been.
    pub total: usize,
}

impl Rate {
    pub(super) fn new(count: usize, total: usize) -> Self {
        Self { count, total }
    }

    /// The share from 0 to 1, or `None` of a total of 0.
    pub fn share(self) -> Option<f64> {
        (self.total > 0).then(|| real(self.count) / real(self.total))
    }

    /// The lower and upper end of the share's 95% interval, after Clopper and Pearson.
    pub fn interval(self) -> (f64, f64) {
        let upper = |count| {
            let mut low = 0.0;
            let mut high = 1.0;
            for _ in 0..50 {
                let middle = f64::midpoint(low, high);
                if at_most(count, self.total, middle) > RISK / 2.0 {
                    low = middle;
                } else {
                    high = middle;
                }
            }
            high
        };
        let others = self.total.saturating_sub(self.count);
        (1.0 - upper(others), upper(self.count))
    }

    /// The share with its interval, and without the counts.
    pub(super) fn percent(self) -> String {
        let (low, high) = self.interval();
        self.share().map_or_else(String::new, |share| {
            let [share, low, high] = [share, low, high].map(|it| it * 100.0);
            format!("{share:.1}% ({low:.1}–{high:.1}%)")
        })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(format!("{}/{} {}", self.count, self.total, self.percent()).trim_end())
    }
}

/// The chance of at most `count` events in `trials`, where each has this `chance`.
pub(super) fn at_most(count: usize, trials: usize, chance: f64) -> f64 {
    if count >= trials {
        return 1.0;
    }
    // Summed away from the mean, the terms only shrink.
    if real(count) > real(trials) * chance {
        return 1.0 - tail(trials - count - 1, trials, 1.0 - chance);
    }
    tail(count, trials, chance)
}

fn tail(count: usize, trials: usize, chance: f64) -> f64 {
    let ways = ln_factorial(trials) - ln_factorial(count) - ln_factorial(trials - count);
    let mut term =
        (ways + real(count) * chance.ln() + real(trials - count) * (-chance).ln_1p()).exp();
    let mut sum = term;
    for events in (1..=count).rev() {
        term *= real(events) / real(trials - events + 1) * (1.0 - chance) / chance;
        sum += term;
        if term <= sum * f64::EPSILON {
            break;
        }
    }
    sum
}

/// For `n` of 50 or more, Stirling's series is as exact as a float.
fn ln_factorial(n: usize) -> f64 {
    if n < 50 {
        return (2..=n).map(real).product::<f64>().ln();
    }
    let n = real(n);
    let series = 1.0 / (12.0 * n) - 1.0 / (360.0 * n.powi(3)) + 1.0 / (1260.0 * n.powi(5));
    n * n.ln() - n + (TAU * n).ln() / 2.0 + series
}

/// The chance of a split at least as uneven, if both directions are equally likely: the exact
/// form of McNemar's test.
pub(super) fn sign_test(better: usize, worse: usize) -> f64 {
    (2.0 * at_most(better.min(worse), better + worse, 0.5)).min(1.0)
}

#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^53")]
pub(super) fn real(count: impl TryInto<u64>) -> f64 {
    count.try_into().unwrap_or(u64::MAX) as f64
}

#[cfg(test)]
mod tests {
    use super::{Rate, at_most, sign_test};

    #[track_caller]
    fn assert_near(got: f64, wanted: f64) {
        assert!((got - wanted).abs() <= wanted * 1e-8 + 1e-14, "{got}");
    }

    // The values are SciPy's.
    #[test]
    fn the_distribution_is_exact() {
        assert_near(at_most(0, 59, 0.05), 4.849_452_525e-2);
        assert_near(at_most(3, 10, 0.5), 1.718_750_000e-1);
        assert_near(at_most(8, 20, 0.3), 8.866_685_371e-1);
        assert_near(at_most(10, 1000, 0.05), 2.797_798_561e-12);
        assert_near(at_most(4900, 100_000, 0.05), 7.407_626_616e-2);
    }

    #[test]
    fn intervals_are_exact() {
        for (count, total, low, high) in [
            (9, 22, 2.070_931_230e-1, 6.364_530_383e-1),
            (0, 10, 0.0, 3.084_971_078e-1),
            (10, 10, 6.915_028_922e-1, 1.0),
            (50, 1000, 3.733_539_760e-2, 6.539_048_792e-2),
            (0, 0, 0.0, 1.0),
        ] {
            let interval = Rate::new(count, total).interval();
            assert_near(interval.0, low);
            assert_near(interval.1, high);
        }
    }

    #[test]
    fn the_sign_test_is_exact_and_two_sided() {
        assert_near(sign_test(6, 0), 0.031_25);
        assert_near(sign_test(1, 9), 22.0 / 1024.0);
        assert_near(sign_test(4, 4), 1.0);
        assert_near(sign_test(0, 0), 1.0);
    }
}
