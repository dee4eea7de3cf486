import json
import os
import runpy
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import tflite
from ai_edge_litert.interpreter import Interpreter

from locutor.audio import RATE
from locutor.cli.main import main
from locutor.device import Model, ModelError, Recognizer, Status
from locutor.device.constants import OCTAVE
from locutor.device.twin.rule import threshold
from locutor.export.tflite import LONGEST_SECONDS
from locutor.export.tflite.flatbuffer import Port, serialize
from locutor.export.tflite.graph import Graph, Tensor
from locutor.export.tflite.runner import TfliteRecognizer
from locutor.export.tflite.signature import to_tflite

DEVICE = runpy.run_path(Path(__file__).parents[1] / "device/conftest.py")
base, home, voices, later_voices = (DEVICE[name] for name in ("base", "home", "voices", "later_voices"))

TOLERANCE = 1.0  # In bits, as scores are. docs/tflite.md states it.

# What an app does: it knows nothing of Locutor, and leaves the interpreter's defaults alone.
APP = """
import json, sys, numpy, tflite_runtime.interpreter
assert tflite_runtime.__version__.startswith("2.14")
identify = tflite_runtime.interpreter.Interpreter(sys.argv[1]).get_signature_runner("identify")
for pcm in numpy.load(sys.argv[2]).values():
    print(json.dumps({name: values.tolist() for name, values in identify(pcm=pcm).items()}))
"""


@pytest.fixture(scope="module")
def exported(home, tmp_path_factory):
    path = tmp_path_factory.mktemp("tflite") / "home.tflite"
    path.write_bytes(to_tflite(home))
    return path


