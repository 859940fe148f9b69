//! What follows the loop: a score for each value, the gate, and the cascade to a stronger model.

use std::sync::Arc;

use futures_util::future::join_all;

use super::ranking;
use super::read::read;
use crate::driver::{Driver, Error, ErrorKind, Events, UntypedEvent};
use crate::issue::Confidence;
use crate::learn::confidence::{Gate, Scorer, ScoringSetup};
use crate::message::{Usage, digest};
use crate::provider::Model;
use crate::repair::{Conclusion, Failure, Status, Transcript};
use crate::schema::Schema;

/// How records are scored, and which of them pass.
#[derive(Clone, Default)]
pub(crate) struct Scoring {
    /// The other models that are asked for an answer, to see whether they agree.
    pub others: Vec<Arc<dyn Model>>,
    /// How many more answers the driver's own model is asked for.
    pub samples: u32,
    pub gate: Option<Arc<Gate>>,
    pub cascade: Option<Cascade>,
}

/// A stronger model for the documents whose record does not pass the gate.
#[derive(Clone)]
pub(crate) struct Cascade {
    pub model: Arc<dyn Model>,
    pub gate: Option<Arc<Gate>>,
}

impl Scoring {
    pub fn is_on(&self, driver: &Driver) -> bool {
        driver.settings.log_probabilities || self.gate.is_some() || self.voters(driver).count() > 0
    }

    /// All that a gate's error bound depends on.
    pub fn setup(&self, driver: &Driver, schema: &Schema) -> ScoringSetup {
        let settings = &driver.settings;
        // A recording stands for the model that it recorded.
        let name = |model: &Arc<dyn Model>| model.name().trim_start_matches("replay/").to_owned();
        let mut prompt = digest([settings.task().extraction(schema)]);
        // The examples change with each approval, so a gate can know only whether there are any.
        if settings.approved.is_some() {
            prompt += " with approved examples";
        }
        ScoringSetup {
            model: name(&driver.models.first),
            last_attempt: driver.models.last_attempt.as_ref().map(name),
            schema: schema.name().to_owned(),
            fingerprint: schema.fingerprint(),
            prompt,
            log_probabilities: settings.log_probabilities,
            agreement: self.voters(driver).map(name).collect(),
            trained: self.gate.as_ref().is_some_and(|it| it.ranker().is_some()),
        }
    }

    /// Refuses a gate that was made for another model, schema or prompt, since its bound would not hold.
    pub fn check_gates(&self, driver: &Driver, schema: &Schema) -> Result<(), Error> {
        let Some(gate) = &self.gate else {
            let message = "a cascade needs one, and there is none";
            return match self.cascade {
                Some(_) => Err(Error::new(ErrorKind::Gate, message)),
                None => Ok(()),
            };
        };
        let changes = gate.setup.changes(&self.setup(driver, schema));
        if !changes.is_empty() {
            let redo = if gate.setup.trained {
                "train"
            } else {
                "calibrate"
            };
            let message = format!("{}; {redo} it again", changes.join("; "));
            return Err(Error::new(ErrorKind::Gate, message));
        }
        match self.stronger(driver) {
            Some((driver, scoring)) => scoring.check_gates(&driver, schema),
            None => Ok(()),
        }
    }

    /// Scores the record and puts it to the gate. What does not pass goes to any stronger model.
    pub async fn apply(
        &self,
        driver: &Driver,
        conclusion: Conclusion,
        events: Option<&Events>,
    ) -> Conclusion {
        let conclusion = self.score_and_gate(driver, conclusion).await;
        let status = conclusion.failure.as_ref().map(|failure| failure.status);
        if status == Some(Status::LowConfidence)
            && let Some((driver, scoring)) = self.stronger(driver)
        {
            return scoring.extract_anew(driver, conclusion, events).await;
        }
        conclusion
    }

