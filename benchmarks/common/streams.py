"""A day at home, in short: owners, guests and noises with gaps between them, over a room's own noise."""

from typing import NamedTuple

import numpy as np

from locutor.audio import RATE

GAP_SECONDS = (1, 4)
SPEECH_RMS = 2000
STEADY = ("exercise-bike", "helicopter", "pink-noise", "rain", "running-tap", "washing-machine")


class Item(NamedTuple):
    speaker: str | None  # None for a noise.
    clip: np.ndarray
    start: float  # Seconds into the stream.
    end: float


def at_rms(clip, rms):
    return clip * np.float32(rms / max(clip.std(), 1))


def room_noise(clips, samples, below_speech_db, random):
    """One recording in a loop. Every 5 to 20 s its level jumps or glides to another within the range."""
    loop = np.resize(np.concatenate([at_rms(clip, SPEECH_RMS) for clip in clips]), samples)
    changes = np.cumsum(random.uniform(5, 20, samples // (5 * RATE) + 1))
    times = np.column_stack([changes, changes + random.choice([0.05, 4], len(changes))]).ravel()
    levels = random.uniform(*below_speech_db, len(changes) + 1).repeat(2)[1:-1]
    return loop * np.interp(np.arange(samples), times * RATE, 10 ** (-levels / 20)).astype(np.float32)


def build(labelled_clips, room, below_speech_db, random):
    """The stream and its items, in random order. Each item is within 6 dB of the usual level of speech."""
    parts, items, now = [], [], 0
    for index in random.permutation(len(labelled_clips)):
        speaker, clip = labelled_clips[index]
        gap = round(random.uniform(*GAP_SECONDS) * RATE)
        parts += [np.zeros(gap, np.float32), at_rms(clip, SPEECH_RMS * 2 ** random.uniform(-1, 1))]
        now += gap + len(clip)
        items.append(Item(speaker, clip, (now - len(clip)) / RATE, now / RATE))
    sounds = np.concatenate([*parts, np.zeros(2 * RATE, np.float32)])
    sounds += room_noise(room, len(sounds), below_speech_db, random)
    return np.rint(sounds).clip(-32768, 32767).astype(np.int16), items


def rooms(noises):
    return [clips for kind, clips in noises.items() if kind in STEADY]


def trimmed(clip):
    """From the first to the last 10 ms within 25 dB of the loudest."""
    step = RATE // 100
    levels = clip[: len(clip) // step * step].reshape(-1, step).std(1)
    loud = np.flatnonzero(levels > levels.max() * 10 ** (-25 / 20))
    return clip[loud[0] * step : (loud[-1] + 1) * step]


def converse(turns, gap_seconds, background, below_speech_db, random):
    """The stream and its items: (speaker, clip) in order and at their own levels, over a looped background."""
    parts, items, now = [np.zeros(3 * RATE)], [], 3 * RATE
    for speaker, clip in turns:
        items.append(Item(speaker, clip, now / RATE, (now + len(clip)) / RATE))
        parts.append(np.pad(clip, (0, round(random.uniform(*gap_seconds) * RATE))))
        now += len(parts[-1])
    sounds = np.concatenate([*parts, np.zeros(2 * RATE)])
    background = at_rms(background, SPEECH_RMS * 10 ** (-below_speech_db / 20))
    sounds += np.resize(np.roll(background, random.integers(len(background))), len(sounds))
    return np.rint(sounds).clip(-32768, 32767).astype(np.int16), items
