use super::Path;

/// A score from 0 to 1 for each value of a record. It is empty unless you asked for scores.
///
/// A score ranks values, and is not the chance that one is right: calibration tells what it is worth.
///
/// Without a trained gate, scores come from log-probabilities and from agreement:
///
/// - By log-probabilities, it is that of the value's least likely token. Alternatives that differ only
///   in case or spacing add up, and keys and punctuation do not count. A value that several replies
///   gave has its lowest score, since in a repair a model copies itself and is sure.
/// - By agreement, it is the share of all answers that give the value, the record's own included. Only
///   agreement sees what was left out: a list that has more rows in another answer gets a score of its
///   own. Other answers count towards the token budget.
/// - With both, it is their product. A reply without log-probabilities leaves the agreement.
/// - A value has none if the tokens are lacking, do not spell the reply or all claim certainty, and if
///   no other answer could be had. Such a value passes no calibrated gate.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confidence(pub(crate) Vec<(Path, Option<f64>)>);

impl Confidence {
    /// The record's score, which is its lowest. `None` if any value has no score.
    pub fn lowest(&self) -> Option<f64> {
        self.of(Path::root())
    }

    /// The lowest score at or below `path`. `None` if any value there has no score, or none is there.
    pub fn of(&self, path: impl Into<Path>) -> Option<f64> {
        let path = path.into();
        let below = self.iter().filter(|(other, _)| other.starts_with(&path));
        let scores = below.map(|(_, score)| score);
        scores.reduce(|lowest, score| Some(lowest?.min(score?)))?
    }

    /// Each value's path and score. A list or an object has a score of its own if another of the
    /// model's answers has more entries in it.
    pub fn iter(&self) -> impl Iterator<Item = (&Path, Option<f64>)> {
        self.0.iter().map(|(path, score)| (path, *score))
    }
}