@pytest.fixture(scope="module")
def clips(later_voices):
    """Owners and guests, and then audio that takes the graph's other paths."""
    first, second, third = later_voices["alice"]
    silence, hiss = np.zeros(RATE, np.int16), np.random.default_rng(0).normal(0, 30, RATE).astype(np.int16)
    return [
        *(clips[0] for clips in later_voices.values()),
        *(first[RATE : RATE + length] for length in (0, 1, 399, 400, 4000, 16001)),
        silence,
        hiss,
        np.concatenate([hiss, hiss * 100]),
        np.concatenate([silence, first, silence, hiss, second]),
        third // 4 + 5000,
        np.repeat(second, 2),  # An octave down, which is nobody's voice.
        np.clip(third * 20.0, -32768, 32767).astype(np.int16),
        np.concatenate([first] * 12 + [second // 8] * 12),  # So long that the running mean forgets.
    ]


def floats(clip):
    return clip.astype(np.float32) / 32768


def assert_agree(home, clips, answers):
    recognizer, statuses = Recognizer(home), set()
    limit = threshold(home.rule, home.rule.guests_per_million, len(home.names)) / OCTAVE
    for clip, answer in zip(clips, answers, strict=True):
        expected, (place,), (status,) = recognizer.identify(clip), answer["speaker"], answer["status"]
        assert bytes(answer["names"]).decode().split("\n") == list(home.names)
        if list(Status)[status] != expected.status:  # Only a score at the threshold may fall on its other side.
            assert {list(Status)[status], expected.status} == {Status.MATCH, Status.UNKNOWN}
            assert max(expected.scores.values()) == pytest.approx(limit, abs=TOLERANCE / 4)
            continue
        assert (place >= 0) == (expected.speaker is not None)
        if expected.speaker:  # Floats may break a tie the other way.
            assert expected.scores[home.names[place]] > expected.scores[expected.speaker] - 0.05
        if expected.status is not Status.TOO_SHORT:
            assert answer["scores"] == pytest.approx([*expected.scores.values()] or [0] * 5, abs=TOLERANCE)
        assert answer["confidence"] == pytest.approx([expected.confidence], abs=0.15)
        assert answer["likeliest_probability"] == pytest.approx([expected.likeliest_probability], abs=0.15)
        statuses.add(expected.status)
    assert statuses == set(Status)


@pytest.fixture(params=["LiteRT", "tflite-runtime"])
def interpret(request, need, tmp_path):
    """The graph's outputs for each clip, from each interpreter."""

    def in_litert(path, clips):
        identify = Interpreter(str(path)).get_signature_runner("identify")
        return [identify(pcm=floats(clip)) for clip in clips]

    def in_tflite_runtime(path, clips):
        need(python := os.environ.get("LOCUTOR_TFLITE_PYTHON", "$LOCUTOR_TFLITE_PYTHON"))
        np.savez(tmp_path / "clips.npz", *map(floats, clips))
        lines = subprocess.check_output([python, "-c", APP, path, tmp_path / "clips.npz"]).splitlines()
        return map(json.loads, lines)

    return in_litert if request.param == "LiteRT" else in_tflite_runtime


def test_the_graph_agrees_with_the_runtime(home, exported, clips, interpret):
    assert_agree(home, clips, interpret(exported, clips))


def test_only_built_in_operators_and_aligned_constants(exported):
    data = np.frombuffer(exported.read_bytes(), np.uint8)
    model = tflite.Model.GetRootAs(data)
    codes = {model.OperatorCodes(i).BuiltinCode() for i in range(model.OperatorCodesLength())}
    assert tflite.BuiltinOperator.RFFT2D in codes
    assert tflite.BuiltinOperator.CUSTOM not in codes
    for i in range(1, model.BuffersLength()):
        assert (model.Buffers(i).DataAsNumpy().ctypes.data - data.ctypes.data) % 16 == 0


def test_operators_declare_the_versions_that_their_types_need(exported):
    def versions(data):
        model = tflite.Model.GetRootAs(data)
        codes = map(model.OperatorCodes, range(model.OperatorCodesLength()))
        return {tflite.opcode2name(code.BuiltinCode()): code.Version() for code in codes}

    assert versions(exported.read_bytes()).items() >= {"CAST": 3, "ADD": 1}.items()
    given = Tensor(Graph(), np.dtype(np.float32))
    result = (given // 2).astype(np.int32).apply("ABS")
    data = serialize(given.graph, "test", {"given": Port(given, 1)}, {"result": Port(result, 1)}, "")
    assert versions(data) == {"FLOOR_DIV": 2, "CAST": 1, "ABS": 5}


def test_outputs_declare_the_shapes_that_they_get(exported, clips):
    """Java's interpreter reads them before it runs."""
    identify = Interpreter(str(exported)).get_signature_runner("identify")
    declared = {name: tuple(details["shape"]) for name, details in identify.get_output_details().items()}
    assert declared == {name: values.shape for name, values in identify(pcm=floats(clips[0])).items()}


def test_one_speaker_is_enough_and_none_is_refused(home, clips, tmp_path):
    alone = replace(home, speakers=home.speakers[:1])
    (tmp_path / "one.tflite").write_bytes(to_tflite(alone))
    scores = TfliteRecognizer(tmp_path / "one.tflite").identify(clips[0]).scores
    assert scores == pytest.approx(Recognizer(alone).identify(clips[0]).scores, abs=TOLERANCE)
    with pytest.raises(ModelError, match="nobody is enrolled"):
        to_tflite(replace(home, speakers=()))


@pytest.fixture
def folder(export, later_voices, tmp_path, monkeypatch):
    """A working folder with home.tflite and clips/carol/a.wav."""
    monkeypatch.chdir(tmp_path)
    Path("clips/carol").mkdir(parents=True)
    soundfile.write("clips/carol/a.wav", later_voices["carol"][0], RATE)
    assert export("tflite", "home.tflite") == 0


def test_identify_and_evaluate_take_the_file(folder, model_file, capsys):
    assert main(["identify", "home.tflite", "clips", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (answer["speaker"], tuple(answer["scores"])) == ("carol", Model.load(model_file).names)
    assert main(["evaluate", "home.tflite", "clips", "--json", "--report", "report.html"]) == 0
    assert json.loads(capsys.readouterr().out)["owners_named"] == 100
    assert "carol" in Path("report.html").read_text()


def test_the_guest_rate_is_set_at_export(folder, export, later_voices, capsys):
    assert main(["identify", "home.tflite", "clips", "--guest-rate", "1%"]) == 1
    assert "apply only to a .lct" in capsys.readouterr().err
    assert export("tflite", "strict.tflite", "--guest-rate", "0.000001") == 0
    named = {
        name: sum(bool(TfliteRecognizer(name).identify(clips[0]).speaker) for clips in later_voices.values())
        for name in ("home.tflite", "strict.tflite")
    }
    assert named["strict.tflite"] < named["home.tflite"]


@pytest.mark.parametrize("spoil", [lambda data: data[:-9], lambda data: data[:900] + b"?" + data[901:], lambda _: b""])
def test_a_damaged_file_is_refused_by_name(folder, spoil, capsys):
    Path("bad.tflite").write_bytes(spoil(Path("home.tflite").read_bytes()))
    assert main(["identify", "bad.tflite", "clips"]) == 1
    assert "bad.tflite: damaged" in capsys.readouterr().err


def test_too_long_a_clip_is_refused_by_name(folder, capsys):
    soundfile.write("long.wav", np.zeros(LONGEST_SECONDS * RATE + 1, np.int16), RATE)
    assert main(["identify", "home.tflite", "long.wav", "clips"]) == 1
    out, errors = capsys.readouterr()
    assert "long.wav: longer than" in errors
    assert "a.wav: carol" in out
