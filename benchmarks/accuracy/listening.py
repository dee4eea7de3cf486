"""Listening to conversations in a living room, beside identifying the same turns one by one, in homes of four."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import streams
from benchmarks.common.homes import Naming, guest_rate_of
from benchmarks.common.speech import add_dev, add_models, enroll_all, labelled, read_voices
from benchmarks.common.streams import SPEECH_RMS, at_rms
from benchmarks.common.tables import Table, model_label
from locutor.audio import RATE, find_audio, load
from locutor.device import Model, Recognizer
from locutor.device.constants import FOLLOW_UP, HOP

HOMES, OWNERS, GUESTS, TURNS = 22, 4, 4, 24
CHUNK = RATE // 100
COLUMNS = (
    "Owners named", "Owners as clips", "Wrong name", "Guests named", "Guests as clips", "Turns found", "Cut in two",
    "Name lost", "First right answer", "Final answer",
)  # fmt: skip


@dataclass(frozen=True)
class Scene:
    background: str = "hiss"
    below_db: float = 50
    gaps: tuple = (1, 3)  # Seconds, as are the lengths.
    lengths: tuple = (1.5, 3)
    quieter_db: float = 0  # Of every other turn.
    clips: int = 1  # Of such a length, in one turn.
    follow_ups: bool = False  # Only the 1 s after an owner's turn counts, which is theirs again or a guest's.


SCENES = {
    "Quiet": Scene(),
    "Turns twice as long": Scene(clips=2),
    "Talk 20 dB down": Scene("talk", 20),
    "Music 20 dB down": Scene("music", 20),
    "Recorded noises 20 dB down": Scene("noises", 20),
    "Turns 0.3 s apart": Scene(gaps=(0.3, 0.3)),
    "Turns with no gap": Scene(gaps=(0, 0)),
    "Every other 12 dB down": Scene(gaps=(0.3, 2), quieter_db=12),
    "The same, over music 30 dB down": Scene("music", 30, gaps=(0.3, 2), quieter_db=12),
    "A follow-up of 1 s": Scene(lengths=(3, 3), follow_ups=True),
}


@dataclass(frozen=True)
class Task:
    model: Model  # With everyone enrolled.
    clips: dict
    music: list
    noises: list

    @staticmethod
    def read(speech, folder, base):
        model, clips = enroll_all(base, read_voices(folder / "enrol")), read_voices(folder / "clean")
        noises = [np.concatenate(parts) for parts in read_voices(folder / "nonspeech").values()]
        return Task(model, clips, [*map(load, find_audio(speech / "music"))], noises)

    def draw_home(self, random):
        """A recogniser, and everyone who is not in it."""
        people = [self.model.speakers[place] for place in random.permutation(len(self.model.speakers))]
        return Recognizer(replace(self.model, speakers=tuple(people[:OWNERS]))), [one.name for one in people[OWNERS:]]

    def speech_of(self, name, seconds, random):
        """With no silence at either end."""
        clip = self.clips[name][random.integers(len(self.clips[name]))]
        return streams.trimmed(streams.trimmed(clip)[: round(seconds * RATE)])

    def talk(self, names):
        return np.concatenate([at_rms(clip, SPEECH_RMS) for _, clip in labelled({n: self.clips[n][:4] for n in names})])


def draw_turns(task, scene, owners, guests, random):
    """A third are guests', and nobody follows themselves except in a follow-up."""
    turns, name = [], None
    for number in range(TURNS):
        seconds = random.uniform(*scene.lengths)
        if not scene.follow_ups:
            name = random.choice([other for other in 2 * owners + guests if other != name])
        elif number % 2:
            name, seconds = random.choice([name, random.choice(guests)]), 1
        else:
            name = random.choice(owners)
        rms = SPEECH_RMS * 10 ** (-scene.quieter_db * (number % 2) / 20)
        clips = [at_rms(task.speech_of(name, seconds, random), rms) for _ in range(scene.clips)]
        turns.append((name, np.concatenate(clips)))
    return turns


def timed_events(home, stream):
    """Each event, with the seconds of audio that had arrived when it came."""
    fed = 0

    def arriving():
        nonlocal fed
        for fed in range(CHUNK, len(stream), CHUNK):
            yield stream[fed - CHUNK : fed]

    return [(event, fed / RATE) for event in home.listen(arriving())]


def energy_within(event, item):
    """The share of the turn's energy that falls in the event."""
    energy = np.square(item.clip, dtype=float)
    first, last = (max(round((time - item.start) * RATE), 0) for time in (event.start, event.end))
    return energy[first:last].sum() / energy.sum()


class Turn(NamedTuple):
    """What became of one. The delays are in seconds, and NaN without such an answer."""

    speaker: str
    owner: bool
    said: str | None  # By the final event which covers most of it.
    said_of_clip: str | None
    found: bool
    cut: bool
    name_lost: bool
    first_right_answer: float
    final_answer: float


