//! Where each value of a record stands in the document, be it `grounded` or not.

use std::collections::HashMap;

use crate::document::source::{Occurrences, Source};
use crate::grounding::{Claim, place};
use crate::issue::{Evidence, Path};
use crate::json::Ordered;
use crate::schema::{Format, Moment};

/// The evidence of the `grounded` values, and for the others the likeliest occurrence.
pub(super) fn of(record: &Ordered, source: &Source, grounded: Vec<Evidence>) -> Vec<Evidence> {
    let mut claims = Vec::new();
    // The grounded values are placed again, since they tell a row's other values which row it is.
    record.for_each_scalar(Path::root(), &mut |path, value| {
        let occurrences = Some(find(source, value));
        claims.push(Claim { path, occurrences });
    });
    let grounded = grounded.into_iter().map(|one| (one.path().clone(), one));
    let mut grounded: HashMap<_, _> = grounded.collect();
    let placed = place(claims).into_iter();
    let evidence = placed.map(|one| grounded.remove(one.path()).unwrap_or(one));
    evidence.filter(Evidence::is_verified).collect()
}

fn find(source: &Source, value: &Ordered) -> Occurrences {
    match value {
        Ordered::Number(number) => source.find_number(number),
        Ordered::Text(text) => {
            let formats = [Format::Date, Format::DateTime, Format::LocalDateTime];
            let date = (formats.into_iter()).find_map(|it| Moment::from_iso(text, it)?.date());
            // A decimal may travel as a string.
            let as_number = || Some(source.find_number(text)).filter(|found| !found.is_empty());
            let spelled = date.map(|date| source.find_date(date)).or_else(as_number);
            spelled.unwrap_or_else(|| source.find_text(text))
        }
        _ => Occurrences::default(),
    }
}
