//! Reads many small values against one source, as a stream's elements need.

use super::canonical;
use super::erased::ErasedSchema;
use super::options::ReadOptions;
use super::reader::Reader;
use crate::issue::Issues;
use crate::json::syntax::Tree;

/// The mended JSON and the issues of one bare value.
pub(crate) fn read_piece(
    erased: &dyn ErasedSchema,
    text: &str,
    options: &ReadOptions,
) -> Option<(String, Issues)> {
    let tree = Tree::parse(text, options.syntax()).ok()?;
    let mut reader = Reader::new(options);
    erased.visit(tree.root(), &mut reader);
    Some((
        canonical::write(tree.root(), &reader.edits),
        reader.take_issues(),
    ))
}
