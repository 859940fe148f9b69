//! A label as a model should give it, and wrong values near it that the text does not print.

use serde_json::Value;

pub struct Trial {
    pub right: Value,
    pub altered: Vec<Value>,
}

/// Year, month and day.
pub type Day = (usize, usize, usize);

pub fn squeezed(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_uppercase).collect()
}

/// A letter or digit changed at three places, a word cut at either end, and a word added or moved.
pub fn text_trial(printed: &str, text: &str) -> Option<Trial> {
    let places: Vec<_> = printed
        .match_indices(|c: char| c.is_ascii_alphanumeric())
        .collect();
    let replaced = |index: usize, by: &dyn Fn(&str) -> &'static str| {
        let (at, old) = places.get(index)?;
        Some(format!(
            "{}{}{}",
            &printed[..*at],
            by(old),
            &printed[at + 1..]
        ))
    };
    let other = |old: &str| match old {
        "7" => "1",
        "Q" => "X",
        _ if old.parse::<u8>().is_ok() => "7",
        _ => "Q",
    };
    let last = places.len().checked_sub(1)?;
    let changed = [0, last / 2, last].map(|index| replaced(index, &other));
    let rotated = printed
        .split_once(' ')
        .map(|(first, rest)| format!("{rest} {first}"));
    let changed = changed
        .into_iter()
        .chain([Some(format!("{printed} HOLDINGS")), rotated])
        .flatten();
    let unprinted = changed.filter(|value| !squeezed(text).contains(&squeezed(value)));
    // Taking off a one-letter word leaves a true quotation, so only longer words are cut.
    let is_inside_word = |a: usize, b: usize| b <= last && places[a].0 + 1 == places[b].0;
    let cuts = [
        (0, is_inside_word(0, 1)),
        (last, last > 0 && is_inside_word(last - 1, last)),
    ];
    let cut = cuts
        .into_iter()
        .filter(|cut| cut.1)
        .filter_map(|(index, _)| replaced(index, &|_| ""));
    Some(Trial {
        right: printed.into(),
        altered: unprinted.chain(cut).map(Value::from).collect(),
    })
}

/// Off by a cent, by one, by ten times and by its sign, and with a digit dropped or two swapped.
pub fn amount_trial(total: f64, is_printed: impl Fn(f64) -> bool, is_negated: bool) -> Trial {
    let digits = format!("{:.2}", total.abs());
    let mut swapped: Vec<_> = digits.chars().collect();
    swapped.swap(digits.len() - 4, digits.len() - 2);
    let rewritten = [&digits[1..], &String::from_iter(swapped)].map(|text| text.parse().ok());
    let near = [total + 0.01, total + 1.0, total * 10.0, total / 10.0];
    let near = near
        .into_iter()
        .chain(rewritten.into_iter().flatten())
        .filter(|&value| !is_printed(value));
    let negated = Some(-total).filter(|_| !is_negated);
    let rounded = |value: f64| format!("{value:.4}").parse::<f64>().ok().into();
    Trial {
        right: total.into(),
        altered: near.chain(negated).map(rounded).collect(),
    }
}

/// Another day, month or year, and the day and month swapped.
pub fn day_trial((year, month, day): Day, is_printed: impl Fn(Day) -> bool) -> Trial {
    let iso = |(year, month, day)| Value::from(format!("{year}-{month:02}-{day:02}"));
    let near = [
        (year, month, day % 28 + 1),
        (year, month % 12 + 1, day.min(28)),
        (year + 1, month, day.min(28)),
        (year, day, month),
    ];
    let is_other = |&date: &Day| date.1 <= 12 && date != (year, month, day) && !is_printed(date);
    Trial {
        right: iso((year, month, day)),
        altered: near.into_iter().filter(is_other).map(iso).collect(),
    }
}
