//! What a letter keeps of a file.

use std::sync::{Arc, Mutex};

use repair_core::dead_letter::{Error, ErrorKind, Jsonl, Letter, Redacted, Store};
use repair_core::provider::{BoxFuture, Scripted};
use repair_core::review::{Draft, Review};
use repair_core::{Document, Extractor, Original, Part, Pictures, Status};
use serde_json::Value;

use super::scans::{Receipt, partly_read, picture, receipt, scan, seeing};

use super::support::fixture;

const DOUBTFUL: &str = "Oak Ltd\nTotal 12.50?";

/// Keeps the JSON of each letter that is no longer than its limit.
#[derive(Clone)]
struct Limited {
    bytes: usize,
    kept: Arc<Mutex<String>>,
}

impl Limited {
    fn to(bytes: usize) -> Self {
        let kept = Arc::default();
        Self { bytes, kept }
    }

    fn json(&self) -> String {
        self.kept.lock().unwrap().clone()
    }

    fn letter(&self) -> Letter {
        Letter::from_json(self.json()).unwrap()
    }
}

impl Store for Limited {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            let json = letter.to_json();
            if json.len() > self.bytes {
                return Err(Error::new(ErrorKind::TooLarge, "too large"));
            }
            *self.kept.lock().unwrap() = json;
            Ok(())
        })
    }
}

async fn escalate(document: &Document, store: impl Store + 'static) {
    let extractor = Extractor::new(Scripted::new([receipt(12.5)])).dead_letters(store);
    assert!(
        extractor
            .extract::<Receipt>(document)
            .await
            .unwrap()
            .case()
            .is_some()
    );
}

fn original(letter: &Letter) -> Option<&Original> {
    letter.document.files().next().unwrap().original()
}

#[tokio::test]
async fn a_letter_keeps_as_much_of_the_file_as_its_store_takes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    std::fs::write(&path, picture()).unwrap();
    let document = Document::open_with(&path, &seeing(DOUBTFUL).pictures(Pictures::None)).unwrap();

    let roomy = Limited::to(usize::MAX);
    escalate(&document, roomy.clone()).await;
    assert_eq!(
        **original(&roomy.letter()).unwrap().data().unwrap(),
        picture()
    );
    assert_eq!(roomy.letter().document.words(), document.words());

    let tight = Limited::to(roomy.json().len() - 1);
    escalate(&document, tight.clone()).await;
    let reference = original(&tight.letter()).unwrap().clone();
    assert_eq!(
        (reference.data(), &*reference.load().unwrap()),
        (None, &*picture())
    );
    assert_eq!(tight.letter().document.words(), document.words());

    let tighter = Limited::to(tight.json().len() - 1);
    escalate(&document, tighter.clone()).await;
    assert_eq!(tighter.letter().document.words(), document.words()[3..]);

    std::fs::write(&path, vec![0; picture().len()]).unwrap();
    assert!(
        reference
            .load()
            .unwrap_err()
            .to_string()
            .contains("changed")
    );
}

#[tokio::test]
async fn a_redacting_store_keeps_neither_the_file_nor_its_path() {
    let store = Limited::to(usize::MAX);
    let document = partly_read("Oak Ltd\nTotal 12.50");
    escalate(&document, Redacted::new(store.clone(), |_| {})).await;
    assert_eq!(
        (original(&store.letter()), store.letter().redacted),
        (None, false)
    );

    let hide_name = |letter: &mut Letter| letter.edit_text(|text| text.replace("more.bin", "x"));
    escalate(&document, Redacted::new(store.clone(), hide_name)).await;
    assert!(!store.json().contains("more.bin"));
}

#[tokio::test]
async fn a_replay_leaves_it_to_a_person_who_can_approve_it() {
    let bare_image = Document::from(Part::image("image/png", picture()));
    for (document, boxes) in [
        (scan(DOUBTFUL), 2),
        (partly_read("Oak Ltd\nTotal 12.50"), 0),
        (bare_image, 0),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let store = Jsonl::open(folder.path().join("letters.jsonl")).unwrap();
        escalate(&document, store.clone()).await;

        let extractor = Extractor::new(Scripted::new([receipt(12.5)]));
        let replay = extractor.replay::<Receipt>(&store);
        let replayed = replay.run(async |_, _| Ok(())).await.unwrap();
        assert_eq!(replayed.reread + replayed.extracted, 0);

        let review = Review::<Receipt>::open(store, folder.path().join("review")).unwrap();
        let checked = review
            .check(&replayed.unsettled[0].event_id, &Draft::new())
            .await
            .unwrap();
        assert!(checked.can_be_approved());
        assert_eq!(
            checked
                .evidence
                .iter()
                .flat_map(repair_core::Evidence::boxes)
                .count(),
            boxes
        );
    }
}

#[test]
fn version_2_opens_with_nothing_lost() {
    let stored = String::from_utf8(fixture("../../stores/letters-v2.jsonl")).unwrap();
    let letters = stored.lines().map(|line| {
        let letter = Letter::from_json(line).unwrap();
        let again: Value = serde_json::from_str(&letter.to_json()).unwrap();
        assert_eq!(again, serde_json::from_str::<Value>(line).unwrap());
        letter
    });
    let [scanned, unread, unchecked, warned, ranked] =
        letters.collect::<Vec<_>>().try_into().unwrap();
    let doubtful = scanned.document.words().pop().unwrap();
    assert_eq!(&scanned.document.text().unwrap()[doubtful.span], "12.50");
    assert_eq!(
        (doubtful.is_doubtful, doubtful.confidence),
        (true, Some(20))
    );
    assert_eq!(*original(&scanned).unwrap().load().unwrap(), picture());
    assert_eq!(
        (unread.status, unread.document.unread().count()),
        (Status::Unreadable, 1)
    );
    assert_eq!(
        (unchecked.status, unchecked.document.unread().count()),
        (Status::Unverified, 0)
    );
    assert_eq!(
        (warned.status, warned.warnings.len()),
        (Status::NeedsReview, 1)
    );
    let counts = [
        ranked.missed.len(),
        ranked.replaced.len(),
        ranked.candidates.len(),
    ];
    assert_eq!((counts, ranked.stretch), ([1; 3], Some(10..40)));
}
