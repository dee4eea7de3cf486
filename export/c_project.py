"""A model as a folder of C: the runtime, the model as an array, examples, and what makes it each SDK's library."""

import io
import json
import re
import struct
from collections.abc import Iterable

from locutor.device.model import STATE_BYTES, Model
from locutor.export.folders import with_template
from locutor.export.runtime_sources import flat_sources

_HEADER = """\
/* Written by `locutor export`. */
#ifndef LOCUTOR_MODEL_H
#define LOCUTOR_MODEL_H

#include "locutor.h"

#define LOCUTOR_MODEL_SIZE {size}
#define LOCUTOR_MODEL_SPEAKERS {speakers}

/* What locutor_memory_size returns for this model. */
#ifdef LOCUTOR_NO_LISTENING
#define LOCUTOR_MEMORY_SIZE (LOCUTOR_STATE_SIZE + {for_clips})
#else
#define LOCUTOR_MEMORY_SIZE (LOCUTOR_STATE_SIZE + {arrays})
#endif

#ifdef __cplusplus
extern "C" {{
#endif

extern const uint32_t locutor_model[LOCUTOR_MODEL_SIZE / 4];

#ifdef __cplusplus
}}
#endif

#endif
"""

_SOURCE_START = b"""\
/* Written by `locutor export`: the bytes of the model file, as little-endian words. */
#include "locutor_model.h"

const uint32_t locutor_model[LOCUTOR_MODEL_SIZE / 4] = {
"""
_ROW_BYTES = 32

_SWIFT_PACKAGE = """\
// swift-tools-version:5.5
// Written by `locutor export`.
import PackageDescription

let package = Package(
    name: "Locutor",
    products: [.library(name: "Locutor", targets: ["Locutor"])],
    targets: [
        .target(
            name: "Locutor",
            path: ".",
            exclude: {excluded},
            publicHeadersPath: "swift",
            // A debug build would otherwise not optimise at all. A local package may set such flags.
            cSettings: [.unsafeFlags(["-O2"])]
        )
    ],
    cLanguageStandard: .c99
)
"""

# The folder joins an app's include path, where a private header's name, as common as model.h, could hide another.
_PRIVATE_HEADER = re.compile(r"^(?!locutor)(\w+\.h)$")
_PRIVATE_INCLUDE = re.compile(rb'(?<=#include ")(?!locutor)')


def c_project(model: Model) -> dict[str, bytes]:
    """The folder's files by path. Speakers' names are only numbers in the array, so none can become code."""
    data = model.to_bytes()
    arrays, for_clips = (model.ram_bytes(pointer_size=0, listening=each) - STATE_BYTES for each in (True, False))
    files = {
        _PRIVATE_HEADER.sub(r"lct_\1", name): _PRIVATE_INCLUDE.sub(b"lct_", source)
        for name, source in flat_sources().items()
    }
    if not model.encoder:
        files["lct_options.h"] += b"#ifndef LOCUTOR_NO_ENCODER\n#define LOCUTOR_NO_ENCODER\n#endif\n"
    header = _HEADER.format(size=len(data), speakers=len(model.speakers), arrays=arrays, for_clips=for_clips)
    files["locutor_model.h"] = header.encode()
    files["locutor_model.c"] = _array_source(data)
    files = with_template(files, "c", model)
    return files | {"Package.swift": _swift_package(files)}


def _swift_package(paths: Iterable[str]) -> bytes:
    """Swift's package manager would compile the examples, and warns of any other file that is not excluded."""
    others = {path.split("/")[0] for path in paths if "/" in path or not path.endswith((".c", ".h"))}
    return _SWIFT_PACKAGE.format(excluded=json.dumps(sorted(others - {"swift"} | {"example.c"}))).encode()


def _array_source(data: bytes) -> bytes:
    source = io.BytesIO()
    source.write(_SOURCE_START)
    for at in range(0, len(data), _ROW_BYTES):
        count = min(_ROW_BYTES, len(data) - at) // 4
        source.write((b"   " + b" 0x%08x," * count + b"\n") % struct.unpack_from(f"<{count}I", data, at))
    source.write(b"};\n")
    return source.getvalue()
