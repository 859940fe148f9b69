//! The offsets from UTC that a document prints, as numbers or as a time zone's abbreviation.

use jiff::tz::Offset;

use super::clock;
use super::cursor::Cursor;

/// Common abbreviations, with the minutes east of UTC that each can mean.
const ZONES: [(&[&str], &[i32]); 24] = [
    (&["WET"], &[0]),
    (&["BST", "CET", "MEZ", "WAT", "WEST"], &[60]),
    (&["CEST", "EET", "MESZ", "SAST"], &[120]),
    (&["EAT", "EEST", "MSK"], &[180]),
    (&["IST"], &[60, 120, 330]),
    (&["ICT", "WIB"], &[420]),
    (&["AWST", "HKT", "MYT", "PHT", "SGT"], &[480]),
    (&["JST", "KST"], &[540]),
    (&["ACST"], &[570]),
    (&["AEST"], &[600]),
    (&["AEDT"], &[660]),
    (&["NZST"], &[720]),
    (&["NZDT"], &[780]),
    (&["ADT", "BRT"], &[-180]),
    (&["EDT"], &[-240]),
    (&["CDT", "EST"], &[-300]),
    (&["CST"], &[-360, 480]),
    (&["MDT"], &[-360]),
    (&["MST", "PDT"], &[-420]),
    (&["PST"], &[-480]),
    (&["HST"], &[-600]),
    (&["ET"], &[-300, -240]),
    (&["CT"], &[-360, -300]),
    (&["PT"], &[-480, -420]),
];

/// The offsets that the start of `text` can mean, and its length in bytes.
pub(crate) fn zone_starting(text: &str) -> Option<(Vec<Offset>, usize)> {
    let mut cursor = Cursor(text);
    let offsets = match cursor.attempt(clock::offset) {
        Some(offset) => vec![offset],
        None => abbreviated(cursor.name())?,
    };
    Some((offsets, text.len() - cursor.0.len()))
}

fn abbreviated(name: &str) -> Option<Vec<Offset>> {
    let (_, meanings) = ZONES.iter().find(|(names, _)| names.contains(&name))?;
    let offset = |minutes| Offset::from_seconds(minutes * 60).ok();
    meanings.iter().copied().map(offset).collect()
}
