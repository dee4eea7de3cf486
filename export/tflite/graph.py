"""Records arithmetic on tensors as TFLite's built-in operators."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Operand: TypeAlias = "Tensor | ArrayLike"


class Operator(NamedTuple):
    name: str
    inputs: Sequence[Tensor | None]
    outputs: Sequence[Tensor]
    options: Mapping[str, int]  # Fields of the operator's options table in the schema.


@dataclass
class Graph:
    operators: list[Operator] = field(default_factory=list)
    _constants: dict[tuple[object, ...], Tensor] = field(default_factory=dict)

    def constant(self, values: ArrayLike, dtype: DTypeLike = np.float32) -> Tensor:
        """Large arrays of small integers stay small in the file, and are widened when the graph runs."""
        array = np.asarray(values)
        key = (array.tobytes(), array.shape, array.dtype, np.dtype(dtype))
        if key not in self._constants:
            stored = array if array.dtype in (np.int8, np.int16) and array.size > 64 else array.astype(dtype)
            self._constants[key] = Tensor(self, stored.dtype, stored).astype(dtype)
        return self._constants[key]

    def ints(self, values: ArrayLike) -> Tensor:
        return self.constant(values, np.int32)


@dataclass(frozen=True, eq=False)
class Tensor:
    """Works like a NumPy array. Its shape is the interpreter's to work out, for each length of audio."""

    graph: Graph
    dtype: np.dtype[Any]
    value: NDArray[Any] | None = None  # Of a constant.

    def apply(self, name: str, *others: Tensor | None, dtype: DTypeLike | None = None, **options: int) -> Tensor:
        """The result of any operator whose first input this is."""
        result = Tensor(self.graph, np.dtype(dtype or self.dtype))
        self.graph.operators.append(Operator(name, [self, *others], [result], options))
        return result

    def like(self, other: Operand) -> Tensor:
        return other if isinstance(other, Tensor) else self.graph.constant(other, self.dtype)

    def astype(self, dtype: DTypeLike) -> Tensor:
        return self if self.dtype == dtype else self.apply("CAST", dtype=dtype)

    def __add__(self, other: Operand) -> Tensor:
        return self.apply("ADD", self.like(other))

    def __sub__(self, other: Operand) -> Tensor:
        return self.apply("SUB", self.like(other))

    def __mul__(self, other: Operand) -> Tensor:
        return self.apply("MUL", self.like(other))

    def __truediv__(self, other: Operand) -> Tensor:
        return self.apply("DIV", self.like(other))

    def __floordiv__(self, other: Operand) -> Tensor:
        return self.apply("FLOOR_DIV", self.like(other))

    def __gt__(self, other: Operand) -> Tensor:
        return self.apply("GREATER", self.like(other), dtype=bool)

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Tensor:
        """Takes a slice for every axis."""
        slices = key if isinstance(key, tuple) else (key,)
        bounds = np.array([(part.start or 0, part.stop or 0, part.step or 1) for part in slices]).T
        open_ends = sum(1 << axis for axis, part in enumerate(slices) if part.stop is None)
        return self.apply("STRIDED_SLICE", *map(self.graph.ints, bounds), end_mask=open_ends)

    def minimum(self, other: Operand) -> Tensor:
        return self.apply("MINIMUM", self.like(other))

    def maximum(self, other: Operand) -> Tensor:
        return self.apply("MAXIMUM", self.like(other))

    def clip(self, low: Operand, high: Operand) -> Tensor:
        return self.maximum(low).minimum(high)

    def limit(self, size: float) -> Tensor:
        """clip(-size, size), by an operator that is many times faster."""
        return (self * (1 / size)).apply("RELU_N1_TO_1") * size

    def floor(self) -> Tensor:
        return self.apply("FLOOR")

    def round(self) -> Tensor:
        return (self + 0.5).floor()

    def sqrt(self) -> Tensor:
        return self.apply("SQRT")

    def log2(self, one: float = 1) -> Tensor:
        """In steps of which `one` make an octave."""
        return self.apply("LOG") * (one / math.log(2))

    def exp2(self, one: float = 1) -> Tensor:
        return (self * (math.log(2) / one)).apply("EXP")

    def sum(self, axis: int) -> Tensor:
        """Like `min` and `max`, it keeps the axis."""
        return self.apply("SUM", self.graph.ints(axis), keep_dims=True)

    def min(self, axis: int) -> Tensor:
        return self.apply("REDUCE_MIN", self.graph.ints(axis), keep_dims=True)

    def max(self, axis: int) -> Tensor:
        return self.apply("REDUCE_MAX", self.graph.ints(axis), keep_dims=True)

    def cumsum(self) -> Tensor:
        return self.apply("CUMSUM", self.graph.ints(0))

    def dot_rows(self, matrix: Operand, bias: Operand | None = None) -> Tensor:
        """self @ matrix.T + bias"""
        return self.apply("FULLY_CONNECTED", self.like(matrix), None if bias is None else self.like(bias))

    def top(self, count: int) -> tuple[Tensor, Tensor]:
        """The largest values along the last axis, and their places. A tie goes to the lower place."""
        results = Tensor(self.graph, self.dtype), Tensor(self.graph, np.dtype(np.int32))
        self.graph.operators.append(Operator("TOPK_V2", [self, self.graph.ints(count)], results, {}))
        return results

    def reshape(self, *shape: int) -> Tensor:
        return self.apply("RESHAPE", self.graph.ints(shape))

    def pad(self, *widths: tuple[int, int], value: float = 0) -> Tensor:
        return self.apply("PADV2", self.graph.ints(widths), self.like(value))

    def take(self, places: Operand, axis: int = 0) -> Tensor:
        places = places.astype(np.int32) if isinstance(places, Tensor) else self.graph.ints(places)
        return self.apply("GATHER", places, axis=axis)

    def length(self) -> Tensor:
        """Of the first axis, as an int32 of shape (1,)."""
        return self.apply("SHAPE", dtype=np.int32, out_type=2)[:1]

    def arange(self) -> Tensor:
        """From 0 up to this one int32."""
        return self.like(0).apply("RANGE", self.reshape(), self.like(1))