def judge(home, stream, item, events):
    def overlap(event):
        return min(event.end, item.end) - max(event.start, item.start)

    heard = [(event, time) for event, time in events if overlap(event) > 0]
    finals = [(event, time) for event, time in heard if event.final and energy_within(event, item) > 0.1]
    own = [event for event, _ in heard if event.final and overlap(event) > (event.end - event.start) / 2]
    answers = [event.speaker for event in own if event.status != "too_short"]
    return Turn(
        item.speaker,
        item.speaker in home.speakers,
        max((event for event, _ in finals), key=overlap).speaker if finals else None,
        home.identify(stream[round(item.start * RATE) : round(item.end * RATE)]).speaker,
        sum(energy_within(event, item) for event, _ in finals) > 0.5,
        len(finals) > 1,
        item.speaker in answers and answers[-1] != item.speaker,
        next((time - item.start for event, time in heard if event.speaker == item.speaker), np.nan),
        finals[-1][1] - item.end if finals else np.nan,
    )


def conversations(task, scene):
    """Yields each `Turn` that counts."""
    random = np.random.default_rng(0)
    beds = cycle({"music": task.music, "noises": task.noises}.get(scene.background, [random.normal(0, 99, 20 * RATE)]))
    for _ in range(HOMES):
        home, others = task.draw_home(random)
        turns = draw_turns(task, scene, [*home.speakers], others[:GUESTS], random)
        bed = task.talk(others[GUESTS:][:8]) if scene.background == "talk" else next(beds)
        stream, items = streams.converse(turns, scene.gaps, bed, scene.below_db, random)
        events = timed_events(home, stream)
        yield from (judge(home, stream, item, events) for item in (items[1::2] if scene.follow_ups else items))


def summary(task, scene):
    """The cells of `COLUMNS`."""
    turns = Turn(*map(np.array, zip(*conversations(task, scene), strict=True)))
    live, clips = (
        Naming.count(turns.owner, said == turns.speaker, said.astype(bool), guest_rate_of(task.model))
        for said in (turns.said, turns.said_of_clip)
    )
    return [
        *(f"{share:.1f}" for share in (live.owners, clips.owners, live.misnamed)),
        *(naming.guest_cell() for naming in (live, clips)),
        *(f"{100 * outcomes.mean():.1f}" for outcomes in (turns.found, turns.cut, turns.name_lost[turns.owner])),
        *(f"{np.nanmedian(delays):.2f}" for delays in (turns.first_right_answer, turns.final_answer)),
    ]


def alone(task, sounds=None):
    """Yields homes, with these sounds at the level of speech or else strangers' talk, and when those start."""
    random = np.random.default_rng(0)
    for _ in range(HOMES):
        home, others = task.draw_home(random)
        for sound in sounds or [task.talk(others)]:
            yield home, np.rint(at_rms(sound, SPEECH_RMS)).clip(-32768, 32767).astype(np.int16), 0


def after_conversations(task):
    """Likewise, with talk 20 dB down that goes on for as long as the family's names are remembered."""
    random, silence = np.random.default_rng(0), (None, np.zeros(FOLLOW_UP * HOP))
    for _ in range(5 * HOMES):
        home, others = task.draw_home(random)
        turns = draw_turns(task, Scene(), [*home.speakers], [], random)[:6]
        stream, items = streams.converse([*turns, silence], (1, 1), task.talk(others[:8]), 20, random)
        yield home, stream, items[-1].start


def unattended(task, trials):
    """The minutes, and the events named."""
    minutes, names = 0, []
    for home, stream, start in trials:
        turns = defaultdict(bool)
        for event in (event for event in home.listen(stream) if event.start >= start):
            turns[event.start] |= event.speaker is not None
        names, minutes = [*names, *turns.values()], minutes + (len(stream) / RATE - start) / 60
    return f"{minutes:.0f}", Naming.count(
        np.zeros(len(names), bool), names, names, guest_rate_of(task.model)
    ).guest_cell()


def two_in_one_clip(task):
    """The percentage of clips with an owner and then a second person to which `identify` gives a third one's name."""
    random, outcomes = np.random.default_rng(0), []
    for _ in range(20 * HOMES):
        home, others = task.draw_home(random)
        names = home.speakers[0], random.choice([home.speakers[1], others[0]])
        clip = np.concatenate([at_rms(task.speech_of(name, 3, random), SPEECH_RMS / 2) for name in names])
        outcomes.append(home.identify(clip.astype(np.int16)).speaker not in (*names, None))
    return 100 * np.mean(outcomes)


def add_arguments(parser):
    add_models(parser, "robust", "phone")
    add_dev(parser)


def run(args):
    false_alarms, third_names = {}, []
    for base in args.models:
        task, label = Task.read(args.speech, args.speech / args.home, base), model_label(base)
        rows = [[name, *summary(task, scene)] for name, scene in SCENES.items()]
        yield Table(f"listening-{Path(base).stem}", [label, *COLUMNS], rows)
        sounds = {
            "Music": alone(task, task.music),
            "Recorded noises": alone(task, task.noises),
            "Strangers' talk": alone(task),
            "Talk 20 dB down, just after the family's": after_conversations(task),
        }
        for name, trials in sounds.items():
            minutes, named = unattended(task, trials)
            false_alarms.setdefault(name, [minutes]).append(named)
        third_names.append([label, f"{two_in_one_clip(task):.1f}"])
    header = ["Sound", "Minutes", *(f"Named by {model_label(base)}, %" for base in args.models)]
    yield Table("unattended", header, [[name, *cells] for name, cells in false_alarms.items()])
    yield Table("two-in-one-clip", ["Model", "A third name, %"], third_names)
