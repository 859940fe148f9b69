//! The loop without I/O: what follows each kind of reply.

mod cases;
mod guard;
mod layouts;
mod losses;
mod nested;
mod offsets;
mod other_rules;
mod patches;
mod prompt;
mod rules;
mod second_reading;
mod several;
mod standing;
mod table;

use std::fmt::Display;

use repair_core::{
    Document, Expects, Extractable, Outcome, Repair, Reply, Request, Settings, Step,
};

/// How a document ended, and the requests that it took.
struct Run<T> {
    outcome: Outcome<T>,
    requests: Vec<Request>,
}

fn run<T: Extractable>(
    document: impl Into<Document>,
    replies: impl IntoIterator<Item = impl Into<Reply>>,
) -> Run<T> {
    run_with(Settings::new(), document, replies)
}

fn run_with<T: Extractable>(
    settings: Settings,
    document: impl Into<Document>,
    replies: impl IntoIterator<Item = impl Into<Reply>>,
) -> Run<T> {
    let mut repair = Repair::with_settings(document, settings);
    let mut requests = Vec::new();
    for reply in replies {
        requests.push(repair.request().clone());
        match repair.reply(reply) {
            Step::Ask(next) => repair = next,
            Step::Done(outcome) => return Run { outcome, requests },
        }
    }
    panic!(
        "the loop asks for one more reply: {:?}",
        repair.request().turns.last()
    );
}

/// A model that answers `first`, then `repair` to any feedback, and `truth` in a second reading.
fn repaired<T: Extractable>(
    document: impl Into<Document>,
    [first, repair, truth]: [impl Display; 3],
) -> Run<T> {
    let mut next = Repair::new(document);
    let mut requests = Vec::new();
    loop {
        let request = next.request().clone();
        let reply = match (request.expects, request.attempt) {
            (Expects::SecondReading, _) => &truth,
            (_, 1) => &first,
            _ => &repair,
        };
        requests.push(request);
        match next.reply(reply.to_string()) {
            Step::Ask(repair) => next = repair,
            Step::Done(outcome) => return Run { outcome, requests },
        }
    }
}

impl<T> Run<T> {
    /// The status, which must fit the outcome's variant, and the number of calls.
    #[track_caller]
    fn assert_ends(&self, status: &str, calls: usize) {
        let case = self.outcome.case();
        let found = case.map_or("valid", |case| case.status.as_str());
        assert_eq!(
            (found, self.requests.len()),
            (status, calls),
            "{:?}",
            case.map(|case| &case.reason)
        );
        let is_escalation = matches!(
            status,
            "information_absent"
                | "source_conflict"
                | "unverified"
                | "disputed_repair"
                | "needs_review"
        );
        assert_eq!(matches!(self.outcome, Outcome::Escalated(_)), is_escalation);
    }

    fn value(&self) -> &T {
        match &self.outcome {
            Outcome::Valid(done) => &done.value,
            Outcome::Escalated(case) | Outcome::Quarantined(case) => panic!("{case}"),
        }
    }

    /// The last turn of a request, counted from 0.
    fn feedback(&self, request: usize) -> String {
        self.requests[request]
            .turns
            .last()
            .unwrap()
            .text()
            .into_owned()
    }

    fn issues(&self) -> Vec<String> {
        let issues = self.outcome.case().unwrap().issues.iter();
        issues
            .map(|issue| format!("{} {}", issue.path(), issue.code()))
            .collect()
    }
}
