//! What marks a number as money.

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

use super::locale::{self, COMMON};

/// The signs outside Unicode's block of currency symbols.
const SIGNS: &str = "£¤֏৳฿៛\u{fdfc}＄￡￥￦";

/// Signs made of letters. None is also a common unit, as `R`, `K` and `Ft` would be.
const LETTER_SIGNS: &[&str] = &[
    "RM", "Rp", "Rp.", "Rs", "Rs.", "kr", "kr.", "zł", "Kč", "Fr.", "円", "元", "원",
];

/// The ISO 4217 codes in wide use, sorted. Any three capitals would take `INV2041` for money.
const CODES: &[&str] = &[
    "AED", "ARS", "AUD", "BDT", "BGN", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK",
    "EGP", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "ISK", "JPY", "KES", "KRW", "KWD",
    "LKR", "MAD", "MXN", "MYR", "NGN", "NOK", "NZD", "PEN", "PHP", "PKR", "PLN", "QAR", "RMB",
    "RON", "RSD", "RUB", "SAR", "SEK", "SGD", "THB", "TRY", "TWD", "UAH", "USD", "VND", "ZAR",
];

/// Whether `text` is one sign, as `€`, `US$` or `RM`. `¢` is not: it changes the amount.
pub(crate) fn is_currency_sign(text: &str) -> bool {
    let mut chars = text.chars();
    match (chars.next_back(), chars.as_str()) {
        (Some('$' | '¥'), country) => {
            // `M$` and `K$` are also written for millions and thousands.
            country.len() <= 3
                && country.bytes().all(|byte| byte.is_ascii_uppercase())
                && !matches!(country, "K" | "M" | "MM")
        }
        (Some(sign), "") if SIGNS.contains(sign) || ('\u{20a0}'..='\u{20c0}').contains(&sign) => {
            true
        }
        _ => LETTER_SIGNS.contains(&text),
    }
}

/// Whether `text` is a sign or a code, as `€` or `EUR`.
pub(crate) fn is_currency(text: &str) -> bool {
    let is_among = |name: &str| name.eq_ignore_ascii_case(text);
    (1..=5).contains(&text.len())
        && (is_currency_sign(text)
            || LETTER_SIGNS.iter().copied().any(is_among)
            || (text.len() == 3 && CODES.binary_search(&&*text.to_ascii_uppercase()).is_ok()))
}

/// Whether `text` marks money in some country, though it may mean other things, as `R` and `Ft` do.
pub(crate) fn is_local_currency(text: &str) -> bool {
    let is_sign = |sign: &str| sign == text || (text.len() > 1 && sign.eq_ignore_ascii_case(text));
    (1..=8).contains(&text.len())
        && (is_currency(text) || signs_by_code().iter().any(|(_, sign)| is_sign(sign)))
}

/// ISO 4217 codes, each with a sign that is printed for it.
pub(crate) fn signs_by_code() -> &'static [(&'static str, String)] {
    static SIGNS: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
        let words = [
            ("JPY", "円"),
            ("CNY", "元"),
            ("KRW", "원"),
            ("CHF", "Fr"),
            ("INR", "Rs"),
        ];
        let known = COMMON.iter().copied().map(locale::currency).chain(words);
        let narrow = |sign: &str| sign.trim_end_matches('.').nfkc().collect();
        let mut signs: Vec<_> = known.map(|(code, sign)| (code, narrow(sign))).collect();
        signs.sort_unstable();
        signs.dedup();
        signs
    });
    &SIGNS
}
