//! What a run keeps so that it can go on after a kill: its documents' identities, and the replies
//! that it has paid for.

mod file;
mod identity;
mod replies;

pub use file::RunJournal;
pub(crate) use identity::FieldDigest;
pub use identity::{DocumentIdentity, ParseIdentityError};
pub(crate) use replies::Replies;
