//! What follows a reply: the next request, or the outcome.

use std::fmt;
use std::sync::Arc;

use super::judge::{Answer, Judge, Verdict};
use super::patch::Patch;
use super::{
    Attempt, Case, Expects, Extracted, History, Outcome, Request, Settings, Status, Transcript,
    prompt, slip,
};
use crate::feedback;
use crate::issue::{Code, Issues, printable};
use crate::message::{Document, Reply, Stop, Turn};
use crate::validate::{Extractable, ReadOptions};

/// With three attempts, doubling would seldom get far enough.
const CAP_GROWTH: u32 = 4;

/// The repair loop for one document, with no I/O, for those who bring their own client.
///
/// ```
/// use repair_core::{Extractable, Outcome, Repair, Request, Step};
///
/// #[derive(Extractable)]
/// struct Crate {
///     kg: u32,
/// }
///
/// # fn my_client(request: &Request) -> &'static str { ["{}", r#"{"kg":40}"#][request.turns.len() / 2] }
/// let mut repair = Repair::<Crate>::new("crate 7 weighs 40 kg");
/// let outcome = loop {
///     let reply = my_client(repair.request());
///     match repair.reply(reply) {
///         Step::Ask(next) => repair = next,
///         Step::Done(outcome) => break outcome,
///     }
/// };
/// assert!(matches!(outcome, Outcome::Valid(done) if done.value.kg == 40));
/// ```
#[must_use]
pub struct Repair<T>(pub(super) Box<State<T>>);

pub(super) struct State<T> {
    pub settings: Arc<Settings>,
    pub transcript: Transcript,
    pub request: Request,
    pub judge: Judge<T>,
    /// The patch that the request asks for.
    pub patch: Option<Patch>,
    /// How many attempts came before this conversation, which supplied source starts anew.
    pub earlier: usize,
    pub attempts_left: u32,
}

/// What a [`Repair`] makes of a reply.
#[derive(Debug)]
#[must_use]
pub enum Step<T> {
    /// Send this repair's [`request`](Repair::request), and hand it the reply.
    Ask(Repair<T>),
    /// The loop has ended.
    Done(Outcome<T>),
}

/// Why the loop ends.
pub(crate) enum Ending {
    Valid,
    Failed(Status, String),
}

impl<T: Extractable> Repair<T> {
    /// Starts on a document with the default settings.
    pub fn new(document: impl Into<Document>) -> Self {
        Self::with_settings(document, Settings::new())
    }

    /// Starts on a document.
    pub fn with_settings(
        document: impl Into<Document>,
        settings: impl Into<Arc<Settings>>,
    ) -> Self {
        let settings = settings.into();
        let (schema, system) = prompt::task::<T>(&settings);
        let mut transcript = Transcript::new(schema, document.into(), system);
        let options = settings.read_options_for(transcript.document());
        Self(Box::new(State {
            request: open(&mut transcript, &settings, &options),
            judge: Judge::new(options),
            patch: None,
            earlier: 0,
            attempts_left: settings.max_attempts,
            transcript,
            settings,
        }))
    }

    /// What to send to the model. After a fault in transport, send it again.
    pub fn request(&self) -> &Request {
        &self.0.request
    }

    /// What was said and spent so far.
    pub fn transcript(&self) -> &Transcript {
        &self.0.transcript
    }

    /// Takes the model's reply to the request: a [`Reply`] with its stop reason and usage, or text.
    pub fn reply(mut self, reply: impl Into<Reply>) -> Step<T> {
        let reply = reply.into();
        let verdict = self.read(&reply);
        match self.advance(reply, verdict) {
            None => Step::Ask(self),
            Some(ending) => Step::Done(self.finish(ending)),
        }
    }

    pub(crate) fn read(&mut self, reply: &Reply) -> Verdict {
        self.0.judge.read(reply, self.0.patch.as_ref())
    }

