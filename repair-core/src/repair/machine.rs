//! The repair loop for one document.
//!
//! Whoever runs it looks at [`Machine::need`], gets what is needed, and hands that to
//! [`Machine::step`], until nothing more is needed. The machine does no I/O and has no clock, so a
//! reply may come at once or a day later. The sections below follow a reply from its arrival to
//! the next request or the end:
//!
//! ```text
//! Asking -> rules -> Validating -> look_for_gaps -> AskingAboutLines -> decide -> Valid
//!   ^         | an issue                 ^                                |
//!   |         v                          `------ SecondReading <----------| the guard disputes it
//!   `---- ask_again <-----------------------------------------------------| the model can fix it
//!                                                          Failed <-------' it cannot
//! ```
//!
//! The loop fails in three ways. It *escalates* when a person must decide, and *gives up* when the
//! model does not get there. It is *aborted* from outside, or by a call that gave no reply.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::accounting::{Account, Accounting, KnownLines};
use super::approved::ShownExample;
use super::conclusion::{Conclusion, Failure};
use super::conversation::Conversation;
use super::guard::{Dispute, Objection, Side};
use super::input::{Abort, Call, Input, Need, NoReply};
use super::judge::{Judge, Judgement};
use super::patch::Patch;
use super::second_reading::{self, SecondAnswer};
use super::{Attempt, Case, Request, Settings, Status, Transcript, line_question, null_check};
use crate::issue::{Code, Confidence, Issue, Issues, printable};
use crate::message::{Document, Reply, Stop};
use crate::validate::{ErasedSchema, ReadOptions};

/// The state of the loop, whatever the record's type.
pub(crate) struct Machine {
    settings: Arc<Settings>,
    transcript: Transcript,
    conversation: Conversation,
    judge: Judge,
    state: State,
    /// How many replies of the model have been judged. Stored replies do not count.
    live_replies: usize,
    known_lines: KnownLines,
    /// What the model was told that its record leaves out. It is told of nothing twice.
    reported_gaps: Vec<Issue>,
}

enum State {
    /// The model is asked for the record, or for a repair of it.
    Asking,
    /// The record keeps its declared rules, and the user's validators have yet to see it.
    Validating(Box<Judged>),
    /// The guard disputes a repair, and a second reading is asked to settle that.
    SecondReading(Objection),
    /// The record keeps every rule, and the model is asked about lines that could be rows.
    AskingAboutLines(Box<LineQuestion>),
    Valid,
    Failed(Failure),
    /// Failed for lack of a reply. The caller knows the cause, and may make an error of it.
    Interrupted(Failure),
}

impl State {
    /// The end of a record that the model can do no more for. It is valid if it has no issues.
    fn after_last_record(issues: Issues, otherwise: Status) -> Self {
        Failure::unfixable(issues, otherwise).map_or(Self::Valid, Self::Failed)
    }
}

struct Judged {
    subject: Subject,
    judgement: Judgement,
}

struct LineQuestion {
    request: Request,
    judged: Judged,
    accounting: Accounting,
}

/// What was judged. Only a live reply can be repaired.
enum Subject {
    LiveReply(Reply),
    /// A reply from a dead letter.
    StoredReply(Reply),
    /// A record with no reply to go on from: one that was merged from parts, or one that a second
    /// reading confirmed, whose conversation is over.
    Record,
}

impl Machine {
    /// A machine that needs the first reply. It is boxed, as it moves between threads and futures.
    pub fn new(
        erased: Arc<dyn ErasedSchema>,
        document: Document,
        settings: Arc<Settings>,
    ) -> Box<Self> {
        let options = settings.read_options_for(&document);
        let approved = settings.approved.as_ref();
        let example = approved.and_then(|it| it.example(&document, &*erased, &settings));
        let mut transcript = Transcript::new(erased.schema(), document, &settings);
        let example = example.and_then(|it| ShownExample::new(it, transcript.system(), &options));
        let example = example.map(Arc::new);
        Box::new(Self {
            conversation: Conversation::open(&mut transcript, &settings, &options, example.clone()),
            judge: Judge::new(erased, options, example, &settings),
            state: State::Asking,
            live_replies: 0,
            known_lines: KnownLines::new(),
            reported_gaps: Vec::new(),
            transcript,
            settings,
        })
    }

