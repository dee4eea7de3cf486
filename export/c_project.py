"""A model as a folder of C: the runtime, the model as an array, and an example."""

import textwrap

import numpy as np

from locutor.device.model import STATE_BYTES, Model
from locutor.export.c_constants import RUNTIME_SOURCES
from locutor.export.folders import with_template

_HEADER = """\
/* Written by `locutor export`. */
#ifndef LOCUTOR_MODEL_H
#define LOCUTOR_MODEL_H

#include "locutor.h"

#define LOCUTOR_MODEL_SIZE {size}
#define LOCUTOR_MODEL_SPEAKERS {speakers}

/* What locutor_memory_size returns for this model. */
#define LOCUTOR_MEMORY_SIZE (LOCUTOR_STATE_SIZE + {arrays})

#ifdef __cplusplus
extern "C" {{
#endif

extern const uint32_t locutor_model[LOCUTOR_MODEL_SIZE / 4];

#ifdef __cplusplus
}}
#endif

#endif
"""

_SOURCE = """\
/* Written by `locutor export`: the bytes of the model file, as little-endian words. */
#include "locutor_model.h"

const uint32_t locutor_model[LOCUTOR_MODEL_SIZE / 4] = {{
{words}
}};
"""


def c_project(model: Model) -> dict[str, bytes]:
    """The folder's files by name. Speakers' names are only numbers in the array, so none can become code."""
    data = model.to_bytes()
    arrays = model.ram_bytes(pointer_size=0) - STATE_BYTES
    words = np.frombuffer(data, "<u4").tolist()
    rows = (" ".join(f"{word:#010x}," for word in words[at : at + 8]) for at in range(0, len(words), 8))
    files = {path.name: path.read_bytes() for path in sorted(RUNTIME_SOURCES.glob("*.[ch]"))}
    files["locutor_model.h"] = _HEADER.format(size=len(data), speakers=len(model.speakers), arrays=arrays).encode()
    files["locutor_model.c"] = _SOURCE.format(words=textwrap.indent("\n".join(rows), "    ")).encode()
    return with_template(files, "c", model)
