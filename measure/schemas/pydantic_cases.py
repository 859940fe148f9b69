"""Prints schemas as pydantic writes them, with pydantic's own verdict on some values of each.

The output has the form of the JSON Schema test suite, for `schema_suite`.
Needs `pip install 'pydantic[email]'`.
"""

import dataclasses
import enum
import json
from collections import Counter, OrderedDict, deque
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NotRequired
from uuid import UUID

import pydantic as p
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from typing_extensions import TypeAliasType, TypedDict


class Colour(enum.Enum):
    RED = "red"
    GREEN = "green"


class Level(enum.IntEnum):
    LOW = 1
    HIGH = 5


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(ge=1)


class Dog(BaseModel):
    kind: Literal["dog"]
    barks: bool


class Card(BaseModel):
    kind: Literal["card"] = "card"
    amount: int = 0


class Cash(BaseModel):
    kind: Literal["cash"] = "cash"
    amount: int = Field(0, le=100)


class Transfer(BaseModel):
    kind: Literal["sepa", "swift"] = "sepa"
    amount: int = 0


class First(BaseModel):
    version: Literal[1] = 1
    amount: int = 0


class Second(BaseModel):
    version: Literal[2] = 2
    amount: int = Field(0, le=100)


class Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")
    a: int


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")
    a: int


class OpenToNumbers(Open):
    __pydantic_extra__: dict[str, int]


class Child(Closed):
    b: str = "x"


class Aliased(BaseModel):
    number: int = Field(alias="a", title="A", description="A number.", deprecated=True)


class Tree(BaseModel):
    a: int
    children: list["Tree"] = []


class Keys(TypedDict):
    a: int
    b: NotRequired[str]


@dataclasses.dataclass
class Data:
    a: int
    b: str | None = None


class Point(NamedTuple):
    x: int
    y: int = 0


def checked(base: Any, **constraints: Any) -> Any:
    """A constraint after a validator, which pydantic writes under its own name."""
    return Annotated[base, AfterValidator(lambda value: value), Field(**constraints)]


def limited(base: Any, **constraints: Any) -> Any:
    return Annotated[base, Field(**constraints)]


Nested = TypeAliasType("Nested", "int | list[Nested]")

NUMBERS = [-5, -1, 0, 1, 2, 5, 10, 11, 1000, -0.5, 0.25, 0.125, 2.5, 999.99, 1000.5, None, [1]]
DECIMALS = [*NUMBERS, "1.50", "-1", "0.125", "999.99", "1000", "12345.6", "many"]
TEXTS = ["", "a", "ab", "abcd", "a-b.c", "a b", "AB12", "Łódź", "red", "12", None, 1]
MOMENTS = ["2026-03-04", "2026-02-30", "2026-03-04T10:15:00", "2026-03-04T10:15:00Z", "2026-03-04T10:15:00.5+01:00",
           "2026-03-04T25:00:00Z", "10:15:00", "10:15:00Z", "P1DT2H", "PT0.5S", "-P1D", "soon", None]
ADDRESSES = ["a@example.com", "a@", "https://example.com/a?b=c", "example", "192.0.2.1", "192.0.2.256", "2001:db8::1", None]
IDS = ["0b5c1d0e-8a0e-4c3b-9d55-3f1f0c6a7e21", "0b5c1d0e-8a0e-1c3b-9d55-3f1f0c6a7e21", "0b5c1d0e", None]
LISTS = [[], [1], [1, 2], [1, 2, 3], [-1], ["a"], [1, "a"], [[1], [2]], [None], {}, None]
OBJECTS = [{}, {"a": 1}, {"a": -1}, {"a": "x"}, {"a": 1, "b": 2}, {"a": 1, "b": "x"}, {"red": 1}, {"long": 1},
           {"a": [1]}, {"a": 1, "children": [{"a": 2}]}, {"a": 1, "children": [{}]}, None, 1]
PETS = [{"kind": "cat", "lives": 9}, {"kind": "cat", "lives": 0}, {"kind": "dog", "barks": True}, {"kind": "dog", "lives": 9},
        {"kind": "fox"}, {"lives": 9}, None]
PAYMENTS = [{"kind": "card", "amount": 500}, {"kind": "cash", "amount": 500}, {"kind": "cash"}, {"kind": "swift"},
            {"kind": "cheque"}, {"amount": 500}, {"amount": 5}, {}, None]
