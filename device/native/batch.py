"""Single stages of the C runtime over whole arrays. Each call releases the GIL."""

from functools import cache
from itertools import count as count_up
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.device.constants import HOP
from locutor.device.encoder import Encoder
from locutor.device.front_end import FrontEnd
from locutor.device.model import Model
from locutor.device.native._runtime import ffi, lib

_CACHE_LINE = 64


def pointer(values: NDArray[Any]) -> Any:
    """A contiguous array as a C array, which keeps it alive."""
    return ffi.from_buffer(_array_type(values.dtype), values)


@cache
def _array_type(dtype: np.dtype[Any]) -> Any:
    """NumPy takes longer to spell a type's name than most of these calls take."""
    return ffi.typeof(f"{dtype.name}_t[]")


def on_cache_line(data: bytes, at: int = 0) -> NDArray[np.uint8]:
    """A copy whose byte `at` starts a cache line. The search is slower on planes whose vectors straddle two."""
    room = np.empty(len(data) + _CACHE_LINE, np.uint8)
    aligned = room[-(room.ctypes.data + at) % _CACHE_LINE :][: len(data)]
    aligned[:] = np.frombuffer(data, np.uint8)
    return aligned


def kernel_sets() -> list[str]:
    """The kernel sets that this processor runs, fastest or LOCUTOR_KERNELS first. A rank is a place here."""
    return [ffi.string(name).decode() for name in takewhile(bool, map(lib.batch_kernel_name, count_up()))]


def extract(front_end: FrontEnd, samples: NDArray[np.int16], rank: int = 0) -> NDArray[np.int16]:
    return _extract(front_end, samples, front_end.sections, ffi.NULL, rank)


def extract_and_embed(
    front_end: FrontEnd, encoder: Encoder, samples: NDArray[np.int16]
) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    embedding = np.empty(encoder.dimensions, np.int16)
    return _extract(front_end, samples, front_end.sections + encoder.sections, pointer(embedding), 0), embedding


def _extract(
    front_end: FrontEnd, samples: NDArray[np.int16], sections: bytes, embedding: Any, rank: int
) -> NDArray[np.int16]:
    out = np.empty((len(samples) // HOP + 1, front_end.features.count), np.int16)
    frames = lib.batch_extract(pointer(out), embedding, sections, len(sections), pointer(samples), len(samples), rank)
    if frames < 0:
        raise MemoryError
    return out[:frames]


def accumulate(model: Model, features: NDArray[np.int16]) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    width, sections = model.slopes.shape[1] if model.slopes else 0, model.codebook.section + model.tables.section
    counts, sums = np.zeros(model.codebook.size, np.int32), np.zeros((model.codebook.size, width), np.int16)
    lib.batch_accumulate(
        pointer(counts), pointer(sums), width, sections, len(sections), pointer(features), *features.shape
    )
    return counts.astype(np.int64), sums.astype(np.int64)


def weigh(
    features: NDArray[np.int16], columns: NDArray[np.int32], offset: NDArray[np.int16], gain: NDArray[np.int16]
) -> NDArray[np.int8]:
    out = np.empty((len(features), len(columns)), np.int8)
    settings = pointer(columns), pointer(offset), pointer(gain)
    lib.batch_weigh(pointer(out), pointer(features), *features.shape, *settings, len(columns))
    return out


def search(
    planes: NDArray[np.int16], bias: NDArray[np.int32], features: NDArray[np.int8], count: int, rank: int = 0
) -> NDArray[np.uint32]:
    keys = np.empty((len(features), count), np.uint32)
    codebook = pointer(on_cache_line(planes.tobytes()).view(np.int16)), pointer(bias), len(bias)
    lib.batch_search(pointer(keys), count, *codebook, pointer(features), *features.shape, rank)
    return keys
