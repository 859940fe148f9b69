//! The replies in a journal, each under its document and a digest of its request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use super::{DocumentIdentity, FieldDigest, RunJournal};
use crate::message::{Reply, Turn};
use crate::repair::Request;

const TABLE: &str = "reply";

/// The journal as one pass of one document through the driver sees it.
#[derive(Clone)]
pub(crate) struct Replies {
    journal: RunJournal,
    identity: DocumentIdentity,
    /// How often each request has been made. One that is made again wants a new answer.
    asked: Arc<Mutex<HashMap<u128, u32>>>,
}

/// Names one call. It displays as 64 hexadecimal digits, of which the first 32 are the document's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReplyKey(String);

impl Replies {
    pub fn new(journal: RunJournal, identity: DocumentIdentity) -> Self {
        Self {
            journal,
            identity,
            asked: Arc::default(),
        }
    }

    /// The key of the next call with this request to this model.
    pub fn key(&self, model: &str, request: &Request) -> ReplyKey {
        let digest = digest_of(request).add(model);
        let mut asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        let times = asked.entry(digest.clone().finish()).or_default();
        *times += 1;
        self.numbered(digest, *times)
    }

    /// The reply to the next such call, which counts as made only if the journal has it.
    pub fn take(&self, model: &str, request: &Request) -> io::Result<Option<Reply>> {
        let digest = digest_of(request).add(model);
        let mut asked = self.asked.lock().unwrap_or_else(PoisonError::into_inner);
        let times = asked.entry(digest.clone().finish()).or_default();
        let reply = self.get(&self.numbered(digest, *times + 1))?;
        *times += u32::from(reply.is_some());
        Ok(reply)
    }

    fn numbered(&self, digest: FieldDigest, number: u32) -> ReplyKey {
        let call = digest.add(number.to_be_bytes()).finish();
        ReplyKey(format!("{}{call:032x}", self.identity))
    }

    pub fn get(&self, key: &ReplyKey) -> io::Result<Option<Reply>> {
        self.journal.get(TABLE, &key.0)
    }

    /// Keeps a reply. It waits for the disk on another thread.
    pub async fn put(&self, key: ReplyKey, reply: Reply) -> io::Result<()> {
        let journal = self.journal.clone();
        tokio::task::spawn_blocking(move || journal.put_reply(&key, &reply)).await?
    }
}

impl RunJournal {
    pub(crate) fn put_reply(&self, key: &ReplyKey, reply: &Reply) -> io::Result<()> {
        self.put(TABLE, &key.0, reply)
    }
}

impl fmt::Display for ReplyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The cap on the reply is left out, since under a budget it depends on which other calls have ended.
fn digest_of(request: &Request) -> FieldDigest {
    let start = FieldDigest::default()
        .add(&request.system)
        .add(request.attempt.to_be_bytes())
        .add(request.sample.to_be_bytes())
        .add([u8::from(request.log_probabilities)]);
    request.turns.iter().fold(start, |digest, turn| match turn {
        Turn::User(parts) => parts.iter().fold(digest, FieldDigest::add_part),
        Turn::Assistant(Reply { text, .. }) | Turn::Feedback(text) => digest.add(text),
    })
}