VERSIONS = [{"version": 1, "amount": 500}, {"version": 2, "amount": 500}, {"version": 2}, {"version": 3}, {"amount": 500}]
BOUNDS = [{"ge": 0}, {"gt": 0}, {"le": 10}, {"lt": 10}, {"multiple_of": 5}, {"ge": 1, "lt": 5}]
DIGITS = [{"max_digits": 5}, {"decimal_places": 2}, {"max_digits": 5, "decimal_places": 2}]
LENGTHS = [{"min_length": 2}, {"max_length": 2}]
PATTERNS = [r"^[a-z]+$", r"^[\w\-.]+$", r"^[A-Z]{2}\d{2}$", r"(?i)^ab", r"^\p{L}+$", r"\Aab\z", r"^(?P<word>[a-z]+)$"]

CASES: list[tuple[list[Any], list[Any]]] = [
    (NUMBERS, [int, float, int | float, int | None, p.PositiveInt, p.NegativeInt, p.NonNegativeFloat, p.FiniteFloat, Level,
               Literal[1, 2], Literal[1, "a", None], Any, None, bool, Nested]),
    (NUMBERS, [make(base, **bound) for make in (limited, checked) for base in (int, float, int | float) for bound in BOUNDS]),
    (NUMBERS, [limited(base, **bound) for base in (int | None, int | float | None) for bound in BOUNDS]),
    (NUMBERS, [Annotated[int, BeforeValidator(lambda value: value), Field(ge=0)], Annotated[checked(int, ge=0), Field(le=5)]]),
    (DECIMALS, [Decimal, Decimal | None]),
    (DECIMALS, [make(Decimal, **limit) for make in (limited, checked) for limit in BOUNDS + DIGITS]),
    (DECIMALS, [limited(Decimal | None, **limit) for limit in [*DIGITS, {"ge": 0}]]),
    (TEXTS, [str, str | None, str | int, Colour, Colour | None, Literal["a"], Literal["a", "ab"], p.SecretStr, Path, bytes]),
    (TEXTS, [make(str, **length) for make in (limited, checked) for length in LENGTHS]),
    (TEXTS, [limited(str, pattern=pattern) for pattern in PATTERNS]),
    (TEXTS, [checked(str, pattern="^a"), limited(str | None, max_length=2), limited(str, max_length=2, examples=["too long"])]),
    (TEXTS + LISTS, [limited(str | list[int], **length) for length in LENGTHS]),
    (MOMENTS, [date, date | None, datetime, datetime | None, time, timedelta, limited(date, examples=["March 4, 2026"]),
               limited(date, ge=date(2026, 4, 1)), checked(date, ge=date(2026, 4, 1)), p.AwareDatetime, p.NaiveDatetime]),
    (ADDRESSES, [p.EmailStr, p.AnyUrl, p.HttpUrl, IPv4Address, IPv6Address, p.IPvAnyAddress]),
    (IDS, [UUID, p.UUID1, p.UUID4, UUID | None]),
    (LISTS, [list, list[int], list[int | None], list[list[int]], list[p.PositiveInt], set[int], frozenset[str], deque[int],
             tuple[int, ...], tuple[int, str], tuple[int], tuple[()], Point, Nested, p.RootModel[list[int]]]),
    (LISTS, [make(list[int], **length) for make in (limited, checked) for length in LENGTHS]),
    (OBJECTS, [dict, dict[str, int], dict[str, list[int]], dict[Colour, int], dict[Literal["a", "b"], int], Counter[str],
               OrderedDict[str, int], dict[limited(str, pattern="^[ab]$"), int], dict[limited(str, max_length=1), int],
               limited(dict[str, int], min_length=1), checked(dict[str, int], max_length=1),
               Closed, Open, OpenToNumbers, Child, Aliased, Tree, Keys, Data, Closed | None, Closed | Tree, p.JsonValue]),
    (PETS, [Cat | Dog, limited(Cat | Dog, discriminator="kind"), limited(Cat | Dog | None, discriminator="kind")]),
    (PAYMENTS, [Card | Cash, limited(Card | Cash, discriminator="kind"), limited(Card | Cash | Transfer, discriminator="kind"),
                limited(Card | Cash, discriminator="kind") | None]),
    (VERSIONS, [limited(First | Second, discriminator="version")]),
]


def is_valid(model: type[BaseModel], record: dict[str, Any]) -> bool:
    try:
        model.model_validate_json(json.dumps(record), strict=True)
    except (p.ValidationError, TypeError):
        return False
    return True


def group(annotation: Any, values: list[Any]) -> dict[str, Any]:
    model = p.create_model("Record", field=(annotation, ...))
    schema = model.model_json_schema()
    records = [{"field": value} for value in values]
    return {
        "description": json.dumps({key: value for key, value in schema["properties"]["field"].items() if key != "title"}),
        "schema": schema,
        "tests": [{"data": record, "valid": is_valid(model, record)} for record in records],
    }


print(json.dumps([group(annotation, values) for values, annotations in CASES for annotation in annotations]))
