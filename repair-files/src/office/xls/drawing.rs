//! The pictures of a workbook, which are nested records as in MS-ODRAW.

use crate::FileError;
use crate::embedded::Embedded;

const GROUP: u16 = 0xf000;
const STORE: u16 = 0xf001;
const STORE_ENTRY: u16 = 0xf007;
const FIRST_PICTURE: u16 = 0xf018;
const LAST_PICTURE: u16 = 0xf117;

/// What a store's entry has before its picture, if that has no name.
const ENTRY_BYTES: usize = 36;
const ID_BYTES: usize = 16;

/// Each container is entered by stepping over its header alone.
pub(super) fn pictures(mut rest: &[u8], embedded: &mut Embedded<'_>) -> Result<(), FileError> {
    while let Some((header, after)) = rest.split_first_chunk::<8>() {
        let kind = u16::from_le_bytes([header[2], header[3]]);
        let size = u32::from_le_bytes([header[4], header[5], header[6], header[7]]) as usize;
        let skipped = match kind {
            GROUP | STORE => 0,
            STORE_ENTRY => ENTRY_BYTES + after.get(33).map_or(0, |&name| usize::from(name)),
            FIRST_PICTURE..=LAST_PICTURE => {
                // One id or two, and a tag, come before the picture's file.
                let ids = 1 + usize::from(header[0] & 0x10 != 0);
                match after.get(ids * ID_BYTES + 1..size) {
                    Some(picture) => embedded.picture(picture)?,
                    None => embedded.unread("a picture is cut off"),
                }
                size
            }
            _ => size,
        };
        rest = after.get(skipped..).unwrap_or_default();
    }
    Ok(())
}
