//! What follows the loop: scores, the gate and the cascade.

use std::sync::Arc;

use super::stream::{Events, News};
use super::{Error, ErrorKind, Extractor};
use crate::issue::Confidence;
use crate::learn::confidence::{Gate, Scorer, Setup};
use crate::message::{Document, Usage, digest};
use crate::provider::Model;
use crate::repair::{Attempt, Case, Extracted, Outcome, Status, Transcript};
use crate::schema::Schema;
use crate::validate::{Contract, Extractable, ReadOptions};

#[derive(Clone, Default)]
pub(super) struct Scoring {
    /// The models that are asked for an answer of their own.
    others: Vec<Arc<dyn Model>>,
    /// How many more answers the extractor's model is asked for.
    samples: u32,
    pub gate: Option<Arc<Gate>>,
    stronger: Option<Arc<dyn Model>>,
    stronger_gate: Option<Arc<Gate>>,
}

impl Extractor {
    /// Asks for log-probabilities, and scores each value by its least likely token. A model that
    /// has none gives no score: use [`agreement`](Self::agreement) or [`samples`](Self::samples).
    #[must_use]
    pub fn confidence(mut self, is_on: bool) -> Self {
        self.settings_mut().log_probabilities = is_on;
        self
    }

    /// Asks one more model, once for each valid record, and scores each value by the share of
    /// answers that give it.
    #[must_use]
    pub fn agreement(mut self, model: impl Model + 'static) -> Self {
        self.scoring.others.push(Arc::new(model));
        self
    }

    /// As [`agreement`](Self::agreement), with this many more answers of the extractor's own model.
    /// At temperature 0 they all agree, and say nothing.
    #[must_use]
    pub fn samples(mut self, answers: u32) -> Self {
        self.scoring.samples = answers;
        self
    }

    /// Escalates, as `low_confidence`, each record that does not pass the gate.
    ///
    /// It turns [`confidence`](Self::confidence) on if the gate was calibrated with it. If the model,
    /// schema, prompt or scoring is not the gate's, an extraction is the error [`ErrorKind::Gate`].
    #[must_use]
    pub fn gate(mut self, gate: Gate) -> Self {
        self.settings_mut().log_probabilities |= gate.setup.log_probabilities;
        self.scoring.gate = Some(Arc::new(gate));
        self
    }

    /// Has a stronger model extract anew what the [gate](Self::gate) does not pass.
    ///
    /// Its record is valid if it passes the rules, and its own gate if you give one. Otherwise the
    /// first record is escalated.
    #[must_use]
    pub fn cascade(mut self, model: impl Model + 'static, gate: impl Into<Option<Gate>>) -> Self {
        self.scoring.stronger = Some(Arc::new(model));
        self.scoring.stronger_gate = gate.into().map(Arc::new);
        self
    }

    /// This extractor without its store and breaker, for work that is not production.
    pub(crate) fn apart(&self) -> Self {
        Self {
            store: None,
            circuit: None,
            ..self.clone()
        }
    }

    /// How to read a reply for its values alone, which needs no source and no validator.
    pub(crate) fn rereading(&self, document: &Document) -> ReadOptions {
        self.settings.read_options_for(document).for_building()
    }

    pub(crate) fn setup(&self, schema: &Schema) -> Setup {
        // A recording stands for the model that it recorded.
        let name = |model: &Arc<dyn Model>| model.name().trim_start_matches("replay/").to_owned();
        // Which ones are shown changes with each approval, so only whether any are can be held.
        let examples = (self.settings.approved.as_ref()).map_or("", |_| " with approved examples");
        Setup {
            model: name(&self.model),
            last_attempt: self.last_attempt.as_ref().map(name),
            schema: schema.name().to_owned(),
            fingerprint: schema.fingerprint(),
            prompt: digest([self.settings.task().extraction(schema)]) + examples,
            log_probabilities: self.settings.log_probabilities,
            agreement: self.sampled().map(name).collect(),
        }
    }

