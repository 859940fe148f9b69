use repair_core::patterns::{IssueGroup, IssueReport};
use repair_core::{Code, Document, Extractable, Issue};

use crate::support::{Parcel, letter, letter_of, outcome, parcel};

#[derive(Debug, Extractable)]
struct Load {
    parcels: Vec<Parcel>,
}

fn load(weights: [u32; 2]) -> String {
    format!(r#"{{"parcels":[{}]}}"#, weights.map(parcel).join(","))
}

fn row(group: &IssueGroup) -> String {
    let IssueGroup {
        schema,
        path,
        code,
        records,
        repaired,
        share,
        ..
    } = group;
    format!("{schema} {path} {code}: {records} records, {repaired} repaired, {share:.2}")
}

#[tokio::test]
async fn issues_of_letters_and_repaired_records_are_grouped() {
    let mut report = IssueReport::new();
    let document = Document::from("load").with_id("load-1");
    report.add_outcome(
        &outcome::<Load>(document, [load([31, 32]), load([1, 33]), load([1, 2])]).await,
    );
    report.add_outcome(&outcome::<Load>("load", [load([1, 2])]).await);
    report.add_outcome(&outcome::<Load>("load", [load([31, 2])]).await);
    let dead = letter_of::<Load>("load", ["no idea".to_owned(), load([1, 99])]).await;
    report.add_letter(&dead);
    report.add_letter(&letter_of::<Parcel>("slip", [parcel(0)]).await);

    let groups = report.groups();
    assert_eq!(report.records(), 5);
    assert_eq!(
        groups.iter().map(row).collect::<Vec<_>>(),
        [
            "Load parcels.*.kg out_of_range: 3 records, 1 repaired, 0.75",
            "Load root syntax: 1 records, 1 repaired, 0.25",
            "Parcel kg out_of_range: 1 records, 0 repaired, 1.00",
        ]
    );
    let [first, second] = &groups[0].samples[..] else {
        panic!("31 was received twice, and makes one sample");
    };
    assert_eq!(first.document_id.as_deref(), Some("load-1"));
    assert_eq!(second.issue.received(), Some("99"));
    assert_eq!(second.event_id, Some(dead.event_id));
}

#[test]
fn endless_keys_neither_fill_memory_nor_hide_other_faults() {
    let (mut report, mut letter) = (IssueReport::new(), letter("a"));
    let later = letter.clone();
    letter.answers.clear();
    for number in 0..5000 {
        letter.issues = Issue::new(Code::UnknownField, "")
            .at(format!("key{number}"))
            .into();
        report.add_letter(&letter);
    }
    report.add_letter(&later);
    let groups = report.groups();
    assert_eq!(
        (groups[0].path.as_str(), groups[0].records),
        ("(other paths)", 4000)
    );
    assert!(groups.len() < 1010);
    assert!(groups.iter().any(|group| group.path == "kg"));
}
