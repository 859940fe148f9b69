//! Keeps a user's text from being taken for anything but text.

use std::sync::LazyLock;

use regex_automata::meta::Regex;

// Escaping would change the values that the model copies, so the tag changes instead.
pub(super) fn delimited(name: &str, text: &str) -> String {
    let lowercase = text.to_lowercase();
    let mut tag = name.to_owned();
    if lowercase.contains('<') && lowercase.contains(name) {
        let mut hash = 0xcbf2_9ce4_8422_2325;
        while lowercase.contains(&tag) {
            hash = fnv(hash, text);
            tag = format!("{name}-{hash:016x}");
        }
    }
    format!("<{tag}>\n{}\n</{tag}>", defused(text))
}

// Unlike the standard hasher it is the same in every release, as recorded requests must be.
fn fnv(seed: u64, text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(seed, step)
}

/// Puts a space into chat template tokens such as `<|im_end|>`, with which text could end its own
/// turn on a local server. Grounding overlooks spacing, so a value copied with it is still found.
pub(super) fn defused(text: &str) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<[|｜][^\s<>]+[|｜]>|<(?:start|end)_of_turn>|\[/?INST\]")
            .expect("the pattern is valid")
    });
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for token in TOKEN.find_iter(text) {
        out.push_str(&text[copied..=token.start()]);
        out.push(' ');
        copied = token.start() + 1;
    }
    out + &text[copied..]
}
