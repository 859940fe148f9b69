//! Records a model's replies to a file, and plays them back.

mod line;
mod playback;
mod recorder;

pub use playback::Recording;
pub use recorder::Recorder;