    /// A gate's bound says nothing about another model, schema or prompt.
    pub(crate) fn check_gates(&self, schema: &Schema) -> Result<(), Error> {
        let Some(gate) = &self.scoring.gate else {
            return match self.scoring.stronger {
                Some(_) => Err(Error::new(
                    ErrorKind::Gate,
                    "a cascade needs one, and there is none",
                )),
                None => Ok(()),
            };
        };
        let changes = gate.setup.changes(&self.setup(schema));
        if !changes.is_empty() {
            let message = format!("{}; calibrate it again", changes.join("; "));
            return Err(Error::new(ErrorKind::Gate, message));
        }
        self.stronger().map_or(Ok(()), |it| it.check_gates(schema))
    }

    pub(super) async fn gated<T: Extractable>(
        &self,
        contract: &Arc<dyn Contract>,
        outcome: Outcome<T>,
        events: Option<&Events>,
    ) -> Outcome<T> {
        let is_scoring = self.settings.log_probabilities || self.sampled().next().is_some();
        if !is_scoring && self.scoring.gate.is_none() {
            return outcome;
        }
        // Boxed, so that an extraction without scores does not carry all this state.
        Box::pin(self.cascaded(contract, outcome, events)).await
    }

    async fn cascaded<T: Extractable>(
        &self,
        contract: &Arc<dyn Contract>,
        outcome: Outcome<T>,
        events: Option<&Events>,
    ) -> Outcome<T> {
        let (mut doubted, stronger) = match (self.scored(contract, outcome).await, self.stronger())
        {
            (Outcome::Escalated(case), Some(stronger)) if case.status == Status::LowConfidence => {
                (case, stronger)
            }
            (outcome, _) => return outcome,
        };
        let Some(stronger) = stronger.with_budget_after(&doubted.transcript) else {
            doubted.reason += "; no tokens were left for the stronger model";
            return doubted.into();
        };
        let restart = || events.inspect(|events| events.send(News::Restarted));
        restart();
        let document = doubted.transcript.document().clone();
        let anew = async {
            let machine = stronger.start(Arc::clone(contract), document).await?;
            let outcome = stronger.converse(machine, events).await?;
            Ok::<_, Error>(stronger.scored(contract, outcome).await.into_result())
        };
        let (why, transcript) = match anew.await {
            Ok(Ok(mut done)) => {
                done.transcript.follow(doubted.transcript);
                return Outcome::Valid(done);
            }
            Ok(Err(case)) => (case.to_string(), Some(case.transcript)),
            Err(error) => (error.to_string(), error.transcript().cloned()),
        };
        restart();
        doubted.reason = format!("{}; then {}: {why}", doubted.reason, stronger.model.name());
        doubted.transcript.attach(transcript);
        doubted.into()
    }

    async fn scored<T: Extractable>(
        &self,
        contract: &Arc<dyn Contract>,
        outcome: Outcome<T>,
    ) -> Outcome<T> {
        let mut done = match outcome.into_result() {
            Ok(done) => done,
            Err(mut case) => {
                if let Some(record) = case.transcript.record() {
                    case.confidence = self.score(&**contract, record, &case.transcript);
                }
                return (*case).into();
            }
        };
        let failure = self.ask_others(contract, &mut done.transcript).await;
        let last = done
            .transcript
            .attempts()
            .last()
            .and_then(Attempt::whole_record);
        let options = self.rereading(done.transcript.document());
        let record = last.and_then(|text| contract.read(text, &options).json);
        let record = record.unwrap_or_default();
        done.confidence = self.score(&**contract, &record, &done.transcript);
        self.through_gate(done, record, failure)
    }

