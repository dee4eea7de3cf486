"""The Android export on this computer's JVM, beside Python on the same C. Needs kotlinc, a JDK and clang."""

import shutil
import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path

import numpy as np

from benchmarks import ROOT
from benchmarks.common.speech import crowd
from benchmarks.common.tables import Table
from benchmarks.common.timing import race
from locutor.audio import RATE, find_audio, load
from locutor.device import Recognizer
from locutor.export.android_project import android_project
from locutor.export.destination import write_export

HERE = Path(__file__).parent
PEOPLE = (5, 1000)


def build(folder, model):
    write_export(folder, android_project(model), HERE, replace=False)
    cpp, jdk = folder / "src/main/cpp", Path(shutil.which("javac")).resolve().parents[1]
    includes = [f"-I{path.parent}" for path in [*(jdk / "include").rglob("jni*.h"), cpp / "runtime/locutor.h"]]
    library = "-shared", "-fPIC", "-fvisibility=hidden", "-o", folder / "liblocutor.so"
    subprocess.run(["clang", "-O2", *library, *includes, *cpp.rglob("*.c")], check=True)
    sources = folder / "src", HERE / "KotlinSpeed.kt", ROOT / "tests/android/sdk"
    subprocess.run(["kotlinc", *sources, "-include-runtime", "-d", folder / "speed.jar"], check=True)
    return "java", "--enable-native-access=ALL-UNNAMED", f"-Djava.library.path={folder}", "-jar", folder / "speed.jar"


def jobs(home, speech):
    """Those of KotlinSpeed.kt."""
    return {
        "Identify 3 s": lambda: home.identify(speech[: 3 * RATE]),
        "Listen to 30 s, in tenths of a second": lambda: list(home.listen(np.split(speech, 300))),
        "Enrol 30 s with `force`, and remove": lambda: (home.enroll("new", speech, force=True), home.remove("new")),
    }


def run(args):
    recordings = find_audio(files("locutor.cli") / "demo_voices/train/alice")
    speech, first = np.resize(np.concatenate([*map(load, recordings)]), 30 * RATE), Recognizer.new("phone")
    first.enroll("0", speech, force=True)
    rows = {}
    with tempfile.TemporaryDirectory() as scratch:
        java = build(folder := Path(scratch), first.model)
        speech.tofile(folder / "speech.raw")
        for count in PEOPLE:
            home = Recognizer(crowd(first.model.without_histories(), count))
            (folder / "home.lct").write_bytes(home.model.to_bytes())
            times = map(float, subprocess.check_output([*java, folder / "home.lct", folder / "speech.raw"]).split())
            for (label, python), kotlin in zip(race(jobs(home, speech), rounds=20).items(), times, strict=True):
                rows.setdefault(label, [label]).extend([f"{1000 * kotlin:.1f}", f"{kotlin / python:.2f}"])
    header = [name for count in PEOPLE for name in (f"{count:,} people, ms", f"Times Python's for {count:,}")]
    yield Table("kotlin-speed", ["Job", *header], [*rows.values()])
