"""Guides a person through an enrolment at the microphone, with a level meter and a progress bar."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from locutor.audio import RATE
from locutor.audio.microphone import record
from locutor.cli.terminal import say
from locutor.device import Recognizer
from locutor.device.constants import FRAMES_PER_SECOND, HOP, WANTED_TAKES
from locutor.device.engine import Engine
from locutor.device.runtimes import make_engine
from locutor.trainer.front_end import without_mean

Samples = NDArray[np.int16]

PATIENCE_SECONDS = 10  # without more speech, or another take, before it stops
METER_CELLS, CELL_DB = 12, 5
TOO_QUIET, TOO_LOUD = 300, 32000  # for the peak of the last second


def record_speech(recognizer: Recognizer, name: str, device: str | None) -> list[Samples]:
    """Records until it has as much speech as the model wants, or the person falls silent."""
    rule = recognizer.model.rule
    known = speaker.frames if (speaker := recognizer.find(name)) else 0
    wanted = rule.wanted_enrolment - known if known < rule.wanted_enrolment else rule.wanted_enrolment
    wanted = max(wanted, rule.least_enrolment)
    counter = _counter(recognizer)

    def count_frames(chunk: Samples) -> int:
        counter.feed(chunk)
        return counter.identify().frames

    task = f"{name}: talk or read aloud for about {wanted / FRAMES_PER_SECOND:.0f} s"
    hint = f"To enrol a wake word or a command, use --phrase and say it {WANTED_TAKES} times."
    return [_record(device, task, hint, "speech {percentage:3.0f}%", wanted, count_frames)]


def record_takes(recognizer: Recognizer, name: str, device: str | None) -> list[Samples]:
    """Records until it has all the takes of a phrase, or the person falls silent. A take is a turn of `listen`."""
    counter, ends = _counter(recognizer), list[int]()

    def count_takes(chunk: Samples) -> int:
        ends.extend(event.end * HOP for event in counter.listen(chunk) if event.final)
        return len(ends)

    task = f"{name}: say your phrase {WANTED_TAKES} times"
    hint = "Pause after each take until it is counted."
    samples = _record(device, task, hint, "take {n} of {total}", WANTED_TAKES, count_takes)
    return np.split(samples, [end + RATE // 4 for end in ends[:-1]])  # within the pause that ended each


def meter(last_second: Samples) -> str:
    sizes = np.abs(last_second.astype(np.int32))
    below_full_db = 20 * np.log10(32768 / sizes[-RATE // 10 :].max(initial=1))
    cells = "#" * round(METER_CELLS - below_full_db / CELL_DB)
    hint = "too loud" if sizes.max() > TOO_LOUD else "too quiet" if sizes.max() < TOO_QUIET else ""
    return f"level [{cells:<{METER_CELLS}}] {hint:<9}"


def _counter(recognizer: Recognizer) -> Engine:
    model = recognizer.model  # its mean may hold frames back for seconds, and plays no part in counting them
    recognizer.prepare()  # so that nobody speaks in vain
    counter = replace(model, front_end=without_mean(model.front_end), speakers=(), large=None)
    return make_engine(counter, recognizer.runtime)


def _record(
    device: str | None, task: str, hint: str, label: str, wanted: int, count: Callable[[Samples], int]
) -> Samples:
    """Until `count`, which takes each chunk, has reached `wanted` or has stopped rising."""
    with closing(record(device)) as microphone:
        heard, last_second, quiet_samples = [], np.zeros(RATE, np.int16), 0
        chunks = chain([next(microphone)], microphone)  # nobody is asked to speak until it works
        say(f"{task}, in your everyday voice, from where you usually will.")
        say(f"{hint} {PATIENCE_SECONDS} s without progress ends it early, and Ctrl-C discards it.")
        with tqdm(total=wanted, bar_format=label + " |{bar:20}| {desc}", miniters=0) as bar:
            for chunk in chunks:
                heard.append(chunk)
                last_second = np.concatenate([last_second, chunk])[-RATE:]
                progress = min(count(chunk), wanted) - bar.n
                quiet_samples = 0 if progress else quiet_samples + len(chunk)
                bar.set_description_str(meter(last_second), refresh=False)
                bar.update(progress)
                if bar.n == wanted or quiet_samples > PATIENCE_SECONDS * RATE:
                    break
    return np.concatenate(heard)