    /// Records the reply, and prepares the next request unless the loop ends here.
    pub(crate) fn advance(&mut self, reply: Reply, verdict: Verdict) -> Option<Ending> {
        let state = &mut *self.0;
        let (is_read, allows_patch) = (verdict.is_read, verdict.allows_patch);
        let is_stalled = state.repeats(&reply);
        let attempt = state.record(reply, verdict).clone();
        let fixable = attempt
            .issues
            .iter()
            .filter(|issue| issue.class().is_retryable());
        let fixable: Issues = fixable.cloned().collect();
        let failed = |status, reason| Some(Ending::Failed(status, reason));

        if let Stop::Refused(reason) = &attempt.reply.stop {
            return failed(Status::Refused, printable(reason).into_owned());
        }
        if is_read && fixable.is_empty() {
            return Some(triage(&attempt.issues));
        }
        let summary = summary(&fixable);
        if is_stalled && state.settings.has_second_opinion && state.attempts_left > 0 {
            state.attempts_left = 1;
        } else if is_stalled {
            return failed(Status::Stalled, summary);
        }
        if state.attempts_left == 0 {
            return failed(Status::CircuitBreakerTripped, summary);
        }
        match attempt.reply.stop {
            Stop::TokenCap if state.raise_cap() => {}
            Stop::TokenCap | Stop::ContextFull => return failed(Status::BudgetSpent, summary),
            _ => state.give_feedback(attempt.reply.clone(), &fixable, allows_patch),
        }
        if !state.fit_budget(&attempt.reply) {
            let spent = state.transcript.usage().total();
            return failed(
                Status::BudgetSpent,
                format!("{spent} tokens spent, and still {summary}"),
            );
        }
        state.request.attempt += 1;
        state.request.is_last = state.attempts_left == 1;
        None
    }

    pub(crate) fn finish(self, ending: Ending) -> Outcome<T> {
        let State {
            transcript, judge, ..
        } = *self.0;
        match (ending, judge.answer) {
            (
                Ending::Valid,
                Some(Answer {
                    value: Some(value),
                    mends,
                    evidence,
                    ..
                }),
            ) => Outcome::Valid(Extracted {
                value,
                mends,
                evidence,
                transcript,
            }),
            (Ending::Valid, _) => unreachable!("an answer without issues has a value"),
            (Ending::Failed(status, reason), answer) => {
                let json = answer.as_ref().map(|answer| answer.json.as_str());
                let mut case = case(status, reason, json, transcript);
                case.value = answer.and_then(|answer| answer.value);
                case.into()
            }
        }
    }
}

impl<T> State<T> {
    /// A reply that was cut off says nothing about a stall, since the cap has grown.
    fn repeats(&self, reply: &Reply) -> bool {
        let earlier = &self.transcript.attempts()[self.earlier..];
        let is_same = |other: &Reply| other.stop == Stop::Finished && other.text == reply.text;
        reply.stop == Stop::Finished && earlier.iter().any(|attempt| is_same(&attempt.reply))
    }

    pub fn record(&mut self, reply: Reply, verdict: Verdict) -> &Attempt {
        let answer = self.judge.answer.as_ref();
        let merged = answer.filter(|_| verdict.is_read && self.patch.is_some());
        self.attempts_left = self.attempts_left.saturating_sub(1);
        let entries = &mut *self.transcript.0;
        entries.turns.push(Turn::Assistant(reply.clone()));
        entries.attempts.push_mut(Attempt {
            number: self.request.attempt,
            patched: self.patch.iter().flat_map(Patch::paths).cloned().collect(),
            merged: merged.map(|answer| answer.json.clone()),
            issues: verdict.issues,
            mends: verdict.mends,
            reply,
        })
    }

    fn raise_cap(&mut self) -> bool {
        let cap = self.request.max_tokens;
        let raised = cap
            .saturating_mul(CAP_GROWTH)
            .min(self.settings.max_tokens_ceiling);
        self.request.max_tokens = raised.max(cap);
        raised > cap
    }

    fn give_feedback(&mut self, reply: Reply, issues: &Issues, allows_patch: bool) {
        let was_patch = self.patch.is_some();
        let is_large = |answer: &&Answer<T>| answer.json.len() > self.settings.patch_above;
        let answer = self
            .judge
            .answer
            .as_ref()
            .filter(is_large)
            .filter(|_| allows_patch);
        self.patch = answer.and_then(|answer| {
            Patch::plan(
                answer.tree.clone(),
                issues,
                &answer.checks,
                &self.request.schema,
            )
        });

        let text = self.feedback(issues, was_patch);
        if self.settings.history == History::Latest && !was_patch {
            self.request.turns.truncate(1);
        }
        self.request.expects = if self.patch.is_some() {
            Expects::Patch
        } else {
            Expects::Record
        };
        self.request
            .turns
            .extend([Turn::Assistant(reply), Turn::Feedback(text.clone())]);
        self.transcript.0.turns.push(Turn::Feedback(text));
    }

