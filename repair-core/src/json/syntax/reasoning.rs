//! The tags that models put around their reasoning.

const NAMES: [&str; 5] = ["think", "thinking", "thought", "reasoning", "scratchpad"];

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Tag {
    name: &'static str,
    pub closes: bool,
}

impl Tag {
    /// The tag that `bytes` begins with, in any letter case.
    pub fn at_start(bytes: &[u8]) -> Option<Self> {
        let inside = bytes.strip_prefix(b"<")?;
        let closes = inside.starts_with(b"/");
        let inside = &inside[usize::from(closes)..];
        let name = NAMES.into_iter().find(|name| {
            inside.get(name.len()) == Some(&b'>')
                && inside[..name.len()].eq_ignore_ascii_case(name.as_bytes())
        })?;
        Some(Self { name, closes })
    }

    /// The tag that `bytes` ends with.
    #[cfg(feature = "extractor")]
    pub fn at_end(bytes: &[u8]) -> Option<Self> {
        let tail = &bytes[bytes.len().saturating_sub("</scratchpad>".len())..];
        let tail = &tail[tail.iter().rposition(|&byte| byte == b'<')?..];
        Self::at_start(tail).filter(|tag| tag.len() == tail.len())
    }

    pub fn len(self) -> usize {
        "<>".len() + usize::from(self.closes) + self.name.len()
    }

    pub fn closer(self) -> Self {
        let closes = true;
        Self { closes, ..self }
    }

    /// The offset after the first such tag in `text`.
    pub fn end_in(self, text: &str) -> Option<usize> {
        let mut starts = text.match_indices('<').map(|(start, _)| start);
        let start = starts.find(|&at| Self::at_start(&text.as_bytes()[at..]) == Some(self))?;
        Some(start + self.len())
    }
}
