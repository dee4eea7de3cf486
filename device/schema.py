"""Frozen records of integers, arrays and text that check, write and read themselves (see docs/format.md)."""

import math
import struct
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from locutor.device.errors import ModelError

R = TypeVar("R", bound="Record")
INT32_MAX = 2**31 - 1


def require(condition: bool | np.bool_, problem: str) -> None:
    if not condition:
        raise ModelError(f"invalid model: {problem}")


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)


class _Reader:
    def __init__(self, data: bytes | memoryview) -> None:
        self.rest = memoryview(data)

    def take(self, size: int) -> memoryview:
        end = size + -size % 4
        require(0 <= size <= end <= len(self.rest), "a section is cut short")
        taken, self.rest = self.rest[:size], self.rest[end:]
        return taken

    def number(self) -> int:
        return int.from_bytes(self.take(4), "little", signed=True)


@dataclass(frozen=True)
class _Number:
    low: int
    high: int

    def check(self, value: Any, label: str) -> int:
        require(self.low <= value <= self.high, f"{label} is outside {self.low}..{self.high}")
        return int(value)

    def write(self, value: int) -> bytes:
        return struct.pack("<i", value)

    def read(self, reader: _Reader) -> int:
        return reader.number()


@dataclass(frozen=True)
class _Array:
    dtype: np.dtype[Any]
    shape: tuple[int | range, ...]
    within: tuple[int, int] | None

    def check(self, value: Any, label: str) -> NDArray[Any]:
        stored = np.ascontiguousarray(value, self.dtype)
        require(stored is value or np.array_equal(stored, value), f"{label} does not fit its type")
        allowed = [(rule,) if isinstance(rule, int) else rule for rule in self.shape]
        fits = stored.ndim == len(allowed) and all(n in sizes for n, sizes in zip(stored.shape, allowed, strict=True))
        require(fits, f"{label} has the shape {stored.shape}")
        if self.within and stored.size:
            low, high = self.within
            require(low <= stored.min() and stored.max() <= high, f"{label} is outside {low}..{high}")
        return stored

    def write(self, value: NDArray[Any]) -> bytes:
        sizes = [n for n, rule in zip(value.shape, self.shape, strict=True) if isinstance(rule, range)]
        return struct.pack(f"<{len(sizes)}i", *sizes) + _padded(value.tobytes())

    def read(self, reader: _Reader) -> NDArray[Any]:
        shape = [rule if isinstance(rule, int) else reader.number() for rule in self.shape]
        require(all(0 <= n <= 2**16 for n in shape), "an array has an impossible size")
        return np.frombuffer(reader.take(math.prod(shape) * self.dtype.itemsize), self.dtype).reshape(shape)


@dataclass(frozen=True)
class _Text:
    longest: int

    def check(self, value: str, label: str) -> str:
        require(len(value.encode()) <= self.longest and "\0" not in value, f"{label} is too long or holds a zero")
        return value

    def write(self, value: str) -> bytes:
        data = value.encode() + b"\0"
        return struct.pack("<i", len(data)) + _padded(data)

    def read(self, reader: _Reader) -> str:
        data = bytes(reader.take(reader.number()))
        require(data.endswith(b"\0"), "a text has no end")
        return data[:-1].decode(errors="replace")  # Firmware may have enrolled a name in another encoding.


def number(low: int = -INT32_MAX, high: int = INT32_MAX) -> Any:
    """A field stored as one int32."""
    return field(metadata={"kind": _Number(low, high)})


def array(dtype: type[np.integer[Any]], *shape: int | range, within: tuple[int, int] | None = None) -> Any:
    """A field stored as its variable dimensions, then its items in C order."""
    return field(metadata={"kind": _Array(np.dtype(dtype), shape, within)})


def later_array(dtype: type[np.integer[Any]], lengths: range) -> Any:
    """A last field, which is left out while it is empty and nothing follows it."""
    kind = _Array(np.dtype(dtype), (lengths,), None)
    return field(default_factory=lambda: np.empty(0, dtype), metadata={"kind": kind, "later": ()})


def later_number(low: int, high: int) -> Any:
    """Likewise, while it is 0."""
    return field(default=0, metadata={"kind": _Number(low, high), "later": 0})


def text(longest: int) -> Any:
    """A field stored as its size, then UTF-8 and a zero."""
    return field(metadata={"kind": _Text(longest)})


def section_of(tag: bytes, body: bytes) -> bytes:
    return tag + struct.pack("<i", len(body)) + body


@dataclass(frozen=True, eq=False)
class Record:
    """One section of a model file. Subclasses declare their fields in file order."""

    TAG: ClassVar[bytes]

    unknown_fields: bytes = field(default=b"", kw_only=True, repr=False)  # A later release's, kept as they came.

    def __post_init__(self) -> None:
        for name, kind in self._kinds():
            object.__setattr__(self, name, kind.check(getattr(self, name), f"{type(self).__name__}.{name}"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.section == other.section

    @cached_property
    def section(self) -> bytes:
        """The record as a file holds it: tag, size and fields."""
        return section_of(self.TAG, self._body())

    @classmethod
    def read(cls: type[R], section: bytes | memoryview) -> R:
        """The inverse of `section`. Arrays share its memory."""
        reader = _Reader(section)
        require(reader.take(4) == cls.TAG, f"the {cls.TAG.decode()} section is missing")
        require(reader.number() == len(reader.rest), f"the {cls.TAG.decode()} section has the wrong size")
        return cls.from_body(reader.rest)

    @classmethod
    def _kinds(cls) -> list[tuple[str, Any]]:
        return [(spec.name, spec.metadata["kind"]) for spec in fields(cls) if spec.metadata]

    def _body(self) -> bytes:
        kinds, last = self._kinds(), fields(self)[-1]
        if np.array_equal(getattr(self, last.name), last.metadata.get("later", np.nan)) and not self.unknown_fields:
            kinds.pop()
        return b"".join([*(kind.write(getattr(self, name)) for name, kind in kinds), self.unknown_fields])

    @classmethod
    def from_body(cls: type[R], body: bytes | memoryview) -> R:
        reader, (*kinds, (_, last)) = _Reader(body), cls._kinds()
        values = [kind.read(reader) for _, kind in kinds]
        if reader.rest or "later" not in fields(cls)[-1].metadata:
            values.append(last.read(reader))
        return cls(*values, unknown_fields=bytes(reader.rest))


def split_sections(data: bytes | memoryview) -> list[memoryview]:
    reader, sections = _Reader(data), []
    while start := reader.rest:
        reader.take(4)
        size = len(reader.take(reader.number()))
        require(size % 4 == 0, "a section's size is not a multiple of 4")
        sections.append(start[: 8 + size])
    return sections