    async fn score_and_gate(&self, driver: &Driver, mut conclusion: Conclusion) -> Conclusion {
        let is_valid = conclusion.failure.is_none();
        let mut lacking_vote = None;
        if is_valid {
            lacking_vote = self.ask_voters(driver, &mut conclusion).await;
        }
        conclusion.confidence = self.score(driver, &conclusion);
        match &self.gate {
            Some(gate) if gate.ranker().is_some() && self.is_gateable(driver, &conclusion) => {
                ranking::with_model(gate, driver, &mut conclusion).await;
            }
            Some(gate) if is_valid => {
                conclusion.failure = doubts(gate, driver, &conclusion, lacking_vote);
            }
            _ => {}
        }
        conclusion
    }

    /// Whether the record came about as those do that a trained gate knows: from the first model, and
    /// with every other answer that was asked for.
    pub fn is_gateable(&self, driver: &Driver, conclusion: &Conclusion) -> bool {
        let transcript = &conclusion.transcript;
        let has_votes = transcript.samples().len() >= self.voters(driver).count();
        answering_fallback(driver, transcript).is_none()
            && (has_votes || conclusion.failure.is_some())
    }

    fn score(&self, driver: &Driver, conclusion: &Conclusion) -> Confidence {
        let scorer = Scorer {
            transcript: &conclusion.transcript,
            options: &conclusion.options.for_building(),
            erased: &*conclusion.erased,
            uses_tokens: driver.settings.log_probabilities,
            samples: self.voters(driver).count().try_into().unwrap_or(u32::MAX),
        };
        let record = conclusion.record.as_ref();
        let record = record.and_then(|record| serde_json::from_str(&record.json).ok());
        record.map(|it| scorer.score(&it)).unwrap_or_default()
    }

    /// The model of each further answer, by whose agreement the record is scored.
    fn voters<'a>(&'a self, driver: &'a Driver) -> impl Iterator<Item = &'a Arc<dyn Model>> {
        let own = std::iter::repeat_n(&driver.models.first, self.samples as usize);
        self.others.iter().chain(own)
    }

    /// Sends the first request to each voter. Gives why an answer is lacking, if one is.
    async fn ask_voters(&self, driver: &Driver, conclusion: &mut Conclusion) -> Option<String> {
        self.voters(driver).next()?;
        let transcript = &mut conclusion.transcript;
        let document = transcript.document().clone();
        let mut request = match driver.start(&conclusion.erased, document).await {
            Ok(machine) => machine.request().clone(),
            Err(error) => return Some(error.to_string()),
        };
        request.log_probabilities = false;
        let voters: Vec<_> = self.voters(driver).collect();
        // Near the end of the budget, each answer's cost decides whether there is another.
        let at_once = if affords_answers(driver, transcript, voters.len()) {
            driver.parts_at_once.max(1)
        } else {
            1
        };
        let mut why_lacking = None;
        for round in voters.chunks(at_once) {
            if !affords_answers(driver, transcript, 1) {
                return Some("no tokens were left for another answer".to_owned());
            }
            let mut calls = Vec::new();
            for &model in round {
                request.sample += 1;
                let request = request.clone();
                calls.push(async move {
                    let mut lost = Usage::default();
                    let result = driver
                        .models
                        .call(&**model, &request, None, &mut lost)
                        .await;
                    (model.name(), result, lost)
                });
            }
            for (model, result, lost) in join_all(calls).await {
                match result {
                    Ok(reply) => transcript.add_sample(reply),
                    Err(error) => {
                        tracing::warn!(model, %error, "no answer to agree with");
                        why_lacking = Some(format!("{model} gave no answer: {error}"));
                    }
                }
                transcript.add_lost(lost);
            }
        }
        why_lacking
    }

