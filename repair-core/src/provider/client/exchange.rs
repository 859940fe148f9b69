//! Reads one HTTP response, plain or streamed, into a protocol's answer or an error.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::Response;
use sse_parse::SseParser;

use super::transport::Transport;
use crate::json::Ordered;
use crate::message::{Stop, Usage};
use crate::provider::wire::{Answer, Assembler, OnText, Protocol, failure_in, unreadable};
use crate::provider::{Fault, ModelError};

const MAX_MESSAGE_CHARS: usize = 1_000;
const REQUEST_ID_HEADERS: [&str; 3] = ["request-id", "x-request-id", "apim-request-id"];

pub(super) struct Exchange<'a> {
    transport: &'a Transport,
    protocol: &'static dyn Protocol,
    response: Response,
    body: Vec<u8>,
    usage: Usage,
    request_id: Option<String>,
}

/// How a stream came to its end.
enum End {
    /// With the protocol's last event, or with the body after at least one event.
    AfterEvents,
    /// The server ignored the wish for a stream.
    NoEvents,
    Failure(Ordered),
}

impl<'a> Exchange<'a> {
    pub fn new(
        transport: &'a Transport,
        protocol: &'static dyn Protocol,
        response: Response,
    ) -> Self {
        let mut ids = REQUEST_ID_HEADERS.into_iter();
        Self {
            transport,
            protocol,
            request_id: ids.find_map(|name| Some(header(&response, name)?.to_owned())),
            response,
            body: Vec::new(),
            usage: Usage::default(),
        }
    }

    pub async fn read(
        mut self,
        on_text: Option<&mut OnText<'_>>,
    ) -> Result<(Answer, Usage), ModelError> {
        let result = match on_text.filter(|_| self.response.status().is_success()) {
            Some(on_text) => self.read_stream(on_text).await,
            None => self.read_plain().await,
        };
        let status = self.status();
        match (result, self.request_id) {
            (Ok(mut answer), id) => {
                answer.id = id.or(answer.id);
                Ok((answer, self.usage))
            }
            (Err(error), id) => {
                let error = error.with_status(status).with_usage(self.usage);
                Err(id.into_iter().fold(error, ModelError::with_request_id))
            }
        }
    }

    async fn read_plain(&mut self) -> Result<Answer, ModelError> {
        loop {
            match self.read_more().await {
                Ok(true) => {}
                Err(error) if self.response.status().is_success() => return Err(error),
                // The status of a failure tells more than the loss of its body.
                Ok(false) | Err(_) => return self.answer_in_body(0),
            }
        }
    }

    async fn read_stream(&mut self, on_text: &mut OnText<'_>) -> Result<Answer, ModelError> {
        let mut assembler = self.protocol.assembler();
        let end = self.read_events(&mut *assembler, on_text).await;
        let is_complete = assembler.is_complete();
        let response = assembler.response();
        self.usage = self.protocol.usage(&response);
        match end? {
            End::Failure(event) => self.answer_in(&event),
            // A gateway sends the last event even when the answer behind it broke off.
            End::AfterEvents if is_complete => self.protocol.answer(&response),
            End::AfterEvents => self.failure_after_events(),
            End::NoEvents => {
                let answer = self.answer_in_body(0)?;
                on_text(answer.arguments.first().unwrap_or(&answer.prose));
                Ok(answer)
            }
        }
    }

    async fn read_events(
        &mut self,
        assembler: &mut dyn Assembler,
        on_text: &mut OnText<'_>,
    ) -> Result<End, ModelError> {
        let (mut parser, mut end) = (SseParser::new(), End::NoEvents);
        loop {
            let parsed = self.body.len();
            let has_more = self.read_more().await?;
            // A last event counts even without its blank line.
            parser.feed(if has_more {
                &self.body[parsed..]
            } else {
                b"\n\n"
            });
            while let Some(event) = parser.next_event() {
                end = End::AfterEvents;
                let event = match event.data.trim() {
                    "" => continue,
                    "[DONE]" => return Ok(end),
                    data => Ordered::parse(data)
                        .ok_or_else(|| unreadable("an event of the stream is not JSON"))?,
                };
                if failure_in(&event, self.status()).is_some() {
                    return Ok(End::Failure(event));
                }
                assembler.take(&event, on_text);
                if event["type"].text() == "message_stop" {
                    return Ok(end);
                }
            }
            if !has_more {
                return Ok(end);
            }
        }
    }

