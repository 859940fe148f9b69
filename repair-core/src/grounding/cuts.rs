//! Tells which texts are others with words left out.

use std::collections::{HashMap, HashSet};

use super::split::words;

/// How many texts that start with the same word are tried as what is left of a longer one.
const MAX_TRIED: usize = 16;

/// Texts as words, by their first.
pub(crate) struct Cuts(HashMap<String, Vec<(usize, Vec<String>)>>);

impl Cuts {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut by_first = HashMap::<_, Vec<_>>::new();
        for (position, words) in texts.map(words).enumerate() {
            if let Some(first) = words.first() {
                by_first
                    .entry(first.clone())
                    .or_default()
                    .push((position, words));
            }
        }
        Self(by_first)
    }

    /// If one of the texts is `whole` with words left out, uses it up. Gives its position and
    /// those words.
    pub fn take(&mut self, whole: &str) -> Option<(usize, String)> {
        let (whole, mut seen) = (words(whole), HashSet::new());
        let mut starts = whole.iter().filter(|word| seen.insert(*word));
        starts.find_map(|word| {
            let texts = self.0.get_mut(word)?;
            let mut tried = texts.iter().take(MAX_TRIED).enumerate();
            let (position, removed) =
                tried.find_map(|(at, (_, part))| Some((at, left_out(&whole, part)?)))?;
            Some((texts.swap_remove(position).0, removed))
        })
    }
}

/// The words of `whole` that `part` leaves out, if it has no others and keeps their order.
fn left_out(whole: &[String], part: &[String]) -> Option<String> {
    let mut part = part.iter().peekable();
    let removed = whole.iter().filter(|word| part.next_if_eq(word).is_none());
    let removed: Vec<_> = removed.map(String::as_str).collect();
    part.peek().is_none().then(|| removed.join(" "))
}
