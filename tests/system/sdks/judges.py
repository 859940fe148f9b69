"""For each provider and path, the check of a body by that provider's SDK. No client is built."""

import re
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import botocore.exceptions
import botocore.loaders
import botocore.model
import botocore.validate
import pydantic
from anthropic._constants import ANTHROPIC_API_VERSION
from anthropic.types import MessageCreateParams
from anthropic.types.messages import BatchCreateParams as AnthropicBatch
from google.genai import _common as genai_common
from google.genai import models as genai_models
from google.genai import types as genai_types
from openai.types import BatchCreateParams as OpenAiBatch
from openai.types.chat import CompletionCreateParams
from openai.types.responses import ResponseCreateParams
from openrouter.components import ChatRequest

from typed_dicts import Mismatch, check

Body = dict[str, Any]

# Google's SDK only warns of a value that an enum lacks.
warnings.filterwarnings("error", message=".* is not a valid ")

BEDROCK = botocore.model.ServiceModel(botocore.loaders.Loader().load_service_model("bedrock-runtime", "service-2"))
OPENAI_BODIES = {"/v1/chat/completions": CompletionCreateParams, "/v1/responses": ResponseCreateParams}


def vertex_claude(body: Body) -> None:
    """Anthropic's SDK moves the model from the body to the path, and adds the version."""
    rest = dict(body)
    if "model" in rest or rest.pop("anthropic_version", None) != ANTHROPIC_API_VERSION:
        raise Mismatch("body", f"it needs anthropic_version {ANTHROPIC_API_VERSION}, and no model")
    check({**rest, "model": "in the path"}, MessageCreateParams)


def openai_batch_line(line: Body) -> None:
    """The SDK has no type for a line, only for the body in it."""
    if set(line) != {"custom_id", "method", "url", "body"} or line["method"] != "POST":
        raise Mismatch("line", "it needs custom_id, method POST, url and body, and no more")
    if line["url"] not in list(OPENAI_BODIES):
        raise Mismatch("line.url", "no such endpoint")
    check(line["body"], OPENAI_BODIES[line["url"]])


def openrouter(body: Body) -> None:
    """The SDK's models drop what they do not know."""
    written = ChatRequest.model_validate(body).model_dump(by_alias=True, mode="json")
    check_kept(body, written)


def gemini(body: Body, *, on_vertex: bool) -> None:
    """The SDK takes all options in one object, and then writes each where this API wants it."""
    options = {key: body[key] for key in ("systemInstruction", "tools", "toolConfig") if key in body}
    config = genai_types.GenerateContentConfig.model_validate({**body.get("generationConfig", {}), **options})
    contents = [genai_types.Content.model_validate(content) for content in body["contents"]]
    parameters = genai_types._GenerateContentParameters(model="in-the-path", contents=contents, config=config)
    api = "vertex" if on_vertex else "mldev"
    write = getattr(genai_models, f"_GenerateContentParameters_to_{api}")
    written = write(SimpleNamespace(vertexai=on_vertex), parameters, None, parameters)
    check_kept(body, genai_common.convert_to_dict(written))


def check_kept(body: Body, written: Body) -> None:
    """Each field of ours must be in what an SDK wrote, at the same place."""
    kept = set(places(written))
    for place in places(body):
        if place not in kept:
            raise Mismatch(place, "the SDK writes no such field")


def places(value: Any, path: str = "body") -> Iterator[str]:
    """Google's SDK writes some keys in snake case, and its API takes both."""
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        place = path + "." + re.sub("_(.)", lambda match: match[1].upper(), str(key))
        yield place
        yield from places(member, place)


def converse(body: Body, *, operation: str) -> None:
    shape = BEDROCK.operation_model(operation).input_shape
    botocore.validate.validate_parameters({**body, "modelId": "in-the-path"}, shape)
    check_texts(body, shape, "body")


def check_texts(value: Any, shape: botocore.model.Shape, path: str) -> None:
    """botocore leaves enums and patterns to the server, though its model has them."""
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, member in value.items():
            check_texts(member, shape.members[key], f"{path}.{key}")
    elif shape.type_name == "list":
        for index, item in enumerate(value):
            check_texts(item, shape.member, f"{path}.{index}")
    elif shape.type_name == "string":
        pattern = "|".join(map(re.escape, shape.enum)) or shape.metadata.get("pattern")
        if pattern and not re.fullmatch(pattern, value):
            raise Mismatch(path, f"{value!r} does not match {pattern}")


# By the provider, and how the path ends.
JUDGES: dict[tuple[str, str], Callable[[Body], None]] = {
    ("anthropic", "/messages"): partial(check, hint=MessageCreateParams),
    ("anthropic", "/messages/batches"): partial(check, hint=AnthropicBatch),
    ("openai", "/chat/completions"): partial(check, hint=CompletionCreateParams),
    ("openai", "/batches"): partial(check, hint=OpenAiBatch),
    ("openai", "/files"): openai_batch_line,
    ("openai-responses", "/responses"): partial(check, hint=ResponseCreateParams),
    ("openai-responses", "/batches"): partial(check, hint=OpenAiBatch),
    ("openai-responses", "/files"): openai_batch_line,
    ("azure", "/chat/completions"): partial(check, hint=CompletionCreateParams),
    ("azure", "/responses"): partial(check, hint=ResponseCreateParams),
    ("openrouter", "/chat/completions"): openrouter,
    ("gemini", ":generateContent"): partial(gemini, on_vertex=False),
    ("gemini", ":streamGenerateContent?alt=sse"): partial(gemini, on_vertex=False),
    ("vertex-gemini", ":generateContent"): partial(gemini, on_vertex=True),
    ("vertex-gemini", ":streamGenerateContent?alt=sse"): partial(gemini, on_vertex=True),
    ("vertex-claude", ":rawPredict"): vertex_claude,
    ("vertex-claude", ":streamRawPredict"): vertex_claude,
    ("bedrock", "/converse"): partial(converse, operation="Converse"),
    ("bedrock", "/converse-stream"): partial(converse, operation="ConverseStream"),
}

# Google's SDK raises a plain ValueError for a field that only its other API has.
REFUSALS = (Mismatch, pydantic.ValidationError, botocore.exceptions.ParamValidationError, ValueError)
