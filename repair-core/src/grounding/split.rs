use crate::document::source::is_spaced_letter;

/// The words of a text, in lower case. In a script without spaces, each letter is one.
pub(crate) fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    let is_joined = |c: &char| c.is_numeric() || is_spaced_letter(*c);
    let runs = chars.chunk_by(|a, b| is_joined(a) && is_joined(b));
    runs.filter(|run| run.iter().any(|c| c.is_alphanumeric()))
        .map(|run| String::from_iter(run).to_lowercase())
        .collect()
}
