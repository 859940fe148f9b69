//! The names of months and weekdays.

use std::collections::HashMap;
use std::sync::LazyLock;

use jiff::civil::Weekday;

/// English, German, French, Spanish, Italian, Portuguese, Dutch, Malay and Indonesian, among which
/// no name means two months. Short forms that are English words, as `out` and `set`, are left out.
const MONTHS: [&str; 12] = [
    "january jan januar jänner janvier janv enero ene gennaio janeiro januari",
    "february feb februar février fevrier févr febrero febbraio fevereiro fev februari",
    "march mar märz mär mrz mars marzo março maart mrt maret",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio maio mei",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet juil julio luglio julho julai",
    "august aug août aout agosto augustus ogos agustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro disember desember",
];

const WEEKDAYS: [&str; 7] = [
    "monday mon montag lundi lunes lunedì maandag isnin senin",
    "tuesday tue tues dienstag mardi martes martedì dinsdag selasa",
    "wednesday wed mittwoch mercredi miércoles mercoledì woensdag rabu",
    "thursday thu thur thurs donnerstag jeudi jueves giovedì donderdag khamis kamis",
    "friday fri freitag vendredi viernes venerdì vrijdag jumaat jumat",
    "saturday sat samstag samedi sábado sabato zaterdag sabtu",
    "sunday sun sonntag dimanche domingo domenica zondag ahad minggu",
];

type Numbers = LazyLock<HashMap<&'static str, i8>>;

/// From 1 for January.
pub(super) fn month(name: &str) -> Option<i8> {
    static NUMBERS: Numbers = LazyLock::new(|| numbered(&MONTHS));
    if name.len() < 3 {
        return None;
    }
    NUMBERS.get(&*name.to_lowercase()).copied()
}

pub(super) fn weekday(name: &str) -> Option<Weekday> {
    static NUMBERS: Numbers = LazyLock::new(|| numbered(&WEEKDAYS));
    Weekday::from_monday_one_offset(*NUMBERS.get(&*name.to_lowercase())?).ok()
}

fn numbered(rows: &[&'static str]) -> HashMap<&'static str, i8> {
    let rows = rows.iter().zip(1..);
    rows.flat_map(|(names, number)| names.split(' ').map(move |name| (name, number)))
        .collect()
}
