//! The output of a job: its rows, and the journal that says whose they are.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use repair_core::Schema;
use repair_core::batches::Batches;
use repair_core::run::{DocumentIdentity, RunJournal};
use sha2::{Digest, Sha256};

use super::entries::{Entries, InputEntry, JobEntry};
use super::plan::{InputName, RunPlan};
use super::recovery::{EarlierRuns, Recovery};
use super::summary::RowCounts;
use crate::documents::real_name;
use crate::output::xlsx::WorkbookWriter;
use crate::output::{Destination, Earlier, LastRow, NOT_EMPTY, Output, Row, RowEncoding, RowFile};
use crate::{files, terminal};

#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum JobOutput {
    /// Standard output, a pipe or a device, which keep no journal.
    Stream(Output),
    File(JournalledFile),
}

pub struct JournalledFile {
    path: PathBuf,
    encoding: RowEncoding,
    /// A workbook has none, since it is written whole at the end.
    rows: Option<RowFile>,
    entries: Entries,
    job: JobEntry,
    /// The keys of the earlier errors that nothing has replaced yet.
    failed: BTreeSet<u64>,
    failed_by_name: HashMap<FailedName, Vec<u64>>,
}

#[derive(PartialEq, Eq, Hash)]
enum FailedName {
    Identity(DocumentIdentity),
    /// For rows that were found without a journal.
    Id(String),
    /// The same, by the file that their id is the path of.
    File(String),
}

impl JobOutput {
    /// Opens the output of this job. Rows of another are kept only if `earlier` says so.
    pub fn open(
        destination: &Destination,
        schema: &Schema,
        mut job: JobEntry,
        earlier: Earlier,
    ) -> Result<(Self, RunPlan)> {
        let encoding = destination.encoding(schema)?;
        let path = destination.output.as_deref();
        let Some(path) = path.filter(|path| can_have_journal(path)) else {
            let output = Self::Stream(destination.open(schema, earlier)?);
            return Ok((output, RunPlan::new(encoding, Vec::new(), Vec::new())));
        };
        job.columns = encoding.columns();
        let opened = JournalledFile::open(files::real_path(path), encoding, job, earlier);
        let (file, plan) = opened.with_context(|| format!("cannot write to {}", path.display()))?;
        Ok((Self::File(file), plan))
    }

    pub fn journal(&self) -> Option<RunJournal> {
        match self {
            Self::Stream(_) => None,
            Self::File(file) => Some(file.entries.journal.clone()),
        }
    }

    /// Writes the rows of an input, in the place of any error that it had.
    pub fn write(
        &mut self,
        input: &InputName,
        rows: &[Row],
        counts: &RowCounts,
        is_copy: bool,
    ) -> Result<()> {
        match self {
            Self::Stream(output) => output.write(rows),
            Self::File(file) => file.write(input, rows, counts, is_copy),
        }
    }

    /// Notes that an input is done already, which outdates any error that it had since.
    pub fn pass_over(&mut self, input: &InputName, unlisted: Option<InputEntry>) -> Result<()> {
        let Self::File(file) = self else {
            return Ok(());
        };
        if let Some(entry) = unlisted {
            file.entries.add(&InputEntry {
                source: input.source.clone(),
                identity: Some(input.identity),
                ..entry
            })?;
        }
        file.forget_errors(input)
    }

    /// Returns once the output is whole, and would outlast a crash.
    pub fn finish(self) -> Result<()> {
        match self {
            Self::Stream(output) => output.sync(),
            Self::File(file) => file.finish(),
        }
    }
}

