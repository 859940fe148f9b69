//! What the GNU C Library knows of each locale.

pub(crate) use pure_rust_locales::Locale;
use pure_rust_locales::locale_match;

use super::DateOrder;

/// The locales whose words and signs are known in a document that states none. English is first.
#[rustfmt::skip]
pub(super) const COMMON: &[Locale] = {
    use Locale as L;
    &[
        L::en_US, L::en_GB, L::en_IN, L::en_AU, L::en_CA, L::en_HK, L::en_NG, L::en_NZ, L::en_PH,
        L::en_SG, L::en_ZA, L::ar_AE, L::ar_EG, L::ar_SA, L::bg_BG, L::bn_BD, L::ca_ES, L::cs_CZ,
        L::da_DK, L::de_AT, L::de_CH, L::de_DE, L::el_GR, L::es_AR, L::es_CL, L::es_CO, L::es_ES,
        L::es_MX, L::es_PE, L::et_EE, L::fi_FI, L::fr_FR, L::he_IL, L::hi_IN, L::hr_HR, L::hu_HU,
        L::id_ID, L::is_IS, L::it_IT, L::ja_JP, L::ko_KR, L::lt_LT, L::lv_LV, L::ms_MY, L::nb_NO,
        L::nl_NL, L::pl_PL, L::pt_BR, L::pt_PT, L::ro_RO, L::ru_RU, L::sk_SK, L::sl_SI, L::sr_RS,
        L::sv_SE, L::sw_KE, L::th_TH, L::tr_TR, L::uk_UA, L::vi_VN, L::zh_CN, L::zh_TW,
    ]
};

/// The twelve months in full, in each grammatical case that the locale gives.
pub(super) fn months(locale: Locale) -> [&'static [&'static str]; 2] {
    let alone = locale_match!(locale => LC_TIME::ALT_MON);
    [locale_match!(locale => LC_TIME::MON), alone.unwrap_or(&[])]
}

pub(super) fn short_months(locale: Locale) -> [&'static [&'static str]; 2] {
    let alone = locale_match!(locale => LC_TIME::AB_ALT_MON);
    [
        locale_match!(locale => LC_TIME::ABMON),
        alone.unwrap_or(&[]),
    ]
}

/// From Sunday on.
pub(super) fn weekdays(locale: Locale) -> &'static [&'static str] {
    locale_match!(locale => LC_TIME::DAY)
}

/// The ISO 4217 code of its money, and the sign.
pub(super) fn currency(locale: Locale) -> (&'static str, &'static str) {
    let code = locale_match!(locale => LC_MONETARY::INT_CURR_SYMBOL);
    (
        code.trim(),
        locale_match!(locale => LC_MONETARY::CURRENCY_SYMBOL),
    )
}

pub(crate) fn decimal_mark(locale: Locale) -> char {
    match locale_match!(locale => LC_MONETARY::MON_DECIMAL_POINT) {
        "," => ',',
        _ => '.',
    }
}

/// `None` where the year comes first, since such countries also print `03.04.25` day first.
pub(crate) fn date_order(locale: Locale) -> Option<DateOrder> {
    let mut fields = locale_match!(locale => LC_TIME::D_FMT).chars();
    fields.find_map(|field| match field {
        'd' | 'e' => Some(Some(DateOrder::DayFirst)),
        'm' | 'b' | 'B' => Some(Some(DateOrder::MonthFirst)),
        'y' | 'Y' => Some(None),
        _ => None,
    })?
}
