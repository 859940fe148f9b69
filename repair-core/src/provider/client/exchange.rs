//! Reads one HTTP response, plain or streamed, into a protocol's answer or an error.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::Response;
use serde::de::IgnoredAny;
use sse_parse::SseParser;

use super::Client;
use super::transport::Incoming;
use crate::message::{Stop, Usage};
use crate::provider::wire::{Answer, Call, Failure, Framing, OnText, Protocol, Reader, unreadable};
use crate::provider::{Fault, ModelError};

const REQUEST_ID_HEADERS: [&str; 3] = ["request-id", "x-request-id", "apim-request-id"];

pub(super) struct Exchange<'a> {
    client: &'a Client,
    incoming: Incoming<'a>,
    framing: Framing,
    reader: Box<dyn Reader>,
}

/// How a response came to its end.
enum End {
    Answered,
    /// In one piece, although a stream was asked for.
    AnsweredWhole,
    /// With the body or the event that told of it.
    Failed(Box<Failure>, String),
}

/// Divides a stream into the JSON of its events.
enum Frames {
    Events(Box<SseParser>),
    Lines {
        whole: VecDeque<String>,
        partial: Vec<u8>,
    },
}

impl<'a> Exchange<'a> {
    pub fn new(
        client: &'a Client,
        protocol: &dyn Protocol,
        call: &Call<'_>,
        response: Response,
    ) -> Self {
        Self {
            client,
            incoming: client.transport.incoming(response),
            framing: protocol.framing(),
            reader: protocol.reader(call),
        }
    }

    pub async fn read(
        mut self,
        on_text: Option<&mut OnText<'_>>,
    ) -> Result<(Answer, Usage), ModelError> {
        let mut on_text = on_text.filter(|_| self.is_success());
        let end = match &mut on_text {
            Some(on_text) => self.read_stream(on_text).await,
            None => self.read_plain().await,
        };
        let (status, usage) = (self.status(), self.reader.usage());
        let mut ids = REQUEST_ID_HEADERS.into_iter();
        let mut id = ids.find_map(|name| Some(self.header(name)?.to_owned()));
        let result = end.and_then(|end| match end {
            End::Answered => self.reader.answer(),
            End::AnsweredWhole => self.reader.answer().inspect(|answer| {
                if let Some(on_text) = on_text {
                    on_text(answer.arguments.first().unwrap_or(&answer.prose));
                }
            }),
            End::Failed(mut failure, body) => {
                id = id.take().or(failure.request_id.take());
                self.explain(&failure, &body)
            }
        });
        match result {
            Ok(mut answer) => {
                answer.id = id.or(answer.id);
                Ok((answer, usage))
            }
            Err(error) => {
                let error = error.with_status(status).with_usage(usage);
                Err(id.into_iter().fold(error, ModelError::with_request_id))
            }
        }
    }

    async fn read_plain(&mut self) -> Result<End, ModelError> {
        let mut body = Vec::new();
        let result = self.incoming.read_all(&mut body).await;
        // The status of a failure tells more than the loss of its body.
        if self.is_success() {
            result?;
        }
        self.take_body(&body)
    }

    async fn read_stream(&mut self, on_text: &mut OnText<'_>) -> Result<End, ModelError> {
        let mut frames = Frames::new(self.framing);
        // All from the chunk that held the last event, in case more follows that is no event.
        let (mut rest, mut has_events) = (Vec::new(), false);
        loop {
            let silence = self.client.service.longest_silence.filter(|_| has_events);
            let start = rest.len();
            let has_more = self.incoming.read_more(&mut rest, silence).await?;
            // A last event counts even without its blank line.
            frames.feed(if has_more { &rest[start..] } else { b"\n\n" });
            let (mut is_over, mut is_fruitful) = (!has_more, false);
            while let Some(event) = frames.next() {
                is_fruitful = true;
                if let Some(failure) = Failure::find(&event, self.status()) {
                    _ = self.reader.take_event(&event, &mut |_| {});
                    return Ok(End::Failed(Box::new(failure), event));
                }
                if event.trim() == "[DONE]" || self.take_event(event.trim(), on_text)? {
                    is_over = true;
                    break;
                }
            }
            has_events |= is_fruitful;
            if is_over {
                return self.end_stream(&rest, has_events);
            } else if is_fruitful {
                rest.drain(..start);
            }
        }
    }

