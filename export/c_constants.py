"""Writes `locutor.device.constants` as C. Run this module after changing a constant."""

import textwrap

import numpy as np
from numpy.typing import NDArray

from locutor.device import constants
from locutor.device.names import folds
from locutor.export.runtime_sources import RUNTIME_SOURCES

_BANNER = "/* Generated from locutor.device.constants by `python -m locutor.export.c_constants`. */\n"


def _tables() -> dict[str, NDArray[np.int16]]:
    stages = {f"twiddles_{length}": table for length, table in constants.STAGE_TWIDDLES.items()}
    return {"window": constants.WINDOW, **stages, "twiddles_split": constants.SPLIT_TWIDDLES}


def _fold_runs() -> list[tuple[int, int, int, int]]:
    runs: list[tuple[int, int, int, int]] = []
    for code, folded in sorted((code, ord(text or "\0")) for code, text in folds().items()):
        if runs:
            first, last, step, start = runs[-1]
            in_step = code - last == step or (first == last and code - last == 2)
            if in_step and folded == start + (code - first) * (start > ord(" ")):
                runs[-1] = first, code, code - last, start
                continue
        runs.append((code, code, 1, folded))
    return runs


def _header() -> str:
    numbers = {name: value for name, value in vars(constants).items() if name.isupper() and isinstance(value, int)}
    lines = [
        "#ifndef LCT_CONSTANTS_H\n#define LCT_CONSTANTS_H\n\n#include <stdint.h>\n",
        f"#define LCT_MAGIC {int.from_bytes(constants.MAGIC, 'little'):#x}u",
        *(f"#define LCT_{name} {value}" for name, value in numbers.items()),
        "\n/* Aligned so that kernels can load two values at once. */\ntypedef union {\n    struct {",
        *(f"        int16_t {name}[{table.size}];" for name, table in _tables().items()),
        "    } q15;\n    uint32_t alignment;\n} lct_table_set;\n\nextern const lct_table_set lct_tables;",
        f"extern const int16_t lct_sinc[{constants.sinc().size}];",
        "\n/* Each `step`-th character from `first` to `last` counts, in a name, as the one as far past `folded`.\n"
        " * A blank or an invisible one counts as `folded` itself: a space, or 0. */",
        "typedef struct {\n    uint16_t first, last, step, folded;\n} lct_fold;\n",
        f"extern const lct_fold lct_folds[{len(_fold_runs())}];\n\n#endif\n",
    ]
    return _BANNER + "\n".join(lines)


def _items(table: NDArray[np.int16], indent: int) -> str:
    return textwrap.indent(textwrap.fill(", ".join(map(str, table.ravel())), 100), " " * indent)


def _source() -> str:
    lines = ['#include "base/constants.h"\n\nconst lct_table_set lct_tables = {{']
    for name, table in _tables().items():
        lines += [f"    .{name} = {{", _items(table, indent=8), "    },"]
    lines += ["}};\n\nconst int16_t lct_sinc[] = {", _items(constants.sinc(), indent=4), "};\n"]
    runs = (f"{{{first:#x},{last:#x},{step},{folded:#x}}}," for first, last, step, folded in _fold_runs())
    rows = textwrap.indent(textwrap.fill(" ".join(runs), 100), " " * 4)
    return _BANNER + "\n".join([*lines, "const lct_fold lct_folds[] = {", rows, "};\n"])


def generated_files() -> dict[str, str]:
    return {"base/constants.h": _header(), "base/constants.c": _source()}


if __name__ == "__main__":
    for file_name, text in generated_files().items():
        (RUNTIME_SOURCES / file_name).write_text(text, encoding="ascii")
