"""How often enrolment refuses each kind of mistake, and how often it refuses people who made none."""

from collections import Counter, defaultdict

import numpy as np

from benchmarks.common.speech import add_dev, add_models, read_voices
from benchmarks.common.tables import Table, model_label
from locutor.audio import RATE, find_audio, load
from locutor.device import EnrolmentError, Recognizer

TURN_SECONDS = 1.5, 6
MUSIC_SECONDS = 15


def levelled(clips):
    samples = np.concatenate(clips).astype(np.float32)
    return (samples * 0.04 / samples.std()).clip(-1, 1)


def conversation(one, other, random):
    turns, start = [], 0
    while start < min(len(one), len(other), 18 * RATE):
        stop = start + int(random.uniform(*TURN_SECONDS) * RATE)
        turns, start = [*turns, one[start:stop], other[start:stop]], stop
    return np.concatenate(turns)


def pairs(voices):
    """Each person with the next three."""
    return [(voice, voices[(place + step) % len(voices)]) for place, voice in enumerate(voices) for step in (1, 2, 3)]


def cases(speech, home, random):
    """For each kind, its trials: the recordings that are enrolled in turn under one name."""
    enrolments = {"quiet": home / "enrol", "kitchen": home / "kitchen-enrol", "`days`": speech / "days/enrol"}
    first = {place: [*map(levelled, read_voices(folder).values())] for place, folder in enrolments.items()}
    later = {
        place: [*read_voices(home / part).values()] for place, part in [("quiet", "clean"), ("kitchen", "kitchen")]
    }
    later["`days`"] = [
        [*map(load, sorted(folder.glob("2-*.wav")))] for folder in sorted((speech / "days/clean").iterdir())
    ]
    for place, voices in first.items():
        again = [*zip(voices, later[place], strict=True)]
        yield f"One person, {place}", [[voice] for voice in voices]
        yield f"Their next recording, {place}", [[voice, levelled(clips[:6])] for voice, clips in again]
        yield f"One later clip, {place}", [[voice, levelled([clip])] for voice, clips in again for clip in clips[:4]]
        yield f"Another person added, {place}", pairs(voices)
        yield f"Two people in turns, {place}", [[conversation(*pair, random)] for pair in pairs(voices)]
    far = [*zip(first["quiet"], map(levelled, read_voices(home / "far").values()), strict=True)]
    yield "Their next recording, from afar in other rooms", [[near, distant[: 15 * RATE]] for near, distant in far]
    yield "Both of those as files of one enrolment", [[(near, distant[: 15 * RATE])] for near, distant in far]
    yield "One child", [[levelled(clips)] for clips in read_voices(speech / "children/enrol").values()]
    yield (
        "Two days in one recording, `days`",
        [[np.r_[voice, levelled(clips[:6])]] for voice, clips in zip(first["`days`"], later["`days`"], strict=True)],
    )
    yield (
        "4 s of another person, then one person",
        [[np.r_[other[: 4 * RATE], voice]] for voice, other in pairs(first["quiet"])],
    )
    takes = defaultdict(list)
    for path in find_audio(speech / "words/test"):
        takes[path.parent, path.stem.split("-")[0]].append(load(path))
    yield "Five takes of a word", [[tuple(said[:5])] for said in takes.values()]
    yield "Takes of a sentence, from three days", [[tuple(said)] for said in read_voices(speech / "sentence").values()]
    music = [levelled([load(path)[: MUSIC_SECONDS * RATE]]) for path in find_audio(speech / "music")]
    yield "Music, then one person", [[np.r_[tune, voice]] for tune in music for voice in first["quiet"]]
    yield "Noise or music alone", [[load(path)] for part in ("noise", "music") for path in find_audio(speech / part)]


def outcome(base, recordings):
    """Of the last recording, which may be a tuple of files."""
    recognizer, (*earlier, last) = Recognizer(base), recordings
    for recording in earlier:
        recognizer.enroll("someone", recording, force=True)
    try:
        return (
            "trimmed"
            if recognizer.enroll("someone", *(last if isinstance(last, tuple) else [last])).left_out_seconds
            else "whole"
        )
    except EnrolmentError:
        return "refused"


def shares(base, trials):
    counts = Counter(outcome(base, trial) for trial in trials)
    return " / ".join(f"{100 * counts[key] / len(trials):.0f}" for key in ("refused", "trimmed"))


def add_arguments(parser):
    add_models(parser, "robust", "tiny")
    add_dev(parser)


def run(args):
    bases = [Recognizer.new(base).model for base in args.models]
    rows = [
        [kind, len(trials), *(shares(base, trials) for base in bases)]
        for kind, trials in cases(args.speech, args.speech / args.home, np.random.default_rng(0))
    ]
    yield Table("mistakes", ["Refused / trimmed, %", "Trials", *map(model_label, args.models)], rows)