    fn feedback(&self, issues: &Issues, was_patch: bool) -> String {
        let order = match &self.patch {
            Some(patch) => Some(patch.order()),
            None => was_patch.then(|| Patch::WITHDRAWN.to_owned()),
        };
        if let Some(own) = &self.settings.feedback {
            let text = own.write(issues);
            return order.map_or(text.clone(), |order| format!("{text}\n{order}"));
        }
        let mut text = order.map_or_else(
            || issues.feedback(),
            |order| format!("{}\n{order}", feedback::report(issues)),
        );
        if let (Some(answer), Some(source)) =
            (&self.judge.answer, self.judge.options.indexed_source())
        {
            text += &slip::corrections(issues, &answer.tree, source.text());
        }
        text
    }

    /// Caps the next reply to what the budget leaves, taking the next input to be at least the last.
    pub fn fit_budget(&mut self, last: &Reply) -> bool {
        let Some(budget) = self.settings.token_budget else {
            return true;
        };
        let needed = self
            .transcript
            .usage()
            .total()
            .saturating_add(last.usage.total());
        self.request.max_tokens = capped(self.request.max_tokens, budget.saturating_sub(needed));
        budget > needed
    }
}

/// Starts a conversation on the transcript's document.
pub(super) fn open(
    transcript: &mut Transcript,
    settings: &Settings,
    options: &ReadOptions,
) -> Request {
    let turn = prompt::opening(transcript, options);
    transcript.0.turns.push(turn.clone());
    Request {
        system: transcript.system().to_owned(),
        turns: vec![turn],
        document: transcript.document().clone(),
        schema: Arc::clone(&transcript.0.schema),
        expects: Expects::Record,
        max_tokens: capped(
            settings.max_tokens,
            settings.token_budget.unwrap_or(u64::MAX),
        ),
        attempt: transcript
            .attempts()
            .last()
            .map_or(1, |last| last.number + 1),
        is_last: settings.max_attempts == 1,
        log_probabilities: false,
    }
}

/// The case so far, without its typed record.
pub(super) fn case<U>(
    status: Status,
    reason: String,
    json: Option<&str>,
    mut transcript: Transcript,
) -> Case<U> {
    transcript.0.record = json.map(str::to_owned);
    let judged = transcript
        .attempts()
        .iter()
        .rfind(|attempt| !matches!(attempt.reply.stop, Stop::Refused(_)));
    Case {
        issues: judged
            .map(|attempt| attempt.issues.clone())
            .unwrap_or_default(),
        json: json.and_then(|json| serde_json::from_str(json).ok()),
        value: None,
        status,
        reason,
        transcript,
    }
}

/// How an answer ends that has nothing left for the model to fix.
fn triage(issues: &Issues) -> Ending {
    if issues.is_empty() {
        Ending::Valid
    } else if issues.iter().any(|issue| issue.code() == Code::Conflict) {
        Ending::Failed(Status::SourceConflict, summary(issues))
    } else {
        Ending::Failed(Status::InformationAbsent, summary(issues))
    }
}

fn summary(issues: &Issues) -> String {
    const SHOWN: usize = 5;
    let mut lines: Vec<_> = issues.iter().take(SHOWN).map(ToString::to_string).collect();
    if issues.len() > SHOWN {
        lines.push(format!("and {} more", issues.len() - SHOWN));
    }
    lines.join("; ")
}

fn capped(cap: u32, tokens_left: u64) -> u32 {
    u32::try_from(tokens_left).map_or(cap, |left| cap.min(left.max(1)))
}

impl<T> fmt::Debug for Repair<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repair")
            .field("schema", &self.0.request.schema.name())
            .field("attempt", &self.0.request.attempt)
            .finish_non_exhaustive()
    }
}
