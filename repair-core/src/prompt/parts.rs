//! What a model is told when it is shown a part of a long document.

// A part has only lines of the document, so that nothing else can be taken for a row or a heading.
pub(crate) const LIST: &str = "List every such item in the document, in its order, down to the \
    last. Equal rows are an item each. If it has none, answer [].";

pub(crate) const RECORD: &str = "The document is one part of a longer one. Give only what this part \
    itself states: a field that it does not state is null, and a list is then [].";
