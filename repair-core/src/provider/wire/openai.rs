//! OpenAI, and any server that is compatible with it.

use serde::{Deserialize, Serialize};

use super::chat::{self, CacheMark, ChatOptions};
use super::json::{OrDefault, parse};
use super::responses::Responses;
use super::service::FallbackProtocol;
use super::{
    CacheOptions, ContextWindow, Endpoint, KeyHeader, ModelTarget, NeedsKey, Protocol,
    ResponseReader, Service, WindowLookup, WireRequest,
};
use crate::prompt::dialect::Dialect;
use crate::provider::ModelError;

/// Chat completions comes first, since it is all that most compatible servers have.
pub(super) const SERVICE: Service = Service {
    name: "openai",
    default_url: Some("https://api.openai.com/v1"),
    url_variable: "OPENAI_BASE_URL",
    own_host: "api.openai.com",
    key_variables: &[("OPENAI_API_KEY", KeyHeader::Bearer)],
    needs_key: NeedsKey::AtOwnHost,
    header_variables: &[
        ("OPENAI_ORG_ID", "openai-organization"),
        ("OPENAI_PROJECT_ID", "openai-project"),
    ],
    protocol: &Completions,
    fallback: Some(TO_RESPONSES),
    decoder: |_| Dialect::OpenAi.decoder(),
    lookups,
    ..Service::USUAL
};

pub(super) const RESPONSES_SERVICE: Service = Service {
    name: "openai-responses",
    protocol: &Responses,
    fallback: None,
    ..SERVICE
};

pub(super) const TO_RESPONSES: FallbackProtocol = FallbackProtocol {
    protocol: &Responses,
    is_needed_for: |_| false,
    is_needed_after: points_to_responses,
};

/// From this version on, a GPT model writes each whole request to its cache, at a surcharge.
const FIRST_TO_CHARGE: (u32, u32) = (5, 6);

const NOT_FOR_CHAT_PHRASES: [&str; 4] = [
    "v1/responses",
    "responses api",
    "not a chat model",
    "chatcompletion operation does not work",
];

pub(super) struct Completions;

impl Protocol for Completions {
    fn name(&self) -> &'static str {
        chat::NAME
    }

    fn endpoint(&self, _: &WireRequest<'_>) -> Endpoint {
        chat::endpoint()
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct RequestBody<'a> {
            #[serde(flatten)]
            chat: chat::RequestBody<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            prompt_cache_options: Option<ExplicitCaching>,
        }
        let prompt_cache_options = explicit_caching(call);
        let breakpoint = prompt_cache_options.filter(|_| call.caches_prompt);
        let options = ChatOptions {
            has_new_cap_name: call.has_new_names || call.target.is_at_own_host,
            cache_mark: breakpoint.map(CacheMark::PromptCacheBreakpoint),
            forces_tool: true,
        };
        serde_json::to_string(&RequestBody {
            chat: chat::RequestBody::new(call, options),
            prompt_cache_options,
        })
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        chat::reader()
    }

    fn asks_for_new_names(&self) -> &'static [&'static str] {
        chat::NEW_NAMES
    }
}

/// Caching at marked places only.
#[derive(Clone, Copy, Serialize)]
pub(super) struct ExplicitCaching {
    mode: &'static str,
}

/// A deployment or an alias hides the model's version. Then the first charge for a cache write
/// shows that the option is needed.
pub(super) fn explicit_caching(call: &WireRequest<'_>) -> Option<ExplicitCaching> {
    let is_needed = match call.cache_options {
        CacheOptions::Unknown => gpt_version(call.target.model) >= Some(FIRST_TO_CHARGE),
        CacheOptions::Needed => true,
        CacheOptions::Refused => false,
    };
    is_needed.then_some(ExplicitCaching { mode: "explicit" })
}

fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let model = model.rsplit('/').next()?;
    let version = model.strip_prefix("gpt-")?.split('-').next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    // Azure spells 3.5 as 35.
    let major = major.parse().ok().filter(|&major| major != 35)?;
    Some((major, minor.parse().ok()?))
}

/// Some models take tools, or any request at all, only through Responses.
fn points_to_responses(error: &ModelError) -> bool {
    let message = error.message().to_lowercase();
    matches!(error.status(), Some(400 | 404))
        && NOT_FOR_CHAT_PHRASES
            .iter()
            .any(|phrase| message.contains(phrase))
}

/// OpenAI reports no window. vLLM has it in its list of models, and llama-server in `/props`.
fn lookups(target: ModelTarget<'_>) -> Vec<WindowLookup> {
    if target.is_at_own_host {
        return Vec::new();
    }
    let properties = WindowLookup::get(Endpoint::unversioned(["props"]), |json, _| {
        #[derive(Deserialize)]
        struct ServerProps {
            default_generation_settings: GenerationSettings,
        }
        #[derive(Deserialize)]
        struct GenerationSettings {
            n_ctx: u32,
        }
        ContextWindow::of(
            parse::<ServerProps>(json)?
                .default_generation_settings
                .n_ctx,
        )
    });
    vec![list_of_models(), properties]
}

pub(super) fn list_of_models() -> WindowLookup {
    #[derive(Deserialize)]
    struct ModelList {
        data: Vec<ListedModel>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ListedModel {
        id: OrDefault<String>,
        max_model_len: OrDefault<Option<u32>>,
        context_length: OrDefault<Option<u32>>,
    }
    WindowLookup::get(Endpoint::new(["models"]), |json, model| {
        let mut models = parse::<ModelList>(json)?.data.into_iter();
        let listed = models.find(|listed| listed.id.0 == model)?;
        ContextWindow::of(listed.max_model_len.0.or(listed.context_length.0)?)
    })
}
