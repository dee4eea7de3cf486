"""Wraps any file, such as the conformance vectors, in the UF2 that `locutor export` would give a model."""

import sys
from pathlib import Path

from locutor.export.chips import UF2_FAMILIES
from locutor.export.images import Placement, to_uf2

if __name__ == "__main__":
    source, address, output = sys.argv[1:]
    Path(output).write_bytes(to_uf2(Path(source).read_bytes(), Placement(int(address, 0), UF2_FAMILIES["rp2040"])))
