//! Shows the model what a person approved for the most similar document.

mod archive;
mod excerpt;
mod followed;
mod index;

pub(crate) use archive::Archive;
pub(crate) use followed::Followed;
