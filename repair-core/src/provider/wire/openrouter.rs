//! OpenRouter: chat completions, routed to a provider of the model.

use serde::Serialize;
use serde_json::{Value, json};

use super::chat::{self, CacheMark, ChatOptions};
use super::{
    Endpoint, KeyHeader, ModelTarget, Protocol, ResponseReader, Service, WireRequest, anthropic,
    openai,
};
use crate::prompt::dialect::Dialect;

pub(super) const SERVICE: Service = Service {
    name: "openrouter",
    default_url: Some("https://openrouter.ai/api/v1"),
    url_variable: "OPENROUTER_BASE_URL",
    own_host: "openrouter.ai",
    key_variables: &[("OPENROUTER_API_KEY", KeyHeader::Bearer)],
    protocol: &OpenRouterChat,
    decoder: |target| {
        if is_claude(target) {
            Dialect::Anthropic.decoder()
        } else {
            Dialect::OpenRouter.decoder()
        }
    },
    vague_refusals: &[
        "no endpoints found that can handle",
        super::gemini::VAGUE_REFUSAL,
    ],
    lookups: |_| vec![openai::list_of_models()],
    ..Service::USUAL
};

/// Compression is on by default for small windows, and cuts the middle out of a prompt.
const NO_COMPRESSION: Plugin = Plugin {
    id: "context-compression",
    enabled: false,
};

struct OpenRouterChat;

#[derive(Serialize)]
struct RequestBody<'a> {
    #[serde(flatten)]
    chat: chat::RequestBody<'a>,
    plugins: [Plugin; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<Routing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_options: Option<openai::ExplicitCaching>,
}

#[derive(Serialize)]
struct Plugin {
    id: &'static str,
    enabled: bool,
}

#[derive(Serialize)]
struct Routing {
    require_parameters: bool,
}

impl Protocol for OpenRouterChat {
    fn name(&self) -> &'static str {
        chat::NAME
    }

    fn endpoint(&self, _: &WireRequest<'_>) -> Endpoint {
        chat::endpoint()
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        let is_claude = is_claude(call.target);
        let is_gpt = call.target.model.starts_with("openai/");
        let prompt_cache_options = openai::explicit_caching(call).filter(|_| is_gpt);
        let cache_mark = if is_claude {
            Some(CacheMark::CacheControl(anthropic::EPHEMERAL))
        } else {
            prompt_cache_options.map(CacheMark::PromptCacheBreakpoint)
        };
        let options = ChatOptions {
            has_new_cap_name: call.has_new_names,
            cache_mark: cache_mark.filter(|_| call.caches_prompt),
            forces_tool: !is_claude,
        };
        serde_json::to_string(&RequestBody {
            chat: chat::RequestBody::new(call, options),
            plugins: [NO_COMPRESSION],
            prompt_cache_options,
            // OpenRouter picks a provider that supports tools by itself, but not one for a format.
            provider: call.enforcement.format().map(|_| Routing {
                require_parameters: true,
            }),
        })
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        chat::reader()
    }

    /// A list replaces a list, so the user's plugins would turn compression back on.
    fn patch(&self, name: &str, value: &Value) -> Value {
        let mut value = value.clone();
        if let ("plugins", Some(plugins)) = (name, value.as_array_mut())
            && !plugins
                .iter()
                .any(|plugin| plugin["id"] == NO_COMPRESSION.id)
        {
            plugins.push(json!(NO_COMPRESSION));
        }
        json!({ name: value })
    }

    fn asks_for_new_names(&self) -> &'static [&'static str] {
        chat::NEW_NAMES
    }
}

fn is_claude(target: ModelTarget<'_>) -> bool {
    let model = target.model.trim_start_matches('~');
    model.starts_with("anthropic/")
}
