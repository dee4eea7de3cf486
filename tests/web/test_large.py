"""A large model in Node, where the app hands in the embeddings. Its encoder is a toy."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from toy_encoders import LAYOUTS, large_model, write_encoder

from locutor.audio import RATE
from locutor.cli.main import main
from locutor.device import Model
from locutor.device.runtimes import make_bare_engine

ROOT = Path(__file__).parents[2]
CALLS = """
import { readFileSync } from "node:fs";
import { Recognizer } from "./locutor.js";
const home = await Recognizer.open(readFileSync("model.lct"));
const clip = new Int16Array(new Uint8Array(readFileSync("clip.raw")).buffer);
const embedding = Float32Array.from({ length: 64 }, (_, i) => i - 20);
const reasons = [
  () => home.enroll("bob", clip, 16000),
  () => home.enroll("bob", [clip, clip], 16000, { embeddings: [embedding] }),
  () => home.identify(clip, 16000),
  () => home.listen().feed(clip, 16000),
  () => home.identify(clip, 16000, embedding.subarray(1)),
  () => home.identify(clip, 16000, embedding.map(() => NaN)),
  () => home.identify(clip, 16000, [...embedding]),
].map((call) => { try { call(); } catch (error) { return error.reason ?? error.name; } });
home.enroll("bob", clip, 16000, { embeddings: [embedding] });
const { scores } = home.verify("bob", clip, 16000, embedding.reverse());
console.log(JSON.stringify({ reasons, scores, file: Buffer.from(home.save()).toString("hex") }));
"""


@pytest.fixture
def site(tmp_path):
    (tmp_path / "large.lct").write_bytes(large_model(tmp_path / "toy.onnx").to_bytes())
    assert main(["export", f"{tmp_path}/large.lct", "--to", "web", "-o", f"{tmp_path}/site"]) == 0
    return tmp_path / "site"


def test_it_scores_as_the_twin_does_and_refuses_speech_without_an_embedding(site, node, voice):
    (clip := voice("bob")[0]).tofile(site / "clip.raw")
    answer = json.loads(node("--input-type=module", "--eval", CALLS, cwd=site))
    assert answer["reasons"] == ["needs_embedding"] * 4 + ["bad_embedding"] * 2 + ["TypeError"]
    saved = Model.from_bytes(bytes.fromhex(answer["file"]))
    assert saved.encoder_path == "toy.onnx"  # An export gives away no folder's name.
    twin = make_bare_engine(replace(saved, speakers=()), "numpy")
    twin.set_speakers(saved.speakers)
    twin.set_embedding(np.arange(43, -21, -1, dtype=np.float32))
    twin.feed(clip)
    twin.end_utterance()
    assert answer["scores"] == {"bob": twin.identify().scores[0] / 256}


def test_the_example_names_the_speaker(site, node, voice, need):
    if not (ROOT / "node_modules/sherpa-onnx-node").exists():
        need("sherpa-onnx-node (npm install)")
    (site / "node_modules").symlink_to(ROOT / "node_modules")
    shutil.copy(ROOT / "examples/large.mjs", site)
    write_encoder(site / "toy.onnx", *LAYOUTS["sherpa's 3d-speaker"])
    for name, clips in {"alice": voice("alice"), "bob": voice("bob"), "clip": voice("bob", "test")[:1]}.items():
        soundfile.write(site / f"{name}.wav", np.concatenate(clips), RATE)
    assert json.loads(node("large.mjs", "toy.onnx", "clip.wav", "alice.wav", "bob.wav", cwd=site))["speaker"] == "bob"
