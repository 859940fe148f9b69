//! Printed dates and times, in a reply and in a source.

use repair_core::DateOrder::{DayFirst, MonthFirst, YearFirst};
use repair_core::{DateOrder, Extractable, ReadOptions};
use serde_json::json;

#[derive(Debug, Extractable)]
struct Fields {
    #[extract(format = "date", grounded)]
    date: Option<String>,
    #[extract(format = "time", grounded)]
    time: Option<String>,
    #[extract(format = "date-time", grounded)]
    instant: Option<String>,
}

fn options(order: Option<DateOrder>) -> ReadOptions {
    order
        .into_iter()
        .fold(ReadOptions::new(), ReadOptions::date_order)
}

fn read(key: &str, text: &str, order: Option<DateOrder>) -> Option<String> {
    let reply = json!({key: text}).to_string();
    let fields = Fields::from_reply_with(&reply, &options(order)).ok()?.value;
    fields.date.or(fields.time).or(fields.instant)
}

fn date(text: &str, order: impl Into<Option<DateOrder>>) -> Option<String> {
    read("date", text, order.into())
}

pub fn find<'a>(
    key: &str,
    value: &str,
    source: &'a str,
    order: Option<DateOrder>,
) -> Option<&'a str> {
    let reply = json!({key: value}).to_string();
    let parsed = Fields::from_reply_with(&reply, &options(order).source(source)).ok()?;
    Some(&source[parsed.evidence[0].span()?])
}

const JUNE_27: &[&str] = &[
    "27/06/2018",
    "6/27/2018",
    "27.6.2018",
    "27. 06. 2018",
    "27-06-2018",
    "27 06 2018",
    "2018/6/27",
    "2018.06.27",
    "20180627",
    "27062018",
    "27 June 2018",
    "27th of June, 2018",
    "27-JUN-2018",
    "27JUN2018",
    "27 Jun '18",
    "June 27, 2018",
    "Jun. 27th 2018",
    "JUN 27 18",
    "2018-Jun-27",
    "27. Juni 2018",
    "27 de junio de 2018",
    "27 juin 2018",
    "2018年6月27日",
    "2018년 6월 27일",
];

#[test]
fn a_date_with_one_reading_is_read_under_any_order() {
    for order in [None, Some(DayFirst), Some(MonthFirst), Some(YearFirst)] {
        for text in JUNE_27 {
            assert_eq!(
                date(text, order).as_deref(),
                Some("2018-06-27"),
                "{text} {order:?}"
            );
        }
        assert_eq!(date("04/04/2018", order).as_deref(), Some("2018-04-04"));
        assert_eq!(date("2018/03/04", order).as_deref(), Some("2018-03-04"));
    }
}

#[test]
fn the_order_settles_two_readings() {
    assert_eq!(date("09/01/2019", None), None);
    assert_eq!(date("09/01/2019", YearFirst), None);
    assert_eq!(date("09/01/2019", DayFirst).unwrap(), "2019-01-09");
    assert_eq!(date("09/01/2019", MonthFirst).unwrap(), "2019-09-01");
}

#[test]
fn a_short_year_could_be_the_day() {
    for text in ["03/04/05", "27/06/18", "27-JUN-18"] {
        assert_eq!(date(text, None), None, "{text}");
    }
    assert_eq!(date("03/04/05", DayFirst).unwrap(), "2005-04-03");
    assert_eq!(date("03/04/05", MonthFirst).unwrap(), "2005-03-04");
    assert_eq!(date("03/04/05", YearFirst).unwrap(), "2003-04-05");
    assert_eq!(date("27-JUN-18", MonthFirst).unwrap(), "2018-06-27");
    assert_eq!(date("27/06/99", None).unwrap(), "1999-06-27");
}

#[test]
fn a_doubtful_century_or_a_slip_is_not_guessed() {
    assert_eq!(date("15/03/55", DayFirst), None);
    assert_eq!(date("31/02/18", DayFirst), None);
    assert_eq!(date("31/02/18", None), None);
}

