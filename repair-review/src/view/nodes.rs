//! A page's structure as a tree that is safe to draw: tags from a fixed list, and text.
//!
//! No address, style or script of the document has a place in it, so nothing can run or be fetched.

use std::ops::Range;

/// Deeper elements give only their text.
const MAX_DEPTH: usize = 40;

pub(crate) enum ViewNode {
    /// Text as a reader sees it, with the bytes of the document that it comes from.
    Run {
        text: String,
        span: Range<usize>,
    },
    Element(ViewElement),
}

pub(crate) struct ViewElement {
    pub tag: &'static str,
    /// How many columns and rows a cell takes, if it says.
    pub spans: [Option<u16>; 2],
    pub children: Vec<ViewNode>,
}

pub(super) struct NodeTree<'t> {
    pub text: &'t str,
    /// The open elements, outermost first, each with the name that will close it.
    open: Vec<(String, ViewElement)>,
    roots: Vec<ViewNode>,
}

impl ViewNode {
    /// With a space around each element that parts words.
    pub(super) fn text_of(nodes: &[Self]) -> String {
        let texts = nodes.iter().map(|node| match node {
            Self::Run { text, .. } => text.clone(),
            Self::Element(it) if is_inline(it.tag) => Self::text_of(&it.children),
            Self::Element(it) => format!(" {} ", Self::text_of(&it.children)),
        });
        texts.collect()
    }
}

fn is_inline(tag: &str) -> bool {
    matches!(tag, "strong" | "em" | "del" | "code" | "sub" | "sup")
}

impl<'t> NodeTree<'t> {
    pub fn new(text: &'t str) -> Self {
        Self {
            text,
            open: Vec::new(),
            roots: Vec::new(),
        }
    }

    pub fn open(&mut self, tag: &'static str) {
        self.open_as(tag, tag, [None; 2]);
    }

    /// Opens an element that the document calls `name`.
    pub fn open_as(&mut self, name: &str, tag: &'static str, spans: [Option<u16>; 2]) {
        if self.open.len() < MAX_DEPTH {
            let children = Vec::new();
            self.open.push((
                name.to_owned(),
                ViewElement {
                    tag,
                    spans,
                    children,
                },
            ));
        } else if !is_inline(tag) {
            // Words of two cells must not run together.
            self.empty("br");
        }
    }

    /// Closes the innermost element with one of these names, unless one of `within` lies between.
    pub fn close_any(&mut self, names: &[&str], within: &[&str]) {
        let is_any = |name: &str| names.contains(&name) || within.contains(&name);
        let nearest = self.open.iter().rposition(|(name, _)| is_any(name));
        if let Some(depth) = nearest.filter(|&at| names.contains(&&*self.open[at].0)) {
            self.close_from(depth);
        }
    }

    pub fn close(&mut self, name: &str) {
        self.close_any(&[name], &[]);
    }

    pub fn empty(&mut self, tag: &'static str) {
        let (spans, children) = ([None; 2], Vec::new());
        self.add(ViewNode::Element(ViewElement {
            tag,
            spans,
            children,
        }));
    }

    /// An element that holds this stretch of the text.
    pub fn element(&mut self, tag: &'static str, span: Range<usize>) {
        self.open(tag);
        self.printed(span);
        self.close(tag);
    }

    /// Adds a stretch of the text as it stands.
    pub fn printed(&mut self, span: Range<usize>) {
        self.run(self.text.get(span.clone()).unwrap_or_default(), span);
    }

    /// Adds what a stretch of the text stands for.
    pub fn run(&mut self, text: &str, span: Range<usize>) {
        let is_among_cells =
            (self.open.last()).is_some_and(|(_, it)| matches!(it.tag, "table" | "tr"));
        if !(text.is_empty() || (is_among_cells && text.trim().is_empty())) {
            let text = text.to_owned();
            self.add(ViewNode::Run { text, span });
        }
    }

    pub fn finish(mut self) -> Vec<ViewNode> {
        self.close_from(0);
        self.roots
    }

    fn close_from(&mut self, depth: usize) {
        while self.open.len() > depth
            && let Some((_, element)) = self.open.pop()
        {
            self.add(ViewNode::Element(element));
        }
    }

    fn add(&mut self, node: ViewNode) {
        match self.open.last_mut() {
            Some((_, parent)) => parent.children.push(node),
            None => self.roots.push(node),
        }
    }
}
