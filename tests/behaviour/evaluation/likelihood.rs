//! Scores from log-probabilities.

use futures_util::StreamExt;
use repair_core::provider::Scripted;
use repair_core::{Event, Extractable, Extractor, Reply, Token};

use super::{Echo, Parcel, parcel, scores, spoken};

async fn scored<T: Extractable>(replies: impl IntoIterator<Item = Reply>) -> String {
    let extractor = Extractor::new(Scripted::new(replies)).confidence(true);
    scores(&extractor.patch_above(60).extract::<T>("").await.unwrap())
}

/// These tokens, beside the text that the server gave as the content.
fn beside(text: &str, tokens: &str) -> Reply {
    Reply::new(text).with_tokens(spoken(tokens).tokens)
}

#[tokio::test]
async fn a_value_has_its_least_likely_token_and_punctuation_does_not_count() {
    for tokens in [
        r#"{~0.01|"to~0.02|":~0.03| "~0.04|Os~0.6|lo~0.8|",~0.05|"kg":| ~0.06|4~0.7|0|}~0.07"#,
        // A key that is given twice, an empty text, and another object before the answer.
        r#"{"to":"|Oslo~0.6|","kg":|40~0.7|,"kg":|40~0.9|}"#,
        r#"{"to":|"~0.6|"~0.9|,"kg":|40~0.7|}"#,
        r#"{"note":"|x~0.1|"} {"to":"|Oslo~0.6|","kg":|40~0.7|}"#,
        // Tokens that straddle a quote.
        r#"{"to~0.1|":"O~0.8|slo",~0.6|"kg~0.1|":4~0.9|0}~0.7"#,
        // Mends: prose, a fence, a wrapper, a key, a quoted number and a comma.
        "See [1]:~0.1|```json\n{\"parcel\":{\"To\":'~0.1|Oslo~0.6|', KG:\"~0.1|40~0.7|\",}}```~0.1",
        r#"<think>{"to":"|Oslo~0.1|","kg":|40~0.1|}</think>{"to":"|Oslo~0.6|","kg":|40~0.7|}"#,
    ] {
        assert_eq!(
            scored::<Parcel>([spoken(tokens)]).await,
            "kg 0.70, to 0.60",
            "{tokens}"
        );
    }
}

