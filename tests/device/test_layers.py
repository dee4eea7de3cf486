"""The C's folders are layers, as docs/design.md lists them."""

import re
import subprocess
from graphlib import TopologicalSorter

from locutor.export.runtime_sources import RUNTIME_SOURCES

LAYERS = "include base kernels features encoder words model turns recognizer people store".split()  # noqa: SIM905


def test_no_file_depends_on_a_higher_layer_or_on_one_that_depends_on_it(need, tmp_path):
    need("cc", "nm")
    files = {path.name: path for path in RUNTIME_SOURCES.glob("*/*.[ch]")}
    assert len(files) == len([*RUNTIME_SOURCES.rglob("*.[ch]")])  # An export puts them in one folder.
    sources = [path for path in files.values() if path.suffix == ".c"]
    subprocess.run(["cc", "-c", f"-I{RUNTIME_SOURCES}", *sources], cwd=tmp_path, check=True)
    listing = subprocess.check_output(["nm", "-AgP", *(f"{path.stem}.o" for path in sources)], cwd=tmp_path, text=True)
    symbols = re.findall(r"^(\w+)\.o: (\w+) (\w)", listing, re.M)
    definer = {symbol: f"{stem}.c" for stem, symbol, kind in symbols if kind != "U"}
    needs = {name: {*re.findall(r'#include "(?:\w+/)?(.*)"', path.read_text())} for name, path in files.items()}
    for stem, symbol, kind in symbols:
        if kind == "U" and symbol in definer:
            needs[f"{stem}.c"].add(definer[symbol])
    assert "locutor.c" in needs["listen.c"]
    layer = {name: LAYERS.index(path.parent.name) for name, path in files.items()}
    assert [(name, other) for name, others in needs.items() for other in others if layer[other] > layer[name]] == []
    TopologicalSorter(needs).prepare()
