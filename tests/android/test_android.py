"""The Android export: its Kotlin and C on a desktop JVM, and its C linked for each of Android's processors.

They spend a minute compiling: `make test-android` runs them.
"""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soxr
from toy_encoders import DIMENSIONS, large_model
from toy_models import load_voices
from vectors import FROZEN

from locutor.cli.main import main
from locutor.device import Model, Recognizer
from locutor.device.runtimes import make_bare_engine
from locutor.export.runtime_sources import RUNTIME_SOURCES

pytestmark = pytest.mark.android

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
QUICK_JVM = "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"
ABIS = {
    "aarch64-linux-android26": "AArch64",
    "armv7a-linux-androideabi26": "ARM",
    "x86_64-linux-android26": "Advanced Micro Devices X86-64",
    "i686-linux-android26": "Intel 80386",
}
# The NDK is not at hand. This declares what the runtime may take from its C library.
LIBC = """
#include <stddef.h>
void *memchr(const void *, int, size_t), *memset(void *, int, size_t);
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
int memcmp(const void *, const void *, size_t), strcmp(const char *, const char *);
size_t strlen(const char *);
char *strcpy(char *, const char *);
"""
CPU_MODEL = '__attribute__((visibility("hidden"))) unsigned __cpu_model[4], __cpu_features2[3];'  # Linked statically.
COMPILERS_OWN = r"__aeabi_\w+|__u?(div|mod|divmod)di[34]|__stack_chk_(fail|guard)"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("android") / "library"
    assert main(["export", "phone", "--to", "android", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def build(library, need):
    """Builds the C with the library's own CMake file, and returns the shared object."""
    need("cmake", "clang", "javac", "kotlinc")
    headers = Path(shutil.which("javac")).resolve().parents[1] / "include"
    jni = " ".join(f"-isystem {path.parent}" for path in headers.rglob("jni*.h"))

    def build(name, flags, *options):
        flags = f"-DCMAKE_C_FLAGS={jni} -Wall -Werror {flags}"
        folder = library.with_name(name)
        run("cmake", "-S", library / "src/main/cpp", "-B", folder, "-DCMAKE_C_COMPILER=clang", flags, *options)
        run("cmake", "--build", folder)
        return folder / "liblocutor.so"

    return build


@pytest.fixture(scope="module")
def java(library, build):
    native, jar = build("desktop", ""), library.with_name("checks.jar")
    strictly = "-Werror", "-jvm-target", "1.8", "-Xjdk-release=8"  # Android 8 has that much of Java.
    manual = library.with_name("Manual.kt")
    manual.write_text(re.search(r"```kotlin\n(.*?)```", (ROOT / "docs/android.md").read_text("utf-8"), re.S)[1])
    sources = library / "src", library / "example", manual, HERE
    run("kotlinc", *(f"-J{flag}" for flag in QUICK_JVM), *strictly, *sources, "-include-runtime", "-d", jar)
    options = "-Xcheck:jni", "--enable-native-access=ALL-UNNAMED", f"-Djava.library.path={native.parent}"
    return "java", *QUICK_JVM, *options, "-cp", jar, "locutor.test.ChecksKt"


@pytest.fixture(scope="module")
def recordings():
    voices = load_voices("train")
    joined = {name: np.concatenate(voices[name][:4]) for name in ("alice", "bob", "carol")}
    rates = {"alice": 48000, "bob": 44100}
    return joined | {f"{name}-{rate}": soxr.resample(joined[name], 16000, rate) for name, rate in rates.items()}


@pytest.fixture
def kotlin(java, library, recordings, tmp_path, monkeypatch):
    """Runs one of Checks.kt, and returns what it prints. That is also where the JVM reports a misuse of JNI."""
    monkeypatch.chdir(tmp_path)
    Path("library").symlink_to(library)
    for name, samples in recordings.items():
        samples.tofile(f"{name}.raw")
    return lambda *arguments: run(*java, *arguments)


def test_kotlin_passes_the_conformance_vectors(kotlin):
    assert int(re.fullmatch(r"passed (\d+) steps\n", kotlin("conformance", FROZEN))[1]) > 20
    vectors = FROZEN.read_bytes()
    Path("wrong.bin").write_bytes(vectors[:-4] + bytes([vectors[-4] ^ 1]) + vectors[-3:])
    with pytest.raises(AssertionError, match="differs"):
        kotlin("conformance", "wrong.bin")


def test_kotlin_saves_and_answers_as_python_does(kotlin, recordings):
    home = Recognizer.new("phone")
    for name in ("bob", "carol"):
        home.enroll(name, recordings[name], force=True)
    home.save("home.lct")
    lines = kotlin("session").splitlines()

    home.enroll(" Zoe\u0308 😀 ", recordings["alice-48000"], rate=48000, force=True)
    home.enroll("bob", recordings["bob-44100"], rate=44100, force=True)
    home.rename("bob", "李")
    home.import_speaker(home.export_speaker("zoë 😀"), "twin", force=True)
    home.enroll("twin", recordings["bob"], recordings["carol"], force=True)
    home.undo("TWIN")
    home.remove("carol")
    home.guest_rate = 0.25
    assert Path("home.lct").read_bytes() == home.model.to_bytes()
    answers = home.identify(recordings["alice-48000"][:99999], 48000), home.verify("李", recordings["bob"])
    assert lines == [
        f"{a.status.name} {[None, *home.speakers].index(a.speaker) - 1} {[*a.scores.values()]}" for a in answers
    ]


def test_kotlin_hands_in_a_large_models_embeddings(kotlin, recordings, tmp_path):
    Path("large.lct").write_bytes(large_model(tmp_path / "toy.onnx").to_bytes())
    score = float(kotlin("large"))
    twin = make_bare_engine(model := Model.load("large.lct"), "numpy")
    twin.set_speakers(model.speakers)
    twin.set_embedding(np.arange(DIMENSIONS, dtype=np.float32))
    twin.feed(recordings["bob"])
    twin.end_utterance()
    assert twin.identify().scores == [256 * score]


@pytest.mark.parametrize("check", ["refusals", "saving", "crowd", "microphone"])
def test_kotlins_own_checks(kotlin, check):
    assert kotlin(check) == ""


def test_kotlins_enums_are_in_the_order_of_the_cs(kotlin):
    headers = "".join((RUNTIME_SOURCES / "include" / name).read_text() for name in ("locutor.h", "locutor_roster.h"))
    bodies = [re.search(rf"\{{([^{{]*)\}} locutor_{name};", headers)[1] for name in ("error", "status", "advice")]
    names = [" ".join(re.findall(r"LOCUTOR_(\w+)", re.sub(r"/\*.*?\*/", "", body, flags=re.S))) for body in bodies]
    assert "OK " + kotlin("enums") == "\n".join(names) + "\n"


def test_ktlint_finds_nothing(need, monkeypatch):
    need("ktlint")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", " ".join(QUICK_JVM))
    run("ktlint", *(f"{folder}/**/*.kt*" for folder in ("export", "tests")), cwd=ROOT)


@pytest.mark.parametrize("target", ABIS)
def test_the_c_links_for_android(library, build, need, tmp_path, target):
    need("ld.lld", "readelf")
    for header in ("stdio.h", "stdlib.h", "string.h"):
        (tmp_path / header).write_text(LIBC)
    (tmp_path / "cpu.c").write_text(CPU_MODEL)
    link = f"-nostdlib -fuse-ld=lld -Qunused-arguments {tmp_path}/cpu.c"
    flags = f"--target={target} -nostdlibinc -isystem {tmp_path}"
    cross = "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
    shared = build(target, flags, *cross, f"-DCMAKE_SHARED_LINKER_FLAGS={link}")
    described = run("readelf", "--wide", "--file-header", "--segments", "--dyn-syms", shared)

    assert re.search(r"Machine: +(.*)", described)[1] == ABIS[target]
    assert set(re.findall(r"LOAD .* (\w+)$", described, re.M)) == {"0x4000"}
    assert ("lct_neon_kernels" in run("readelf", "--wide", "--syms", shared)) == target.startswith("a")
    imported = set(re.findall(r" UND (\w+)", described)) - set(re.findall(r"(\w+)\(", LIBC))
    assert [name for name in imported if not re.fullmatch(COMPILERS_OWN, name)] == []
    declared = re.findall(r"external fun (\w+)", next(library.rglob("Native.kt")).read_text())
    exported = set(re.findall(r"GLOBAL +DEFAULT +\d+ (\w+)", described))
    assert exported == {"JNI_OnLoad", *(f"Java_locutor_android_Native_{name}" for name in declared)}
