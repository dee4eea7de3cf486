"""Installs as users make them, outside the checkout. They take minutes: `make test-installs` runs them."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from locutor.cli.export import FORMATS
from locutor.cli.main import main

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]
PACKAGES = ("audio", "cli", "device", "export", "proxy", "trainer")
OLDEST, NEWEST = "python3.10", "python3.13"
# On the oldest Python, every dependency has the lowest version allowed. These lean on them most, beside the demo.
AT_THE_LOWEST_VERSIONS = "tests/audio", "tests/trainer/test_channel.py"
CLIP = "demo/voices/test/bob/1.wav"
IN_NODE = f"""
    import {{ readFileSync }} from "node:fs";
    import {{ Recognizer }} from "./as.web/locutor.js";
    const home = await Recognizer.open(readFileSync("as.web/model.lct"));
    const samples = new Int16Array(new Uint8Array(readFileSync("{CLIP}").subarray(44)).buffer);
    console.log(JSON.stringify(home.identify(samples, 16000)));
"""
# Each prints an export's answer for the clip, as JSON. LiteRT is an extra, so it is the checkout's.
RUNNERS = {
    "c": f"cc -O1 as.c/*.c -o identify && ./identify {CLIP}",
    "python": f"python as.python/identify.py {CLIP}",
    "web": shlex.join(["node", "--input-type=module", "--eval", IN_NODE]),
    "tflite": shlex.join([sys.executable, "-m", "locutor.cli", "identify", "as.tflite", CLIP, "--json"]),
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a fresh repository, with nothing that a build has left in it."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in ("init", "add --all", "-c user.name=test -c user.email=test@example.com commit -m test"):
        run("git", *command.split(), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def distributions(repository, tmp_path_factory):
    """The sdist, and the wheel that `build` makes from that sdist."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, repository)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


def test_the_wheel_lacks_nothing(repository, distributions):
    _, wheel = distributions
    shipped = set(zipfile.ZipFile(wheel).namelist())
    sources = run("git", "ls-files", *PACKAGES, cwd=repository).splitlines()
    assert {f"locutor/{name}" for name in sources} - shipped == set()
    assert {f"locutor/{package}/py.typed" for package in PACKAGES} <= shipped
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in shipped)
    assert "-abi3-" in wheel.name


@pytest.mark.parametrize(
    ("python", "source", "runtime"), [(OLDEST, "wheel", "c"), (NEWEST, "git", "c"), (NEWEST, "sdist", "numpy")]
)
def test_the_demo_and_every_export_work(
    repository, distributions, need, tmp_path, monkeypatch, python, source, runtime
):
    need(python, "cc", "node")
    monkeypatch.chdir(tmp_path)
    run(python, "-m", "venv", "venv")
    monkeypatch.setenv("PATH", str(tmp_path / "venv/bin"), prepend=os.pathsep)
    if runtime == "numpy":
        monkeypatch.setenv("CC", "no-such-compiler")
    sdist, wheel = distributions
    if python == OLDEST:
        lowest = "--resolution=lowest-direct", "--requirements", repository / "pyproject.toml"
        run(sys.executable, "-m", "uv", "pip", "install", "--python=venv", *lowest)
    run("pip", "install", "--no-compile", {"wheel": wheel, "sdist": sdist, "git": f"git+{repository.as_uri()}"}[source])

    if python == OLDEST:
        run("pip", "install", "--no-compile", "hypothesis", "pytest")
        run("python", "-m", "pytest", "--quiet", *AT_THE_LOWEST_VERSIONS, cwd=repository)

    demo = run("locutor", "demo", "-o", "demo")
    assert len(re.findall(r"test/(\w+)/1\.wav: \1 ", demo)) >= 5
    assert run("python", "-c", "from locutor.device import *; print(Recognizer.new().runtime)") == f"{runtime}\n"
    assert ("equals Python's" in demo) == (runtime == "c")

    run("locutor", "enroll", "home.lct", "--from", "demo/voices/train")
    answer = json.loads(run("locutor", "identify", "home.lct", CLIP, "--json"))
    assert answer["speaker"] == "bob"
    for name, form in FORMATS.items():
        export = ["export", "home.lct", "--to", name, *["--address", "0x10000000"] * ("address" in form.options)]
        run("locutor", *export, "-o", f"as.{name}")
        if name in RUNNERS:
            exported = json.loads(run(RUNNERS[name], shell=True))
            assert exported["speaker"] == "bob"
            assert exported["scores"] == pytest.approx(answer["scores"], abs=1 if name == "tflite" else 0)
        else:  # These take a board or a phone. Other tests run the checkout's, so it is enough to be the same.
            assert main([*export, "-o", f"expected.{name}"]) == 0
            run("diff", "--recursive", f"as.{name}", f"expected.{name}")
