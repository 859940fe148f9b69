//! The clients, against loopback servers that refuse what the real APIs refuse.

mod clouds;
mod common;
mod conversations;
mod dialects;
mod environment;
mod extraction;
mod fake;
mod faults;
mod guards;
mod llama_server;
mod ollama;
mod quirks;
mod recordings;
mod retries;
mod sdk_types;
mod secrets;
mod services;
mod settings;
mod streams;
mod tokens;
mod tools;
mod windows;
