//! Rows as the cells of a table, for CSV and workbooks alike.

use anyhow::{Context, Result, ensure};
use repair_core::Schema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::Row;
use super::layout::{self, Column, InSchemaOrder};
use crate::escape::plain;

const OWN_COLUMNS: [&str; 3] = ["_id", "_status", "_reason"];

/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

#[derive(Clone)]
pub struct TableLayout {
    schema: Schema,
    columns: Vec<Column>,
    /// The list whose elements are rows. The columns that begin with it are theirs.
    list: Option<Column>,
}

/// The journal of a run to a workbook stores these.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TableCell {
    Empty,
    Bool(bool),
    Number(Number),
    /// A number that travels as text, to keep its digits.
    Decimal(String),
    Date(String),
    Text(String),
    /// A list or a map.
    Json(String),
}

impl TableLayout {
    pub fn new(schema: &Schema, list: Option<&str>) -> Result<Self> {
        let root = schema.cursor();
        let mut columns = layout::columns(&root, MAX_COLUMNS);
        let list = list.map(|name| spread_list(schema, &mut columns, name));
        let list = list.transpose()?;
        ensure!(
            OWN_COLUMNS.len() + columns.len() <= MAX_COLUMNS,
            "the schema has over {MAX_COLUMNS} columns, which is too many for a table"
        );
        Ok(Self {
            schema: schema.clone(),
            columns,
            list,
        })
    }

    pub fn header(&self) -> Vec<String> {
        let own = OWN_COLUMNS.map(String::from).into_iter();
        own.chain(self.columns.iter().map(|it| name(it))).collect()
    }

    /// The table's rows for one result. A record whose list is empty still has one.
    pub fn cells(&self, row: &Row) -> Result<Vec<Vec<TableCell>>> {
        let own = [
            TableCell::Text(row.id.clone()),
            TableCell::Text(row.status.to_owned()),
            row.remarks().map_or(TableCell::Empty, TableCell::Text),
        ];
        let record = row.record.as_ref();
        let record = record.map(|record| InSchemaOrder::new(record, &self.schema));
        let list = record.as_ref().zip(self.list.as_ref());
        let list = list.and_then(|(record, list)| record.at(list));
        let elements = list.iter().flat_map(InSchemaOrder::elements);
        let mut elements: Vec<_> = elements.map(Some).collect();
        if elements.is_empty() {
            elements.push(None);
        }
        let cells_beside = |element: &Option<InSchemaOrder>| {
            let fields = self.columns.iter().map(|column| {
                let inner = self.list.as_ref().and_then(|it| column.strip_prefix(&**it));
                let value = match inner {
                    Some(inner) => element.as_ref().and_then(|element| element.at(inner)),
                    None => record.as_ref().and_then(|record| record.at(column)),
                };
                value.as_ref().map_or(Ok(TableCell::Empty), cell)
            });
            own.iter().cloned().map(Ok).chain(fields).collect()
        };
        elements.iter().map(cells_beside).collect()
    }
}

/// Puts the columns of its elements in the place of the list that has this name, and returns that.
fn spread_list(schema: &Schema, columns: &mut Vec<Column>, wanted: &str) -> Result<Column> {
    let cursor_of = |column: &Column| {
        let keys = column.iter();
        keys.fold(schema.cursor(), |cursor, key| cursor.field(key))
    };
    let is_list = |column: &Column| cursor_of(column).is_list();
    let is_wanted = |column: &Column| name(column) == wanted && is_list(column);
    let position = columns.iter().position(is_wanted).with_context(|| {
        let lists = columns.iter().filter(|column| is_list(column));
        let names: Vec<_> = lists.map(|column| name(column)).collect();
        match &*names.join(", ") {
            "" => "--rows must name a list, and the schema has none".to_owned(),
            names => format!("--rows must name a list of the schema: {names}"),
        }
    })?;
    let list = columns[position].clone();
    let inner = layout::columns(&cursor_of(&list).element(0), MAX_COLUMNS);
    let inner = inner.iter().map(|column| [&list[..], column].concat());
    columns.splice(position..=position, inner);
    Ok(list)
}

fn name(column: &[String]) -> String {
    match column {
        [] => "record".to_owned(),
        keys => keys.join("."),
    }
}

fn cell(value: &InSchemaOrder) -> Result<TableCell> {
    Ok(match value.value() {
        Value::Null => TableCell::Empty,
        Value::Bool(it) => TableCell::Bool(*it),
        Value::Number(it) => TableCell::Number(it.clone()),
        Value::String(it) if value.cursor().is_number() => TableCell::Decimal(it.clone()),
        Value::String(it) if value.cursor().is_date() => TableCell::Date(it.clone()),
        Value::String(it) => TableCell::Text(it.clone()),
        Value::Array(_) | Value::Object(_) => {
            TableCell::Json(plain(&serde_json::to_string(value)?))
        }
    })
}
