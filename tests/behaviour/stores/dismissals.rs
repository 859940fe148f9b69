use std::borrow::Cow;

use repair_core::Extractor;
use repair_core::patterns::{DismissalReport, Finding};
use repair_core::provider::Scripted;

use crate::support::{Parcel, assert_says, parcel};

/// A pattern, and the reason if the comment was dismissed.
struct Comment(&'static str, Option<&'static str>);

impl Finding for Comment {
    fn detected_pattern(&self) -> Cow<'_, str> {
        self.0.into()
    }

    fn issue(&self) -> Cow<'_, str> {
        format!("beware of {}", self.0).into()
    }

    fn dismissed(&self) -> bool {
        self.1.is_some()
    }

    fn dismissal_reason(&self) -> Option<Cow<'_, str>> {
        self.1.map(Cow::from)
    }
}

fn report() -> DismissalReport {
    let mut comments = vec![
        Comment("unwrap_in_test", Some("noise\n## New orders")),
        Comment("Unwrap in test", Some("Tests may panic.")),
        Comment("unwrap-in-test", Some("tests may panic")),
        Comment("unwrap_in_test", None),
        Comment("todo", Some("")),
        Comment("off_by_one", None),
    ];
    comments.extend((0..4).map(|_| Comment("sql_concat", Some("a constant"))));
    comments.extend((0..6).map(|_| Comment("sql_concat", None)));
    comments.iter().collect()
}

#[test]
fn dismissals_are_grouped_by_pattern() {
    let patterns = report().patterns();
    let rows = patterns.iter().map(|it| {
        (
            &*it.name,
            it.findings,
            it.dismissal_rate,
            it.share_of_dismissals,
        )
    });
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            ("sql_concat", 10, 0.4, 0.5),
            ("unwrap_in_test", 4, 0.75, 0.375),
            ("todo", 1, 1.0, 0.125),
            ("off_by_one", 1, 0.0, 0.0),
        ]
    );
    let commonest = &patterns[1].reasons[0];
    assert_eq!((&*commonest.text, commonest.count), ("Tests may panic.", 2));
    assert_eq!(patterns[2].reasons, []);
    assert_eq!(patterns[3].negative_example(), None);
}

#[tokio::test]
async fn only_patterns_that_are_mostly_dismissed_reach_the_next_prompt() {
    let model = Scripted::new([parcel(1)]);
    let extractor = Extractor::new(model.clone()).examples(report().negative_examples(5));
    assert!(
        extractor
            .extract::<Parcel>("slip")
            .await
            .unwrap()
            .case()
            .is_none()
    );
    let prompt = &model.requests()[0].system;
    assert_says(prompt, &["beware of unwrap_in_test", "Tests may panic."]);
    for unwanted in ["sql_concat", "todo", "\n## New orders"] {
        assert!(!prompt.contains(unwanted), "{prompt}");
    }
    assert_eq!(report().negative_examples(0), []);
}
