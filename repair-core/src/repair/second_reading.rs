//! Settles a disputed repair by a new conversation on the document.

use super::ending::Ending;
use super::guard::{Dispute, Objection, Side};
use super::machine::Machine;
use super::{Expects, SecondReading, Status};
use crate::issue::{Code, Issue, Issues, Path};
use crate::message::{Reply, Stop};
use crate::prompt::{Question, second_opening};
use crate::validate::read_untyped;

impl Machine {
    /// Asks for a second reading if one could make the record valid, and else ends the loop.
    pub(super) fn weigh(&mut self, objection: Objection, issues: &Issues) -> Option<Ending> {
        self.request.max_tokens = self.request.max_tokens.max(self.settings.max_tokens);
        if !objection.can_be_settled() || !issues.is_empty() || !self.fit_second_reading() {
            return Some(self.escalate(objection));
        }
        let questions: Vec<_> = objection.disputes.iter().map(Dispute::question).collect();
        self.ask_second_reading(&questions);
        self.dispute = Some(objection);
        None
    }

    pub(super) fn ask_second_reading(&mut self, questions: &[&Question]) {
        let transcript = &mut *self.transcript.0;
        let (turn, question) = second_opening(&transcript.document, &transcript.schema, questions);
        transcript.second_readings.push(SecondReading {
            paths: questions.iter().map(|one| one.path.clone()).collect(),
            question,
            reply: None,
        });
        let request = &mut self.request;
        request.system = self.settings.task().second_reading();
        (request.turns, request.log_probabilities) = (vec![turn], false);
        (request.expects, request.attempt, request.is_last) = (Expects::SecondReading, 1, false);
    }

    /// Ends the loop on the second reading's reply, or on the lack of one.
    pub(crate) fn settle(&mut self, reply: Option<Reply>) -> Ending {
        let mut objection = self.dispute.take().expect("a second reading was asked for");
        let side = reply
            .as_ref()
            .and_then(|reply| self.side_of(reply, &objection));
        if let Some(asked) = self.transcript.0.second_readings.last_mut() {
            asked.reply = reply;
        }
        match side {
            Some(Side::Repair) => return Ending::Valid,
            // The values that failed the check were read twice, so they are the document's.
            Some(Side::Earlier) if self.judge.ledger.follows_failed_check(&objection) => {
                let upheld = |issue: Issue| {
                    let text = format!("{}, against a second reading", issue.expected());
                    Issue::new(Code::Conflict, text).at(issue.path())
                };
                objection.issues = objection.issues.into_iter().map(upheld).collect();
            }
            _ => {}
        }
        self.escalate(objection)
    }

    fn escalate(&mut self, objection: Objection) -> Ending {
        let doubt = if objection.disputes.is_empty() {
            Status::Unverified
        } else {
            if let Some(repair) = self.transcript.0.attempts.last_mut() {
                repair.issues.extend(objection.issues.iter().cloned());
            }
            Status::DisputedRepair
        };
        Ending::triage(self.judge.restore(objection), doubt)
    }

    /// The side that the reply takes on every dispute.
    fn side_of(&self, reply: &Reply, objection: &Objection) -> Option<Side> {
        let text = Some(&reply.text).filter(|_| reply.stop == Stop::Finished)?;
        let (patch, _) = read_untyped(text, &self.judge.options).ok()?;
        // Read as a record, it has its mends made and its dotted keys dropped.
        let record = self.judge.read_text(text).ok();
        let given = |path: &Path| {
            let mended = record.as_ref().and_then(|record| record.tree().at(path));
            mended.or_else(|| patch.offered(&path.segments().collect::<Vec<_>>()))
        };
        let mut sides = objection.disputes.iter().map(|one| one.side(&given));
        let side = sides.next()??;
        sides.all(|other| other == Some(side)).then_some(side)
    }
}
