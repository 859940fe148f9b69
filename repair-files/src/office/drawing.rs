//! The shapes, diagrams and charts that Word and Excel share.

use super::xml::{Element, Xml};
use crate::FileError;
use crate::budget::Budget;
use crate::flow::{Flow, Table};
use crate::style::TextStyle;

/// The paragraphs of a shape, a chart's titles or a diagram's data.
pub(super) fn paragraphs(root: Xml<'_>) -> Flow {
    let mut flow = Flow::default();
    for node in root.descendants() {
        match node.name() {
            "p" | "br" => flow.start_line(),
            "t" => {
                let strike = node
                    .parent()
                    .and_then(|run| run.child("rPr")?.attr("strike"));
                let style = TextStyle {
                    is_struck: strike.is_some_and(|strike| strike != "noStrike"),
                    ..TextStyle::default()
                };
                flow.push_styled(node.text().unwrap_or_default(), style);
            }
            _ => {}
        }
    }
    flow
}

/// A chart's titles, and its data with a column for each series.
pub(super) fn chart(root: Xml<'_>, budget: &Budget) -> Result<Flow, FileError> {
    let mut table = Table::default();
    for (index, series) in root.all_below("ser").enumerate() {
        budget.check_time()?;
        for data in series.children() {
            let (first_row, column) = match data.name() {
                "tx" => (0, index + 1),
                "cat" | "xVal" if index == 0 => (1, 0),
                "val" | "yVal" => (1, index + 1),
                _ => continue,
            };
            for value in data.all_below("v") {
                let point = value.parent().and_then(|point| point.number::<u32>("idx"));
                let row = first_row + point.unwrap_or(0) as usize;
                table.put(row, column, value.text().unwrap_or_default().into(), budget)?;
            }
        }
    }
    let mut flow = paragraphs(root);
    flow.append(table.into_flow(budget)?);
    Ok(flow)
}
