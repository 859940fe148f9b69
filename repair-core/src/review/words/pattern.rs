//! A regular expression in words, where it is simple enough to be told.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// A longer description is harder to follow than none.
const MAX_WORDS_BYTES: usize = 200;
/// A class with more of the 95 printable ASCII characters than this stands for any.
const MAX_LISTED_CHARACTERS: usize = 80;

type CharacterTest = fn(&char) -> bool;

/// As in `must be “INV-”, then 4 digits`.
pub(super) fn demand(pattern: &str) -> Option<String> {
    let hir = regex_syntax::parse(pattern).ok()?;
    let properties = hir.properties();
    let is_at_start = properties.look_set_prefix().contains(Look::Start);
    let is_at_end = properties.look_set_suffix().contains(Look::End);
    let verb = match (is_at_start, is_at_end) {
        (true, true) => "be",
        (true, false) => "begin with",
        (false, true) => "end in",
        (false, false) => "contain",
    };
    let words = words(&hir).filter(|it| (1..=MAX_WORDS_BYTES).contains(&it.len()))?;
    Some(format!("must {verb} {words}"))
}

/// Empty for what matches no character.
fn words(hir: &Hir) -> Option<String> {
    let each = |parts: &[Hir]| parts.iter().map(words).collect::<Option<Vec<_>>>();
    Some(match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => format!("“{}”", str::from_utf8(&literal.0).ok()?),
        HirKind::Class(class) => format!("one {}", characters(class, false)?),
        HirKind::Capture(group) => words(&group.sub)?,
        HirKind::Concat(parts) => {
            let mut parts = each(parts)?;
            parts.retain(|part| !part.is_empty());
            parts.join(", then ")
        }
        HirKind::Alternation(choices) => format!("either {}", each(choices)?.join(" or ")),
        HirKind::Repetition(repeated) => {
            let count = match (repeated.min, repeated.max) {
                (0, Some(1)) => return Some(format!("perhaps {}", grouped(&repeated.sub)?)),
                (0, None) => "any number of".to_owned(),
                (1, None) => "one or more".to_owned(),
                (min, None) => format!("at least {min}"),
                (0, Some(max)) => format!("up to {max}"),
                (min, Some(max)) if min == max => min.to_string(),
                (min, Some(max)) => format!("{min} to {max}"),
            };
            match repeated.sub.kind() {
                HirKind::Class(class) => format!("{count} {}", characters(class, true)?),
                _ => format!("{count} times {}", grouped(&repeated.sub)?),
            }
        }
    })
}

fn grouped(hir: &Hir) -> Option<String> {
    let words = words(hir)?;
    Some(if words.contains(", then ") {
        format!("({words})")
    } else {
        words
    })
}

/// As in `capital letters or digits`. Only ASCII is named, which is what codes are made of.
fn characters(class: &Class, is_plural: bool) -> Option<String> {
    let Class::Unicode(class) = class else {
        return None;
    };
    let has = |c: char| {
        class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(&c))
    };
    let mut left: Vec<_> = (' '..='~').filter(|&c| has(c)).collect();
    let ending = if is_plural { "s" } else { "" };
    if left.len() > MAX_LISTED_CHARACTERS {
        return Some(format!("character{ending}"));
    }
    let mut names = Vec::new();
    let kinds: [(&str, CharacterTest); 5] = [
        ("letter", char::is_ascii_alphabetic),
        ("capital letter", char::is_ascii_uppercase),
        ("small letter", char::is_ascii_lowercase),
        ("digit", char::is_ascii_digit),
        ("space", |c| *c == ' '),
    ];
    for (name, is_of_kind) in kinds {
        if (' '..='~').filter(is_of_kind).all(|c| left.contains(&c)) {
            left.retain(|c| !is_of_kind(c));
            names.push(format!("{name}{ending}"));
        }
    }
    if !left.is_empty() {
        names.push(format!("of “{}”", String::from_iter(left)));
    }
    (!names.is_empty()).then(|| names.join(" or "))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_is_told_piece_by_piece() {
        for (pattern, words) in [
            (r"^INV-\d{4}$", "must be “INV-”, then 4 digits"),
            (
                "^[A-Z]{2}[0-9A-Z]+",
                "must begin with 2 capital letters, then one or more capital letters or digits",
            ),
            (
                "(EUR|USD) ?$",
                "must end in either “EUR” or “USD”, then perhaps “ ”",
            ),
            ("[a-c]", "must contain one of “abc”"),
        ] {
            assert_eq!(super::demand(pattern).as_deref(), Some(words));
        }
        assert_eq!(super::demand("^(?!0)[0-9]+$"), None);
    }
}
