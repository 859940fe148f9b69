//! Standard error: messages and progress.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::escape::plain;
use crate::store::public_part;

/// Keeps messages from running into the bar.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A message on one line, so that what it quotes cannot pose as another.
pub fn note(message: impl Display) {
    paragraph(&message.to_string().replace('\n', " "));
}

pub fn paragraph(text: &str) {
    // A closed standard error is no reason to lose results.
    _ = aside(|| writeln!(io::stderr(), "{}", plain(&without_passwords(text))));
}

/// A message may quote any argument, such as a URL that was given in the wrong place.
fn without_passwords(text: &str) -> String {
    let mut text = text.to_owned();
    for argument in env::args_os() {
        let argument = argument.to_string_lossy();
        // An option's name may come before the scheme.
        if let Some((_, after_scheme)) = argument.split_once("://") {
            text = text.replace(after_scheme, public_part(after_scheme));
        }
    }
    text
}

/// Takes the bar off the screen while something is printed.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// A bar over the documents, which only a terminal shows, and which goes when it is dropped.
pub fn progress(documents: Option<usize>, is_quiet: bool) -> ProgressBar {
    if is_quiet {
        return ProgressBar::hidden();
    }
    let (bar, template) = match documents {
        Some(documents) => (
            ProgressBar::new(documents as u64),
            "{spinner} {bar:32.cyan} {pos}/{len}  {elapsed}  {wide_msg}",
        ),
        None => (
            ProgressBar::no_length(),
            "{spinner} {pos} done  {elapsed}  {wide_msg}",
        ),
    };
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| bar.style());
    let bar = BARS.add(bar.with_style(style).with_finish(ProgressFinish::AndClear));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}
