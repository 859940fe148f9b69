//! OpenAI, and any server that is compatible with it.

use serde::{Deserialize, Serialize};

use super::chat::{self, CacheMark, Manner};
use super::json::{Lax, parse};
use super::responses::Responses;
use super::service::Detour;
use super::{
    CacheOptions, Call, Endpoint, KeyHeader, Lookup, NeedsKey, Protocol, Reader, Service, Target,
    Window,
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
    detour: Some(TO_RESPONSES),
    dialect: |_| Dialect::OpenAi,
    lookups,
    ..Service::USUAL
};

pub(super) const RESPONSES_SERVICE: Service = Service {
    name: "openai-responses",
    protocol: &Responses,
    detour: None,
    ..SERVICE
};

pub(super) const TO_RESPONSES: Detour = Detour {
    protocol: &Responses,
    is_needed_for: |_| false,
    is_needed_after: points_to_responses,
};

/// From this version on, a GPT model writes each whole request to its cache, at a surcharge.
const FIRST_TO_CHARGE: (u32, u32) = (5, 6);

pub(super) struct Completions;

impl Protocol for Completions {
    fn name(&self) -> &'static str {
        chat::NAME
    }

    fn endpoint(&self, _: &Call<'_>) -> Endpoint {
        chat::endpoint()
    }

    fn body(&self, call: &Call<'_>) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Body<'a> {
            #[serde(flatten)]
            chat: chat::Body<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            prompt_cache_options: Option<Explicit>,
        }
        let prompt_cache_options = explicit_caching(call);
        let breakpoint = prompt_cache_options.filter(|_| call.caches_prompt);
        let manner = Manner {
            has_new_cap_name: call.has_new_names || call.target.is_at_own_host,
            cache_mark: breakpoint.map(CacheMark::PromptCacheBreakpoint),
            forces_tool: true,
        };
        serde_json::to_string(&Body {
            chat: chat::Body::new(call, manner),
            prompt_cache_options,
        })
    }

    fn reader(&self, _: &Call<'_>) -> Box<dyn Reader> {
        chat::reader()
    }

    fn asks_for_new_names(&self) -> &'static [&'static str] {
        chat::NEW_NAMES
    }
}

/// Caching at marked places only.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Explicit {
    mode: &'static str,
}

/// A deployment or an alias hides the version, and then the first charge tells.
pub(super) fn explicit_caching(call: &Call<'_>) -> Option<Explicit> {
    let is_needed = match call.cache_options {
        CacheOptions::Unknown => gpt_version(call.target.model) >= Some(FIRST_TO_CHARGE),
        CacheOptions::Needed => true,
        CacheOptions::Refused => false,
    };
    is_needed.then_some(Explicit { mode: "explicit" })
}

fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let version = model.strip_prefix("gpt-")?.split('-').next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    // Azure spells 3.5 as 35.
    let major = major.parse().ok().filter(|&major| major != 35)?;
    Some((major, minor.parse().ok()?))
}

/// Some models take tools, or anything at all, only there.
fn points_to_responses(error: &ModelError) -> bool {
    let message = error.message().to_lowercase();
    matches!(error.status(), Some(400 | 404))
        && (message.contains("v1/responses") || message.contains("responses api"))
}

/// OpenAI does not tell. vLLM does in its list of models, and llama-server in its properties.
fn lookups(target: Target<'_>) -> Vec<Lookup> {
    if target.is_at_own_host {
        return Vec::new();
    }
    let properties = Lookup::get(Endpoint::unversioned(["props"]), |json, _| {
        #[derive(Deserialize)]
        struct Properties {
            default_generation_settings: Settings,
        }
        #[derive(Deserialize)]
        struct Settings {
            n_ctx: u32,
        }
        Window::of(parse::<Properties>(json)?.default_generation_settings.n_ctx)
    });
    vec![list_of_models(), properties]
}

pub(super) fn list_of_models() -> Lookup {
    #[derive(Deserialize)]
    struct List {
        data: Vec<Listed>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Listed {
        id: Lax<String>,
        max_model_len: Lax<Option<u32>>,
        context_length: Lax<Option<u32>>,
    }
    Lookup::get(Endpoint::new(["models"]), |json, model| {
        let mut models = parse::<List>(json)?.data.into_iter();
        let listed = models.find(|listed| listed.id.0 == model)?;
        Window::of(listed.max_model_len.0.or(listed.context_length.0)?)
    })
}
