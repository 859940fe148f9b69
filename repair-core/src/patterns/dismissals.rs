use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::share;
use crate::prompt::Example;

/// Reasons are free text, so only this many different ones are kept for a pattern.
const MAX_REASONS: usize = 100;
const MAX_SAMPLES: usize = 3;

/// Something that a model reported and a person has read, such as a finding of a code review.
///
/// ```
/// use std::borrow::Cow;
/// use repair_core::patterns::{DismissalReport, Finding};
///
/// struct Comment { pattern: String, text: String, waved_off: Option<String> }
///
/// impl Finding for Comment {
///     fn detected_pattern(&self) -> Cow<'_, str> { self.pattern.as_str().into() }
///     fn issue(&self) -> Cow<'_, str> { self.text.as_str().into() }
///     fn dismissed(&self) -> bool { self.waved_off.is_some() }
///     fn dismissal_reason(&self) -> Option<Cow<'_, str>> { self.waved_off.as_deref().map(Cow::from) }
/// }
///
/// # let comments: Vec<Comment> = Vec::new();
/// let report: DismissalReport = comments.iter().collect();
/// let examples = report.negative_examples(3);
/// ```
pub trait Finding {
    /// The construct that set the finding off, such as `unwrap_in_test`.
    fn detected_pattern(&self) -> Cow<'_, str>;

    /// What was reported, in words.
    fn issue(&self) -> Cow<'_, str>;

    /// Whether the person who read it dismissed it.
    fn dismissed(&self) -> bool;

    /// Why, if they said.
    fn dismissal_reason(&self) -> Option<Cow<'_, str>>;
}

/// Groups findings by their detected pattern, to show which patterns people dismiss.
///
/// A model spells a pattern in several ways, so `Unwrap in test` and `unwrap_in_test` are one.
#[derive(Clone, Debug, Default)]
pub struct DismissalReport {
    patterns: BTreeMap<String, FindingPattern>,
    dismissals: u64,
}

/// The findings that share one detected pattern.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FindingPattern {
    /// The pattern, as it was first spelled.
    pub name: String,
    /// How many findings had it.
    pub findings: u64,
    /// How many of those were dismissed.
    pub dismissed: u64,
    /// `dismissed` as a share of `findings`, from 0 to 1.
    pub dismissal_rate: f64,
    /// `dismissed` as a share of all dismissals in the report, from 0 to 1.
    pub share_of_dismissals: f64,
    /// The reasons given, most frequent first. The first 100 that differ are kept.
    pub reasons: Vec<Reason>,
    /// What the first few dismissed findings said.
    pub samples: Vec<String>,
}

/// A reason for dismissing findings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// The reason, as it was first written.
    pub text: String,
    /// How often it was given.
    pub count: u64,
}

impl DismissalReport {
    /// An empty report.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts a finding. One that nobody has read yet would count as accepted, so leave it out.
    pub fn add(&mut self, finding: &(impl Finding + ?Sized)) {
        let name = finding.detected_pattern();
        let entry = self.patterns.entry(normalized(&name));
        let pattern = entry.or_insert_with(|| FindingPattern::named(name.trim()));
        pattern.findings += 1;
        if finding.dismissed() {
            let reason = finding.dismissal_reason().unwrap_or_default();
            pattern.dismiss(finding.issue().trim(), reason.trim());
            self.dismissals += 1;
        }
    }

    /// Every pattern, those with the most dismissals first, and then by dismissal rate.
    pub fn patterns(&self) -> Vec<FindingPattern> {
        let mut patterns: Vec<_> = self.patterns.values().cloned().collect();
        for pattern in &mut patterns {
            pattern.dismissal_rate = share(pattern.dismissed, pattern.findings);
            pattern.share_of_dismissals = share(pattern.dismissed, self.dismissals);
            pattern.reasons.sort_by_key(|reason| Reverse(reason.count));
        }
        patterns.sort_by_key(|pattern| (Reverse(pattern.dismissed), pattern.findings));
        patterns
    }

    /// Examples of what not to report, from the `limit` worst patterns.
    ///
    /// A pattern counts once it has been dismissed twice, and more often than accepted: to silence
    /// one that is mostly right would hide real faults.
    pub fn negative_examples(&self, limit: usize) -> Vec<Example> {
        let is_noise = |it: &&FindingPattern| it.dismissed >= 2 && it.dismissal_rate > 0.5;
        let patterns = self.patterns();
        let worst = patterns.iter().filter(is_noise);
        let examples = worst.filter_map(FindingPattern::negative_example);
        examples.take(limit).collect()
    }
}

impl FindingPattern {
    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            findings: 0,
            dismissed: 0,
            dismissal_rate: 0.0,
            share_of_dismissals: 0.0,
            reasons: Vec::new(),
            samples: Vec::new(),
        }
    }

    fn dismiss(&mut self, issue: &str, reason: &str) {
        self.dismissed += 1;
        if self.samples.len() < MAX_SAMPLES && !self.samples.iter().any(|sample| sample == issue) {
            self.samples.push(issue.to_owned());
        }
        let key = normalized(reason);
        if let Some(known) = self
            .reasons
            .iter_mut()
            .find(|it| normalized(&it.text) == key)
        {
            known.count += 1;
        } else if !key.is_empty() && self.reasons.len() < MAX_REASONS {
            let text = reason.to_owned();
            self.reasons.push(Reason { text, count: 1 });
        }
    }

    /// A dismissed finding with the commonest reasons, as an example of what not to report. `None`
    /// if none was dismissed, or if the pattern has no name and so is no one kind of finding.
    pub fn negative_example(&self) -> Option<Example> {
        let sample = self.samples.first().filter(|_| !self.name.is_empty())?;
        let count = format!("dismissed {} times of {}", self.dismissed, self.findings);
        let reasons = self
            .reasons
            .iter()
            .take(MAX_SAMPLES)
            .map(|it| it.text.as_str());
        let reasons: Vec<_> = reasons.chain([count.as_str()]).collect();
        let report = format!("{}: {sample}", self.name);
        Some(Example::negative(report, reasons.join("; ")))
    }
}

impl<'a, F: Finding + ?Sized> Extend<&'a F> for DismissalReport {
    fn extend<I: IntoIterator<Item = &'a F>>(&mut self, findings: I) {
        for finding in findings {
            self.add(finding);
        }
    }
}

impl<'a, F: Finding + ?Sized> FromIterator<&'a F> for DismissalReport {
    fn from_iter<I: IntoIterator<Item = &'a F>>(findings: I) -> Self {
        let mut report = Self::new();
        report.extend(findings);
        report
    }
}

/// The words of `text` in lower case, without a closing full stop.
fn normalized(text: &str) -> String {
    let text = text.trim_end().trim_end_matches('.').to_lowercase();
    let words = text.split(|c: char| c.is_whitespace() || matches!(c, '_' | '-'));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ")
}
