//! Documents that come again: their identity, the journal and the letters of a job.

use std::fs;
use std::sync::Arc;

use repair_core::dead_letter::{Filter, Jsonl, Store};
use repair_core::provider::{Fault, ModelError, Scripted};
use repair_core::run::{DocumentIdentity, Job, RunJournal};
use repair_core::{Document, Extractor, Outcome, Part, Schema, Status};

use crate::pipeline::{BAD, Crate, GOOD, NOTE};

fn identity() -> DocumentIdentity {
    DocumentIdentity::of(&Schema::of::<Crate>(), &NOTE.into())
}

async fn waiting(store: &Jsonl) -> Vec<(String, Status)> {
    let (mut pass, mut letters) = (store.browse(Filter::all()).await.unwrap(), Vec::new());
    while let Some(letter) = pass.next().await.unwrap() {
        letters.push((letter.event_id, letter.status));
    }
    letters
}

#[test]
fn an_identity_is_of_the_content_the_schema_and_the_id() {
    let schema = Schema::of::<Crate>();
    let of = |document: Document| DocumentIdentity::of(&schema, &document);
    let mut identities = vec![
        identity(),
        identity().listed(),
        of(Document::from(NOTE).with_id("")),
        of(Document::from(NOTE).with_id("a")),
        of(Document::from(NOTE).with_part(Part::pdf(*b"PDF"))),
        of(Document::from(&NOTE[..4]).with_part(&NOTE[4..])),
        DocumentIdentity::of(&Schema::of::<Vec<Crate>>(), &NOTE.into()),
    ];
    identities.sort();
    identities.dedup();
    assert_eq!(identities.len(), 7);
    assert_eq!(
        identity(),
        DocumentIdentity::new(&schema, NOTE.as_bytes(), None)
    );
    assert_eq!(identity().to_string().parse(), Ok(identity()));
    assert!("7".parse::<DocumentIdentity>().is_err());
}

#[tokio::test]
async fn a_job_leaves_one_letter_where_a_plain_extraction_leaves_one_each_time() {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("letters")).unwrap();
    let extractor =
        Extractor::new(Scripted::new([r#"{"kg":null}"#; 4])).dead_letters(store.clone());
    for _ in 0..2 {
        let job = Job::start(&extractor, None).await.unwrap();
        _ = job.extract::<Crate>(identity(), NOTE).await.unwrap();
    }
    let letter = (identity().letter_id(), Status::InformationAbsent);
    assert_eq!(waiting(&store).await, [letter]);
    for _ in 0..2 {
        _ = extractor.extract::<Crate>(NOTE).await.unwrap();
    }
    assert_eq!(waiting(&store).await.len(), 3);
}

#[tokio::test]
async fn the_letter_of_a_document_that_has_become_valid_is_settled_unless_it_is_decided() {
    for is_decided in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let store = Jsonl::open(folder.path().join("letters")).unwrap();
        let model = Scripted::new([r#"{"kg":null}"#, r#"{"kg":null}"#, GOOD]);
        let extractor = Extractor::new(model).dead_letters(store.clone());
        let run = async || {
            let job = Job::start(&extractor, None).await.unwrap();
            _ = job.extract::<Crate>(identity(), NOTE).await.unwrap();
            job.finish().await.unwrap();
            waiting(&store).await.len()
        };
        assert_eq!([run().await, run().await], [1, 1]);
        let id = identity().letter_id();
        store.mark_decided(&id, is_decided).await.unwrap();
        assert_eq!(run().await, usize::from(is_decided));
    }
}

#[tokio::test]
async fn a_second_try_pays_only_for_what_failed_and_settles_the_error() {
    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("letters")).unwrap();
    let refusal = ModelError::new(Fault::InvalidRequest, "not now");
    let model = Arc::new(Scripted::new([BAD[0]]).then_fail(refusal).then_reply(GOOD));
    let extractor = Extractor::new(Arc::clone(&model)).dead_letters(store.clone());
    let run = async || {
        let journal = RunJournal::open(folder.path().join("journal")).unwrap();
        let job = Job::start(&extractor, Some(journal)).await.unwrap();
        let extraction = job.clone();
        let task = tokio::spawn(async move { extraction.extract::<Crate>(identity(), NOTE).await });
        let result = task.await.unwrap();
        job.finish().await.unwrap();
        result
    };
    run().await.unwrap_err();
    let letter = (identity().error_letter_id(), Status::Error);
    assert_eq!(waiting(&store).await, [letter]);
    for _ in 0..2 {
        assert!(matches!(run().await, Ok(Outcome::Valid(_))));
        assert_eq!(model.requests().len(), 3);
    }
    assert_eq!(waiting(&store).await, []);
}

#[test]
fn a_journal_keeps_the_last_value_and_cuts_a_torn_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("journal");
    let journal = RunJournal::open(&path).unwrap();
    for (key, value) in [("a", 1), ("b", 2), ("c", 3), ("a", 4)] {
        journal.put("mine", key, &value).unwrap();
    }
    journal.remove("mine", "b").unwrap();
    let busy = RunJournal::open(&path).unwrap_err();
    assert!(busy.to_string().contains("another run"), "{busy}");
    drop(journal);

    let whole = fs::read_to_string(&path).unwrap();
    let line = whole.lines().next().unwrap();
    for length in 0..line.len() {
        fs::write(&path, format!("{whole}{}", &line[..length])).unwrap();
        let journal = RunJournal::open(&path).unwrap();
        assert_eq!(journal.keys("mine"), ["c", "a"]);
        assert_eq!(journal.get("mine", "a").unwrap(), Some(4));
        assert_eq!(fs::read_to_string(&path).unwrap(), whole);
    }
    for (text, cause) in [("notes", "line 1"), (r#"{"version":2}"#, "a later release")] {
        fs::write(&path, text).unwrap();
        let error = RunJournal::open(&path).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}
