use std::fmt;

use crate::issue::{Path, quoted};
use crate::json::Ordered;

/// What to answer with, which closes the feedback.
pub(crate) enum Order<'a> {
    Record,
    /// The whole record, after the last request was for a patch.
    RecordAgain,
    /// New values for these paths of the record.
    Patch(&'a [Path], &'a Ordered),
}

impl fmt::Display for Order<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record => f.write_str(
                "Read the document again, and answer with the corrected record as raw JSON only.",
            ),
            Self::RecordAgain => {
                f.write_str("This time, answer with the whole corrected record as raw JSON only.")
            }
            Self::Patch(paths, record) => write_patch(f, paths, record),
        }
    }
}

fn write_patch(f: &mut fmt::Formatter<'_>, paths: &[Path], record: &Ordered) -> fmt::Result {
    let names: Vec<_> = paths.iter().map(|path| quoted(&path.to_string())).collect();
    write!(
        f,
        "Do not repeat the record. Answer with raw JSON only: one object that maps each path you \
         correct to its new value, as in {{{}: ...}}. You may change only {}.",
        names.first().map_or("", String::as_str),
        names.join(", "),
    )?;
    let list = paths.iter().find_map(|path| match record.at(path)? {
        Ordered::List(items) => Some(path.index(items.len())),
        _ => None,
    });
    list.map_or(Ok(()), |next| {
        write!(
            f,
            " To change one value in a list, extend its path with the position (from 0) and the \
             key. To add an element, use the next position: \"{next}\"."
        )
    })
}
