use std::fs;

use repair_core::Extractor;
use repair_core::provider::{Recorder, Recording, Scripted};
use tempfile::NamedTempFile;

use super::{Echo, Parcel, assert_has, parcel, parcels, scores, spoken};

#[tokio::test]
async fn a_report_from_a_recording_says_when_the_prompt_has_changed() {
    let (file, labelled) = (NamedTempFile::new().unwrap(), parcels(30, 3));
    let evaluate = async |extractor: Extractor| {
        extractor
            .confidence(true)
            .evaluate::<Parcel>(&labelled, 4)
            .await
    };
    let replay = || Extractor::new(Recording::open(&file).unwrap());
    let recorder = || Extractor::new(Recorder::resume(&file, Echo("test/echo")).unwrap());
    let live = evaluate(recorder()).await.unwrap();

    let same = evaluate(replay()).await.unwrap();
    assert_eq!((same.warnings(), same.usage()), (vec![], live.usage()));
    assert_eq!(same.calibrate(0.1).unwrap(), live.calibrate(0.1).unwrap());

    let changed = evaluate(replay().instructions("Be brief.")).await.unwrap();
    assert_eq!(changed.valid(), 33);
    assert_has(&changed.to_string(), &["prompt has changed", "33 of 33"]);
    assert_has(
        &changed.compare(&live).to_string(),
        &["(after) The prompt has changed"],
    );
    assert_has(
        &changed.calibrate(0.1).unwrap_err().to_string(),
        &["record again"],
    );

    let old = fs::read_to_string(&file)
        .unwrap()
        .replace(r#""prompt":"#, r#""other":"#);
    evaluate(recorder().instructions("Be brief."))
        .await
        .unwrap();
    for extractor in [replay(), replay().instructions("Be brief.")] {
        assert!(evaluate(extractor).await.unwrap().warnings().is_empty());
    }
    fs::write(&file, old).unwrap();
    assert_has(
        &evaluate(replay()).await.unwrap().warnings()[0],
        &["too old to tell"],
    );
}

#[tokio::test]
async fn a_recording_goes_on_where_it_was_killed() {
    let file = NamedTempFile::new().unwrap();
    let calls = async |is_scored| {
        let model = Scripted::new(vec![spoken(&parcel(40, 0.9)); 2]);
        let extractor = Extractor::new(Recorder::resume(&file, model.clone()).unwrap());
        for document in ["one", "two"] {
            let outcome = extractor
                .clone()
                .confidence(is_scored)
                .extract::<Parcel>(document);
            assert!(outcome.await.unwrap().case().is_none());
        }
        model.requests().len()
    };
    assert_eq!([calls(false).await, calls(false).await], [2, 0]);
    let whole = fs::read(&file).unwrap();
    for (lost_bytes, wanted) in [(1, 0), (20, 1)] {
        fs::write(&file, &whole[..whole.len() - lost_bytes]).unwrap();
        assert_eq!(calls(false).await, wanted);
        assert_eq!(fs::read(&file).unwrap(), whole);
    }
    assert_eq!([calls(true).await, calls(true).await], [2, 0]);

    let other = Extractor::new(Recorder::resume(&file, Echo("test/other")).unwrap());
    assert!(
        other
            .extract::<Parcel>("one")
            .await
            .unwrap()
            .case()
            .is_some()
    );

    fs::write(&file, "my notes").unwrap();
    assert!(Recorder::resume(&file, Scripted::default()).is_err());
    assert_eq!(fs::read(&file).unwrap(), b"my notes");
}

#[tokio::test]
async fn a_recorded_reply_is_not_its_own_sample() {
    let file = NamedTempFile::new().unwrap();
    let model = Scripted::new([40, 7, 40].map(|kg| spoken(&parcel(kg, 0.9))));
    let live = Extractor::new(Recorder::create(&file, model).unwrap());
    let sampled = live
        .clone()
        .samples(1)
        .extract::<Parcel>("one")
        .await
        .unwrap();
    assert_eq!(scores(&live.extract::<Parcel>("two").await.unwrap()), "");

    let replay = Extractor::new(Recording::open(&file).unwrap()).samples(1);
    let replayed = replay.extract::<Parcel>("one").await.unwrap();
    assert_eq!(scores(&replayed), "kg 0.50, to 1.00");
    assert_eq!(
        replayed.transcript().samples(),
        sampled.transcript().samples()
    );
    assert_eq!(
        scores(&replay.extract::<Parcel>("two").await.unwrap()),
        "kg none, to none"
    );
}