    /// Gemini ends a failed stream with bare JSON, which is no event.
    fn failure_after_events(&mut self) -> Result<Answer, ModelError> {
        let is_start = |pair: &[u8]| matches!(pair, b"\n{" | b"\n[");
        if let Some(start) = self.body.windows(2).position(is_start) {
            return self.answer_in_body(start);
        }
        let message = "the stream ended before the answer did";
        Err(ModelError::new(Fault::Interrupted, message))
    }

    async fn read_more(&mut self) -> Result<bool, ModelError> {
        let (response, body) = (&mut self.response, &mut self.body);
        self.transport.read_more(response, body).await
    }

    fn answer_in_body(&mut self, start: usize) -> Result<Answer, ModelError> {
        let text = str::from_utf8(&self.body[start..]).ok();
        match text.and_then(|text| Ordered::parse(text.trim_start_matches('\u{feff}'))) {
            Some(response) if start == 0 || failure_in(&response, self.status()).is_some() => {
                self.answer_in(&response)
            }
            _ if self.response.status().is_success() => {
                let body = self.quote(&String::from_utf8_lossy(&self.body[start..]));
                Err(unreadable(format!("the response is not JSON: {body}")))
            }
            _ => self.answer_in(&Ordered::Null),
        }
    }

    fn answer_in(&mut self, response: &Ordered) -> Result<Answer, ModelError> {
        if !response["usage"].is_null() || !response["usageMetadata"].is_null() {
            self.usage = self.protocol.usage(response);
        }
        if let Some(id) = response["request_id"].filled_text() {
            self.request_id.get_or_insert_with(|| id.to_owned());
        }
        let Some(failure) = failure_in(response, self.status()) else {
            return self.protocol.answer(response);
        };
        let message = match failure.message() {
            _ if self.response.status().is_redirection() => self.redirect_message(),
            Some(message) => self.quote(message),
            None if response.is_null() => self.quote(&String::from_utf8_lossy(&self.body)),
            None => self.quote(&response.to_string()),
        };
        if failure.is_filtered() {
            return Ok(Answer::new(
                Ordered::Null,
                Stop::Refused(message),
                &response["id"],
            ));
        }
        let error = failure.to_error(&message, retry_after(&self.response));
        Err(match header(&self.response, "x-should-retry") {
            Some("false") => error.with_passing(false),
            Some("true") if error.fault() != Fault::QuotaSpent => error.with_passing(true),
            _ => error,
        })
    }

    fn redirect_message(&self) -> String {
        let location = header(&self.response, "location").unwrap_or_default();
        let location = self.quote(location.split('?').next().unwrap_or_default());
        format!(
            "the server redirects to {location}; if you trust that address, use it as the base URL"
        )
    }

    /// A server's words, fit for an error.
    fn quote(&self, text: &str) -> String {
        let mut text = self.transport.without_secrets(text.trim());
        if let Some((end, _)) = text.char_indices().nth(MAX_MESSAGE_CHARS) {
            text.replace_range(end.., "…");
        } else if text.is_empty() {
            text = format!("no message from {}", self.transport.address());
        }
        text
    }

    fn status(&self) -> u16 {
        self.response.status().as_u16()
    }
}

fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

fn retry_after(response: &Response) -> Option<Duration> {
    let number = |name| header(response, name)?.parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0);
    if let Some(seconds) = seconds.or_else(|| number("retry-after")) {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTimeParser::new().parse_timestamp(header(response, "retry-after")?);
    date.ok()?.duration_since(Timestamp::now()).try_into().ok()
}
