//! Reads many small values against one source, as a stream's elements need.

use std::mem;

use super::canonical;
use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::wire::Wire;
use crate::grounding::Source;
use crate::issue::Issues;
use crate::syntax::Tree;

/// The mended JSON and the issues of one bare value. `source` keeps its index between calls.
pub(crate) fn read_piece<'s, T: Wire>(
    text: &str,
    options: &'s ReadOptions,
    source: &mut Option<Source<'s>>,
) -> Option<(String, Issues)> {
    let tree = Tree::parse(text, options.syntax()).ok()?;
    let mut reader = Reader::new(options);
    mem::swap(&mut reader.source, source);
    _ = T::read(tree.root(), &Place::root(), &mut reader);
    mem::swap(&mut reader.source, source);
    Some((
        canonical::write(tree.root(), &reader.edits),
        reader.take_issues(),
    ))
}
