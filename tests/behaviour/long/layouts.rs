//! Headings, headers and rows as documents print them.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use repair_core::{Extractable, Listing};
use repair_tests::statement::{Reader, Row, rows};
use serde_json::{Value, json};

use crate::long::{list, missed, values};

/// The words and figures of a line, whatever parts them.
fn cells(line: &str) -> Vec<&str> {
    let texts = line
        .split('<')
        .map(|piece| piece.split_once('>').map_or(piece, |it| it.1));
    let words =
        texts.flat_map(|text| text.split([' ', ',', '|', '\t', '\r', '\x0c', '*', '=', ':']));
    words
        .filter(|word| word.contains(char::is_alphanumeric))
        .collect()
}

/// Gives only the first 40 rows, and only while it is shown the header.
fn read(text: &str) -> Vec<Value> {
    let (mut rows, mut account, mut has_header) = (Vec::new(), None, false);
    for line in text
        .split('\n')
        .flat_map(|line| line.split("<tr>"))
        .flat_map(|it| it.split("</tr>"))
    {
        match cells(line)[..] {
            [.., "Payee", "Amount"] => has_header = true,
            [.., name, "fund" | "FUND", number] => {
                account = Some(format!(
                    "{}{} fund {number}",
                    &name[..1],
                    name[1..].to_lowercase()
                ));
            }
            [date, name, trade, amount] if has_header && date.starts_with("2025") => {
                let (payee, amount) = (format!("{name} {trade}"), amount.parse::<f64>().unwrap());
                rows.push(json!({"account": account, "payee": payee, "amount": amount}));
            }
            _ => {}
        }
    }
    rows.truncate(40);
    rows
}

struct Layout {
    top: &'static str,
    heading: fn(&str) -> String,
    row: fn(&str, f64) -> String,
    /// Stands after every 45 rows.
    page_end: &'static str,
}

const HEADER: &str = "Date        Payee           Amount\n";
const COLUMNS: Layout = Layout {
    top: "Harbour Bank\nStatement for March 2025\n\nDate        Payee           Amount\n",
    heading: |name| format!("\n{name}\n"),
    row: |payee, amount| format!("2025-03-04  {payee:14}{amount:8.2}\n"),
    page_end: "",
};

const LAYOUTS: [Layout; 12] = [
    COLUMNS,
    Layout {
        page_end: "\nContinued overleaf\nPage 3 of 9\n\nHarbour Bank\n",
        ..COLUMNS
    },
    Layout {
        heading: |name| format!("{name}\n"),
        ..COLUMNS
    },
    Layout {
        heading: |name| format!("Account: {name}\n"),
        ..COLUMNS
    },
    Layout {
        heading: |name| format!("Total  1234.00\n\n{}\n{HEADER}", name.to_uppercase()),
        ..COLUMNS
    },
    Layout {
        page_end: "\nContinued overleaf\nPage 3 of 9\n\x0cHarbour Bank\nDate        Payee           Amount\n",
        ..COLUMNS
    },
    Layout {
        heading: |name| format!("== {name} ==\r\n"),
        row: |payee, amount| {
            format!("2025-03-04  {payee:14}{amount:8.2}\r\n            by card\r\n")
        },
        ..COLUMNS
    },
    Layout {
        top: "\u{feff}Date Payee Amount\n",
        row: |payee, amount| format!("2025-03-04 {payee} {amount:.2}\n"),
        ..COLUMNS
    },
    Layout {
        top: "# Statement\n",
        heading: |name| format!("\n## {name}\n\n| Date | Payee | Amount |\n|---|---|---|\n"),
        row: |payee, amount| format!("| 2025-03-04 | **{payee}** | {amount:.2} |\n"),
        page_end: "",
    },
    Layout {
        top: "",
        heading: |name| format!("\n{name}\nDate,Payee,Amount\n"),
        row: |payee, amount| format!("2025-03-04,{payee},{amount:.2}\n"),
        page_end: "",
    },
    Layout {
        top: "<html><body><table>",
        heading: |name| {
            format!(
                "</table><h2>{name}</h2><table><tr><th>Date</th><th>Payee</th><th>Amount</th></tr>"
            )
        },
        row: |payee, amount| {
            format!("<tr><td>2025-03-04</td><td>{payee}</td><td>{amount:.2}</td></tr>")
        },
        page_end: "",
    },
    Layout {
        top: "Date\tPayee\tAmount\n",
        row: |payee, amount| format!("2025-03-04\t{payee}\t{amount:.2}\n"),
        ..COLUMNS
    },
];

