"""The exported module in Node, held to the conformance vectors and to Python."""

import json
import re
import shutil
import subprocess
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import soxr
from vectors import FROZEN, Action, Step, write_vectors

from locutor.audio import RATE
from locutor.cli.main import main
from locutor.device import Model, Recognizer
from locutor.device.answers import Advice, Enrolment, Result
from locutor.device.errors import EnrolmentError, Refusal
from locutor.export import web_project

HERE = Path(__file__).parent


def test_the_runtime_is_small_and_imports_nothing(site, node):
    assert (site / "locutor.wasm").stat().st_size <= 100_000
    imports = "WebAssembly.Module.imports(new WebAssembly.Module(fs.readFileSync('locutor.wasm')))"
    assert node("--print", imports, cwd=site) == "[]\n"


def test_an_install_without_the_runtime_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(web_project, "RUNTIME", tmp_path / "locutor.wasm")
    assert main(["export", "tiny", "--to", "web", "-o", str(tmp_path / "site")]) == 1
    assert "WebAssembly runtime was not built" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())


def test_the_frozen_vectors_pass_and_a_changed_bit_fails(site, node, tmp_path):
    assert re.fullmatch(r"passed \d\d+ steps\n", node(HERE / "selftest.mjs", site, FROZEN))
    changed = bytearray(FROZEN.read_bytes())
    changed[-4] ^= 1
    (tmp_path / "changed.bin").write_bytes(changed)
    with pytest.raises(AssertionError, match="differs"):
        node(HERE / "selftest.mjs", site, tmp_path / "changed.bin")


