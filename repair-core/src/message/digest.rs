//! 64-bit FNV-1a. Recordings, gates and letters store it, so it is the same in every release.

/// The digest of several texts, such as the turns of a prompt.
#[cfg(feature = "extractor")]
pub(crate) fn digest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    // UTF-8 never has the byte 0xff, so that byte can separate the texts.
    let add_text = |hash, text: &str| add(add(hash, text.as_bytes()), &[0xff]);
    let hash = texts
        .into_iter()
        .fold(OFFSET_BASIS, |hash, text| add_text(hash, text.as_ref()));
    format!("{hash:016x}")
}

pub(super) fn digest_of_bytes(bytes: &[u8]) -> String {
    format!("{:016x}", add(OFFSET_BASIS, bytes))
}

const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const PRIME: u64 = 0x0100_0000_01b3;

fn add(hash: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(hash, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(PRIME)
    })
}