    /// What must be given to [`step`](Self::step) next.
    pub fn need(&self) -> Need<'_> {
        match (&self.state, self.judge.record()) {
            (State::Asking | State::SecondReading(_) | State::AskingAboutLines(_), _) => {
                Need::Reply
            }
            (State::Validating(_), Some(record)) => Need::Validation(record),
            _ => Need::Nothing,
        }
    }

    /// Moves the loop on. Nothing else changes its state.
    pub fn step(&mut self, input: Input) {
        let state = mem::replace(&mut self.state, State::Asking);
        self.state = match input {
            Input::Call(call) => self.after_call(state, call),
            Input::StoredReply(reply) => {
                let judgement = self.judge.judge_reply(&reply, None);
                self.after_rules(Subject::StoredReply(reply), judgement)
            }
            Input::Record(text) => {
                let judgement = self.judge.judge_text(&text);
                self.after_rules(Subject::Record, judgement)
            }
            Input::Validation(issues) => self.after_validators(state, issues),
            // The user's hook has found more of a document that lacked a value.
            Input::Source(more) => self.add_source(state, more),
            // A replay has judged its letter's replies, and now asks the model anew.
            Input::Restart => {
                self.transcript.clear();
                self.open_conversation();
                State::Asking
            }
            Input::Abort(abort, issues) => State::Failed(self.abort(state, &abort, issues)),
        };
    }

    // From a call to a judgement.

    fn after_call(&mut self, state: State, call: Call) -> State {
        self.transcript.add_lost(call.lost);
        match state {
            State::SecondReading(objection) => {
                return self.after_second_reading(objection, call.result.ok());
            }
            State::AskingAboutLines(question) => return self.after_lines(*question, call.result),
            _ => {}
        }
        match call.result {
            Ok(reply) => {
                let reply = self.conversation.request.screened(reply);
                let patch = self.conversation.patch.as_ref();
                let judgement = self.judge.judge_reply(&reply, patch);
                self.after_rules(Subject::LiveReply(reply), judgement)
            }
            Err(cause) => self.without_reply(cause),
        }
    }

    fn without_reply(&mut self, cause: NoReply) -> State {
        let abort = match cause {
            NoReply::Overflow(_) if self.conversation.drop_example(&self.judge.options) => {
                return State::Asking;
            }
            NoReply::Overflow(abort) | NoReply::Failed(abort) => abort,
            NoReply::Unusable(reply, issue) => {
                let abort = Abort::unusable(&issue);
                let judgement = Judgement {
                    issues: issue.into(),
                    ..Judgement::default()
                };
                self.add_attempt(self.conversation.request.screened(*reply), &judgement);
                abort
            }
        };
        State::Interrupted(self.abort(State::Asking, &abort, Issues::new()))
    }

    /// The user's validators see only a record that keeps its declared rules.
    fn after_rules(&mut self, subject: Subject, judgement: Judgement) -> State {
        let judged = Judged { subject, judgement };
        if judged.judgement.has_no_issues() {
            State::Validating(Box::new(judged))
        } else {
            self.decide(judged)
        }
    }

    fn after_validators(&mut self, state: State, issues: Issues) -> State {
        let State::Validating(mut judged) = state else {
            return state;
        };
        self.judge
            .add_validator_issues(&mut judged.judgement, issues);
        self.look_for_gaps(*judged)
    }

    // What a record that keeps every rule may still have left out.

    fn look_for_gaps(&mut self, judged: Judged) -> State {
        let Judge {
            erased, options, ..
        } = &self.judge;
        let is_accepted = judged.judgement.has_no_issues() && judged.judgement.objection.is_none();
        let (Some(record), Some(source), true) =
            (self.judge.record(), options.indexed_source(), is_accepted)
        else {
            return self.decide(judged);
        };
        let accounting = if self.settings.is_whole_document {
            Accounting::new(record, erased.schema(), source, &self.known_lines)
        } else {
            Accounting::default()
        };
        self.ask_about_lines(judged, accounting)
    }

    fn ask_about_lines(&mut self, judged: Judged, mut accounting: Accounting) -> State {
        if let Some(source) = self.judge.options.indexed_source()
            && let Some((item, lines)) = accounting.next_question(source)
        {
            match line_question::ask(source, item, &lines, &mut self.transcript, &self.settings) {
                Some(request) => {
                    let question = LineQuestion {
                        request,
                        judged,
                        accounting,
                    };
                    return State::AskingAboutLines(Box::new(question));
                }
                None => accounting.give_up(source, "the token budget is spent"),
            }
        }
        self.after_accounting(judged, accounting.account)
    }

    /// Lines that get no answer stay in doubt, so a failed call ends as a case and not as an error.
    fn after_lines(&mut self, question: LineQuestion, result: Result<Reply, NoReply>) -> State {
        let LineQuestion {
            judged,
            mut accounting,
            ..
        } = question;
        let options = &self.judge.options;
        if let Some(source) = options.indexed_source() {
            match result {
                Ok(reply) => {
                    let answer = line_question::receive(reply, &mut self.transcript, options);
                    accounting.answer(source, &answer, &mut self.known_lines);
                }
                Err(cause) => accounting.give_up(source, cause.reason()),
            }
        }
        self.ask_about_lines(judged, accounting)
    }

    /// Makes issues of what the record left out. They are feedback for one more attempt if the model
    /// has not heard of them yet, and otherwise go to a person.
    fn after_accounting(&mut self, mut judged: Judged, account: Account) -> State {
        let Judge {
            erased, options, ..
        } = &self.judge;
        let mut gaps = account.issues;
        if let Some(record) = self.judge.record() {
            gaps.extend(null_check::hidden_values(record, &**erased, options));
        }
        let has_missed_rows = !account.missed.is_empty();
        self.transcript
            .set_unused_lines(account.missed, account.passed_over);
        if gaps.is_empty() {
            return self.decide(judged);
        }
        judged.judgement.issues = gaps.clone();
        // This reply's own attempt has yet to be spent.
        let can_repair = matches!(judged.subject, Subject::LiveReply(_))
            && !account.needs_person
            && self.conversation.attempts_left > 1
            && gaps.iter().any(|gap| !self.reported_gaps.contains(gap));
        if can_repair {
            self.reported_gaps.extend(gaps.iter().cloned());
            judged.judgement.fixable = gaps;
            // A patch cannot put a row between others.
            judged.judgement.allows_patch &= !has_missed_rows;
            return self.decide(judged);
        }
        self.add_judged(judged);
        let status = if has_missed_rows {
            Status::RowsMissed
        } else {
            Status::Unverified
        };
        State::Failed(Failure::new(status, gaps))
    }

    // From a judgement to the next request, or the end.

    fn decide(&mut self, Judged { subject, judgement }: Judged) -> State {
        match subject {
            Subject::LiveReply(reply) => self.repair_or_end(reply, judgement),
            Subject::StoredReply(reply) => {
                self.add_attempt(reply, &judgement);
                end_without_repair(judgement)
            }
            Subject::Record => end_without_repair(judgement),
        }
    }

    fn repair_or_end(&mut self, reply: Reply, mut judgement: Judgement) -> State {
        let stop = reply.stop.clone();
        let is_stalled = self.conversation.has_seen(&reply, &self.transcript);
        self.add_attempt(reply, &judgement);
        self.live_replies += 1;

        if let Stop::Refused(reason) = &stop {
            let reason = printable(reason).into_owned();
            return self.give_up(Status::Refused, reason, self.issues_before_refusal());
        }
        if let Some(objection) = judgement.objection.take() {
            return self.after_objection(objection, &judgement.issues);
        }
        if judgement.has_no_issues() {
            return State::Valid;
        }
        // A stronger model for the last attempt may yet get further than this one.
        let can_switch_model =
            self.settings.has_last_attempt_model && self.conversation.attempts_left > 0;
        if judgement.is_read && judgement.fixable.is_empty() {
            // What is left is either lacking in the document, or a value that was not found there
            // and that the model insists on. Only the second is worth another model's opinion.
            if !can_switch_model || judgement.insisted.is_empty() {
                return State::after_last_record(judgement.issues, Status::Unverified);
            }
            judgement.fixable = mem::take(&mut judgement.insisted);
            self.conversation.skip_to_last_attempt();
        } else if is_stalled {
            if !can_switch_model {
                let reason = judgement.fixable.summary();
                return self.give_up(Status::Stalled, reason, judgement.issues);
            }
            self.conversation.skip_to_last_attempt();
        }
        self.ask_again(&stop, judgement)
    }

    fn ask_again(&mut self, stop: &Stop, judgement: Judgement) -> State {
        let summary = judgement.fixable.summary();
        if self.conversation.attempts_left == 0 {
            // This status means that the attempts are spent. The extractor's `Breaker` has no part in it.
            return self.give_up(Status::CircuitBreakerTripped, summary, judgement.issues);
        }
        // A reply that was cut off gets no feedback: the same request is sent with more room.
        let conversation = &mut self.conversation;
        let can_go_on = match stop {
            _ if judgement.is_withheld => {
                conversation.drop_example(&self.judge.options);
                true
            }
            Stop::TokenCap => conversation.raise_max_tokens(self.settings.max_tokens_ceiling),
            Stop::ContextFull => conversation.drop_example(&self.judge.options),
            _ => {
                let patchable = self.judge.record().filter(|_| judgement.allows_patch);
                let transcript = &mut self.transcript;
                conversation.add_feedback(
                    &judgement.fixable,
                    patchable,
                    transcript,
                    &self.settings,
                );
                true
            }
        };
        if !can_go_on {
            return self.give_up(Status::BudgetSpent, summary, judgement.issues);
        }
        let Some(max_tokens) = self.affordable_max_tokens() else {
            let spent = self.transcript.usage().total();
            let reason = format!("{spent} tokens spent, and still {summary}");
            return self.give_up(Status::BudgetSpent, reason, judgement.issues);
        };
        let request = &mut self.conversation.request;
        request.max_tokens = max_tokens;
        request.attempt = self.transcript.next_attempt_number();
        request.is_last = self.conversation.attempts_left == 1;
        State::Asking
    }

    /// What the budget leaves for the next reply, whose input is about the size of the last call.
    fn affordable_max_tokens(&self) -> Option<u32> {
        let last = self.transcript.attempts().last();
        let input_tokens = last.map_or(0, |last| last.reply.usage.total());
        let left = self.settings.token_budget.after(self.transcript.usage());
        left.cap_reply(self.conversation.request.max_tokens, input_tokens)
    }

    fn add_judged(&mut self, judged: Judged) {
        self.live_replies += usize::from(matches!(judged.subject, Subject::LiveReply(_)));
        if let Subject::LiveReply(reply) | Subject::StoredReply(reply) = judged.subject {
            self.add_attempt(reply, &judged.judgement);
        }
    }

    /// Writes the reply into the transcript, and spends one attempt.
    fn add_attempt(&mut self, reply: Reply, judgement: &Judgement) {
        let record = self.judge.record().filter(|_| judgement.is_read);
        let patch = self.conversation.patch.as_ref();
        self.transcript.add_attempt(Attempt {
            number: self.transcript.next_attempt_number(),
            reply,
            patched: patch.map(Patch::paths).unwrap_or_default().to_vec(),
            merged: patch.and(record).map(|record| record.json.to_string()),
            issues: judgement.issues.clone(),
            mends: judgement.mends.clone(),
            record: record.map(|record| Arc::clone(&record.json)),
        });
        self.conversation.attempts_left = self.conversation.attempts_left.saturating_sub(1);
    }

    // A repair that the guard objects to.

    /// Asks for a second reading if one could make the record valid, and else escalates.
    fn after_objection(&mut self, objection: Objection, issues: &Issues) -> State {
        if !objection.can_be_settled() || !issues.is_empty() {
            return self.escalate(objection);
        }
        let questions: Vec<_> = objection.disputes.iter().map(Dispute::question).collect();
        // It shows the same document as the first attempt, so its input is about as large.
        let first = self.conversation.attempts(&self.transcript).first();
        let input_tokens = first.map_or(0, |first| first.reply.usage.input_tokens);
        let max_tokens = self.request().max_tokens.max(self.settings.max_tokens);
        let request = second_reading::ask(
            &questions,
            &mut self.transcript,
            &self.settings,
            max_tokens,
            input_tokens,
        );
        let Some(request) = request else {
            return self.escalate(objection);
        };
        self.conversation.request = request;
        State::SecondReading(objection)
    }

    /// A second reading that cannot be had, or that takes no side, leaves the case to a person.
    fn after_second_reading(&mut self, mut objection: Objection, reply: Option<Reply>) -> State {
        let Judge {
            erased, options, ..
        } = &self.judge;
        let answer = SecondAnswer::receive(reply, &mut self.transcript, &**erased, options);
        match answer.and_then(|answer| objection.side_of(&|path| answer.at(path))) {
            Some(Side::Repair) => {
                let judgement = Judgement {
                    is_read: true,
                    ..Judgement::default()
                };
                return self.look_for_gaps(Judged {
                    subject: Subject::Record,
                    judgement,
                });
            }
            // The values that broke the rule were read twice, so the document itself breaks it.
            Some(Side::Earlier) if objection.follows_broken_rule => {
                let conflict = |issue: Issue| {
                    let text = format!("{}, against a second reading", issue.expected());
                    Issue::new(Code::Conflict, text).at(issue.path())
                };
                objection.issues = objection.issues.into_iter().map(conflict).collect();
            }
            Some(Side::Earlier) | None => {}
        }
        self.escalate(objection)
    }

    /// Ends with the values from before the repair, for a person to decide.
    fn escalate(&mut self, objection: Objection) -> State {
        let status = if objection.disputes.is_empty() {
            Status::Unverified
        } else {
            self.transcript.add_to_last_attempt(&objection.issues);
            Status::DisputedRepair
        };
        State::after_last_record(self.judge.restore(objection), status)
    }

    // Other ways to end, and to start again.

    fn give_up(&mut self, status: Status, reason: String, issues: Issues) -> State {
        State::Failed(Failure {
            status,
            reason,
            issues: self.judge.restore_on_failure().unwrap_or(issues),
        })
    }

    fn issues_before_refusal(&self) -> Issues {
        let mut attempts = self.transcript.attempts().iter();
        let judged = attempts.rfind(|attempt| !matches!(attempt.reply.stop, Stop::Refused(_)));
        judged.map(|last| last.issues.clone()).unwrap_or_default()
    }

    fn abort(&mut self, state: State, abort: &Abort, more_issues: Issues) -> Failure {
        let mut issues = match state {
            State::Failed(failure) => failure.issues,
            State::Validating(judged) => {
                self.add_judged(*judged);
                Issues::new()
            }
            State::AskingAboutLines(question) => {
                self.add_judged(question.judged);
                Issues::new()
            }
            _ => {
                let latest = self.judge.record().map(|record| record.issues.clone());
                self.judge
                    .restore_on_failure()
                    .or(latest)
                    .unwrap_or_default()
            }
        };
        let is_known = |new: &Issue| {
            let mut known = issues.iter();
            known.any(|old| old.code() == new.code() && old.path().starts_with(new.path()))
        };
        let new_issues: Vec<_> = more_issues.into_iter().filter(|it| !is_known(it)).collect();
        issues.extend(new_issues);
        let reason = format!("{}; {}", abort.reason, issues.summary());
        Failure {
            status: abort.status,
            reason: reason.trim_matches([';', ' ']).to_owned(),
            issues,
        }
    }

    /// With no tokens left for a new conversation, the loop stays at its end.
    fn add_source(&mut self, state: State, more: Document) -> State {
        if self.affordable_max_tokens().is_none() {
            return state;
        }
        self.transcript.add_source(more);
        self.judge.options = self.settings.read_options_for(self.transcript.document());
        // What only the example has was told from the shorter document.
        self.judge.example = None;
        self.conversation.request.example = None;
        self.open_conversation();
        if let Some(max_tokens) = self.affordable_max_tokens() {
            self.conversation.request.max_tokens = max_tokens;
        }
        State::Asking
    }

    fn open_conversation(&mut self) {
        self.judge.guard.close_conversation();
        let example = self.conversation.request.example.take();
        let options = &self.judge.options;
        self.conversation =
            Conversation::open(&mut self.transcript, &self.settings, options, example);
    }
}

