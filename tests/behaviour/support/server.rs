//! A small HTTP/1.1 server on loopback, which keeps connections alive and can misbehave on demand.

use std::fmt::{Display, Write};
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

/// It stops when dropped.
pub struct Server {
    url: String,
    shared: Arc<Shared>,
    task: JoinHandle<()>,
}

struct Shared {
    handler: Box<dyn Fn(&Received) -> Response + Send + Sync>,
    calls: AtomicUsize,
    log: Option<Mutex<Vec<Received>>>,
}

/// A request as it arrived.
#[derive(Clone, Debug)]
pub struct Received {
    /// How many requests came before it.
    pub index: usize,
    pub method: String,
    /// With the query.
    pub path: String,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: String,
    body: Vec<u8>,
    delay: Duration,
    ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Ending {
    Whole,
    Reset,
    CutShort,
    Endless,
    Stalling,
}

#[expect(clippy::missing_panics_doc, reason = "a test cannot go on without it")]
impl Server {
    /// Answers with `handler`, and keeps every request.
    pub fn start(handler: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(Box::new(handler), Some(Mutex::default()))
    }

    /// Answers with `handler`, and keeps only the count, so that its memory stays flat under load.
    pub fn unrecorded(handler: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(Box::new(handler), None)
    }

    /// Gives these responses in order, and then the last one for good.
    pub fn script(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses: Vec<_> = responses.into_iter().collect();
        Self::start(move |received| responses[received.index.min(responses.len() - 1)].clone())
    }

    /// `http://127.0.0.1:<port>`.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn calls(&self) -> usize {
        self.shared.calls.load(Ordering::SeqCst)
    }

    pub fn requests(&self) -> Vec<Received> {
        let log = self.shared.log.as_ref().expect("the server is unrecorded");
        log.lock().unwrap().clone()
    }

    fn listen(
        handler: Box<dyn Fn(&Received) -> Response + Send + Sync>,
        log: Option<Mutex<Vec<Received>>>,
    ) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let listener = socket.listen(4096).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let calls = AtomicUsize::new(0);
        let shared = Arc::new(Shared {
            handler,
            calls,
            log,
        });
        let served = Arc::clone(&shared);
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                connections.spawn(serve(stream, Arc::clone(&served)));
                while connections.try_join_next().is_some() {}
            }
        });
        Self { url, shared, task }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(mut stream: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut buffer = Vec::with_capacity(8192);
    loop {
        let Some(mut received) = take_request(&mut buffer)? else {
            if stream.read_buf(&mut buffer).await? == 0 {
                return Ok(());
            }
            continue;
        };
        received.index = shared.calls.fetch_add(1, Ordering::SeqCst);
        let response = (shared.handler)(&received);
        if let Some(log) = &shared.log {
            log.lock().unwrap().push(received);
        }
        response.send(&mut stream).await?;
        if response.ending != Ending::Whole {
            return Ok(());
        }
    }
}

/// Takes a request off the front of `buffer`, once all of it is there.
fn take_request(buffer: &mut Vec<u8>) -> io::Result<Option<Received>> {
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut head = httparse::Request::new(&mut headers);
    let httparse::Status::Complete(start) = head.parse(buffer).map_err(io::Error::other)? else {
        return Ok(None);
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let headers = head.headers.iter();
    let mut received = Received {
        index: 0,
        method: head.method.unwrap_or_default().to_owned(),
        path: head.path.unwrap_or_default().to_owned(),
        headers: headers
            .map(|header| (header.name.to_lowercase(), text(header.value)))
            .collect(),
        body: String::new(),
    };
    let length = received.header("content-length").unwrap_or("0");
    let end = start + length.parse::<usize>().map_err(io::Error::other)?;
    let Some(body) = buffer.get(start..end) else {
        return Ok(None);
    };
    received.body = text(body);
    buffer.drain(..end);
    Ok(Some(received))
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|(found, _)| found == name);
        header.map(|(_, value)| value.as_str())
    }

    /// The body, or null if it is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Display) -> Self {
        Self::bytes(status, content_type, body.to_string().into())
    }

    pub fn bytes(status: u16, content_type: &str, body: Vec<u8>) -> Self {
        Self {
            status,
            headers: format!("content-type: {content_type}\r\n"),
            body,
            delay: Duration::ZERO,
            ending: Ending::Whole,
        }
    }

    pub fn json(status: u16, body: impl Display) -> Self {
        Self::new(status, "application/json", body)
    }

    /// A stream with a `data:` line for each event.
    pub fn events(events: impl IntoIterator<Item = impl Display>) -> Self {
        let body = events.into_iter().fold(String::new(), |mut body, event| {
            _ = write!(body, "data: {event}\n\n");
            body
        });
        Self::new(200, "text/event-stream", body)
    }

    /// A finished chat completion of 100 tokens in and 20 out.
    pub fn openai(text: &str) -> Self {
        let message = json!({"role": "assistant", "content": text});
        let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 20});
        Self::json(200, json!({"choices": [choice], "usage": usage}))
    }

    /// A finished Anthropic message of 100 tokens in and 20 out.
    pub fn anthropic(text: &str) -> Self {
        let content = json!([{"type": "text", "text": text}]);
        let usage = json!({"input_tokens": 100, "output_tokens": 20});
        let message = json!({"content": content, "stop_reason": "end_turn", "usage": usage});
        Self::json(200, message)
    }

    /// Closes the connection without a word.
    pub fn reset() -> Self {
        Self::json(200, "").ending(Ending::Reset)
    }

    #[must_use]
    pub fn header(mut self, name: &str, value: &str) -> Self {
        _ = write!(self.headers, "{name}: {value}\r\n");
        self
    }

    /// Waits before it answers.
    #[must_use]
    pub fn after(mut self, delay: Duration) -> Self {
        self.delay = delay;
        self
    }

    /// Promises more than the body, and closes the connection after it.
    #[must_use]
    pub fn cut_short(self) -> Self {
        self.ending(Ending::CutShort)
    }

    /// Repeats the body until the client leaves.
    #[must_use]
    pub fn endless(self) -> Self {
        self.ending(Ending::Endless)
    }

    /// Sends nothing after the body, and keeps the connection open.
    #[must_use]
    pub fn stalling(self) -> Self {
        self.ending(Ending::Stalling)
    }

    fn ending(mut self, ending: Ending) -> Self {
        self.ending = ending;
        self
    }

    async fn send(&self, stream: &mut TcpStream) -> io::Result<()> {
        if !self.delay.is_zero() {
            tokio::time::sleep(self.delay).await;
        }
        let (status, headers, body) = (self.status, &self.headers, &self.body);
        let framing = match self.ending {
            Ending::Reset => return Ok(()),
            Ending::Whole => format!("content-length: {}", body.len()),
            Ending::CutShort => format!("content-length: {}", body.len() + 1),
            Ending::Endless | Ending::Stalling => "connection: close".to_owned(),
        };
        let head = format!("HTTP/1.1 {status} Status\r\n{headers}{framing}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).await?;
        if self.ending == Ending::Stalling {
            std::future::pending::<()>().await;
        }
        if self.ending == Ending::Endless {
            loop {
                stream.write_all(body).await?;
            }
        }
        Ok(())
    }
}
