import json
from dataclasses import replace
from importlib.resources import files
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import RATE, find_clips, load
from locutor.device import Model, Recognizer
from locutor.trainer.metrics import equal_error_rate

VOICES = files("locutor.cli") / "demo_voices"
pytestmark = pytest.mark.usefixtures("household")


def write_trials(clips, root):
    pairs = list(permutations(clips, 2))
    lines = [f"{a.label == b.label:d} {a.path.relative_to(root)} {b.path.relative_to(root)}\n" for a, b in pairs]
    Path("trials.txt").write_text("".join(lines))
    return pairs


def read_scores():
    return [(a, b, float(score)) for a, b, score in map(str.split, Path("scores.txt").read_text().splitlines())]


@pytest.mark.parametrize("runtime", ["c", "numpy"])
def test_a_trial_scores_as_if_its_first_clip_alone_were_enrolled(locutor, runtime):
    pairs = write_trials(find_clips("test")[1:5], "test")
    command = (
        f"evaluate home.lct test --trials trials.txt --scores scores.txt --report r.html --json --runtime {runtime}"
    )
    code, [line], errors = locutor(*command.split())
    assert (code, errors) == (0, [])

    model, expected = Model.load("home.lct"), []
    for first, second in pairs:
        alone = Recognizer.new(replace(model, rule=replace(model.rule, least_enrolment=1)))
        alone.enroll("first", load(first.path))
        names = (str(clip.path.relative_to("test")) for clip in (first, second))
        expected.append((*names, alone.identify(load(second.path)).scores["first"]))
    assert read_scores() == expected

    figures, scores = json.loads(line), np.array([score for *_, score in expected])
    targets = np.array([first.label == second.label for first, second in pairs])
    assert (figures["speakers"], figures["trials"], figures["target_trials"]) == (2, 12, 4)
    assert figures["eer"] == pytest.approx(100 * equal_error_rate(scores[targets], scores[~targets]))
    assert "Trials: 12, of which targets: 4." in Path("r.html").read_text()


def test_kaldis_trials_may_start_with_a_speaker(locutor):
    clips = {f"{who}-{n}": f"test/{who}/{n}.wav" for who in ("alice", "dave") for n in (1, 2, 3)}
    Path("wav.scp").write_text("".join(f"{name} {path}\n" for name, path in clips.items()))
    Path("utt2spk").write_text("".join(f"{name} {name[:-2]}\n" for name in clips))
    Path("trials").write_text("alice alice-1 target\ndave alice-1 nontarget\ndave dave-1 target\nbob dave-1 nontarget")
    assert locutor("evaluate", "home.lct", ".", "--trials", "trials", "--scores", "scores.txt").code == 0

    home = Recognizer.open("home.lct")
    home.enroll("dave", load(clips["dave-2"]), load(clips["dave-3"]), force=True)
    assert len(read_scores()) == 4
    for name, clip, score in read_scores():
        alone = Recognizer(replace(home.model, speakers=(home.find(name),)))
        assert score == alone.identify(load(clips[clip])).scores[name]
    assert "line 4: bob is not enrolled" in locutor("evaluate", "tiny", ".", "--trials", "trials").errors[0]


def test_trials_without_speech_fail_and_those_without_a_file_are_left_out(locutor):
    soundfile.write("silent.wav", np.zeros(RATE), RATE)
    alice, bob = "test/alice/1.wav", "test/bob/1.wav"
    lines = [
        f"1 {alice} {alice}",
        f"1 silent.wav {alice}",
        f"0 {alice} gone.wav",
        f"0 {alice} {bob}",
        f"0 {bob} silent.wav",
    ]
    Path("trials.txt").write_text("\n".join(lines))
    code, output, errors = locutor("evaluate", "home.lct", "trials.txt", "--scores", "scores.txt")
    assert (code, output[0]) == (1, "Speakers: 2. Trials: 4, of which targets: 2.")
    assert "gone.wav: No such file" in errors[0]
    assert "no speech in a clip of 2 trials" in errors[1]
    assert [score == -10_000 for *_, score in read_scores()] == [False, True, False, True]


def test_two_built_in_models_are_compared_on_a_trial_list(locutor):
    write_trials(find_clips(VOICES / "test")[:18], VOICES)
    command = ["evaluate", "robust", VOICES, "--trials", "trials.txt", "--against", "tiny"]
    figures = json.loads(locutor(*command, "--json").lines[0])
    difference = figures["against"]["differences"]["eer"]
    assert difference["value"] == pytest.approx(figures["eer"] - figures["against"]["eer"])
    assert figures["intervals"]["eer"][0] <= figures["eer"] <= figures["intervals"]["eer"][1]
    assert locutor(*command).lines[2].endswith(difference["verdict"])


def test_a_comparison_is_paired_whatever_the_order_of_enrolment(locutor):
    assert locutor("enroll", "all.lct", "--from", VOICES / "train", "--base", "home.lct").code == 0
    model = Model.load("all.lct")
    Path("reversed.lct").write_bytes(replace(model, speakers=model.speakers[::-1]).to_bytes())
    command = ["evaluate", "all.lct", VOICES / "test", "--against", "reversed.lct", "--json", "--report", "r.html"]
    differences = json.loads(locutor(*command).lines[0])["against"]["differences"]
    assert differences.pop("guests_named") == {"value": 0, "interval": None, "verdict": "too few speakers"}
    assert list(differences.values()) == [{"value": 0, "interval": [0, 0], "verdict": "within noise"}] * 5
    assert "Against reversed.lct" in Path("r.html").read_text()


def test_labelled_clips_give_a_score_for_each_speaker(locutor):
    for _ in range(2):  # scores may replace scores
        assert locutor("evaluate", "home.lct", "test", "--scores", "scores.txt").code == 0
    scores = Recognizer.open("home.lct").identify(load("test/dave/3.wav")).scores
    assert read_scores()[-3:] == [(name, "test/dave/3.wav", score) for name, score in scores.items()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give DATA, or --trials LIST"),
        ("test --scores home.lct", "home.lct: exists and is not a scores file"),
        ("test --trials trials.txt --scores trials.txt", "trials.txt: exists and is not a scores file"),
        ("test --against fewer.lct", "only one of home.lct and fewer.lct knows alice"),
        ("--trials trials.txt --guest-rate 1%", "a trial list is judged by its scores"),
    ],
)
def test_bad_requests_are_explained(locutor, arguments, message):
    write_trials(find_clips("test"), "test")
    model = Model.load("home.lct")
    Path("fewer.lct").write_bytes(replace(model, speakers=model.speakers[1:]).to_bytes())
    code, lines, [error] = locutor("evaluate", "home.lct", *arguments.split())
    assert (code, lines) == (1, [])
    assert error.startswith(f"locutor: {message}")