    /// Returns whether it was the protocol's last.
    fn take_event(&mut self, event: &str, on_text: &mut OnText<'_>) -> Result<bool, ModelError> {
        let taken = match event.bytes().next() {
            None => Ok(()),
            Some(b'{') => self.reader.take_event(event, on_text),
            Some(_) => serde_json::from_str(event).map(|IgnoredAny| ()),
        };
        taken.map_err(|error| unreadable(format!("an event is unreadable: {error}")))?;
        Ok(self.reader.progress().is_over)
    }

    fn end_stream(&mut self, rest: &[u8], has_events: bool) -> Result<End, ModelError> {
        if !has_events {
            return self.take_body(rest);
        }
        // A gateway sends the last event even when the answer behind it broke off.
        if self.reader.progress().has_stopped {
            return Ok(End::Answered);
        }
        // Gemini ends a failed stream with bare JSON, which is no event.
        let is_start = |pair: &[u8]| matches!(pair, b"\n{" | b"\n[");
        let start = rest.windows(2).position(is_start);
        let bare = String::from_utf8_lossy(&rest[start.unwrap_or(rest.len())..]);
        let message = "the stream ended before the answer did";
        let failure = Failure::find(&bare, self.status());
        let failure = failure.ok_or_else(|| ModelError::new(Fault::Interrupted, message))?;
        Ok(End::Failed(Box::new(failure), bare.into_owned()))
    }

    fn take_body(&mut self, body: &[u8]) -> Result<End, ModelError> {
        let text = String::from_utf8_lossy(body);
        let text = text.trim_start_matches('\u{feff}');
        // Also for a failure, which may have been billed.
        let taken = self.reader.take_whole(text);
        if let Some(failure) = Failure::find(text, self.status()) {
            return Ok(End::Failed(Box::new(failure), text.to_owned()));
        }
        let problem = match taken {
            Ok(()) if str::from_utf8(body).is_ok() => return Ok(End::AnsweredWhole),
            Ok(()) => "is not UTF-8".to_owned(),
            Err(error) if error.is_data() => format!("does not follow the protocol: {error}"),
            Err(_) => format!("is not JSON: {}", self.or_silence(text)),
        };
        Err(unreadable(format!("the response {problem}")))
    }

    fn explain(&self, failure: &Failure, body: &str) -> Result<Answer, ModelError> {
        let message = match &failure.message {
            _ if (300..400).contains(&self.status()) => self.redirect_message(),
            Some(message) => message.clone(),
            None => self.or_silence(body),
        };
        if failure.is_filtered() {
            return Ok(Answer {
                stop: Stop::Refused(message),
                ..Answer::default()
            });
        }
        let error = failure.to_error(&message, self.retry_after());
        Err(match self.header("x-should-retry") {
            Some("false") => error.with_passing(false),
            Some("true") if error.fault() != Fault::QuotaSpent => error.with_passing(true),
            _ => error,
        })
    }

    fn redirect_message(&self) -> String {
        let location = self.header("location").unwrap_or_default();
        let location = location.split('?').next().unwrap_or_default();
        format!(
            "the server redirects to {location}; if you trust that address, use it as the base URL"
        )
    }

    fn or_silence(&self, body: &str) -> String {
        match body.trim() {
            "" => format!("no message from {}", self.client.transport.address()),
            body => body.to_owned(),
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        let number = |name| self.header(name)?.parse::<f64>().ok();
        let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0);
        if let Some(seconds) = seconds.or_else(|| number("retry-after")) {
            return Duration::try_from_secs_f64(seconds).ok();
        }
        let date = DateTimeParser::new().parse_timestamp(self.header("retry-after")?);
        date.ok()?.duration_since(Timestamp::now()).try_into().ok()
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.incoming.response.headers().get(name)?.to_str().ok()
    }

    fn status(&self) -> u16 {
        self.incoming.response.status().as_u16()
    }

    fn is_success(&self) -> bool {
        self.incoming.response.status().is_success()
    }
}

impl Frames {
    fn new(framing: Framing) -> Self {
        match framing {
            Framing::Events => Self::Events(Box::new(SseParser::new())),
            Framing::Lines => Self::Lines {
                whole: VecDeque::new(),
                partial: Vec::new(),
            },
        }
    }

    fn feed(&mut self, bytes: &[u8]) {
        match self {
            Self::Events(parser) => parser.feed(bytes),
            Self::Lines { whole, partial } => {
                for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
                    partial.extend_from_slice(piece);
                    if piece.ends_with(b"\n") {
                        whole.push_back(String::from_utf8_lossy(partial).into_owned());
                        partial.clear();
                    }
                }
            }
        }
    }

    fn next(&mut self) -> Option<String> {
        match self {
            Self::Events(parser) => parser.next_event().map(|event| event.data),
            Self::Lines { whole, .. } => whole.pop_front(),
        }
    }
}
