"""Freezes the conformance vectors and the costs that the tests hold the runtime to.

New vectors hide any change in the runtime's answers, so make them only for a new format version.
"""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from costs import DEMO_VOICES, LIMITS, compiler_version, measure
from numpy.typing import NDArray
from vectors import FROZEN, Action, Step, write_vectors

from locutor.audio import RATE, load
from locutor.cli.main import main as locutor
from locutor.device import Model
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.network import NetworkDesign
from locutor.trainer.words.train import train_words


def sounds() -> dict[str, NDArray[np.int16]]:
    """Scraps of synthetic speech, and the extremes. Each starts with a hush, so that the gate opens."""
    random = np.random.default_rng(0)
    alice, bob = (load(DEMO_VOICES / name / "day-1/1.opus")[RATE : RATE + 10000] for name in ("alice", "bob"))
    parts: dict[str, NDArray[Any]] = {
        "alice": alice,
        "pause": np.zeros(15000),
        "bob": bob,
        "faint": alice[:5000] / 64 + 300,
        "clipped": bob[:5000] * 30.0,
        "blast": random.choice([-32768, 32767], 2000),
    }
    hushed = {name: np.r_[random.normal(np.mean(part), 1, 600), part] for name, part in parts.items()}
    return {name: sound.clip(-32768, 32767).astype(np.int16) for name, sound in hushed.items()}


def small_models(heard: dict[str, NDArray[np.int16]], folder: Path) -> list[Model]:
    """Between them they take every path: slopes and words, or amplitudes, a look-ahead and an odd feature count."""
    tiny = Model.built_in("tiny")
    design = WordDesign(codebook="lbg", copies=24, passes=3, network=NetworkDesign(width=16, depth=2))
    takes = {name: [np.pad(heard[name], 400 * take) for take in range(4)] for name in ("alice", "bob")}
    words = train_words(takes, tiny.front_end, design, Channels(), Run()).words

    options = "--recipe paper --codewords 64 --effort quick --guest-rate 1 --no-enroll".split()  # noqa: SIM905
    locutor(["train", str(DEMO_VOICES), "-o", str(folder / "paper.lct"), *options])
    paper = Model.load(folder / "paper.lct")
    paper = replace(paper, rule=replace(paper.rule, guests_per_million=tiny.rule.guests_per_million))
    paper = replace(
        paper, front_end=replace(paper.front_end, features=replace(paper.front_end.features, look_ahead=30))
    )
    return [
        replace(model, rule=replace(model.rule, least_frames=20, least_enrolment=30))
        for model in (replace(tiny, words=words), paper)
    ]


def freeze_vectors(folder: Path) -> None:
    heard = sounds()
    stops = np.cumsum([len(sound) for sound in heard.values()]).tolist()
    spans = {name: (stop - len(sound), stop) for (name, sound), stop in zip(heard.items(), stops, strict=True)}
    steps = [
        Step(Action.IDENTIFY, *spans["alice"]),
        Step(Action.ENROL, *spans["alice"]),
        Step(Action.IDENTIFY, *spans["bob"]),
        Step(Action.ENROL, *spans["bob"]),
        Step(Action.ADD_TO_LAST, spans["bob"][0], spans["faint"][1]),
        *(Step(Action.IDENTIFY, *span) for span in spans.values()),
        Step(Action.LISTEN, 0, stops[-1]),
    ]
    FROZEN.write_bytes(write_vectors(np.concatenate(list(heard.values())), small_models(heard, folder), steps))


def freeze_limits(folder: Path) -> None:
    costs = {
        target: measure(target, Model.built_in(base), folder / target)
        for target, base in [("m4", "robust"), ("m0", "tiny")]
    }
    LIMITS.write_text(json.dumps({"compiler": compiler_version()} | costs, indent=2) + "\n")


if __name__ == "__main__":
    jobs = {"vectors": freeze_vectors, "limits": freeze_limits}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="+", choices=jobs)
    for name in parser.parse_args().what:
        with tempfile.TemporaryDirectory() as scratch:
            jobs[name](Path(scratch))