#[tokio::test]
async fn alternatives_of_the_same_spelling_add_up() {
    let token = |text, chance: f64| Token::new(text, chance.ln());
    let mut reply = spoken(r#"{"to":"|Oslo~0.4|","kg":|40~0.5|}"#);
    let to = [token("Oslo", 0.4), token(" OSLO", 0.3), token("Os", 0.2)];
    reply.tokens[1] = token("Oslo", 0.4).with_alternatives(to);
    reply.tokens[3] = token("40", 0.5).with_alternatives([token("4", 0.4)]);
    assert_eq!(scored::<Parcel>([reply]).await, "kg 0.50, to 0.70");
}

#[tokio::test]
async fn a_garbled_character_does_not_shift_later_values() {
    let text = r#"{"to":"東京x","kg":40}"#;
    for pieces in [
        "\u{fffd}|\u{fffd}~0.6|\u{fffd}|京",
        "|~0.6|東京",
        "東|\u{fffd}\u{fffd}~0.6",
    ] {
        let tokens = format!(r#"{{"to":"~0.1|{pieces}|x|","kg":~0.1|40~0.7|}}~0.1"#);
        assert_eq!(
            scored::<Parcel>([beside(text, &tokens)]).await,
            "kg 0.70, to 0.60"
        );
    }
}

#[tokio::test]
async fn tokens_are_aligned_from_the_end() {
    let text = r#"{"to":"Oslo","kg":40}"#;
    let (draft, answer) = (parcel(40, 0.1), parcel(40, 0.7));
    for tokens in [
        format!("Perhaps {draft}. Yes.|{answer}"),
        format!("{answer}|\n|<end>"),
        format!(r#"{{"value": |{answer}|}}"#),
    ] {
        assert_eq!(
            scored::<Parcel>([beside(text, &tokens)]).await,
            "kg 0.70, to 0.99"
        );
    }
    let only_the_draft = format!(r#"{draft}|{{"kg":|40|,"to":"Oslo"}}"#);
    assert_eq!(
        scored::<Parcel>([beside(text, &only_the_draft)]).await,
        "kg none, to none"
    );
}

#[tokio::test]
async fn no_score_is_made_up() {
    let text = r#"{"to":"Oslo","kg":40}"#;
    let certain = spoken(r#"{"to":"~1|Oslo~1|","kg":40}~1"#);
    for reply in [Reply::new(text), certain, beside(text, &parcel(41, 0.9))] {
        assert_eq!(scored::<Parcel>([reply]).await, "kg none, to none");
    }
    let unasked = Extractor::new(Echo("test/echo")).extract::<Parcel>(parcel(40, 0.9));
    let unasked = unasked.await.unwrap().into_result().unwrap();
    assert_eq!(
        (
            unasked.confidence.iter().count(),
            unasked.confidence.lowest()
        ),
        (0, None)
    );
}

#[tokio::test]
async fn a_value_that_a_repair_copies_keeps_its_first_doubt() {
    let first = r#"{"to":"|Oslo~0.3|","kg":|400~0.1|}"#;
    let replies = [first, &parcel(40, 0.7)].map(spoken);
    assert_eq!(scored::<Parcel>(replies.clone()).await, "kg 0.70, to 0.30");
    let [first, second] = replies;
    assert_eq!(
        scored::<Parcel>([Reply::new(first.text), second]).await,
        "kg 0.70, to none"
    );

    let first = r#"[|5~0.3|,|6~0.4|,|"x"|]"#;
    assert_eq!(
        scored::<Vec<u8>>([first, "[|6|,|5|]"].map(spoken)).await,
        "0 0.40, 1 0.30"
    );
}

#[derive(Extractable)]
struct Load {
    parcels: Vec<Parcel>,
    note: Option<String>,
    tags: Vec<String>,
}

#[tokio::test]
async fn scores_follow_a_patch_and_a_decoded_string() {
    let first = format!(
        r#"{{"parcels":[{},{}],"note":|null~0.5|,"tags":|[]~0.4|}}"#,
        parcel(40, 0.6),
        parcel(400, 0.1)
    );
    for patch in [
        r#"{"parcels.1.kg":|41~0.7|}"#,
        r#"{"parcels":{"1":{"kg":|41~0.7|}},"note":|"x"~0.1|}"#,
    ] {
        assert_eq!(
            scored::<Load>([&first, patch].map(spoken)).await,
            "note 0.50, parcels.0.kg 0.60, parcels.0.to 0.99, parcels.1.kg 0.70, parcels.1.to 0.99, tags 0.40"
        );
    }
    let decoded = spoken(r#"{"parcels":[],"tags":"|[\"a\"~0.6|]|"}"#);
    assert_eq!(scored::<Load>([decoded]).await, "parcels 0.99, tags.0 0.60");
}

#[tokio::test]
async fn a_stream_and_a_case_have_scores_too() {
    let extractor = Extractor::new(Echo("test/echo")).confidence(true);
    let mut events: Vec<_> = extractor.stream::<Parcel>(parcel(40, 0.7)).collect().await;
    let Some(Ok(Event::Done(outcome))) = events.pop() else {
        panic!("no outcome")
    };
    assert_eq!(scores(&outcome), "kg 0.70, to 0.99");
    let confidence = outcome.into_result().unwrap().confidence;
    assert_eq!(confidence.lowest(), confidence.of("kg"));
    assert!(confidence.of("to") > confidence.lowest() && confidence.of("other").is_none());

    let stalled = extractor.extract::<Parcel>(parcel(400, 0.2)).await.unwrap();
    assert_eq!(
        (crate::evaluation::status(&stalled), &*scores(&stalled)),
        ("stalled", "kg 0.20, to 0.99")
    );
}

#[tokio::test]
async fn pieces_of_a_character_never_add_up_and_no_sum_passes_one() {
    let cases: [(&[u8], &[u8], &str); 3] = [
        (b"\xe6", b"\xe7", "0.60"),
        ("\u{fffd}".as_bytes(), " \u{fffd}".as_bytes(), "0.60"),
        ("é".as_bytes(), "É".as_bytes(), "1.00"),
    ];
    for (piece, other, score) in cases {
        let mut reply = spoken(r#"{"to":"|é|","kg":|40~0.7|}"#);
        let other = Token::new(other, 0.5_f64.ln());
        reply.tokens[1] = Token::new(piece, 0.6_f64.ln()).with_alternatives([other]);
        assert_eq!(
            scored::<Parcel>([reply]).await,
            format!("kg 0.70, to {score}")
        );
    }
}
