//! The checks. A mode is advised only once a call has worked in it.

use std::time::Duration;

use repair_core::provider::{Client, Fault, Model, ModelError};
use repair_core::{Expects, Mode, Repair, Reply, Request, Schema, Settings, Stop};

use super::finding::Finding;
use super::sample;

/// A server refuses a schema before the model writes, so the reply need not be whole.
const SCHEMA_CHECK_TOKENS: u32 = 64;
const USUAL_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_mins(1);

pub struct Checker {
    client: Client,
    /// The mode that the client uses, as far as the checks have shown.
    mode: Mode,
}

impl Checker {
    pub fn new(client: Client, chosen: Option<Mode>) -> Self {
        let mode = chosen.unwrap_or(Mode::Native);
        Self { client, mode }
    }

    /// The address, the key and the model's name, by the plainest call there is.
    pub async fn access(&self) -> Vec<Finding> {
        match call(&self.client_in(Mode::Prompt), &sample::first_attempt()).await {
            Ok(_) => vec![
                Finding::works("key", "It is accepted, or none is needed."),
                Finding::works("model", format!("{} answers.", self.client.name())),
            ],
            Err(error) => vec![self.denied(&error)],
        }
    }

    fn denied(&self, error: &ModelError) -> Finding {
        let key = self.client.key_variable();
        let address = self.client.address_variables().join(", ");
        let is_redirect = matches!(error.status(), Some(300..400));
        let (subject, advice) = match error.fault() {
            _ if error.message().contains("anthropic-workspace-id") => {
                ("key", "Set ANTHROPIC_WORKSPACE_ID.".to_owned())
            }
            Fault::Authentication if error.status() == Some(403) => {
                let advice = format!("Set {key} to a valid key that may use this model.");
                ("key", advice)
            }
            Fault::Authentication => ("key", format!("Set {key} to a valid key.")),
            Fault::QuotaSpent => ("key", format!("Add credit, or set {key} to another key.")),
            Fault::Unreachable => ("address", format!("Start the server, or check {address}.")),
            fault if is_redirect || fault == Fault::InvalidResponse => {
                ("address", format!("Check {address}."))
            }
            _ => match Finding::unknown("model", error) {
                Some(finding) => return finding,
                None => (
                    "model",
                    format!("Check the name in --model, and {address}."),
                ),
            },
        };
        Finding::failed(subject, error, advice)
    }

    /// If the mode is refused, the later checks use the one that this advises.
    pub async fn mode(&mut self) -> Finding {
        const SUBJECT: &str = "mode";
        let mode = self.mode;
        if mode == Mode::Prompt {
            return Finding::works(SUBJECT, "Prompt mode needs nothing of the server.");
        }
        let seen = match answer(&self.client, &sample::without_schema_in_prompt()).await {
            Ok(reply) if reply.mode == Mode::Prompt => {
                self.mode = Mode::Prompt;
                format!("The server has no {mode} mode, so the prompt alone gives the schema.")
            }
            Ok(reply) if sample::fits_schema(&reply) => {
                let seen = format!("In {mode} mode, the server holds the model to a schema.");
                return Finding::works(SUBJECT, seen);
            }
            Ok(_) => format!("In {mode} mode, the server takes a schema but does not enforce it."),
            Err(error) => {
                if let Some(finding) = Finding::unknown(SUBJECT, &error) {
                    return finding;
                }
                self.mode = self.mode_besides(mode).await;
                self.client = self.client_in(self.mode);
                let advice = format!("Use --mode {}, as the checks below do.", self.mode);
                return Finding::failed(SUBJECT, error, advice);
            }
        };
        let advice = match self.mode_besides(mode).await {
            Mode::Prompt => "No other mode does better. Every reply is still validated.".to_owned(),
            better => format!("Use --mode {better}, for fewer repairs."),
        };
        Finding::lacking(SUBJECT, seen, advice)
    }

    /// The other mode that holds a model to a schema, if it does so here, or else the prompt.
    async fn mode_besides(&self, tried: Mode) -> Mode {
        let other = match tried {
            Mode::Tool => Mode::Native,
            _ => Mode::Tool,
        };
        match answer(&self.client_in(other), &sample::without_schema_in_prompt()).await {
            Ok(reply) if sample::fits_schema(&reply) => other,
            _ => Mode::Prompt,
        }
    }

    pub async fn schema(&self, schema: &Schema) -> Finding {
        const SUBJECT: &str = "schema";
        let settings = Settings::new().max_tokens(SCHEMA_CHECK_TOKENS);
        let repair = Repair::for_schema(schema, "This page is blank.", settings);
        let (request, name) = (repair.request(), schema.name());
        let error = match call(&self.client, request).await {
            Ok(Reply {
                stop: Stop::Refused(reason),
                ..
            }) => {
                let seen = format!("The model refuses to fill in {name}: {reason}");
                let advice =
                    "Reword the --schema. A field that asks for reasoning may be the cause.";
                return Finding::failed(SUBJECT, seen, advice);
            }
            Ok(reply) if reply.mode == Mode::Prompt && self.mode != Mode::Prompt => {
                // The default mode fell back without a word. A chosen one gives the reason.
                let refusal = call(&self.client_in(self.mode), request).await.err();
                let reason = refusal.as_ref().map_or("", obstacle);
                let seen = format!("The prompt alone gives {name} to the model. {reason}");
                let advice =
                    "Every reply is still validated. A simpler --schema needs fewer repairs.";
                return Finding::lacking(SUBJECT, seen, advice);
            }
            Ok(reply) => {
                let seen = format!("{name} is accepted in {} mode.", reply.mode);
                return Finding::works(SUBJECT, seen);
            }
            Err(error) => error,
        };
        if let Some(finding) = Finding::unknown(SUBJECT, &error) {
            return finding;
        }
        let advice = match call(&self.client_in(Mode::Prompt), request).await {
            Ok(_) => "Use --mode prompt.",
            Err(_) => "Use a shorter --schema, or a --model with a larger window.",
        };
        Finding::failed(SUBJECT, obstacle(&error), advice)
    }

