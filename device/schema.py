"""Frozen records of integers and arrays that check, write and read themselves (see docs/format.md)."""

import math
import struct
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, TypeVar

import numpy as np

from locutor.device.errors import ModelError

R = TypeVar("R", bound="Record")
INT32_MAX = 2**31 - 1


def number(low: int = -INT32_MAX, high: int = INT32_MAX) -> Any:
    """A field stored as one int32."""
    return field(metadata={"range": (low, high)})


def array(dtype: type[np.integer[Any]], *shape: int | range, within: tuple[int, int] | None = None) -> Any:
    """A field stored as its variable dimensions, its items in C order, and zeros up to a multiple of 4 bytes."""
    metadata = {"dtype": np.dtype(dtype).newbyteorder("<"), "shape": shape}
    return field(metadata=metadata | ({"range": within} if within else {}))


def require(condition: bool | np.bool_, problem: str) -> None:
    if not condition:
        raise ModelError(f"invalid model: {problem}")


@dataclass(frozen=True, eq=False)
class Record:
    """One section of a model file. Subclasses declare their fields in file order."""

    TAG: ClassVar[bytes]

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, label = np.asarray(getattr(self, spec.name)), f"{type(self).__name__}.{spec.name}"
            if "range" in spec.metadata and value.size:
                low, high = spec.metadata["range"]
                require(low <= value.min() and value.max() <= high, f"{label} is outside {low}..{high}")
            if "dtype" not in spec.metadata:
                object.__setattr__(self, spec.name, int(value))
                continue
            allowed = [(n,) if isinstance(n, int) else n for n in spec.metadata["shape"]]
            fits = value.ndim == len(allowed) and all(
                n in sizes for n, sizes in zip(value.shape, allowed, strict=True)
            )
            require(fits, f"{label} has the shape {value.shape}")
            stored = np.ascontiguousarray(value, spec.metadata["dtype"])
            require(
                stored.dtype == value.dtype or np.array_equal(stored, value),
                f"{label} does not fit {stored.dtype}",
            )
            object.__setattr__(self, spec.name, stored)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.pack() == other.pack()

    def pack(self) -> bytes:
        """The whole section: tag, size and fields."""
        parts = []
        for spec in fields(self):
            value = getattr(self, spec.name)
            if "dtype" in spec.metadata:
                sizes = [
                    n
                    for n, rule in zip(value.shape, spec.metadata["shape"], strict=True)
                    if isinstance(rule, range)
                ]
                parts += [struct.pack(f"<{len(sizes)}i", *sizes), value.tobytes(), bytes(-value.nbytes % 4)]
            else:
                parts.append(struct.pack("<i", value))
        body = b"".join(parts)
        return self.TAG + struct.pack("<I", len(body)) + body

    @classmethod
    def unpack(cls: type[R], section: bytes | memoryview) -> R:
        """The inverse of `pack`. Arrays share the section's memory."""
        rest = memoryview(section)

        def take(size: int) -> memoryview:
            nonlocal rest
            require(0 <= size <= len(rest), f"the {cls.__name__} section is cut short")
            taken, rest = rest[:size], rest[size + -size % 4 :]
            return taken

        def take_number() -> int:
            return int.from_bytes(take(4), "little", signed=True)

        require(take(4) == cls.TAG, f"the {cls.__name__} section is missing")
        require(take_number() == len(rest), f"the {cls.__name__} section has the wrong size")
        values: dict[str, Any] = {}
        for spec in fields(cls):
            if dtype := spec.metadata.get("dtype"):
                shape = [n if isinstance(n, int) else take_number() for n in spec.metadata["shape"]]
                require(min(shape) >= 0, f"{cls.__name__}.{spec.name} has a negative size")
                values[spec.name] = np.frombuffer(take(math.prod(shape) * dtype.itemsize), dtype).reshape(
                    shape
                )
            else:
                values[spec.name] = take_number()
        require(not rest, f"the {cls.__name__} section is too long")
        return cls(**values)
