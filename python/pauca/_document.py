"""A model file as a tree of JSON, and checked access to its members.

docs/models.md has the format, and cli/saved reads it too.
"""

from __future__ import annotations

import json
import math
import os
import sys
from typing import Any, NamedTuple, TypeVar

FORMAT, VERSION = "pauca-model", 1

_MOST_MEGABYTES = 256
_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
_Kind = TypeVar("_Kind")


class Members(NamedTuple):
    """An object of the file. A member that is null counts as absent."""

    path: str
    items: dict[str, Any]

    def has(self, key: str) -> bool:
        return self.items.get(key) is not None

    def refusal(self, key: str, expected: str) -> ValueError:
        return ValueError(f"{self.path} is damaged: {key!r} must be {expected}")

    def take(self, key: str, kind: type[_Kind]) -> _Kind:
        value = self.items.get(key)
        if isinstance(value, kind):
            return value
        raise self.refusal(key, _KINDS[kind])

    def list_of(self, key: str, kind: type[_Kind]) -> list[_Kind]:
        values = self.take(key, list)
        if all(isinstance(value, kind) for value in values):
            return values
        raise self.refusal(key, f"a list in which each item is {_KINDS[kind]}")

    def part(self, key: str) -> Members:
        return Members(self.path, self.take(key, dict))

    def parts(self, key: str) -> list[Members]:
        return [Members(self.path, items) for items in self.list_of(key, dict)]

    def number(self, key: str) -> float:
        value: Any = self.items.get(key)
        if type(value) in (int, float) and abs(value) <= sys.float_info.max:
            return float(value)
        raise self.refusal(key, "a finite number")

    def whole(self, key: str, end: int) -> int:
        value: Any = self.items.get(key)
        if type(value) in (int, float) and 0 <= value < end and value == math.floor(value):
            return int(value)
        raise self.refusal(key, f"a whole number from 0 to {end - 1}")


def open_document(path: str | os.PathLike[str]) -> Members:
    name = os.fspath(path)
    other_kind = ValueError(
        f"{name} is not a model; a command such as pauca lasso saves one with -o"
    )
    with open(name, "rb") as file:
        if not file.peek().removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{"):
            raise other_kind
        content = file.read(_MOST_MEGABYTES << 20)
        if file.read(1):
            raise ValueError(f"{name} is too large for a model: the limit is {_MOST_MEGABYTES} MB")
    try:
        document = Members(name, json.loads(content.decode("utf-8-sig")))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is damaged or cut short: {error}") from None
    if document.items.get("format") != FORMAT:
        raise other_kind
    version = document.number("version")
    if version != VERSION:
        raise ValueError(
            f"{name} has format version {version:g}, but this pauca reads version {VERSION}; "
            "use a later one"
        )
    return document
