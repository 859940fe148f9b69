use std::collections::BTreeSet;

use fastrand::Rng;
use repair_core::{Extractable, Issues, ReadOptions, Schema};
use rust_decimal::Decimal;
use serde::Deserialize;

use super::{Account, Row, round, schemas};

const RECORDS: usize = 150;

/// `None` where the check is skipped.
type Condition = fn(&Account) -> Option<bool>;

/// Declares each check on a type with floats and on one with decimals, with its name as its message.
macro_rules! checks {
    ($($name:tt: ($($check:tt)+) => $plain:expr,)+) => {
        const CHECKS: &[(&str, &str, Condition)] = &[$(($name, stringify!($($check)+), $plain)),+];

        #[derive(Debug, Deserialize, Extractable)]
        $(#[extract(check($($check)+, message = $name))])+
        struct InFloats {
            opening: f64,
            total: f64,
            fee: Option<f64>,
            is_credit: bool,
            rows: Vec<RowInFloats>,
        }

        #[derive(Debug, Extractable)]
        $(#[extract(check($($check)+, message = $name))])+
        struct InDecimals {
            opening: Decimal,
            total: Decimal,
            fee: Option<Decimal>,
            is_credit: bool,
            rows: Vec<RowInDecimals>,
        }
    };
}

#[derive(Debug, Deserialize, Extractable)]
struct RowInFloats {
    qty: u8,
    price: f64,
    balance: f64,
    side: Side,
}

#[derive(Debug, Extractable)]
struct RowInDecimals {
    qty: u8,
    price: Decimal,
    balance: Decimal,
    side: Side,
}

#[derive(Debug, Deserialize, Extractable)]
#[serde(rename_all = "lowercase")]
enum Side {
    Debit,
    Credit,
}

checks! {
    "<products>": (total == sum(rows.qty * rows.price))
        => |it| Some(it.total == it.rows.iter().map(|row| row.qty * row.price).sum()),
    "<filtered>": (total >= sum(rows.price + opening, when = rows.side == "debit"))
        => |it| Some(it.total >= debits(it).map(|row| row.price + it.opening).sum()),
    "<counted>": (count(rows, when = rows.side == "debit") < len(rows))
        => |it| Some(debits(it).count() < it.rows.len()),
    "<extremes>": (max(rows.price) - min(rows.balance) <= total)
        => |it| {
            let highest = it.rows.iter().map(|row| row.price).max()?;
            Some(highest - it.rows.iter().map(|row| row.balance).min()? <= it.total)
        },
    "<ends>": (last(rows.balance) > first(rows.balance))
        => |it| Some(it.rows.last()?.balance > it.rows.first()?.balance),
    "<all>": (all(rows.price <= total))
        => |it| Some(it.rows.iter().all(|row| row.price <= it.total)),
    "<any>": (any(rows.qty > 1 && rows.side == "debit"))
        => |it| Some(debits(it).any(|row| row.qty > Decimal::ONE)),
    "<running>": (all(rows.balance == previous(rows.balance).unwrap_or(opening) + rows.price))
        => |it| {
            let before = [it.opening].into_iter().chain(it.rows.iter().map(|row| row.balance));
            Some(it.rows.iter().zip(before).all(|(row, before)| row.balance == before + row.price))
        },
    "<rounded>": (total == round(opening, 2)) => |it| Some(it.total == round(it.opening, 2)),
    "<chosen>": (total == if is_credit { -abs(opening) } else { opening })
        => |it| Some(it.total == if it.is_credit { -it.opening.abs() } else { it.opening }),
    "<tolerance>": (total == opening, tolerance = len(rows) * 0.1)
        => |it| Some((it.total - it.opening).abs() <= Decimal::from(it.rows.len()) / Decimal::TEN),
    "<skipped>": (total == opening + fee) => |it| Some(it.total == it.opening + it.fee?),
    "<fallback>": (total >= opening + fee.unwrap_or(0), unless = is_credit)
        => |it| (!it.is_credit).then(|| it.total >= it.opening + it.fee.unwrap_or_default()),
}

fn debits(account: &Account) -> impl Iterator<Item = &Row> {
    account.rows.iter().filter(|row| row.is_debit)
}

/// The name of each broken check, with the path of each of its issues.
fn broken<T>(read: Result<T, Issues>) -> BTreeSet<(&'static str, String)> {
    let issues = read.err().into_iter().flatten();
    let named = issues.map(|issue| {
        let mut names = CHECKS.iter().map(|(name, ..)| *name);
        let name = names.find(|name| issue.to_string().contains(name));
        (
            name.unwrap_or_else(|| panic!("{issue}")),
            issue.path().to_string(),
        )
    });
    named.collect()
}

#[test]
fn the_derive_a_stored_schema_and_x_extract_agree_with_a_plain_evaluator() {
    let written = CHECKS
        .iter()
        .map(|(name, check, _)| format!("check({check}, message = {name:?})"));
    let stored = serde_json::to_string(&Schema::of::<InDecimals>()).unwrap();
    let mut run_time = Vec::from(schemas(&written.collect::<Vec<_>>()));
    run_time.push(stored.parse().unwrap());

    let mut rng = Rng::with_seed(22);
    let mut verdicts_seen = BTreeSet::new();
    for _ in 0..RECORDS {
        let account = Account::random(&mut rng);
        let reply = account.reply();
        let derived = broken(InFloats::from_reply(&reply));
        for (name, check, holds) in CHECKS {
            let is_broken = derived.iter().any(|(broken, _)| broken == name);
            assert_eq!(
                is_broken,
                holds(&account) == Some(false),
                "{check} on {reply}"
            );
            verdicts_seen.insert((name, is_broken));
        }
        assert_eq!(broken(InDecimals::from_reply(&reply)), derived, "{reply}");
        let built: InFloats = serde_json::from_str(&reply).unwrap();
        assert_eq!(broken(built.check_rules()), derived, "{reply}");
        for schema in &run_time {
            assert_eq!(
                broken(schema.read(&reply, &ReadOptions::new())),
                derived,
                "{reply}"
            );
        }
    }
    assert_eq!(verdicts_seen.len(), 2 * CHECKS.len(), "{verdicts_seen:?}");
}
