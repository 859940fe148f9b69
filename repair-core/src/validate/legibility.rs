//! What keeps a record from being valid because of how its document was read.
//!
//! None of it is the model's fault, so each issue is of a class that the model is not asked about.

use std::collections::HashMap;

use crate::document::source::{Occurrence, Source};
use crate::issue::{Class, Code, Evidence, Issue, Issues, Path, excerpt};
use crate::json::Ordered;
use crate::message::{Document, SourceFile, Unread, WordIndex};

/// What is known of how well a document's text gives what its pages show.
#[derive(Debug)]
pub(crate) struct Legibility {
    words: WordIndex,
    has_doubts: bool,
    is_excerpt: bool,
    unread: Option<Issue>,
    /// Why no value can be looked up, if the document has a picture without its text.
    unchecked: Option<String>,
}

impl Legibility {
    /// `None` for a document that is only text.
    pub fn of(document: &Document) -> Option<Self> {
        let has_picture = document.parts.iter().any(|part| part.as_text().is_none());
        if !has_picture && document.files().next().is_none() {
            return None;
        }
        let words = WordIndex::of(document);
        let unread: Vec<_> = document.unread().map(Unread::to_string).collect();
        Some(Self {
            has_doubts: words.has_doubts(),
            is_excerpt: document.files().any(|file| file.is_excerpt),
            unread: unread.first().map(|first| match unread.len() - 1 {
                0 => Issue::new(Code::Unread, first.clone()),
                more => Issue::new(Code::Unread, format!("{first} (and {more} more)")),
            }),
            unchecked: document.source().is_none().then(|| why_unchecked(document)),
            words,
        })
    }

    /// Gives a record's evidence its boxes, and adds to its issues. `record` gives its JSON.
    pub(super) fn judge(
        &self,
        record: impl FnOnce() -> String,
        evidence: &mut [Evidence],
        issues: &mut Issues,
        source: Option<&Source>,
        allows_unchecked: bool,
    ) {
        for one in &mut *evidence {
            self.words.add_boxes(one);
        }
        if self.has_doubts
            && let Some(source) = source
            && let Some(record) = Ordered::parse(&record())
        {
            let illegible = self.illegible_values(&record, evidence, source);
            let excuse = |issue| self.excused(issue, &illegible, source);
            *issues = std::mem::take(issues).into_iter().map(excuse).collect();
            issues.extend(illegible);
        }
        if let Some(why) = self.unchecked.as_ref().filter(|_| !allows_unchecked) {
            // One issue is enough, and the paths of a list's elements would shift between answers.
            let has_grounded_value = !evidence.is_empty();
            let issue = has_grounded_value.then(|| Issue::new(Code::Unchecked, why.clone()));
            issues.extend(issue);
        }
        issues.extend(self.unread.clone());
    }

    /// An issue for each value that rests on a doubtful word, `grounded` or not.
    fn illegible_values(&self, record: &Ordered, evidence: &[Evidence], source: &Source) -> Issues {
        let evidence: HashMap<_, _> = evidence.iter().map(|one| (one.path(), one)).collect();
        let is_doubtful =
            |one: &Occurrence| self.words.is_doubtful(&one.spans().collect::<Vec<_>>());
        let mut issues = Issues::new();
        record.for_each_scalar(Path::root(), &mut |path, value| {
            let found = source.find_value(value);
            let is_clear_somewhere = !found.iter().all(is_doubtful);
            let rests_on_doubt = match evidence.get(&path) {
                // An item of a listing is read alone, so any of these may be in its own row.
                Some(own) if self.is_excerpt => {
                    self.words.is_doubtful(own.spans()) || found.iter().any(is_doubtful)
                }
                // Another row's value says nothing of this row's.
                Some(own) if path.element().is_some() => self.words.is_doubtful(own.spans()),
                Some(own) => self.words.is_doubtful(own.spans()) && !is_clear_somewhere,
                None => !found.is_empty() && !is_clear_somewhere,
            };
            if rests_on_doubt {
                let issue = Issue::new(Code::Illegible, "rests on a word that OCR is not sure of");
                issues.push(issue.at(path).with_received(value.to_string()));
            }
        });
        issues
    }

    /// Turns an issue that a misread word may have caused into one for a person.
    fn excused(&self, issue: Issue, illegible: &Issues, source: &Source) -> Issue {
        let is_near = |other: &Issue| {
            // A check or a validator stands at a record, or at any one of the fields that it reads.
            let reads_siblings = matches!(issue.code(), Code::CrossField | Code::Custom);
            other.path() == issue.path()
                || (reads_siblings && other.path().starts_with(issue.path().parent()))
        };
        if issue.class() == Class::Semantic && illegible.iter().any(is_near) {
            return issue.with_code(Code::Illegible);
        }
        let value = issue
            .received()
            .filter(|_| issue.code() == Code::Ungrounded);
        let mut doubtful = self
            .words
            .doubtful()
            .filter_map(|word| source.text().get(word.span.clone()));
        match value.and_then(|value| doubtful.find(|word| resembles(word, value))) {
            Some(word) => {
                let word = excerpt(word);
                let expected =
                    format!("was not found, and may be the word that OCR read as {word}");
                issue.with_code(Code::Illegible).with_expected(expected)
            }
            None => issue,
        }
    }
}

fn why_unchecked(document: &Document) -> String {
    let what =
        "the grounded values cannot be checked, since there is no text for the document's picture";
    let mut unread = document.files().flat_map(SourceFile::unread);
    match unread.next() {
        Some(unread) => format!("{what}: {}", unread.cause),
        None => what.to_owned(),
    }
}

/// Whether they share more than one letter or digit, and half of the longer one's, in any order.
fn resembles(word: &str, value: &str) -> bool {
    let characters = |text: &str| -> Vec<char> {
        let kept = text.chars().filter(|c| c.is_alphanumeric());
        kept.flat_map(char::to_lowercase).collect()
    };
    let word = characters(word);
    // A number may lack the zeros of its printed cents.
    let is_whole_number = value.parse::<i64>().is_ok();
    let with_cents = format!("{value}{}", if is_whole_number { "00" } else { "0" });
    let spellings = value
        .split_whitespace()
        .chain(value.parse::<f64>().is_ok().then_some(&*with_cents));
    spellings.map(characters).any(|mut other| {
        let longer = word.len().max(other.len());
        let take = |c: &&char| {
            other
                .iter()
                .position(|it| it == *c)
                .map(|at| other.swap_remove(at))
                .is_some()
        };
        let shared = word.iter().filter(take).count();
        shared > 1 && shared * 2 >= longer
    })
}
