"""Compiles the C runtime to WebAssembly, with the clang in Zig's wheel. `setup.py` runs this from the project's root.

The module goes into the package, so that exporting for the web needs no compiler.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

RUNTIME, BINDING = Path("device/c"), Path("device/web")

# The calls of locutor_roster.h that take only numbers, text and bytes. binding.c wraps the others.
PLAIN_CALLS = (
    *("error_text", "size", "save", "count", "find", "guest_rate", "set_guest_rate", "undo", "rename", "remove"),
    *("put", "reset", "set_embedding", "end_utterance", "begin_enrolment", "frames_wanted"),
)
# Browsers that have SIMD have all of these.
PROCESSOR = "mvp+simd128+bulk_memory+sign_ext+nontrapping_fptoint"
STACK_BYTES = 1 << 16
# Little time is spent in these, so they are compiled for size.
SELDOM_RUN = "people/*", "model/model_file.c", "model/speaker.c", "model/rule.c", "features/reader.c"


def build(output: Path) -> None:
    compiler = [sys.executable, "-m", "ziglang", "cc", "-target", "wasm32-freestanding", f"-mcpu={PROCESSOR}"]
    options = ["-std=c99", "-g0", "-nostdlib", "-fvisibility=hidden", "-Werror=switch"]
    exports = ["__heap_base", *(f"locutor_roster_{call}" for call in PLAIN_CALLS)]
    linking = ["--no-entry", "--export-dynamic", "-s", f"-z,stack-size={STACK_BYTES}"]
    linking += [f"--export={name}" for name in exports]
    sources = [path for folder in (RUNTIME, BINDING) for path in sorted(folder.rglob("*.c"))]
    includes = [f"-I{RUNTIME}", f"-I{BINDING}"]
    output.parent.mkdir(parents=True, exist_ok=True)
    output.unlink(missing_ok=True)  # So that a failure leaves no older runtime behind.
    command = [*compiler, *options, *includes]
    with TemporaryDirectory() as folder:
        small = [source for source in sources if any(map(source.match, SELDOM_RUN))]
        objects = {source: Path(folder, f"{source.stem}.o") for source in small}
        for source, made in objects.items():
            subprocess.run([*command, "-Oz", "-c", source, "-o", made], check=True)
        inputs = [objects.get(source, source) for source in sources]
        subprocess.run([*command, "-O2", *inputs, f"-Wl,{','.join(linking)}", "-o", output], check=True)