    /// The driver and the scoring of the cascade, which pays only for the scores that its gate needs.
    fn stronger(&self, weaker: &Driver) -> Option<(Driver, Self)> {
        let Cascade { model, gate } = self.cascade.clone()?;
        let setup = gate.as_ref().map(|gate| &gate.setup);

        let mut driver = weaker.without_side_effects();
        driver.models.first = model;
        driver.models.fallback = None;
        driver.models.last_attempt = None;
        let settings = Arc::make_mut(&mut driver.settings);
        settings.has_last_attempt_model = false;
        settings.log_probabilities = setup.is_some_and(|setup| setup.log_probabilities);

        let mut scoring = Self::default();
        if setup.is_some_and(|setup| !setup.agreement.is_empty()) {
            scoring.others.clone_from(&self.others);
            scoring.samples = self.samples;
        }
        scoring.gate = gate;
        Some((driver, scoring))
    }

    /// Has the stronger model read the document. Unless its record passes, `doubted` stays the result.
    async fn extract_anew(
        &self,
        mut driver: Driver,
        mut doubted: Conclusion,
        events: Option<&Events>,
    ) -> Conclusion {
        if !affords_answers(&driver, &doubted.transcript, 1) {
            add_to_reason(&mut doubted, "no tokens were left for the stronger model");
            return doubted;
        }
        let settings = Arc::make_mut(&mut driver.settings);
        settings.token_budget = settings.token_budget.after(doubted.transcript.usage());

        let restart_stream = || events.inspect(|events| events.send(UntypedEvent::Restarted));
        restart_stream();
        let anew = async {
            let document = doubted.transcript.document().clone();
            let machine = driver.start(&doubted.erased, document).await?;
            let conclusion = read(&driver, machine, events).await?;
            Ok::<_, Error>(self.score_and_gate(&driver, conclusion).await)
        };
        let (why, transcript) = match anew.await {
            Ok(mut stronger) => {
                let Some(Failure { status, reason, .. }) = stronger.failure else {
                    stronger.transcript.set_weaker(doubted.transcript);
                    return stronger;
                };
                (format!("{status}: {reason}"), Some(stronger.transcript))
            }
            Err(error) => (error.to_string(), error.transcript().cloned()),
        };
        restart_stream();
        let model = driver.models.first.name();
        add_to_reason(&mut doubted, &format!("then {model}: {why}"));
        doubted.transcript.set_stronger(transcript);
        doubted
    }
}

/// Why the gate does not pass a valid record, or `None` if it does.
fn doubts(
    gate: &Gate,
    driver: &Driver,
    conclusion: &Conclusion,
    lacking_vote: Option<String>,
) -> Option<Failure> {
    let (issues, cause) = match answering_fallback(driver, &conclusion.transcript) {
        Some(name) => {
            let cause = format!("the gate is not for the fallback {name}");
            (gate.doubts(&Confidence::default()), Some(cause))
        }
        // A trained gate comes here only with a record that it cannot score.
        None if gate.ranker().is_some() => (gate.doubts(&Confidence::default()), lacking_vote),
        None => (gate.doubts(&conclusion.confidence), lacking_vote),
    };
    if issues.is_empty() {
        return None;
    }
    let mut failure = Failure::new(Status::LowConfidence, issues);
    if let Some(cause) = cause {
        failure.reason = format!("{cause}; {}", failure.reason);
    }
    Some(failure)
}

/// The name of the fallback model, if it gave any of the replies.
fn answering_fallback<'a>(driver: &'a Driver, transcript: &Transcript) -> Option<&'a str> {
    let name = driver.models.fallback.as_ref()?.name();
    let mut replies = transcript.replies();
    let has_answered = replies.any(|reply| reply.model.as_deref() == Some(name));
    (has_answered && name != driver.models.first.name()).then_some(name)
}

fn affords_answers(driver: &Driver, transcript: &Transcript, answers: usize) -> bool {
    let left = driver.settings.token_budget.after(transcript.usage());
    !left.is_spent()
        && left.covers(
            transcript
                .first_attempt_tokens()
                .saturating_mul(answers as u64),
        )
}

fn add_to_reason(conclusion: &mut Conclusion, more: &str) {
    if let Some(failure) = &mut conclusion.failure {
        failure.reason = format!("{}; {more}", failure.reason);
    }
}
