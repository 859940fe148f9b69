//! Asks the model about the lines of a listing that are still in doubt once all parts are read.

use std::collections::HashMap;
use std::ops::Range;

use super::run::Run;
use crate::document::source::Source;
use crate::driver::LiveCaller;
use crate::grounding::rows::{AskedLine, Inquiry, Table, UnusedLine, Verdicts, denied_row};
use crate::issue::{Issue, Path};
use crate::message::Usage;
use crate::repair::{Missed, Transcript, line_question};

/// Once so many lines are known to be missed, the lines that are just like them are not asked about.
const MAX_CONFIRMED: usize = 256;

/// What the questions on a list's lines have shown.
#[derive(Default)]
pub(super) struct ListAudit {
    known: Verdicts,
    /// The lines that hold an item which the list lacks.
    pub items: Vec<UnusedLine>,
    pub unanswered: Vec<(usize, Missed)>,
    pub passed_over: Vec<Range<usize>>,
    /// The issues of the rows that hold no item, by the row's path.
    pub denied: Vec<(Path, Issue)>,
}

impl ListAudit {
    /// Asks about the `unused` lines and the odd rows of `table`, but for those that an earlier call
    /// has settled.
    pub async fn ask(
        &mut self,
        run: &Run,
        source: &Source,
        table: &Table,
        unused: Vec<UnusedLine>,
        transcript: &mut Transcript,
    ) {
        let mut inquiry = Inquiry::new(source, table, unused);
        inquiry.recall(&self.known);
        let mut cause = None;
        while !inquiry.is_done() {
            match ask_once(run, source, &inquiry.next_lines(source), transcript).await {
                Ok(answer) => inquiry.answer(source, &answer, &mut self.known),
                Err(reason) => cause = Some(reason),
            }
            // A model that cannot answer one question is not asked the others.
            if cause.is_some() || !inquiry.findings.unanswered.is_empty() {
                inquiry.give_up();
            } else if inquiry.findings.items.len() >= MAX_CONFIRMED {
                inquiry.assume_likely_rows();
            }
        }
        let findings = inquiry.findings;
        let unanswered = findings.unanswered.iter();
        let unanswered =
            unanswered.map(|it| (it.line, Missed::unanswered(source, it, cause.as_deref())));
        let denied = findings.denied_rows.into_iter();
        self.unanswered = unanswered.collect();
        self.passed_over = findings
            .passed_over
            .iter()
            .map(|it| it.span(source))
            .collect();
        self.denied = denied
            .map(|(path, line)| (path, denied_row(source, line)))
            .collect();
        self.items = findings.items;
    }
}

/// The answer to one question, or why there is none.
async fn ask_once(
    run: &Run,
    source: &Source,
    lines: &[AskedLine],
    transcript: &mut Transcript,
) -> Result<HashMap<usize, bool>, String> {
    let settings = &run.driver.settings;
    let request = line_question::ask(source, &Path::root().index(0), lines, transcript, settings);
    let request = request.ok_or("the token budget is spent")?;
    let mut lost = Usage::default();
    let sent = run
        .send(&mut LiveCaller::new(&run.driver, None), &request, &mut lost)
        .await;
    transcript.add_lost(lost);
    let reply = sent.map_err(|interruption| run.give_up(interruption).reason)?;
    Ok(line_question::receive(reply, transcript, &settings.read))
}
