//! Reads one HTTP response, plain or streamed, into a protocol's answer or an error.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::Response;
use serde::de::IgnoredAny;
use sse_parse::SseParser;

use super::Client;
use super::transport::ResponseBody;
use crate::message::Usage;
use crate::provider::wire::{
    ErrorResponse, EventStreamParser, Framing, OnText, Protocol, ResponseReader, WireAnswer,
    WireRequest, unreadable,
};
use crate::provider::{Fault, ModelError};

pub(super) const REQUEST_ID_HEADERS: [&str; 4] = [
    "request-id",
    "x-request-id",
    "apim-request-id",
    "x-amzn-requestid",
];

pub(super) struct Exchange<'a> {
    client: &'a Client,
    incoming: ResponseBody<'a>,
    framing: Framing,
    reader: Box<dyn ResponseReader>,
}

/// How a response ended.
enum ResponseEnd {
    Answered,
    /// In one piece, although a stream was asked for.
    AnsweredWhole,
    /// With the text of the body or event that reported the error.
    Failed(Box<ErrorResponse>, String),
}

/// Divides a stream into the JSON of its events.
enum EventSplitter {
    Events(Box<SseParser>),
    AwsEvents(EventStreamParser),
    Lines {
        whole: VecDeque<String>,
        partial: Vec<u8>,
    },
}

impl<'a> Exchange<'a> {
    pub fn new(
        client: &'a Client,
        protocol: &dyn Protocol,
        call: &WireRequest<'_>,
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
    ) -> Result<(WireAnswer, Usage), ModelError> {
        let mut on_text = on_text.filter(|_| self.is_success());
        let end = match &mut on_text {
            Some(on_text) => self.read_stream(on_text).await,
            None => self.read_plain().await,
        };
        let status = self.status();
        let usage = self.reader.usage();
        let mut ids = REQUEST_ID_HEADERS.into_iter();
        let mut id = ids.find_map(|name| Some(self.header(name)?.to_owned()));
        let result = end.and_then(|end| match end {
            ResponseEnd::Answered => self.reader.answer(),
            ResponseEnd::AnsweredWhole => self.reader.answer().inspect(|answer| {
                if let Some(on_text) = on_text {
                    on_text(answer.arguments.first().unwrap_or(&answer.prose));
                }
            }),
            ResponseEnd::Failed(mut failure, body) => {
                id = id.take().or(failure.request_id.take());
                self.explain(&failure, &body)
            }
        });
        match result {
            Ok(mut answer) => {
                answer.id = answer.id.or(id);
                Ok((answer, usage))
            }
            Err(error) => {
                let error = error.with_status(status).with_usage(usage);
                Err(match id {
                    Some(id) => error.with_request_id(id),
                    None => error,
                })
            }
        }
    }

    async fn read_plain(&mut self) -> Result<ResponseEnd, ModelError> {
        let mut body = Vec::new();
        let result = self.incoming.read_all(&mut body).await;
        // The status of a failure tells more than the loss of its body.
        if self.is_success() {
            result?;
        }
        self.take_body(&body)
    }

    async fn read_stream(&mut self, on_text: &mut OnText<'_>) -> Result<ResponseEnd, ModelError> {
        let mut splitter = EventSplitter::new(self.framing);
        // The bytes from the last chunk with an event on. An error may follow as bare JSON.
        let mut rest = Vec::new();
        let mut has_events = false;
        loop {
            let silence = self.client.service.longest_silence.filter(|_| has_events);
            let start = rest.len();
            let has_more = self.incoming.read_more(&mut rest, silence).await?;
            // A last event counts even without its blank line.
            splitter.feed(if has_more { &rest[start..] } else { b"\n\n" });
            let mut is_over = !has_more;
            let mut chunk_has_events = false;
            while let Some(event) = splitter.next() {
                chunk_has_events = true;
                if let Some(failure) = ErrorResponse::find(&event, self.status()) {
                    _ = self.reader.take_event(&event, &mut |_| {});
                    return Ok(ResponseEnd::Failed(Box::new(failure), event));
                }
                if event.trim() == "[DONE]" || self.take_event(event.trim(), on_text)? {
                    is_over = true;
                    break;
                }
            }
            has_events |= chunk_has_events;
            if is_over {
                return self.end_stream(&rest, has_events);
            } else if chunk_has_events {
                rest.drain(..start);
            }
        }
    }

