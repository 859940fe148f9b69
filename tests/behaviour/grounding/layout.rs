//! Text that runs down a column, and text that is spliced.

use repair_core::{Extractable, ReadOptions};
use serde_json::json;

use crate::grounding::text::find;

#[derive(Debug, Extractable)]
struct Texts(#[extract(grounded)] Vec<String>);

#[track_caller]
fn assert_verdicts(source: &str, found: &[&str], refused: &[&str]) {
    for source in [source.to_owned(), source.replace('\n', "\r\n")] {
        for value in found {
            assert!(find(value, &source).is_some(), "{value} in\n{source}");
        }
        for value in refused {
            assert_eq!(find(value, &source), None, "{value} in\n{source}");
        }
    }
}

#[test]
fn a_wrapped_cell_in_each_kind_of_table() {
    let found = ["Oak shelf board, oiled", "Brass bracket, polished"];
    let spliced = [
        "Oak shelf board, polished",
        "Oak shelf board, Brass bracket",
        "Oak shelf board, oiled Brass bracket",
        "Oak shelf oiled",
        "Oak shelf Brass bracket",
    ];
    for table in [
        "1  Oak shelf board,   2  28.00\n   oiled\n2  Brass bracket,     4  14.00\n   polished",
        "Oak shelf board,   28.00\noiled\nBrass bracket,     14.00\npolished",
        "1 Oak shelf board, 2 pcs 28.00\noiled\n2 Brass bracket, 4 pcs 14.00\npolished",
        "Oak shelf board,\n                  28.00\noiled\nBrass bracket,\n                  14.00\npolished",
        "|1|Oak shelf board,|28.00|\n||oiled||\n|2|Brass bracket,|14.00|\n||polished||",
        "|1|Oak shelf board,<br>oiled|28.00|\n|2|Brass bracket,<br>polished|14.00|",
        "1\tOak shelf board,\t28.00\n\toiled\t\n2\tBrass bracket,\t14.00\n\tpolished\t",
        "<table><tr>\n<td>Oak shelf board,<br>\noiled</td>\n<td>28.00</td></tr>\n<tr><td>Brass bracket, polished</td><td>14.00</td></tr></table>",
    ] {
        // With amounts between its two rows, nothing shows where an item ends.
        let sure = if table.starts_with("Oak shelf board,\n") {
            &spliced[..2]
        } else {
            &spliced
        };
        assert_verdicts(table, &found, sure);
    }
}

#[test]
fn two_items_are_not_one_text() {
    for table in [
        "Apples    3\nPears     4",
        "A-1   Apples    1200\nA-2   Pears     3400",
        "Apples    €3\nPears     €4",
        "Apples 1.20 A\nPears 2.40 A",
        "14 Mar   Apples   1.20\n15 Mar   Pears            2.40",
        "name,count\nApples,3\nPears,4",
    ] {
        assert_verdicts(table, &["Apples", "Pears"], &["Apples Pears"]);
    }
}

#[test]
fn a_cell_may_hold_numbers_and_touch_a_code() {
    let table = " 1               Water        5,49     109,80\n    GTRWA5       Medium 12 x\n    400000123456 1,0l PET";
    assert_verdicts(table, &["Water Medium 12 x 1,0l PET"], &["Water 1,0l PET"]);
    assert_verdicts("4-      8,41\nFahrten", &["4-Fahrten"], &[]);
    assert_verdicts("Pixel 8 1 599.00\nObsidian", &["Pixel 8 Obsidian"], &[]);
    assert_verdicts(
        "Red wine   2   19.80\nbottle 0.75",
        &["Red wine bottle 0.75"],
        &[],
    );
    assert_verdicts(
        "Kabel-     2   19.80\nbinder",
        &["Kabelbinder"],
        &["Kabelbind"],
    );
}

#[test]
fn addresses_side_by_side() {
    let letter = "Marlow Tiles Ltd       Invoice no.    4471\n\n14 Orchard Lane        Date           03.02.2025\n                       Customer       10023\nWexcombe               Page           1";
    assert_verdicts(
        letter,
        &["Marlow Tiles Ltd, 14 Orchard Lane, Wexcombe"],
        &["Marlow Tiles Ltd, Wexcombe", "Marlow Tiles Ltd Date"],
    );
    let totals = "3 Mill Road     Net:     10.00\nLeeds           Total:   12.00";
    assert_verdicts(totals, &["3 Mill Road, Leeds"], &[]);
    let wide = "東京都千代田区      大阪府大阪市\n丸の内一丁目        北区梅田";
    assert_verdicts(wide, &["大阪府大阪市北区梅田"], &["東京都千代田区北区梅田"]);
}

#[test]
fn no_word_of_a_sentence_is_skipped() {
    for source in [
        "The tenant is not\nallowed to sublet",
        "The tenant is\nnot allowed to sublet",
        "The tenant is\nnot\nallowed to sublet",
        "The tenant is  not\nallowed\nto sublet",
        "The tenant is    not\nallowed to sublet it",
        "    The tenant is\nnot allowed to sublet",
        "The tenant is not      Rent is due\nallowed to sublet      each month",
        "The tenant is\n\x0cnot\nallowed to sublet",
    ] {
        assert_verdicts(
            source,
            &["The tenant is not allowed to sublet"],
            &["The tenant is allowed to sublet"],
        );
    }
    assert_verdicts("Pay within 30\ndays", &[], &["Pay within days"]);
    assert_verdicts("The fee is\n12.50 a month", &[], &["The fee is a month"]);
}

#[test]
fn a_text_runs_past_the_margins_of_a_page() {
    let header = "Marlow Tiles Ltd\nItem              Amount\n";
    let pages = format!(
        "{header}Oak shelf board,   28.00\n\n\n\n\n\nPage 1 of 2\n\x0c{header}oiled\nBrass bracket      14.00\n"
    );
    assert_verdicts(
        &pages,
        &["Oak shelf board, oiled"],
        &["Oak shelf board, Brass bracket"],
    );
    assert_verdicts(
        "signed by Ada\n\n- 4 -\n\x0cByron today",
        &["Ada Byron"],
        &["Ada today"],
    );
}

#[test]
fn wrapped_cells_that_begin_alike_in_a_long_table() {
    let start = "Replacement part for the machine that stands in the northern hall";
    let rows = (0..2000).map(|row| format!("{start}   12.50\nnumber {row}\n"));
    let options = ReadOptions::new().source(rows.collect::<String>());
    let values: Vec<_> = (0..2000)
        .step_by(7)
        .map(|row| format!("{start} number {row}"))
        .collect();
    let parsed = Texts::from_reply_with(&json!(values).to_string(), &options).unwrap();
    assert!(
        parsed
            .evidence
            .iter()
            .all(|evidence| evidence.spans().len() == 2)
    );
    assert!(
        Texts::from_reply_with(
            &json!([format!("{start} number 2000")]).to_string(),
            &options
        )
        .is_err()
    );
}