def test_the_larger_models_give_the_twins_bits(site, node, voice, tmp_path):
    alice, bob = (np.concatenate(voice(name)[:2]) for name in ("alice", "bob"))
    one, two = len(alice), len(alice) + len(bob)
    steps = [Step(Action.ENROL, 0, one), Step(Action.ENROL, one, two), Step(Action.LISTEN, one // 2, two - RATE)]
    models = [Model.built_in("robust"), Model.built_in("phone")]
    (tmp_path / "vectors.bin").write_bytes(write_vectors(np.r_[alice, bob], models, steps))
    assert node(HERE / "selftest.mjs", site, tmp_path / "vectors.bin") == "passed 6 steps\n"


def in_camel_case(result):
    return {name.replace("_p", "P"): value for name, value in asdict(result).items()}


def in_python(home, method, *arguments):
    """A call of the JavaScript interface, and its answer as JavaScript gives it."""
    calls = {
        "enroll": lambda name, clips, rate, options=None: home.enroll(name, *clips, rate=rate, **options or {}),
        "listen": lambda samples, rate: [*map(in_camel_case, home.listen(samples, rate))],
        "guestRate": lambda rate: setattr(home, "guest_rate", rate) or rate,
        "exportSpeaker": lambda name: home.export_speaker(name).hex(),
        "importSpeaker": lambda record, options=None: home.import_speaker(record.tobytes(), **options or {}),
    }
    try:
        answer = (calls.get(method) or getattr(home, method))(*arguments)
    except EnrolmentError as error:
        return error.reason
    if isinstance(answer, Enrolment):
        return {
            "name": answer.name,
            "seconds": answer.seconds,
            "canUndo": True,
            "wantedSeconds": answer.wanted_seconds,
            "wantedTakes": answer.wanted_takes,
            "similarTo": answer.similar_to,
            "leftOutSeconds": answer.left_out_seconds,
            "advice": [flag.name.lower() for flag in Advice if flag in answer.flags],
        }
    return in_camel_case(answer) if isinstance(answer, Result) else answer


@pytest.mark.parametrize(("base", "rate"), [("phone", 48000), ("robust", 44100), ("tiny", RATE)])
def test_every_call_answers_and_saves_as_python_does(site, node, voice, tmp_path, base, rate):
    def heard(name, part="train"):
        clips = voice(name, part)
        return clips if rate == RATE else [soxr.resample(np.float32(clip / 32768), RATE, rate) for clip in clips]

    alice, bob, later = heard("alice"), heard("bob"), heard("alice", "test")
    home = Recognizer.new(base)
    home.enroll("carol", *voice("carol")[:4])
    (tmp_path / "home.lct").write_bytes(home.model.to_bytes())
    carol = np.frombuffer(home.export_speaker("carol"), np.uint8)
    stream = np.concatenate([later[0], np.zeros(2 * rate, later[0].dtype), bob[8]])
    calls = [
        ("enroll", " Zoe\u0308 ", alice[:5], rate),
        ("enroll", "bob", bob[:6], rate),
        ("enroll", "ZOË", [alice[4], alice[5]], rate),
        ("enroll", "dave", [bob[6][:rate]], rate),
        ("enroll", "zoë", bob[:8], rate),
        ("enroll", "twin", bob[6:], rate, {"force": True}),
        ("undo", "twin"),
        *(("identify", clip, rate) for clip in (*later, later[0][: rate // 4], 0 * later[0])),
        *(("verify", name, later[0], rate) for name in ("zoë", "bob", "nobody")),
        ("listen", stream, rate),
        ("guestRate", 0.001),
        ("identify", later[1], rate),
        ("undo", "zoë"),
        ("rename", "bob", "CAROL"),
        ("rename", "bob", "Robert"),
        ("undo", "robert"),
        ("exportSpeaker", "robert"),
        ("remove", "carol"),
        ("importSpeaker", carol, {"force": True}),
        ("importSpeaker", carol),
        ("importSpeaker", carol, {"name": "Caroline"}),
        ("importSpeaker", carol, {"name": "robert"}),
        ("importSpeaker", carol, {"name": "robert", "force": True}),
    ]

    def as_file(array):
        array.tofile(path := tmp_path / f"{id(array)}.raw")
        return {"file": path.name, "type": array.dtype.name}

    (tmp_path / "calls.json").write_text(json.dumps(calls, default=as_file))
    answers = json.loads(node(HERE / "calls.mjs", site, cwd=tmp_path))
    assert answers == [in_python(home, *call) for call in calls]
    assert {"too_little_speech", "no_such_name", "nothing_to_undo", "name_taken", "voice_taken"} <= set(
        map(str, answers)
    )
    assert (tmp_path / "saved.lct").read_bytes() == home.model.to_bytes()
    assert Recognizer.open(tmp_path / "saved.lct").speakers == ("Zoë", "Robert", "carol")


def test_a_name_that_a_device_left_decomposed_is_found_as_it_is_spelt(site, node, voice, tmp_path):
    home, name = Recognizer.new("tiny"), "Zoe\u0308"
    home.enroll("alice", *voice("alice")[:4], force=True)
    (tmp_path / "home.lct").write_bytes(
        replace(home.model, speakers=(replace(home.find("alice"), name=name),)).to_bytes()
    )
    (tmp_path / "calls.json").write_text(json.dumps([("rename", name, "Zoe")]))
    node(HERE / "calls.mjs", site, cwd=tmp_path)
    assert Recognizer.open(tmp_path / "saved.lct").speakers == ("Zoe",)


def test_the_types_and_the_module_list_pythons_advice_and_refusals(site):
    types, module = ((site / name).read_text("utf-8") for name in ("locutor.d.ts", "locutor.js"))

    def strings(text, start):
        return re.findall(r'"(\w+)"', text.partition(start)[2].partition(";")[0])

    assert strings(types, "type Advice") == strings(module, "const ADVICE") == [flag.name.lower() for flag in Advice]
    assert set(Refusal) <= set(strings(types, "type Reason"))


def test_the_packed_module_in_an_npm_project(site, node, need, voice, tmp_path):
    need("npm")
    npm = ["npm", "--silent", "--offline", "--no-audit", f"--cache={tmp_path / 'cache'}"]
    (tmp_path / "package.json").write_text("{}")
    subprocess.run([*npm, "install", "--install-links", site], cwd=tmp_path, check=True)
    assert not (tmp_path / "node_modules/locutor").is_symlink()
    for name in ("alice", "bob"):
        np.concatenate(voice(name)[:6]).tofile(tmp_path / f"{name}.raw")
        voice(name, "test")[0].tofile(tmp_path / f"{name}-later.raw")
    node(shutil.copy(HERE / "module.test.mjs", tmp_path), cwd=tmp_path)


def test_the_manuals_examples_run(site, node, voice, tmp_path):
    shutil.copytree(site, tmp_path, dirs_exist_ok=True)
    for name, clips in {"alice": voice("alice"), "bob": voice("bob"), "clip": voice("alice", "test")[:1]}.items():
        soxr.resample(np.concatenate(clips), RATE, 48000).tofile(tmp_path / name)
    given = """
        import { readFileSync } from "node:fs";
        const read = (name) => new Int16Array(new Uint8Array(readFileSync(name)).buffer);
        const [bytes, speech, clip] = [readFileSync("model.lct"), read("alice"), read("clip")];
        const [chunks, bobsChunks] = [[clip], [read("bob")]];
    """
    examples = re.findall(r"```js\n(.*?)```", (HERE.parents[1] / "docs/web.md").read_text("utf-8"), re.S)
    (tmp_path / "manual.js").write_text("".join([given, *examples, "console.log(speaker, home.speakers);"]))
    assert node("manual.js", cwd=tmp_path).endswith("alice [ 'alice', 'bob' ]\n")