    /// Returns whether the event ends the stream.
    fn take_event(&mut self, event: &str, on_text: &mut OnText<'_>) -> Result<bool, ModelError> {
        let taken = match event.bytes().next() {
            None => Ok(()),
            Some(b'{') => self.reader.take_event(event, on_text),
            Some(_) => serde_json::from_str(event).map(|IgnoredAny| ()),
        };
        taken.map_err(|error| unreadable(format!("an event is unreadable: {error}")))?;
        Ok(self.reader.stream_state().is_over)
    }

    fn end_stream(&mut self, rest: &[u8], has_events: bool) -> Result<ResponseEnd, ModelError> {
        if !has_events {
            return self.take_body(rest);
        }
        // A gateway sends the last event even when the answer behind it broke off.
        if self.reader.stream_state().has_stopped {
            return Ok(ResponseEnd::Answered);
        }
        // Gemini ends a failed stream with bare JSON, which is no event.
        let is_start = |pair: &[u8]| matches!(pair, b"\n{" | b"\n[");
        let start = rest.windows(2).position(is_start);
        let bare = String::from_utf8_lossy(&rest[start.unwrap_or(rest.len())..]);
        let message = "the stream ended before the answer did";
        let failure = ErrorResponse::find(&bare, self.status());
        let failure = failure.ok_or_else(|| ModelError::new(Fault::Interrupted, message))?;
        Ok(ResponseEnd::Failed(Box::new(failure), bare.into_owned()))
    }

    fn take_body(&mut self, body: &[u8]) -> Result<ResponseEnd, ModelError> {
        let text = String::from_utf8_lossy(body);
        let text = text.trim_start_matches('\u{feff}');
        // Also for a failure, which may have been billed.
        let taken = self.reader.take_whole(text);
        if let Some(failure) = ErrorResponse::find(text, self.status()) {
            return Ok(ResponseEnd::Failed(Box::new(failure), text.to_owned()));
        }
        let problem = match taken {
            Ok(()) if str::from_utf8(body).is_ok() => return Ok(ResponseEnd::AnsweredWhole),
            Ok(()) => "is not UTF-8".to_owned(),
            Err(error) if error.is_data() => format!("does not follow the protocol: {error}"),
            Err(_) => format!("is not JSON: {}", self.body_or_placeholder(text)),
        };
        Err(unreadable(format!("the response {problem}")))
    }

    fn explain(&self, failure: &ErrorResponse, body: &str) -> Result<WireAnswer, ModelError> {
        let message = match &failure.message {
            _ if (300..400).contains(&self.status()) => self.redirect_message(),
            Some(message) => message.clone(),
            None => self.body_or_placeholder(body),
        };
        if let Some(stop) = failure.as_stop(&message) {
            return Ok(WireAnswer {
                stop,
                ..WireAnswer::default()
            });
        }
        let error = failure.to_error(&message, retry_after(&self.incoming.response));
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

    fn body_or_placeholder(&self, body: &str) -> String {
        match body.trim() {
            "" => format!("no message from {}", self.client.transport.address()),
            body => body.to_owned(),
        }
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

impl EventSplitter {
    fn new(framing: Framing) -> Self {
        match framing {
            Framing::Events => Self::Events(Box::new(SseParser::new())),
            Framing::AwsEvents => Self::AwsEvents(EventStreamParser::default()),
            Framing::Lines => Self::Lines {
                whole: VecDeque::new(),
                partial: Vec::new(),
            },
        }
    }

    fn feed(&mut self, bytes: &[u8]) {
        match self {
            Self::Events(parser) => parser.feed(bytes),
            Self::AwsEvents(parser) => parser.feed(bytes),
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
            Self::AwsEvents(parser) => parser.next_event(),
            Self::Lines { whole, .. } => whole.pop_front(),
        }
    }
}

/// How long the response's headers ask the client to wait.
pub(super) fn retry_after(response: &Response) -> Option<Duration> {
    let header = |name| response.headers().get(name)?.to_str().ok();
    let number = |name| header(name)?.parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0);
    if let Some(seconds) = seconds.or_else(|| number("retry-after")) {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = DateTimeParser::new().parse_timestamp(header("retry-after")?);
    date.ok()?.duration_since(Timestamp::now()).try_into().ok()
}
