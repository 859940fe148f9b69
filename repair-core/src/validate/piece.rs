//! Reads many small values against one source, as a stream's elements need.

use super::canonical;
use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::wire::Wire;
use crate::issue::Issues;
use crate::syntax::Tree;

/// The mended JSON and the issues of one bare value.
pub(crate) fn read_piece<T: Wire>(text: &str, options: &ReadOptions) -> Option<(String, Issues)> {
    let tree = Tree::parse(text, options.syntax()).ok()?;
    let mut reader = Reader::new(options);
    _ = T::read(tree.root(), &Place::root(), &mut reader);
    Some((
        canonical::write(tree.root(), &reader.edits),
        reader.take_issues(),
    ))
}