impl JournalledFile {
    fn open(
        path: PathBuf,
        mut encoding: RowEncoding,
        mut job: JobEntry,
        earlier: Earlier,
    ) -> Result<(Self, RunPlan)> {
        let journal_path = path.with_added_extension("journal");
        let open_entries = || RunJournal::open(&journal_path).map(Entries::new);
        let found = journal_path.exists().then(open_entries).transpose()?;
        let is_workbook = matches!(encoding, RowEncoding::Xlsx(_));
        // To remove the output is how a job is started anew. Text may be empty after a kill.
        // Batches that are paid for are kept even so.
        let is_new = fs::metadata(&path).map_or(true, |file| is_workbook && file.len() == 0);
        if let Some(entries) = found.as_ref().filter(|_| is_new)
            && !Batches::are_unfinished(&entries.journal)?
        {
            entries.journal.clear()?;
        }
        let last_job = found.as_ref().map(Entries::job).transpose()?.flatten();
        let is_same_job = last_job.as_ref().is_some_and(|last| job.continues(last));
        let may_add = is_same_job || earlier == Earlier::Keep;
        job.is_under_way = true;

        let (entries, rows, runs) = if is_workbook {
            if !is_new {
                let last = last_job.filter(|last| !last.workbooks.is_empty());
                let last = last.context("it is not empty, and has no journal. Remove it")?;
                ensure!(may_add, NOT_EMPTY);
                ensure!(last.columns == job.columns, "it has other columns");
                job.workbooks = last.workbooks;
            }
            let entries = found.map_or_else(open_entries, Ok)?;
            entries.set_job(&job)?;
            let runs = EarlierRuns::of_workbook(&entries)?;
            (entries, None, runs)
        } else {
            let mut file = RowFile::open(&path)?;
            ensure!(may_add || !file.has_rows(&encoding)?, NOT_EMPTY);
            let rows = file.prepare(&mut encoding, LastRow::MayBeTorn)?;
            let mut entries = found.map_or_else(open_entries, Ok)?;
            let was_cut_short =
                last_job.is_some_and(|it| it.is_under_way && it.columns == job.columns);
            let recovery = Recovery::new(&mut entries, &file, &encoding, rows, was_cut_short)?;
            entries.set_job(&job)?;
            let runs = recovery.apply(&entries, &mut file)?;
            (entries, Some(file), runs)
        };

        let plan = RunPlan::new(encoding.clone(), runs.done, runs.unlisted);
        let mut file = Self {
            path,
            encoding,
            rows,
            entries,
            job,
            failed: BTreeSet::new(),
            failed_by_name: HashMap::new(),
        };
        for (key, entry) in runs.failed {
            let names = match entry.identity {
                Some(identity) => vec![FailedName::Identity(identity)],
                None => vec![
                    FailedName::File(real_name(entry.id.as_ref())),
                    FailedName::Id(entry.id),
                ],
            };
            for name in names {
                file.failed_by_name.entry(name).or_default().push(key);
            }
            file.failed.insert(key);
        }
        // Without a workbook, the next run would start anew.
        if is_workbook && is_new {
            file.write_workbook()?;
        }
        Ok((file, plan))
    }

    fn write(
        &mut self,
        input: &InputName,
        rows: &[Row],
        counts: &RowCounts,
        is_copy: bool,
    ) -> Result<()> {
        self.forget_errors(input)?;
        let lines = self.encoding.lines(rows)?;
        let text = lines.concat();
        let keeps_text = self.rows.is_none() || counts.has_error();
        self.entries.add(&InputEntry {
            id: input.id.clone(),
            source: input.source.clone(),
            identity: Some(input.identity),
            is_copy,
            lines: lines.len(),
            counts: counts.clone(),
            text: keeps_text.then(|| text.clone()),
        })?;
        self.rows.as_mut().map_or(Ok(()), |file| file.append(&text))
    }

    fn forget_errors(&mut self, input: &InputName) -> Result<()> {
        let names = [
            FailedName::Identity(input.identity),
            FailedName::Identity(input.place),
            FailedName::Id(self.encoding.stored_id(&input.id)),
            FailedName::File(input.source.clone()),
        ];
        for name in names {
            for key in self.failed_by_name.remove(&name).unwrap_or_default() {
                if self.failed.remove(&key) {
                    self.entries.remove(key)?;
                }
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        match &mut self.rows {
            Some(file) => {
                // This run did not come to their inputs, or was not given them.
                for &key in &self.failed {
                    let entry = self.entries.get(key)?;
                    self.entries.move_to_end(key, &entry)?;
                    file.append(&entry.text.unwrap_or_default())?;
                }
                file.sync()?;
            }
            None => self.write_workbook()?,
        }
        self.job.is_under_way = false;
        Ok(self.entries.set_job(&self.job)?)
    }

    fn write_workbook(&mut self) -> Result<()> {
        let mut workbook = WorkbookWriter::new(&self.job.columns)?;
        for key in self.entries.keys() {
            workbook.add(&self.entries.get(key)?.text.unwrap_or_default())?;
        }
        let bytes = workbook.into_bytes()?;
        let present = self.keep_edited_workbook()?;
        self.job.workbooks = present.into_iter().chain([digest(&bytes)]).collect();
        self.entries.set_job(&self.job)?;
        files::write(&self.path, bytes)
    }

    /// Copies a workbook that a person has saved since, and returns the digest of the one that is there.
    fn keep_edited_workbook(&self) -> Result<Option<String>> {
        if !self.path.exists() {
            return Ok(None);
        }
        let bytes = fs::read(&self.path)?;
        let present = digest(&bytes);
        if !bytes.is_empty() && !self.job.workbooks.contains(&present) {
            let copy = self.path.with_extension(format!("edited-{present}.xlsx"));
            files::write(&copy, bytes)?;
            terminal::note(format_args!(
                "warning: the workbook was edited, and is written anew. The edits are in {}",
                copy.display()
            ));
        }
        Ok(Some(present))
    }
}

/// `/dev/stdout` may lead to a file too, but not to one that was named for this job.
fn can_have_journal(path: &Path) -> bool {
    let is_descriptor = path == "/dev/stdout" || path.starts_with("/dev/fd");
    !is_descriptor && (path.is_file() || !path.exists())
}

fn digest(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    format!(
        "{:016x}",
        u64::from_be_bytes(std::array::from_fn(|at| digest[at]))
    )
}
