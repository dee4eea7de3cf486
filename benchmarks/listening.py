"""Listening to a stream, beside identifying the same clips one by one, in homes of five."""

from collections import Counter
from dataclasses import replace
from itertools import cycle

import numpy as np
import streams
from arguments import speech_parser
from homes import enroll_all, homes_of, labelled, read_voices

from locutor.audio import RATE
from locutor.device import Recognizer

ROOMS = {"quiet": (30, 45), "noisy": (15, 30)}  # The range of the room's noise, in dB below speech.
TEN_MINUTES = 600 * RATE
GUEST_CLIPS, NOISE_CLIPS = 150, 30  # In each home's stream.


def overlap(event, item):
    return min(event.end, item.end) - max(event.start, item.start)


def energy_within(event, item):
    """The share of the clip's energy that falls in the event."""
    times, energy = item.start + np.arange(len(item.clip)) / RATE, np.square(item.clip, dtype=float)
    return energy[(event.start <= times) & (times < event.end)].sum() / energy.sum()


def judge(home, stream, items):
    """Yields (figure, outcome) for each item."""
    events = list(home.listen(stream))
    utterances = [item for item in items if item.speaker]
    for item in items:
        heard = [event for event in events if overlap(event, item) > 0]
        finals = [event for event in heard if event.final]
        if not item.speaker:
            yield "Noises named, %", any(event.speaker for event in heard)
            continue
        own = [event for event in finals if sum(overlap(event, other) > 0 for other in utterances) == 1]
        yield "Utterances found, %", any(energy_within(event, item) > 0.5 for event in own)
        yield ("Utterances cut in two at a pause, %", sum(energy_within(event, item) > 0.02 for event in own) > 1)

        role = "Owners" if item.speaker in home.speakers else "Guests"
        right = {item.speaker} if role == "Owners" else set(home.speakers)
        cut = stream[round(item.start * RATE) : round(item.end * RATE)]
        yield f"{role} named, %: in the stream", any(event.speaker in right for event in finals)
        yield f"{role} named, %: clips cut from it", home.identify(cut).speaker in right
        yield f"{role} named, %: clips without its noise", home.identify(item.clip).speaker in right
        early = [event for event in heard if event.speaker in right and not event.final]
        yield f"{role} named, %: early", bool(early)
        if role == "Owners":
            yield ("Owners given another's name, %", any(event.speaker not in (None, *right) for event in finals))


def first_right_answers(home, stream, items, step=RATE // 50):
    """Seconds from each owner's clip's start until their name is out, with audio arriving 20 ms at a time."""
    fed = 0

    def arriving():
        nonlocal fed
        for fed in range(step, len(stream), step):
            yield stream[fed - step : fed]

    delays = {}
    for event in home.listen(arriving()):
        for item in items if event.speaker else ():
            if item.speaker == event.speaker and overlap(event, item) > 0:
                delays.setdefault(item.start, fed / RATE - item.start)
    return list(delays.values())


def scenes(model, task, below_speech_db):
    """Yields each home, its stream and the stream's items."""
    random, noises = np.random.default_rng(0), read_voices(task / "nonspeech")
    clips, sounds = labelled(read_voices(task / "clean")), [(None, clip) for _, clip in labelled(noises)]
    for members, room in zip(homes_of(5, model.speakers), cycle(streams.rooms(noises))):
        home = Recognizer(replace(model, speakers=members))
        guests = [clip for clip in clips if clip[0] not in home.speakers]
        chosen = [clip for clip in clips if clip[0] in home.speakers]
        for source, count in ((guests, GUEST_CLIPS), (sounds, NOISE_CLIPS)):
            chosen += [source[index] for index in random.permutation(len(source))[:count]]
        yield home, *streams.build(chosen, room, below_speech_db, random)


def names_in_noise(model, task, below_speech_db):
    """Events with a name, early ones included, when each home hears ten minutes without a voice."""
    random, noises = np.random.default_rng(1), read_voices(task / "nonspeech")
    sounds, names = [(None, clip) for _, clip in labelled(noises)] * 2, Counter()
    for members, room in zip(homes_of(5, model.speakers), cycle(streams.rooms(noises))):
        home = Recognizer(replace(model, speakers=members))
        busy = streams.build(sounds, room, below_speech_db, random)[0][:TEN_MINUTES]
        empty = streams.room_noise(room, TEN_MINUTES, below_speech_db, np.random.default_rng(2)).astype(np.int16)
        for kind, stream in (("the room's noise", empty), ("that and a loud noise every 5 s", busy)):
            names[f"Names in all homes' ten minutes of {kind}"] += sum(
                bool(event.speaker) for event in home.listen(stream)
            )
    return names


def measure(model, task, below_speech_db):
    outcomes, delays = {}, []
    for scene in scenes(model, task, below_speech_db):
        delays += first_right_answers(*scene)
        for figure, outcome in judge(*scene):
            outcomes.setdefault(figure, []).append(outcome)
    return {figure: 100 * np.mean(outcomes[figure]) for figure in sorted(outcomes, reverse=True)} | {
        "Seconds to the first right answer: median": np.median(delays),
        "Seconds to the first right answer: 90th percentile": np.percentile(delays, 90),
        **names_in_noise(model, task, below_speech_db),
    }


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("model", nargs="?", default="robust", help="a built-in model or a file")
    args = parser.parse_args()
    task = args.speech / "home"
    model = enroll_all(args.model, read_voices(task / "enrol"))
    columns = [measure(model, task, below_speech_db) for below_speech_db in ROOMS.values()]
    print("| |", " | ".join(f"Noise {low} to {high} dB below speech" for low, high in ROOMS.values()), "|")
    print("|---" * (1 + len(columns)) + "|")
    for figure in columns[0]:
        print(f"| {figure} |", " | ".join(f"{column[figure]:.3g}" for column in columns), "|")


if __name__ == "__main__":
    main()