/// How a record ends that the model cannot be asked about.
fn end_without_repair(judgement: Judgement) -> State {
    if !judgement.is_read || !judgement.fixable.is_empty() {
        return State::Failed(Failure {
            status: Status::CircuitBreakerTripped,
            reason: judgement.fixable.summary(),
            issues: judgement.issues,
        });
    }
    match judgement.objection {
        Some(objection) => State::Failed(Failure::new(Status::DisputedRepair, objection.issues)),
        None => State::after_last_record(judgement.issues, Status::Unverified),
    }
}

/// What can be seen from outside.
impl Machine {
    /// For a conversation on an excerpt: notes which bytes of the whole document it is about.
    pub fn about_stretch(mut self: Box<Self>, stretch: Range<usize>) -> Box<Self> {
        self.transcript.set_stretch(stretch);
        self
    }

    /// For a document that was read in parts: notes the conversations on them.
    pub fn after_parts(mut self: Box<Self>, parts: Vec<Transcript>) -> Box<Self> {
        self.transcript.add_parts(parts);
        self
    }

    pub fn request(&self) -> &Request {
        match &self.state {
            State::AskingAboutLines(question) => &question.request,
            _ => &self.conversation.request,
        }
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn erased(&self) -> &Arc<dyn ErasedSchema> {
        &self.judge.erased
    }

    pub fn read_options(&self) -> &ReadOptions {
        &self.judge.options
    }

    pub fn live_replies(&self) -> usize {
        self.live_replies
    }

    /// The size of the document and the latest record, with which the work of a step grows.
    pub fn bytes(&self) -> usize {
        let record_bytes = self.judge.record().map_or(0, |record| record.json.len());
        self.transcript.document().bytes() + record_bytes
    }

    /// Why the loop ended without a valid record, if it did.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.state {
            State::Failed(failure) | State::Interrupted(failure) => Some(failure),
            _ => None,
        }
    }

    /// Whether the loop ended because a call gave no reply.
    pub fn is_interrupted(&self) -> bool {
        matches!(self.state, State::Interrupted(_))
    }

    /// A copy of the case that the loop ended in, for a hook to look at.
    pub fn case(&self) -> Option<Case> {
        let failure = self.failure()?.clone();
        let mut transcript = self.transcript.clone();
        transcript.set_record(self.judge.record());
        Some(failure.into_case(None, transcript))
    }

    pub fn into_transcript(self) -> Transcript {
        self.transcript
    }

    /// The result of the loop. One that has not ended gives no valid record.
    pub fn conclude(mut self) -> Conclusion {
        let failure = match mem::replace(&mut self.state, State::Asking) {
            State::Valid => None,
            State::Failed(failure) | State::Interrupted(failure) => Some(failure),
            state => {
                let abort = Abort::new(Status::CircuitBreakerTripped, "the loop was stopped");
                Some(self.abort(state, &abort, Issues::new()))
            }
        };
        let record = self.judge.guard.into_latest();
        self.transcript.set_record(record.as_ref());
        Conclusion {
            failure,
            record,
            confidence: Confidence::default(),
            transcript: self.transcript,
            erased: self.judge.erased,
            options: self.judge.options,
        }
    }
}
