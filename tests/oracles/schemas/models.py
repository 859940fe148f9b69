"""Writes the JSON Schemas of some pydantic models. Needs `pip install 'pydantic[email]'`."""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import VERSION, AnyUrl, BaseModel, ConfigDict, EmailStr, Field


class Unit(str, Enum):
    """How a line is counted."""

    PIECE = "piece"
    HOUR = "hour"


class Priority(IntEnum):
    LOW = 1
    HIGH = 2


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sku: str = Field(pattern=r"^[A-Z]\d+$")
    quantity: int = Field(gt=0, le=255)
    unit: Unit = Field(Unit.PIECE, description="As the line prints it.")
    amount: float = Field(ge=-128, lt=65536, multiple_of=0.25)


class Card(BaseModel):
    kind: Literal["card"]
    last_four: str = Field(min_length=4, max_length=4)


class Cash(BaseModel):
    kind: Literal["cash"]
    change: float | None = None


class Order(BaseModel):
    """A customer's order."""

    title: str = Field(min_length=1, max_length=8)
    default: bool
    lines: list[Line] = Field(min_length=1, max_length=3)
    paid_with: Card | Cash = Field(discriminator="kind")
    reference: int | Annotated[str, Field(max_length=2)] | Annotated[str, Field(pattern="^R-")]
    priority: Priority | None
    tags: set[str] = set()
    size: tuple[int, str] | None = None
    stock: dict[Unit, Annotated[int, Field(ge=0)]] = {}
    extra: dict[str, Any] | None = None


class Contact(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: UUID
    born: date
    seen: datetime | None = None
    email: EmailStr
    site: AnyUrl | None = None
    host: IPv4Address | None = None
    waited: timedelta | None = None


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: int = 9


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
    barks: bool


class Section(BaseModel):
    heading: str
    mascot: Annotated[Cat | Dog, Field(discriminator="kind")] | None = None
    parts: list["Section"] = []


class Price(BaseModel):
    net: Decimal = Field(ge=0)
    tax: Decimal | None = Field(None, max_digits=5, decimal_places=2)


class Bill(BaseModel):
    model_config = ConfigDict(json_schema_extra={"x-extract": "check(total == sum(amounts), unless = conflict)"})

    amounts: list[float] = Field(json_schema_extra={"x-extract": "grounded"})
    total: float = Field(json_schema_extra={"x-extract": "grounded"})
    conflict: bool = Field(False, json_schema_extra={"x-extract": "conflict"})


def write(name: str, models: list[type[BaseModel]]) -> None:
    schemas = {model.__name__: model.model_json_schema() for model in models}
    Path(__file__).with_name(name).write_text(json.dumps(schemas, indent=1) + "\n")


# That release gives a `Decimal` a pattern with lookahead, and later ones give it none.
if VERSION.startswith("2.12."):
    write("pydantic-2.12.json", [Price])
else:
    write("pydantic.json", [Order, Contact, Section, Price, Bill])