#[test]
fn a_weekday_must_agree_and_may_settle() {
    for text in [
        "Wednesday, June 27, 2018",
        "Wed. 27/06/2018",
        "27 JUN 2018 WED",
        "2018-06-27 (Wed)",
        "Wednesday the 27th of June 2018",
    ] {
        assert_eq!(date(text, None).as_deref(), Some("2018-06-27"), "{text}");
    }
    assert_eq!(date("Thursday, June 27, 2018", None), None);
    assert_eq!(date("Tuesday 03/04/2018", None).unwrap(), "2018-04-03");
    assert_eq!(date("Tuesday 03/04/2018", MonthFirst), None);
}

#[test]
fn a_time_may_stand_beside_the_date() {
    for text in [
        "09/01/2019 8:01:11 PM",
        "09/01/2019, 20:01",
        "9 January 2019 at 8pm",
        "17:45 09/01/19",
        "09/01/2019 - 20:01",
        "2019-01-09T23:30:00-05:00",
        "2019-01-09 20:01:11",
        "20190109T200111Z",
    ] {
        assert_eq!(
            date(text, DayFirst).as_deref(),
            Some("2019-01-09"),
            "{text}"
        );
    }
}

#[test]
fn what_is_no_one_date_is_refused() {
    for text in [
        "",
        "today",
        "June 2018",
        "27 June",
        "2018",
        "27/06",
        "31/04/2018",
        "29/02/2019",
        "13/13/2018",
        "27/06-2018",
        "27/06/018",
        "1.2.3",
        "180627",
        "2018-13-01",
        "27/06/2018 25:00",
        "27/06/2018 or so",
        "before 27/06/2018",
        "27/06/2018 - 28/06/2018",
        "27-28 June 2018",
        "27/06/2018/1",
        "5 March 18:24",
        "1530057600",
        "27 Junk 2018",
    ] {
        assert_eq!(date(text, DayFirst), None, "{text}");
    }
}

#[test]
fn times() {
    for (text, time) in [
        ("8:01:11 PM", "20:01:11"),
        ("8:01", "08:01:00"),
        ("12:00 am", "00:00:00"),
        ("12 p.m.", "12:00:00"),
        ("8.30pm", "20:30:00"),
        ("14h30", "14:30:00"),
        ("13:05 PM", "13:05:00"),
        ("8:01:11,5", "08:01:11.5"),
    ] {
        assert_eq!(read("time", text, None).as_deref(), Some(time), "{text}");
    }
    for text in [
        "8",
        "8.30",
        "24:00",
        "8:60",
        "13:00 AM",
        "23:59:60",
        "8:00 EST",
        "8:00-9:00",
        "8:1",
    ] {
        assert_eq!(read("time", text, None), None, "{text}");
    }
}

#[test]
fn an_offset_is_neither_made_up_nor_guessed() {
    for (text, instant) in [
        (
            "Wed, 27 Jun 2018 20:01:11 +0800",
            "2018-06-27T20:01:11+08:00",
        ),
        ("27/06/2018 8:01 PM UTC", "2018-06-27T20:01:00Z"),
        ("2018-06-27 20:01 GMT-5", "2018-06-27T20:01:00-05:00"),
    ] {
        assert_eq!(
            read("instant", text, None).as_deref(),
            Some(instant),
            "{text}"
        );
    }
    let local = read("instant", "27/06/2018 20:01", None);
    assert_eq!(local.as_deref(), Some("2018-06-27T20:01:00"));
    for text in [
        "27/06/2018 20:01 CST",
        "2018-06-27",
        "2016-12-31T23:59:60Z",
        "2018-06-27 09:00-17:00",
    ] {
        assert_eq!(read("instant", text, None), None, "{text}");
    }
}

#[test]
fn a_date_is_grounded_in_any_spelling() {
    for text in JUNE_27.iter().chain(&["２０１８／０６／２７"]) {
        let source = format!("Zürich #12 {text} 12:45 paid");
        assert_eq!(find("date", "2018-06-27", &source, None), Some(*text));
        assert_eq!(find("date", "2018-06-26", &source, None), None, "{text}");
    }
    assert_eq!(
        find("date", "2018-05-21", "DATE:21/05/2018TIME", None),
        Some("21/05/2018")
    );
    assert_eq!(
        find("date", "2018-06-30", "01/06/2018-30/06/2018", None),
        Some("30/06/2018")
    );
}