    fn through_gate<T>(
        &self,
        done: Extracted<T>,
        record: String,
        failure: Option<String>,
    ) -> Outcome<T> {
        let Some(gate) = &self.scoring.gate else {
            return Outcome::Valid(done);
        };
        let fallback = self.fallback.as_deref().map(Model::name).filter(|&name| {
            let mut replies = done.transcript.attempts().iter().map(|it| &it.reply);
            name != self.model.name() && replies.any(|it| it.model.as_deref() == Some(name))
        });
        let (doubts, why) = match fallback {
            Some(name) => (
                gate.doubts(&Confidence::default()),
                Some(format!("the gate is not for the fallback {name}")),
            ),
            None => (gate.doubts(&done.confidence), failure),
        };
        if doubts.is_empty() {
            return Outcome::Valid(done);
        }
        let mut case = Case::doubted(done, record, doubts);
        if let Some(why) = why {
            case.reason = format!("{why}; {}", case.reason);
        }
        case.into()
    }

    /// Puts the first request to the others. Gives why an answer is lacking, if one is.
    async fn ask_others(
        &self,
        contract: &Arc<dyn Contract>,
        transcript: &mut Transcript,
    ) -> Option<String> {
        self.sampled().next()?;
        let mut request = match self
            .start(Arc::clone(contract), transcript.document().clone())
            .await
        {
            Ok(machine) => machine.request,
            Err(error) => return Some(error.to_string()),
        };
        request.log_probabilities = false;
        let mut failure = None;
        for model in self.sampled() {
            let first = transcript.attempts().first()?.reply.usage;
            let needed = (transcript.usage() + first).total();
            if self
                .settings
                .token_budget
                .is_some_and(|budget| needed > budget)
            {
                return Some("no tokens were left for another answer".to_owned());
            }
            request.sample += 1;
            let mut lost = Usage::default();
            let result = self.call(&**model, &request, None, &mut lost).await;
            let reply = result.inspect_err(|error| {
                tracing::warn!(model = model.name(), %error, "no answer to agree with");
                failure = Some(format!("{} gave no answer: {error}", model.name()));
            });
            transcript.add_sample(reply.ok(), lost);
        }
        failure
    }

    fn score(&self, contract: &dyn Contract, record: &str, transcript: &Transcript) -> Confidence {
        let scorer = Scorer {
            uses_tokens: self.settings.log_probabilities,
            samples: self.sampled().count().try_into().unwrap_or(u32::MAX),
            options: &self.rereading(transcript.document()),
            contract,
            transcript,
        };
        let record = serde_json::from_str(record);
        record.map(|it| scorer.score(&it)).unwrap_or_default()
    }

    fn sampled(&self) -> impl Iterator<Item = &Arc<dyn Model>> {
        let own = std::iter::repeat_n(&self.model, self.scoring.samples as usize);
        self.scoring.others.iter().chain(own)
    }

    /// The cascade's extractor, which pays for agreement only if its gate needs it.
    fn stronger(&self) -> Option<Self> {
        let (model, gate) = (
            self.scoring.stronger.clone()?,
            self.scoring.stronger_gate.clone(),
        );
        let mut stronger = self.apart();
        (stronger.model, stronger.fallback, stronger.last_attempt) = (model, None, None);
        if gate.as_ref().is_none_or(|it| it.setup.agreement.is_empty()) {
            stronger.scoring = Scoring::default();
        }
        let settings = stronger.settings_mut();
        settings.has_second_opinion = false;
        settings.log_probabilities = gate.as_ref().is_some_and(|it| it.setup.log_probabilities);
        (stronger.scoring.gate, stronger.scoring.stronger) = (gate, None);
        Some(stronger)
    }

    /// `None` if the document's budget does not leave as much as its first call took.
    fn with_budget_after(mut self, transcript: &Transcript) -> Option<Self> {
        if let Some(budget) = &mut self.settings_mut().token_budget {
            let needed = transcript.attempts().first()?.reply.usage.total();
            let left = budget.checked_sub(transcript.usage().total());
            *budget = left.filter(|&left| left >= needed)?;
        }
        Some(self)
    }
}
