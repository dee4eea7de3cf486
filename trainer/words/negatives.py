"""Sounds that must get no word: made-up noises, and talk that is cut from the words' own clips."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy import fft, signal
from scipy.ndimage import uniform_filter1d

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.trainer.channel import Channels
from locutor.trainer.channel.processing import FAINTEST
from locutor.trainer.channel.signals import Signal, colour, gain, gain_curve, hiss, level
from locutor.trainer.homes.sounds import LEVEL, non_speech

SPOKEN_DB = 25  # A word lasts while its clip is within this of its loudest.


def noise(word: Signal, channels: Channels, random: Generator) -> Signal:
    """From a blip to seconds of sound: one source, or several at once. Some mimic `word`."""
    mimics = random.random() < 0.25
    wanted = len(word) if mimics else RATE * 2 ** random.triangular(-3, -2, 1.3)
    size = 2 * fft.next_fast_len(round(wanted / 2), real=True)
    sound = np.zeros(size, np.float32)
    for _ in range(random.geometric(0.8)):
        if random.random() < 0.1:
            source = np.resize(np.trim_zeros(non_speech(channels, random)), size)
        else:
            source = _shaped(_SOURCES[random.choice(len(_SOURCES))](size, random), random)
        sound += source / level(source) * gain(random.uniform(-12, 0))
    if mimics:
        sound = _mimic(np.resize(word, size), sound, random)
    sound *= LEVEL / level(sound)
    return sound


def talk(words: Sequence[Signal], random: Generator) -> Signal:
    """Speech that is no single command: a word backwards, scraps of words, or several words in a row."""

    def some(most: int, backwards_odds: float) -> list[Signal]:
        chosen = random.integers(len(words), size=random.integers(2, most + 1))
        return [words[index][:: -1 if random.random() < backwards_odds else 1] for index in chosen]

    kind = random.random()
    if kind < 0.2:
        return words[random.choice(len(words))][::-1]
    return np.concatenate([_scrap(word, random) for word in some(8, 0.5)] if kind < 0.75 else some(4, 0.3))


def spoken_part(samples: Samples) -> Signal:
    """A clip less the quiet around its word, at the level of the noises."""
    sound = samples - samples.mean(dtype=np.float32)
    power = uniform_filter1d(sound**2, RATE // 40)
    loud = np.flatnonzero(power >= power.max() / gain(2 * SPOKEN_DB))
    word: Signal = sound[loud[0] : loud[-1] + 1]
    return word * (LEVEL / level(word))


def _scrap(word: Signal, random: Generator) -> Signal:
    size = round(len(word) * random.uniform(0.15, 0.5))
    start = random.integers(len(word) - size + 1)
    scrap: Signal = word[start : start + size] * signal.windows.tukey(size, 0.2).astype(np.float32)
    return scrap


def _pitch(size: int, random: Generator) -> Signal:
    """In hertz. It holds, drifts, or sweeps over octaves, and may waver. Most are where formants are."""
    octaves = random.triangular(6, 9, 12.7, 1 + random.geometric(0.6))
    octaves += (octaves[0] - octaves) * random.choice([0, 0, 0, 0.7, 0.9, 1])
    along = np.linspace(0, len(octaves) - 1, size)
    bend = random.choice([-1, 1]) * random.uniform(0.1, 1.5)  # It moves evenly in this power of the frequency.
    hertz = np.interp(along, range(len(octaves)), 2 ** (bend * octaves)).astype(np.float32) ** float(1 / bend)
    turns = np.arange(size, dtype=np.float32) * (random.uniform(3, 30) / RATE)
    wavering: Signal = hertz * (1 + 0.1 * random.random() ** 4 * np.sin(2 * np.pi * turns))
    return wavering


def _phase(hertz: Signal) -> Signal:
    return (2 * np.pi * (np.cumsum(hertz / RATE, dtype=np.float64) % 1)).astype(np.float32)


def _whistle(size: int, random: Generator) -> Signal:
    return np.sin(_phase(_pitch(size, random)))


def _buzz(size: int, random: Generator) -> Signal:
    """Harmonics, pure or rough: horns, cries and engines."""
    hertz = _pitch(size, random) ** 0.8 * 2
    count = min(int(2 ** random.uniform(1, 6)), RATE // 2 // int(hertz.max()))
    partials = np.arange(1, count + 1, dtype=np.float32)[:, None]
    loudness = (random.uniform(0.2, 1, partials.shape) * partials ** -random.uniform(0, 2)).astype(np.float32)
    tone = (loudness * np.sin(partials * _phase(hertz))).sum(0)
    rough: Signal = tone * (1 + random.random() ** 4 * hiss(size, random))
    return rough


def _rush(size: int, random: Generator) -> Signal:
    return hiss(size, random, bumps=int(random.integers(4, 30)))


def _ring(size: int, random: Generator) -> Signal:
    """Something struck: a knock, and then modes that each die at their own pace."""
    modes = np.arange(1, 1 + int(2 ** random.uniform(1, 5.5)))
    hertz = 2 ** random.uniform(6, 11) * (modes + random.normal(0, random.choice([0, 0.4]), len(modes)))
    hertz = hertz[hertz < RATE / 2, None].astype(np.float32)
    seconds = np.arange(size, dtype=np.float32) / RATE
    decay = 2 ** random.uniform(0, 4) * np.abs(hertz / hertz[0]) ** random.uniform(0, 1.5)
    loudness = random.random(hertz.shape, np.float32) * np.exp(np.maximum(-decay * seconds, -20))
    tone = (loudness * np.sin(2 * np.pi * hertz * seconds)).sum(0)
    knock = hiss(size, random) * np.exp(np.maximum(-seconds * 2 ** random.uniform(3, 8), -20))
    struck: Signal = tone + knock * (level(tone) * gain(random.uniform(-20, 15)))
    return struck


_SOURCES = _whistle, _whistle, _buzz, _buzz, _ring, _ring, _rush


def _mimic(word: Signal, sound: Signal, random: Generator) -> Signal:
    """`sound` with some of the word's timbre and of its rise and fall, which leaves only articulation to tell by."""

    def likeness(ours: Signal, theirs: Signal, reach: int) -> Signal:
        wanted, found = (uniform_filter1d(np.abs(values) ** 2, reach) for values in (ours, theirs))
        ratio = wanted.clip(wanted.max() / 1e6) / found.clip(found.max() / 1e4 + FAINTEST)
        gains: Signal = ratio ** (random.uniform(0.3, 1) / 2)
        return gains

    spectrum = fft.rfft(sound / level(sound))
    sound = fft.irfft(spectrum * likeness(fft.rfft(word / level(word)), spectrum, len(spectrum) // 25))
    return sound * likeness(word / level(word), sound / level(sound), RATE // 20)


def _shaped(source: Signal, random: Generator) -> Signal:
    """Through resonances that change over time, and then held, struck, swelling or pulsed."""
    size, spectrum = len(source), fft.rfft(source)
    most_db = 20 * random.random() ** 2
    ends = [fft.irfft(spectrum * colour(len(spectrum), random, most_db, int(random.integers(4, 20)))) for _ in range(2)]
    along = np.linspace(0, random.random(), size, dtype=np.float32)
    sound: Signal = (1 - along) * ends[0] / level(ends[0]) + along * ends[1] / level(ends[1])
    sound *= gain_curve(random.normal(0, 15 * random.random() ** 2, random.integers(2, 9)), size)
    if random.random() < 0.3:
        beat = np.arange(size) / RATE * random.uniform(1.5, 12) % 1
        sound *= (beat < random.uniform(0.3, 1)) * np.exp(-8 * random.random() ** 2 * beat)
    return sound
