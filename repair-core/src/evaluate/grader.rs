//! Grades one document's result against its label. Nothing here knows the record's type.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use serde_json::Value;

use super::row::{CallPurpose, GradedValue, ReportRow, ReportedCall, RowEnding};
use super::{Error, Labelled, Options};
use crate::driver;
use crate::issue::{Confidence, Issue, Path, excerpt, quoted};
use crate::learn::matching::{LabelFlaw, Matcher, ValueTree, has_column};
use crate::message::{Document, Reply, Usage};
use crate::repair::{Attempt, Status, Transcript};
use crate::schema::Schema;
use crate::validate::ReadOptions;

/// How one document ended, with its record as JSON.
pub(super) struct FinishedDocument {
    /// Why it is not valid.
    pub case: Option<(Status, String)>,
    pub record: Value,
    pub confidence: Confidence,
    pub transcript: Transcript,
}

pub(super) struct Grader<'a> {
    pub schema: &'a Schema,
    pub reading: ReadOptions,
    pub options: &'a Options,
    pub model: &'a str,
    /// The record in a reply, as the user's program would get it.
    pub read: &'a (dyn Fn(&str, &ReadOptions) -> Option<Value> + Sync),
}

impl Grader<'_> {
    /// The grader for one document, whose locale may give the order of dates.
    pub fn for_document(&self, document: &Document) -> Self {
        let reading = self.reading.clone().for_document(document).for_building();
        Self { reading, ..*self }
    }

    /// Checks the labels and options before any call is paid for. Labels from a table get the schema's
    /// shape. Returns the labelled columns that the schema lacks.
    pub fn check(&self, labelled: &mut [Labelled]) -> Result<BTreeSet<String>, Error> {
        let name = self.schema.name();
        let mut compared = self.options.equalities.keys();
        if let Some(path) = compared.find(|path| !has_column(self.schema, path)) {
            let path = excerpt(path);
            return Err(Error::new(format!("{name} has no `{path}` to compare")));
        }
        if labelled.is_empty() {
            return Err(Error::new("there are no labelled documents"));
        }
        let mut unknown = BTreeSet::new();
        let mut is_any_known = false;
        for labelled in labelled {
            let id = excerpt(&quoted(labelled.name()));
            let bad = |why| Error::new(format!("the label of {id}: {why}"));
            labelled.fit(self.schema).map_err(bad)?;
            let order = self.for_document(&labelled.document).reading.date_order;
            let (label, flaws) = ValueTree::with_flaws(&labelled.record, self.schema, order);
            is_any_known |= !label.is_blank();
            for flaw in flaws {
                match flaw {
                    LabelFlaw::Unknown(column) => _ = unknown.insert(column),
                    LabelFlaw::Unreadable { column, .. } if self.is_compared(&column) => {}
                    LabelFlaw::Unreadable { column, json, why } => {
                        let json = excerpt(&json);
                        return Err(bad(format!("{column} is {json}, which {why}")));
                    }
                }
            }
        }
        match unknown.first().filter(|_| !is_any_known) {
            Some(column) => Err(Error::new(format!(
                "{name} has none of the labelled fields, such as `{}`",
                excerpt(column)
            ))),
            None => Ok(unknown),
        }
    }

    fn is_compared(&self, column: &str) -> bool {
        let mut paths = self.options.equalities.keys();
        paths.any(|path| path == "root" || Path::from(column).starts_with(&path.as_str().into()))
    }

    pub fn row(
        &self,
        labelled: &Labelled,
        result: &Result<FinishedDocument, driver::Error>,
        time: Duration,
    ) -> ReportRow {
        let (ending, reason) = match result {
            Ok(FinishedDocument {
                case: Some((status, reason)),
                ..
            }) => (RowEnding::Case(*status), Some(reason.clone())),
            Ok(done) if done.transcript.is_stronger() => (RowEnding::Cascaded, None),
            Ok(_) => (RowEnding::Valid, None),
            Err(error) => (RowEnding::Error, Some(error.to_string())),
        };
        let unscored = Confidence::default();
        let (record, confidence, transcript) = match result {
            Ok(ended) => (&ended.record, &ended.confidence, Some(&ended.transcript)),
            Err(error) => (&Value::Null, &unscored, error.transcript()),
        };
        let label = self.tree(&labelled.record);
        let mut row = ReportRow {
            id: labelled.id.clone(),
            document_id: labelled.document_id.clone(),
            drawn: labelled.drawn,
            attempts: transcript.map_or(0, attempts),
            score: confidence.lowest(),
            marks: self.marks(&label, record, confidence),
            false_alarm: Vec::new(),
            harm: Vec::new(),
            calls: transcript.map(|it| self.calls(it)).unwrap_or_default(),
            bytes: transcript.and_then(|it| Some(it.source()?.len())),
            milliseconds: time.as_millis().try_into().unwrap_or(u64::MAX),
            ending,
            reason,
        };
        if let Some(transcript) = transcript.filter(|_| !row.is_right()) {
            self.blame(&mut row, &label, record, transcript);
        }
        row
    }

    fn marks(
        &self,
        label: &ValueTree<'_>,
        record: &Value,
        confidence: &Confidence,
    ) -> Vec<GradedValue> {
        let scores: HashMap<_, _> = confidence.iter().collect();
        let score = |path| {
            scores
                .get(path)
                .copied()
                .unwrap_or_else(|| confidence.of(path))
        };
        let json =
            |tree: Option<&ValueTree<'_>>| tree.map_or(Value::Null, |tree| tree.json.clone());
        let record = self.tree(record);
        let pairs = self.matcher().pairs(label, &record).into_iter();
        let marks = pairs.filter_map(|pair| {
            // One null in the record may stand for many labelled values.
            let value = pair.value.filter(|value| !value.is_blank());
            let place = value.or(pair.reference)?;
            Some(GradedValue {
                path: place.path.clone(),
                column: place.column.clone(),
                verdict: pair.verdict,
                label: json(pair.reference),
                value: json(pair.value),
                score: pair.value.and_then(|value| score(&value.path)),
            })
        });
        // A label that says nothing of the record does not make it right.
        marks
            .filter(|_| !label.json.as_object().is_some_and(|_| label.is_blank()))
            .collect()
    }

    /// Names the rules behind a false alarm or harm.
    fn blame(
        &self,
        row: &mut ReportRow,
        label: &ValueTree<'_>,
        record: &Value,
        transcript: &Transcript,
    ) {
        let first = transcript.cascade().filter(|_| transcript.is_stronger());
        let attempts = first
            .into_iter()
            .chain([transcript])
            .flat_map(Transcript::attempts);
        let answers = attempts.filter_map(|attempt| {
            let answer = (self.read)(attempt.record.as_deref()?, &self.reading)?;
            Some((attempt, self.grade(label, &answer)))
        });
        let answers: Vec<_> = answers.collect();
        let Some((first, at_first)) = answers.first() else {
            // A record that was merged from parts is no attempt, and is judged only once.
            if let RowEnding::Case(status) = row.ending
                && !row.marks.is_empty()
                && !self.grade(label, record).has_fault
            {
                row.false_alarm = vec![status.as_str().to_owned()];
            }
            return;
        };
        let or_else = |rules: Vec<_>, other: &str| {
            if rules.is_empty() {
                vec![other.to_owned()]
            } else {
                rules
            }
        };
        if row.is_valid() {
            let at_last = self.grade(label, record);
            let harmed = at_first.right.difference(&at_last.right);
            let causes = harmed.filter_map(|path| {
                let (attempt, _) = answers.iter().rfind(|(_, it)| it.right.contains(path))?;
                Some(or_else(rules(attempt), Status::LowConfidence.as_str()))
            });
            row.harm = Vec::from_iter(causes.flatten().collect::<BTreeSet<_>>());
        } else if !at_first.has_fault && !row.marks.is_empty() {
            let ending = match row.ending {
                RowEnding::Case(status) => status.as_str(),
                _ => "error",
            };
            row.false_alarm = or_else(rules(first), ending);
        }
    }

    fn grade(&self, label: &ValueTree<'_>, answer: &Value) -> AnswerGrade {
        let answer = self.tree(answer);
        let pairs = self.matcher().pairs(label, &answer);
        let right = pairs.iter().filter(|pair| !pair.verdict.is_fault());
        AnswerGrade {
            has_fault: pairs.iter().any(|pair| pair.verdict.is_fault()),
            right: right
                .filter_map(|pair| Some(pair.reference?.path.clone()))
                .collect(),
        }
    }

    fn calls(&self, transcript: &Transcript) -> Vec<ReportedCall> {
        let (first, stronger) = match transcript.cascade() {
            Some(first) if transcript.is_stronger() => (first, Some(transcript)),
            stronger => (transcript, stronger),
        };
        let conversations = first.parts().iter().chain([first]);
        let mut calls: Vec<_> = conversations
            .flat_map(replies)
            .map(|it| self.call(it))
            .collect();
        let cascade = stronger.into_iter().flat_map(replies);
        calls.extend(
            cascade.map(|it| self.call(PurposedReply::new(CallPurpose::Cascade, it.reply))),
        );

        let all = transcript.usage();
        let replied = calls.iter().map(|call| call.usage).sum();
        let rest = |count: fn(Usage) -> u64| count(all).saturating_sub(count(replied));
        let lost = Usage {
            input_tokens: rest(|usage| usage.input_tokens),
            output_tokens: rest(|usage| usage.output_tokens),
            cache_read_tokens: rest(|usage| usage.cache_read_tokens),
            cache_write_tokens: rest(|usage| usage.cache_write_tokens),
            reasoning_tokens: rest(|usage| usage.reasoning_tokens),
        };
        if lost.total() > 0 {
            let no_reply = Reply::default().with_usage(lost);
            calls.push(self.call(PurposedReply::new(CallPurpose::Failed, &no_reply)));
        }
        calls
    }

    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
    fn call(&self, purposed: PurposedReply<'_>) -> ReportedCall {
        let PurposedReply {
            purpose,
            rules,
            reply,
        } = purposed;
        let model = reply.model.as_deref().unwrap_or(self.model);
        let cost = self.options.cost(model, reply.usage);
        // If a server reports no usage, the cost is unknown and not zero.
        let cost = cost.filter(|cost| *cost >= 0.0 && reply.usage.total() > 0);
        ReportedCall {
            nanodollars: cost.map(|dollars| (dollars * 1e9).round() as u64),
            model: model.to_owned(),
            usage: reply.usage,
            recorded: reply.origin.0,
            purpose,
            rules,
        }
    }

    fn tree<'a>(&self, json: &'a Value) -> ValueTree<'a> {
        ValueTree::new(json, self.schema, self.reading.date_order)
    }

    fn matcher(&self) -> Matcher<'_> {
        Matcher::of_labels(&self.options.equalities)
    }
}