    pub async fn repair(&self) -> Finding {
        const SUBJECT: &str = "repair";
        let error = match repairs(&self.client).await {
            Ok(true) => return Finding::works(SUBJECT, "The model corrects a reply when told to."),
            Ok(false) => {
                let seen = "A repair turn is accepted, but the model did not correct its reply.";
                return Finding::lacking(SUBJECT, seen, "Use a stronger --model.");
            }
            Err(error) => error,
        };
        if let Some(finding) = Finding::unknown(SUBJECT, &error) {
            return finding;
        }
        let advice = match repairs(&self.client_in(Mode::Prompt)).await {
            Ok(_) => "Use --mode prompt.",
            Err(_) => "Use --max-attempts 1, which asks for no repair.",
        };
        Finding::failed(SUBJECT, error, advice)
    }

    pub async fn log_probabilities(&self) -> Finding {
        const SUBJECT: &str = "log-probabilities";
        const ADVICE: &str = "For scores, use --samples 3 in place of --confidence.";
        if !self.client.has_log_probabilities() {
            return Finding::lacking(SUBJECT, "This API has none.", ADVICE);
        }
        let mut request = sample::first_attempt();
        request.log_probabilities = true;
        let has_tokens = |reply: &Reply| !reply.tokens.is_empty();
        match call(&self.client, &request).await {
            Ok(reply) if has_tokens(&reply) => {
                Finding::works(SUBJECT, "They come, so --confidence can score values.")
            }
            Ok(reply) if reply.mode == Mode::Tool => {
                let advice = match call(&self.client_in(Mode::Native), &request).await {
                    Ok(reply) if has_tokens(&reply) => "For --confidence, use --mode native.",
                    _ => ADVICE,
                };
                Finding::lacking(SUBJECT, "The server gives none in tool mode.", advice)
            }
            Ok(_) => Finding::lacking(SUBJECT, "The server gives none.", ADVICE),
            Err(error) => Finding::unknown(SUBJECT, &error)
                .unwrap_or_else(|| Finding::lacking(SUBJECT, error, ADVICE)),
        }
    }

    pub async fn images(&self) -> Finding {
        const SUBJECT: &str = "images";
        const ADVICE: &str = "For images, use --text-only, which sends what OCR reads in them.";
        match answer(&self.client, &sample::with_image()).await {
            Ok(reply) if sample::has_read_image(&reply) => {
                Finding::works(SUBJECT, "The model reads the text in an image.")
            }
            Ok(_) => Finding::lacking(SUBJECT, "The model did not read an image's text.", ADVICE),
            Err(error) => Finding::unknown(SUBJECT, &error)
                .unwrap_or_else(|| Finding::lacking(SUBJECT, error, ADVICE)),
        }
    }

    fn client_in(&self, mode: Mode) -> Client {
        self.client.clone().mode(mode)
    }
}

/// Whether the model corrects a record. A patch is asked for too, since its request differs.
async fn repairs(client: &Client) -> Result<bool, ModelError> {
    let first = answer(client, &sample::first_attempt()).await?;
    let second = answer(client, &sample::repair_of(&first, Expects::Record)).await?;
    call(client, &sample::repair_of(&first, Expects::Patch)).await?;
    Ok(sample::is_repaired(&first, &second))
}

/// Why a schema was refused, without the library's advice to a Rust program.
fn obstacle(error: &ModelError) -> &str {
    match error.message().rsplit_once("; ") {
        Some((obstacle, _)) if error.fault() == Fault::UnsupportedSchema => obstacle,
        _ => error.message(),
    }
}

/// A finished reply, since nothing can be told from any other.
async fn answer(client: &Client, request: &Request) -> Result<Reply, ModelError> {
    let reply = call(client, request).await?;
    let problem = match reply.stop {
        Stop::Finished => return Ok(reply),
        Stop::Refused(reason) => format!("the model refused: {reason}"),
        _ => "the reply was cut off".to_owned(),
    };
    Err(ModelError::new(Fault::Interrupted, problem))
}

/// One call, and a second after a transient fault.
async fn call(client: &Client, request: &Request) -> Result<Reply, ModelError> {
    let error = match client.complete(request).await {
        Err(error) if error.is_passing() && error.fault() != Fault::Timeout => error,
        result => return result,
    };
    let wait = error.retry_after().unwrap_or(USUAL_WAIT);
    if wait > LONGEST_WAIT {
        return Err(error);
    }
    tokio::time::sleep(wait).await;
    client.complete(request).await
}
