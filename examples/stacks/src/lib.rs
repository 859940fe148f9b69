//! A stand-in for OpenAI's chat completions, on loopback, so that the examples need no key.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::{Value, json};

/// Answers each request with the next of these assistant messages, and prints the conversation as
/// it crosses the wire. Gives the base URL.
pub fn serve(script: Vec<Value>) -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    thread::spawn(move || {
        for (turn, (message, stream)) in script.iter().zip(listener.incoming()).enumerate() {
            if let Err(error) = stream.and_then(|stream| answer(&stream, message, turn == 0)) {
                eprintln!("the server failed: {error}");
            }
        }
    });
    Ok(url)
}

fn answer(mut stream: &TcpStream, message: &Value, is_first: bool) -> io::Result<()> {
    let request = read_body(stream)?;
    for pointer in ["/response_format/json_schema", "/tools/0/function"] {
        if let Some(schema) = request.pointer(pointer).filter(|_| is_first) {
            println!("schema: {schema}\n");
        }
    }
    let asked = request["messages"].as_array().and_then(|all| all.last());
    asked.into_iter().chain([message]).for_each(show);

    let is_call = message["tool_calls"].is_array();
    let finish_reason = if is_call { "tool_calls" } else { "stop" };
    let body = json!({
        "id": "chatcmpl-loopback",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120},
    });
    let body = body.to_string();
    let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close";
    write!(
        stream,
        "{head}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn read_body(stream: &TcpStream) -> io::Result<Value> {
    let (mut reader, mut length) = (BufReader::new(stream), 0);
    for line in reader.by_ref().lines() {
        let line = line?.to_lowercase();
        if line.is_empty() {
            break;
        } else if let Some(value) = line.strip_prefix("content-length:") {
            length = value.trim().parse().map_err(io::Error::other)?;
        }
    }
    Ok(serde_json::from_reader(reader.take(length))?)
}

fn show(message: &Value) {
    let places = [
        "/content",
        "/content/0/text",
        "/tool_calls/0/function/arguments",
    ];
    let text = places.iter().find_map(|at| message.pointer(at)?.as_str());
    let role = message["role"].as_str();
    println!(
        "{}: {}\n",
        role.unwrap_or_default(),
        text.unwrap_or_default()
    );
}