/// An answer compared with the label.
struct AnswerGrade {
    /// The right values, by their paths in the label.
    right: HashSet<Path>,
    has_fault: bool,
}

/// A record that was merged from parts counts as one attempt.
fn attempts(transcript: &Transcript) -> usize {
    let is_merged = !transcript.parts().is_empty();
    transcript.attempts().len().max(is_merged.into())
}

/// A reply, and why it was asked for.
struct PurposedReply<'a> {
    purpose: CallPurpose,
    /// For a repair, the rules that objected to the attempt before.
    rules: Vec<String>,
    reply: &'a Reply,
}

impl<'a> PurposedReply<'a> {
    fn new(purpose: CallPurpose, reply: &'a Reply) -> Self {
        Self {
            purpose,
            rules: Vec::new(),
            reply,
        }
    }
}

fn replies(transcript: &Transcript) -> impl Iterator<Item = PurposedReply<'_>> {
    let attempts = transcript.attempts();
    let attempts = attempts
        .iter()
        .enumerate()
        .map(|(index, attempt)| match index {
            0 => PurposedReply::new(CallPurpose::First, &attempt.reply),
            _ => PurposedReply {
                purpose: CallPurpose::Repair,
                rules: rules(&attempts[index - 1]),
                reply: &attempt.reply,
            },
        });
    let readings = transcript.second_readings().iter().flat_map(|it| &it.reply);
    let readings = readings.map(|reply| PurposedReply::new(CallPurpose::SecondReading, reply));
    let samples = transcript.samples().iter();
    let samples = samples.map(|reply| PurposedReply::new(CallPurpose::Agreement, reply));
    attempts.chain(readings).chain(samples)
}

/// Each rule that objected to an attempt, as in `lines.amount: ungrounded`.
fn rules(attempt: &Attempt) -> Vec<String> {
    let rule = |issue: &Issue| format!("{}: {}", issue.path().column(), issue.code());
    Vec::from_iter(attempt.issues.iter().map(rule).collect::<BTreeSet<_>>())
}
