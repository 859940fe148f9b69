//! Sends a draft from its file, a piece at a time.

use std::io;
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

use super::draft::{DraftBatch, DraftText};
use crate::provider::client::ApiCall;
use crate::provider::random;

const PIECE_BYTES: u64 = 1 << 16;

/// The body of a call: a draft's text between two others.
struct DraftBody {
    before: Option<String>,
    text: DraftText,
    unsent: Range<u64>,
    after: Option<String>,
}

pub(super) fn as_json(call: ApiCall, draft: &DraftBatch, envelope: [&str; 2]) -> ApiCall {
    with_draft(call, "application/json", draft, envelope.map(str::to_owned))
}

/// The draft as the file of a multipart form.
pub(super) fn as_form(call: ApiCall, draft: &DraftBatch, file_name: &str) -> ApiCall {
    // No line of JSON starts with `--`, so no document can end the file early.
    let boundary = format!("{:016x}", random());
    let field = |name| format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"");
    let (purpose, file) = (field("purpose"), field("file"));
    let before = format!(
        "{purpose}\r\n\r\nbatch\r\n\
         {file}; filename=\"{file_name}\"\r\nContent-Type: application/octet-stream\r\n\r\n"
    );
    let after = format!("\n\r\n--{boundary}--\r\n");
    let content_type = format!("multipart/form-data; boundary={boundary}");
    with_draft(call, &content_type, draft, [before, after])
}

fn with_draft(
    call: ApiCall,
    content_type: &str,
    draft: &DraftBatch,
    [before, after]: [String; 2],
) -> ApiCall {
    let (text, bytes) = draft.text();
    let body = DraftBody {
        before: Some(before),
        text,
        unsent: 0..bytes,
        after: Some(after),
    };
    call.upload(content_type, reqwest::Body::wrap(body), bytes)
}

impl DraftBody {
    fn next_piece(&mut self) -> Option<io::Result<Vec<u8>>> {
        if let Some(before) = self.before.take() {
            return Some(Ok(before.into()));
        }
        if self.unsent.is_empty() {
            return self.after.take().map(|after| Ok(after.into()));
        }
        let piece = self.unsent.start..self.unsent.end.min(self.unsent.start + PIECE_BYTES);
        self.unsent.start = piece.end;
        Some(self.text.read(piece))
    }
}

impl Body for DraftBody {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let piece = self.next_piece();
        Poll::Ready(piece.map(|piece| Ok(Frame::data(piece?.into()))))
    }

    // It gives the call its `Content-Length`.
    fn size_hint(&self) -> SizeHint {
        let around = [&self.before, &self.after].into_iter().flatten();
        let around: usize = around.map(String::len).sum();
        SizeHint::with_exact(around as u64 + self.unsent.end - self.unsent.start)
    }
}
