//! Finds the `conflict` fields, by which a model says that the document contradicts itself.

use super::{Expr, Node, Rule, Schema};
use crate::issue::Path;

impl Schema {
    pub(crate) fn has_conflict_flag(&self) -> bool {
        self.nodes().any(Node::is_conflict_flag)
    }

    pub(crate) fn is_conflict_flag(&self, path: &Path) -> bool {
        let cursor = self.cursor().at(path);
        cursor.rules().any(|rule| matches!(rule, Rule::Conflict(_)))
    }

    /// The conflict flags of the object at `path`, and the fields that one of them makes required.
    pub(crate) fn conflict_fields(&self, path: &Path) -> Vec<Path> {
        let mut paths = Vec::new();
        for object in self.cursor().at(path).objects() {
            let fields = || object.properties.iter();
            let flags = || fields().filter(|field| field.node.is_conflict_flag());
            let notes = fields().filter(|field| {
                let mut operands = field.required_if.iter().flat_map(Expr::operands);
                operands.any(|operand| flags().any(|flag| operand.keys == [&*flag.name]))
            });
            paths.extend(flags().chain(notes).map(|it| path.key(it.name.clone())));
        }
        paths
    }
}
