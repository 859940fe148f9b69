//! Makes a record of a table's cells, which are all text. Only the schema can tell how.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::Labelled;
use crate::document::spelling::{decimal_mark, with_decimal_mark};
use crate::issue::{excerpt, quoted};
use crate::learn::matching::{ScalarKind, boolean, field_name};
use crate::message::Locale;
use crate::schema::{Schema, SchemaCursor};

/// What a table's format says of `1.250`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellStyle {
    DecimalPoint,
    /// Spreadsheets save with another separator where the comma marks decimals, but not only there.
    Unknown,
}

impl Labelled {
    /// Gives a table's label the shape of the schema's records. Any other label stays as it is.
    pub(crate) fn fit(&mut self, schema: &Schema) -> Result<(), String> {
        let Some(style) = self.cells else {
            return Ok(());
        };
        let locale = self.document.locale.as_ref().and_then(Locale::data);
        let reader = CellReader {
            style,
            decimal_mark: locale.map(decimal_mark),
        };
        let rows = match &self.record {
            Value::Array(rows) => rows.iter().collect(),
            row => vec![row],
        };
        let record = reader.value(&rows, &schema.cursor(), "")?;
        self.record = record.unwrap_or_else(|| Map::new().into());
        self.cells = None;
        Ok(())
    }
}

struct CellReader {
    style: CellStyle,
    decimal_mark: Option<char>,
}

impl CellReader {
    /// The value for which the rows of a document have these `cells`, or groups of cells.
    ///
    /// Empty cells say that there is no value. Where there must be one, they leave it unlabelled.
    fn value(
        &self,
        cells: &[&Value],
        cursor: &SchemaCursor<'_>,
        column: &str,
    ) -> Result<Option<Value>, String> {
        let filled: Vec<_> = cells.iter().copied().filter(|it| !is_empty(it)).collect();
        if filled.is_empty() && (cursor.is_nullable() || cursor.is_list() || cursor.is_map()) {
            return Ok(Some(Value::Null));
        }
        let Some(text) = filled.iter().find_map(|cell| cell.as_str()) else {
            return if cursor.is_list() {
                self.list(&filled, cursor, column).map(Some)
            } else {
                self.object(cells, cursor, column)
            };
        };
        let fault = |why: &str| {
            let name = if column.is_empty() {
                "the record"
            } else {
                column
            };
            format!("{} is {}, {why}", excerpt(name), excerpt(&quoted(text)))
        };
        if cursor.is_list() && !text.starts_with('[') && text != "null" {
            if filled.len() == 1 && text.contains([',', ';', '|', '\n']) {
                return Err(fault(
                    r#"which could be several values: write a list as ["a", "b"]"#,
                ));
            }
            return self.list(&filled, cursor, column).map(Some);
        }
        if filled.iter().any(|cell| *cell != text) {
            return Err(fault("but another row of the document has another value"));
        }
        self.cell(text, cursor).map(Some).map_err(fault)
    }

    /// An element for each row, or for each position in columns such as `lines.0.amount`.
    fn list(
        &self,
        rows: &[&Value],
        cursor: &SchemaCursor<'_>,
        column: &str,
    ) -> Result<Value, String> {
        let cursor = cursor.element(0);
        let mut elements = Vec::new();
        for &row in rows {
            let numbered = row.as_object().and_then(|members| {
                let numbered = members
                    .iter()
                    .map(|(key, it)| Some((key.parse().ok()?, it)));
                numbered.collect::<Option<BTreeMap<usize, _>>>()
            });
            let cells = numbered.map_or_else(|| vec![row], |it| it.into_values().collect());
            for cell in cells.into_iter().filter(|cell| !is_empty(cell)) {
                elements.extend(self.value(&[cell], &cursor, column)?);
            }
        }
        Ok(elements.into())
    }

    fn object(
        &self,
        groups: &[&Value],
        cursor: &SchemaCursor<'_>,
        column: &str,
    ) -> Result<Option<Value>, String> {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for (key, cell) in groups.iter().filter_map(|it| it.as_object()).flatten() {
            columns.entry(key.as_str()).or_default().push(cell);
        }
        let mut members = Map::new();
        for (key, cells) in columns {
            let name = field_name(cursor, key).unwrap_or(key);
            let below = match column {
                "" => name.to_owned(),
                _ => format!("{column}.{name}"),
            };
            let field = cursor.field(name);
            // The report names a column that the schema lacks, whatever is in it.
            let value = if field.shapes().next().is_none() {
                cells.into_iter().find(|cell| !is_empty(cell)).cloned()
            } else {
                self.value(&cells, &field, &below)?
            };
            members.extend(value.map(|value| (name.to_owned(), value)));
        }
        Ok((!members.is_empty()).then(|| members.into()))
    }

    /// What is left as text is read as the text in any other label is.
    fn cell(&self, text: &str, cursor: &SchemaCursor<'_>) -> Result<Value, &'static str> {
        if let Some(key) = cursor.cited_key().filter(|_| !text.starts_with('{')) {
            return self.cell(text, &cursor.field(key));
        }
        Ok(match ScalarKind::at(cursor) {
            _ if text == "null" => Value::Null,
            Some(ScalarKind::Number) => self.number(text)?.into(),
            Some(ScalarKind::Boolean) => boolean(text).map_or_else(|| text.into(), Value::from),
            None if text.starts_with(['[', '{']) => {
                serde_json::from_str(text).map_err(|_| "which is not JSON")?
            }
            _ => text.into(),
        })
    }

    /// Settles `1.250` and `1,250`.
    fn number(&self, text: &str) -> Result<String, &'static str> {
        let digits = text.trim_start_matches('-');
        let sign = &text[..text.len() - digits.len()];
        let [Some(with_point), Some(with_comma)] =
            ['.', ','].map(|mark| with_decimal_mark(digits, mark))
        else {
            return Ok(text.to_owned());
        };
        let is_plain = self.style == CellStyle::DecimalPoint && digits.contains('.');
        match self.decimal_mark {
            _ if is_plain || with_point == with_comma => Ok(text.to_owned()),
            Some('.') => Ok(format!("{sign}{with_point}")),
            Some(_) => Ok(format!("{sign}{with_comma}")),
            None => Err(
                "which could be two numbers: give the locale, or save it with no thousands \
                mark and not with three decimals",
            ),
        }
    }
}

fn is_empty(cell: &Value) -> bool {
    match cell {
        Value::Object(members) => members.values().all(is_empty),
        _ => cell.is_null(),
    }
}
