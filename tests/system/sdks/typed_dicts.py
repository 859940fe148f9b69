"""Holds JSON to the TypedDicts of Anthropic's and OpenAI's SDKs, which check nothing when they run."""

import collections.abc
import functools
import types
import typing
from typing import Annotated, Any, Literal, NotRequired, Required, Union

from typing_extensions import get_type_hints, is_typeddict

LISTS = (list, collections.abc.Iterable, collections.abc.Sequence)


class Mismatch(Exception):
    """A body is not what an SDK describes."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.depth = path.count(".")


@functools.cache
def fields(typed_dict: type) -> dict[str, Any]:
    return get_type_hints(typed_dict, include_extras=True)


def check(value: Any, hint: Any, path: str = "body") -> None:
    hint = getattr(hint, "__value__", hint)
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (Required, NotRequired, Annotated):
        check(value, arguments[0], path)
    elif origin in (Union, types.UnionType):
        check_union(value, arguments, path)
    elif origin is Literal:
        if not any(type(value) is type(it) and value == it for it in arguments):
            raise Mismatch(path, f"{value!r} is none of {arguments}")
    elif is_typeddict(hint):
        check_object(value, hint, path)
    elif origin is dict:
        check(value, dict, path)
        for key, member in value.items():
            check(member, arguments[1], f"{path}.{key}")
    elif origin in LISTS:
        check(value, list, path)
        for index, item in enumerate(value):
            check(item, arguments[0], f"{path}.{index}")
    elif hint not in (object, Any) and type(value) is not hint and (hint, type(value)) != (float, int):
        raise Mismatch(path, f"expected {hint}, found {type(value).__name__}")


def check_object(value: Any, typed_dict: type, path: str) -> None:
    check(value, dict, path)
    known = fields(typed_dict)
    for key, hint in known.items():
        if typing.get_origin(hint) is Required and key not in value:
            raise Mismatch(path, f"{typed_dict.__name__} needs {key}")
    for key, member in value.items():
        if key not in known:
            raise Mismatch(f"{path}.{key}", f"{typed_dict.__name__} has no such field")
        check(member, known[key], f"{path}.{key}")


def check_union(value: Any, arms: tuple[Any, ...], path: str) -> None:
    mismatches = []
    for arm in arms:
        try:
            return check(value, arm, path)
        except Mismatch as mismatch:
            mismatches.append(mismatch)
    # The arm that got furthest is the one that was meant.
    raise max(mismatches, key=lambda mismatch: mismatch.depth)
