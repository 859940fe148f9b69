//! AWS's binary event stream, turned into the JSON of its events.
//!
//! A frame has its length, that of its headers, a checksum, the headers, the payload and another
//! checksum. The checksums are not compared, since TLS has already vouched for the bytes.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::json::parse;

const CHECKSUM_BYTES: usize = 4;

#[derive(Default)]
pub(in crate::provider) struct EventStreamParser {
    bytes: Vec<u8>,
    /// Where the next frame starts.
    start: usize,
}

impl EventStreamParser {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.bytes.drain(..std::mem::take(&mut self.start));
        self.bytes.extend_from_slice(bytes);
    }

    /// An event as `{"its type": payload}`, and an exception as `{"error": {"type", "message"}}`.
    ///
    /// No event follows a damaged frame, so the stream then counts as broken off.
    pub fn next_event(&mut self) -> Option<String> {
        let mut rest = &self.bytes[self.start..];
        let frame_bytes = length(&mut rest, 4)?;
        let mut frame = rest.get(..frame_bytes.checked_sub(4 + CHECKSUM_BYTES)?)?;
        // Or the last checksum has yet to come.
        rest.get(frame.len()..frame.len() + CHECKSUM_BYTES)?;
        let header_bytes = length(&mut frame, 4)?;
        frame.split_off(..CHECKSUM_BYTES)?;
        let headers = headers(frame.split_off(..header_bytes)?)?;
        let payload = str::from_utf8(frame).ok()?;

        let event = if let Some(kind) = headers.get(":event-type") {
            format!("{{{}:{payload}}}", json!(kind))
        } else {
            let kind = headers.get(":exception-type");
            let exception = parse::<Value>(payload).unwrap_or_default();
            let message = headers.get(":error-message").copied();
            json!({"error": {
                "type": kind.or(headers.get(":error-code")),
                "message": message.or(exception["message"].as_str()),
            }})
            .to_string()
        };
        self.start += frame_bytes;
        Some(event)
    }
}

/// The headers whose values are text.
fn headers(mut bytes: &[u8]) -> Option<HashMap<&str, &str>> {
    const TEXT: u8 = 7;
    let mut headers = HashMap::new();
    while !bytes.is_empty() {
        let name_bytes = length(&mut bytes, 1)?;
        let name = bytes.split_off(..name_bytes)?;
        let kind = *bytes.split_off_first()?;
        let value_bytes = match kind {
            0 | 1 => 0,
            2 => 1,
            3 => 2,
            4 => 4,
            5 | 8 => 8,
            6 | TEXT => length(&mut bytes, 2)?,
            9 => 16,
            _ => return None,
        };
        let value = bytes.split_off(..value_bytes)?;
        if kind == TEXT {
            headers.insert(str::from_utf8(name).ok()?, str::from_utf8(value).ok()?);
        }
    }
    Some(headers)
}

/// Takes a big-endian number of `width` bytes off the front.
fn length(bytes: &mut &[u8], width: usize) -> Option<usize> {
    let digits = bytes.split_off(..width)?.iter();
    Some(digits.fold(0, |length, &byte| (length << 8) | usize::from(byte)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(headers: &[u8], payload: &str) -> Vec<u8> {
        let length = |bytes: usize| u32::try_from(bytes).unwrap().to_be_bytes();
        let lengths = [16 + headers.len() + payload.len(), headers.len()].map(length);
        let parts = [lengths.as_flattened(), b"sum1", headers, payload.as_bytes()];
        [&parts.concat()[..], b"sum2"].concat()
    }

    #[test]
    fn frames_are_read_however_the_network_cuts_them() {
        let headers = b"\x01n\x04\0\0\0\x07\x0b:event-type\x07\0\x02go\x01t\0";
        let stream = frame(headers, r#""Łódź""#).repeat(3);
        for size in 1..=stream.len() {
            let (mut parser, mut events) = (EventStreamParser::default(), Vec::new());
            for chunk in stream.chunks(size) {
                parser.feed(chunk);
                events.extend(std::iter::from_fn(|| parser.next_event()));
            }
            assert_eq!(events, [r#"{"go":"Łódź"}"#; 3]);
        }
    }

    #[test]
    fn no_damage_makes_the_parser_panic_or_loop() {
        let stream = frame(b"\x0b:event-type\x07\0\x02go", "{}").repeat(2);
        for place in 0..stream.len() {
            for byte in [0, 1, 7, 15, 16, 255] {
                let mut damaged = stream.clone();
                damaged[place] = byte;
                let mut parser = EventStreamParser::default();
                parser.feed(&damaged);
                assert!(std::iter::from_fn(|| parser.next_event()).nth(2).is_none());
            }
        }
    }
}
