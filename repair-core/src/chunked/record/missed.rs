//! The rows that a list inside a record may have left out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::chunked::Missed;
use crate::chunked::tally::Tally;
use crate::document::outline::Shape;
use crate::issue::Path;
use crate::repair::Extracted;

/// Outside a table, fewer lines than this are no list, but places where prose names something.
const MIN_ROWS: usize = 5;

impl<T> Extracted<T> {
    /// The stretches of the source that look like the rows of one of the record's `grounded` lists,
    /// and hold none of its values.
    ///
    /// It reads the document anew on each call. If that was read in parts, these were asked about again.
    pub fn missed(&self) -> Vec<Missed> {
        let outline = crate::chunked::outline_of(self.transcript.document().clone());
        let mut tally = Tally::default();
        let mut lists = BTreeMap::<&Path, BTreeMap<&Path, Vec<usize>>>::new();
        for evidence in &self.evidence {
            let (path, list) = (evidence.path(), evidence.path().outside_lists());
            let lines = evidence.spans().iter().flat_map(|it| outline.lines_of(it));
            let lines: Vec<_> = lines.collect();
            tally.cover(&lines);
            if let Some(element) = path.ancestry().take_while(|at| *at != list).last() {
                let elements = lists.entry(list).or_default();
                elements.entry(element).or_default().extend(lines.first());
            }
        }
        for (list, elements) in lists {
            let rows = elements.into_values().filter_map(|mut lines| {
                lines.sort_unstable();
                let rank = |same: &&[usize]| {
                    let shape = outline.shape(same[0]);
                    (
                        same.len(),
                        !shape.is_heading(),
                        shape.richness(),
                        Reverse(same[0]),
                    )
                };
                let row = lines.chunk_by(usize::eq).max_by_key(rank)?;
                let (shape, is_alone) = (outline.shape(row[0]), row.len() == lines.len());
                Some((row[0], if is_alone { shape.unlabelled() } else { shape }))
            });
            teach(&mut tally, list, rows);
        }
        tally.missed(&outline)
    }
}

/// Shows the tally what the rows of a list look like, if its elements stand in rows.
pub(super) fn teach(tally: &mut Tally, list: &Path, rows: impl Iterator<Item = (usize, Shape)>) {
    let rows: BTreeMap<_, _> = rows.filter(|(_, shape)| shape.is_terse()).collect();
    let is_list = rows.len() >= MIN_ROWS;
    for shape in rows.into_values().filter(|it| is_list || it.is_table_row()) {
        tally.learn(list, shape);
    }
}
