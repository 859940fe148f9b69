//! What each provider's decoder accepts.

use super::limits::Limits;

/// The part of JSON Schema that a provider enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Anthropic's output format and strict tools, within the limits of Claude before 5.6.
    Anthropic,
    /// Gemini's `responseJsonSchema` and `parametersJsonSchema`.
    Gemini,
    /// Ollama's `format` and tools.
    Ollama,
    /// `strict: true` at OpenAI, Azure and compatible servers.
    OpenAi,
    /// What all the models behind OpenRouter take, except Claude, which takes [`Self::Anthropic`].
    OpenRouter,
}

#[derive(Debug)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "abilities that are independent"
)]
pub(crate) struct Decoder {
    /// False where the schema is only shown to the model, so that it can say anything.
    pub(super) is_strict: bool,
    pub(super) maps: bool,
    pub(super) recursion: bool,
    /// Whether the root may be other than an object in native mode. A tool's never may.
    pub(super) any_root: bool,
    pub(super) limits: Limits,
}

/// What a schema is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Record,
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "a client's mode"))]
    RecordByTool,
    /// An agent that lacks a required value can leave the tool uncalled, so it needs no null.
    Arguments,
}

impl Dialect {
    pub(crate) fn decoder(self) -> Decoder {
        match self {
            Self::Anthropic => Decoder {
                limits: Limits {
                    union_properties: 16,
                    ..Limits::NONE
                },
                ..Decoder::PLAINEST
            },
            // It unrolls recursion to a fixed depth, which would cut deeper data short.
            Self::Gemini => Decoder {
                maps: true,
                ..Decoder::PLAINEST
            },
            Self::Ollama => Decoder {
                maps: true,
                any_root: true,
                ..Decoder::PLAINEST
            },
            Self::OpenAi => Decoder {
                recursion: true,
                ..Self::OpenRouter.decoder()
            },
            Self::OpenRouter => Decoder {
                limits: Limits {
                    properties: 5_000,
                    depth: 10,
                    enum_values: 1_000,
                    characters: 120_000,
                    long_enum_characters: 15_000,
                    ..Limits::NONE
                },
                ..Decoder::PLAINEST
            },
        }
    }
}

impl Decoder {
    pub(crate) const PLAINEST: Self = Self {
        is_strict: true,
        maps: false,
        recursion: false,
        any_root: false,
        limits: Limits::NONE,
    };

    /// For a tool that is not strict.
    pub(super) const LOOSE: Self = Self {
        is_strict: false,
        maps: true,
        recursion: true,
        ..Self::PLAINEST
    };
}