#[tokio::test]
async fn each_row_has_its_heading_and_its_header() {
    let rows = rows(9, 450, 120, 0.03);
    for (number, layout) in LAYOUTS.iter().enumerate() {
        let (mut text, mut account) = (layout.top.to_owned(), "");
        for (at, row) in rows.iter().enumerate() {
            if account != row.account {
                account = &row.account;
                text += &(layout.heading)(account);
            }
            text += &(layout.row)(&row.payee, row.amount);
            text += if at % 45 == 44 { layout.page_end } else { "" };
        }
        let listing = list::<Row>(&Reader::listing(read), &text).await;
        let (failed, missed) = (
            listing.failed.first().map(ToString::to_string),
            missed(&listing, &text),
        );
        assert!(listing.is_complete(), "{number}: {failed:?} {missed:?}");
        assert!(values(&listing) == rows, "{number}");
        let last = listing.items[449].evidence[2].page();
        assert_eq!(
            last,
            Some(if layout.page_end.contains('\x0c') {
                10
            } else {
                1
            })
        );
    }
}

#[tokio::test]
async fn a_caption_travels_with_its_tables_header_and_no_further() {
    #[derive(Debug, Extractable)]
    struct Sales {
        #[extract(grounded)]
        region: String,
        is_in_millions: bool,
    }
    for caption in ["(in millions)", "All amounts are in millions of euros."] {
        let mut text = "Annual report\n".to_owned();
        for (table, top) in [
            format!("{caption}\nRegion    2024"),
            "Staff\nSite    Heads".into(),
        ]
        .iter()
        .enumerate()
        {
            _ = writeln!(text, "\n{top}");
            (0..700).for_each(|row| _ = writeln!(text, "R{table}x{row:04}    {}", row % 90));
        }
        let last_parts = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&last_parts);
        let model = Reader::listing(move |text| {
            let mut is_in_millions = false;
            let rows = text.lines().filter_map(|line| {
                is_in_millions = (is_in_millions || line.contains("millions")) && line != "Staff";
                let region = line.get(..7).filter(|it| it.contains('x'))?;
                Some(json!({"region": region, "is_in_millions": is_in_millions}))
            });
            if text.contains("R1x0699") {
                seen.lock().unwrap().push(text.to_owned());
            }
            rows.collect()
        });
        let listing = list::<Sales>(&model, &text).await;
        assert!(listing.is_complete() && listing.items.len() == 1400);
        let [last_part] = &last_parts.lock().unwrap()[..] else {
            panic!("the last row is not in exactly one part");
        };
        assert!(!last_part.contains("millions"), "{last_part}");
        let is_right = |it: &Sales| it.is_in_millions == it.region.starts_with("R0");
        assert!(
            listing.items.iter().all(|item| is_right(&item.value)),
            "{caption}"
        );
    }
}

#[derive(Debug, Extractable)]
struct Guest {
    #[extract(grounded)]
    name: String,
}

async fn guests(join: &str, top: &str) -> (Vec<String>, Listing<Guest>) {
    let letter = |number: u32| char::from_u32(u32::from('a') + number % 26).unwrap();
    let names = (0..600).map(|number| format!("Mc{}{}", letter(number / 26), letter(number)));
    let names: Vec<_> = names.collect();
    let model = Reader::listing(|text| {
        let words = text.split(|c: char| !c.is_alphabetic());
        let names = words.filter(|word| word.starts_with("Mc")).take(150);
        names.map(|name| json!({ "name": name })).collect()
    });
    let listing = list(&model, &format!("{top}{}", names.join(join))).await;
    (names, listing)
}

#[tokio::test]
async fn names_alone_are_listed_from_lines_and_from_one_long_line() {
    for (join, top) in [
        ("\n", "Guests:\n"),
        ("\n- ", "# Guests\n- "),
        (" came at noon. ", ""),
        (", ", ""),
    ] {
        let (names, listing) = guests(join, top).await;
        let listed = listing.items.iter().map(|item| &item.value.name);
        assert!(listed.eq(&names), "{join:?}: {}", listing.items.len());
        assert!(listing.is_complete(), "{join:?}: {:?}", listing.missed);
    }
}

#[tokio::test]
async fn a_row_may_give_several_items_and_a_date_may_serve_several_rows() {
    #[derive(Debug, Extractable)]
    struct Cell {
        #[extract(grounded)]
        day: String,
        #[extract(grounded)]
        amount: u32,
    }
    let mut text = "Day      Morning  Evening\n".to_owned();
    for row in 0..300 {
        let day = if row % 3 == 0 {
            format!("Day{row}")
        } else {
            String::new()
        };
        _ = writeln!(text, "{day:9}{:<9}{}", 1000 + row, 5000 + row);
    }
    let model = Reader::listing(|text| {
        let (mut cells, mut day) = (Vec::new(), "Day0");
        for word in text.split_whitespace().skip(3) {
            match word.parse::<u32>() {
                Ok(amount) => cells.push(json!({"day": day, "amount": amount})),
                Err(_) => day = word,
            }
        }
        cells
    });
    let listing = list::<Cell>(&model, &text).await;
    assert!(
        listing.is_complete(),
        "{:?}",
        listing.failed.first().map(ToString::to_string)
    );
    let expected = (0..300)
        .flat_map(|row| [1000, 5000].map(|base| (format!("Day{}", row / 3 * 3), base + row)));
    assert!(
        listing
            .items
            .into_iter()
            .map(|it| (it.value.day, it.value.amount))
            .eq(expected)
    );
}
