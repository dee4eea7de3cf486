"""Guides a person through an enrolment at the microphone, with a level meter and a progress bar."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from locutor.audio import RATE
from locutor.audio.microphone import record
from locutor.cli.terminal import say
from locutor.device import Recognizer
from locutor.device.constants import FRAMES_PER_SECOND
from locutor.device.names import canonical_name
from locutor.device.runtimes import make_engine
from locutor.trainer.front_end import without_mean

PATIENCE_SECONDS = 6  # without speech, before it stops
METER_CELLS, CELL_DB = 12, 5
TOO_QUIET, TOO_LOUD = 300, 32000  # for the peak of the last second


def record_enrolment(recognizer: Recognizer, name: str, device: str | None) -> NDArray[np.int16]:
    """Records until it has as much speech as the model wants, or the person falls silent."""
    rule, name = recognizer.model.rule, canonical_name(name)
    known = speaker.frames if (speaker := recognizer.find(name)) else 0
    wanted = rule.wanted_enrolment - known if known < rule.wanted_enrolment else rule.wanted_enrolment
    wanted = max(wanted, rule.least_enrolment)

    with closing(record(device)) as microphone:
        heard = [next(microphone)]
        say(f"{name}: talk or read aloud for about {wanted / FRAMES_PER_SECOND:.0f} s, in your everyday voice,")
        say(f"from where you usually will. {PATIENCE_SECONDS} s of quiet ends it early, and Ctrl-C discards it.")
        last_second = np.zeros(RATE, np.int16)
        with tqdm(total=wanted, bar_format="speech {percentage:3.0f}% |{bar:20}| {desc}", miniters=0) as bar:
            for chunk, frames in _until_quiet(recognizer, microphone):
                heard.append(chunk)
                last_second = np.concatenate([last_second, chunk])[-RATE:]
                bar.set_description_str(meter(last_second), refresh=False)
                bar.update(min(frames, wanted) - bar.n)
                if frames >= wanted:
                    break
    return np.concatenate(heard)


def meter(last_second: NDArray[np.int16]) -> str:
    sizes = np.abs(last_second.astype(np.int32))
    below_full_db = 20 * np.log10(32768 / sizes[-RATE // 10 :].max(initial=1))
    cells = "#" * round(METER_CELLS - below_full_db / CELL_DB)
    hint = "too loud" if sizes.max() > TOO_LOUD else "too quiet" if sizes.max() < TOO_QUIET else ""
    return f"level [{cells:<{METER_CELLS}}] {hint:<9}"


def _until_quiet(
    recognizer: Recognizer, chunks: Iterator[NDArray[np.int16]]
) -> Iterator[tuple[NDArray[np.int16], int]]:
    """Each chunk, with the frames of speech so far."""
    model = recognizer.model  # its mean may hold frames back for seconds, and plays no part in counting them
    counter = make_engine(replace(model, front_end=without_mean(model.front_end), speakers=()), recognizer.runtime)
    frames = quiet_samples = 0
    for chunk in chunks:
        counter.feed(chunk)
        before, frames = frames, counter.identify().frames
        quiet_samples = 0 if frames > before else quiet_samples + len(chunk)
        yield chunk, frames
        if quiet_samples > PATIENCE_SECONDS * RATE:
            return