#[test]
fn a_date_is_grounded_under_the_order() {
    let found = |value, order| find("date", value, "on 03/04/2018", order).is_some();
    assert!(found("2018-04-03", Some(DayFirst)) && !found("2018-03-04", Some(DayFirst)));
    assert!(found("2018-03-04", Some(MonthFirst)) && !found("2018-04-03", Some(MonthFirst)));
    assert!(found("2018-03-04", None) && found("2018-04-03", None));
}

#[test]
fn a_piece_of_something_else_is_no_date() {
    for source in [
        "10.1.2.18",
        "1.2.18.4",
        "INV20180201",
        "11/02/2018",
        "1/2/20189",
        "2018020100",
    ] {
        assert_eq!(
            find("date", "2018-02-01", source, Some(DayFirst)),
            None,
            "{source}"
        );
    }
}

#[test]
fn a_time_is_grounded_too() {
    let source = "Paid 27/06/2018 8:01:11 PM, collected at 9pm";
    assert_eq!(find("time", "20:01:11", source, None), Some("8:01:11 PM"));
    assert_eq!(find("time", "21:00:00", source, None), Some("9pm"));
    for time in ["08:01:11", "01:11:00", "20:01:12"] {
        assert_eq!(find("time", time, source, None), None, "{time}");
    }
}

#[test]
fn both_halves_of_a_date_and_time_are_grounded() {
    let source = "Paid 27/06/2018 8:01 PM";
    let find = |instant| find("instant", instant, source, None);
    assert_eq!(find("2018-06-27T20:01:00"), Some("27/06/2018"));
    assert_eq!(find("2018-06-27T00:00:00"), Some("27/06/2018"));
    assert_eq!(find("2018-06-27T08:01:00"), None);
    assert_eq!(find("2018-06-28T20:01:00"), None);
}

#[test]
fn time_types_are_grounded_as_the_reply_wrote_them() {
    #[derive(Debug, Extractable)]
    struct Flight {
        #[extract(grounded)]
        boards: jiff::civil::Time,
        #[extract(grounded)]
        departs: jiff::Timestamp,
    }
    let options = ReadOptions::new().source("Boards 10:30 PM, departs 27 June 2018 23:00 -08:00");
    let is_found = |boards, departs| {
        let reply = json!({"boards": boards, "departs": departs}).to_string();
        Flight::from_reply_with(&reply, &options).is_ok()
    };
    assert!(is_found("22:30:00", "2018-06-27T23:00:00-08:00"));
    assert!(is_found("22:30:00", "27 June 2018 23:00 -08:00"));
    assert!(!is_found("10:30:00", "2018-06-27T23:00:00-08:00"));
    assert!(!is_found("22:30:00", "2018-06-26T23:00:00-08:00"));
}

#[test]
fn an_offset_is_grounded_only_where_the_document_gives_it() {
    let offsets = ["", "Z", "+01:00", "-05:00", "-11:00"];
    for (source, given) in [
        ("4 March 2026 10:15", ""),
        ("4 March 2026 10:15\nZ 5.00, EST. 1990, PST 0.35", ""),
        ("4 March 2026 10:15 Z report", ""),
        ("4 March 2026 10:15-11:00", ""),
        ("4 March 2026 10:15, printed at 18:00 UTC", ""),
        ("2026-03-04T10:15:00Z", "Z"),
        ("2026-03-04T10:15:00-05:00", "-05:00"),
        ("Wed, 4 Mar 2026 10:15:00 +0100", "+01:00"),
        ("4 March 2026, 10:15 AM EST", "-05:00"),
        ("4 March 2026, 10:15 (GMT+1)", "+01:00"),
        ("4 March 2026, 10:15-11:00 CET", "+01:00"),
        ("All times are UTC.\n4 March 2026 10:15", "Z"),
        ("Departure (CET)\n4 March 2026 10:15", "+01:00"),
        ("All times UTC, but for 4 March 2026 10:15 CET", "+01:00"),
    ] {
        for offset in offsets {
            let is_grounded = offset.is_empty() || offset == given;
            for (key, value) in [("instant", "2026-03-04T10:15:00"), ("time", "10:15:00")] {
                let found = find(key, &format!("{value}{offset}"), source, None);
                assert_eq!(found.is_some(), is_grounded, "{value}{offset} in {source}");
            }
        }
    }
    assert_eq!(
        find("instant", "2026-03-04T00:00:00Z", "4 March 2026", None),
        None
    );
}
