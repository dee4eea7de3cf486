"""Clips of words -> the features of each, as it is and as it might have sounded, and of sounds that are no word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, signal

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.device.front_end import FrontEnd
from locutor.device.stages import extract
from locutor.trainer.channel import Channels
from locutor.trainer.channel.chain import Channel
from locutor.trainer.channel.signals import Signal, gain, gain_curve, hiss, level
from locutor.trainer.homes.sounds import LEVEL
from locutor.trainer.run import Run, on_all_cores
from locutor.trainer.words import negatives

# Each scene is one channel. Every word is said in it, and these other sounds are made.
NOISES, TALKS = 12, 4
OTHERS_DB = 6  # They are louder than the words: drowned in noise, they would teach it to refuse words there.
LEAST_SAID = 8  # With fewer words, each is said more often.
PACE_OCTAVES = 0.25  # A copy is up to this much faster and higher, or slower and lower, like another person.
MOST_PADDING = 1.5  # Seconds of the scene alone, on each side.
QUIET_ODDS, ROOM_ODDS = 0.3, 0.45
MOST_FLUTTER_DB = 8
LONGEST_ECHO = 3 * RATE
TAIL_DB = 48  # An echo is followed until it has fallen so far.
NOISY = Channels(
    room_odds=0,
    hiss_snr_db=(0, 35),
    clatter_odds=0.7,
    clatter_snr_db=(3, 25),
    hum_odds=0.1,
    colour_db=10,
    high_pass_odds=0.3,
    low_pass_odds=0.15,
    gain_db=(-15, 6),
)
QUIET = replace(NOISY, hiss_snr_db=(40, 80), clatter_odds=0, hum_odds=0)


@dataclass(frozen=True)
class Example:
    frames: NDArray[np.int16]  # (frames, features)
    word: int  # After the last word comes talk, and then noise.


def make_examples(
    clips: Sequence[Sequence[Samples]], front_end: FrontEnd, scenes: int, recorded: Channels, run: Run
) -> list[Example]:
    """From each word's clips. `recorded` gives noises and rooms, beside the made-up ones."""
    spoken = [[negatives.spoken_part(clip) for clip in own] for own in clips]

    def talk(random: Generator) -> Signal:
        place = random.random()  # Clips at one place among each word's tend to share a speaker.
        return negatives.talk([own[int(place * len(own))] for own in spoken], random)

    def noise(random: Generator) -> Signal:
        own = spoken[random.integers(len(spoken))]
        return negatives.noise(own[random.integers(len(own))], recorded, random)

    def scene(index: int) -> list[Example]:
        random, count = run.random(f"scene {index}"), len(clips)
        said = [word for word in range(count) for _ in range(-(-LEAST_SAID // count))]
        sounds = [_paced(clips[word][random.choice(len(clips[word]))], random) for word in said]
        others = [noise(random) for _ in range(NOISES)]
        others += [_paced(talk(random), random) for _ in range(TALKS)]
        padded = [np.pad(sound, random.integers(RATE // 20, RATE // 3, 2)) for sound in others]
        sounds = [_about(sound, 0, random) for sound in sounds] + [_about(sound, OTHERS_DB, random) for sound in padded]
        behind = np.concatenate([noise(random), np.zeros(random.integers(2 * RATE), np.float32)])
        channel, tail = _draw_channel(recorded, np.rint(behind).clip(-32768, 32767).astype(np.int16), random)
        heard = [extract(front_end, clip) for clip in _played(sounds, channel, tail, random)]
        return list(map(Example, heard, said + [count + 1] * NOISES + [count] * TALKS))

    examples = [Example(extract(front_end, clip), word) for word, own in enumerate(clips) for clip in own]
    with run.progress("examples", scenes) as bar:
        for start in range(0, scenes, 32):
            for made in on_all_cores(scene, range(scenes)[start : start + 32]):
                examples += made
                bar.update()
    return examples


def _draw_channel(recorded: Channels, made_up: Samples, random: Generator) -> tuple[Channel, int]:
    """And the length of its echo."""
    noises = recorded.noises if recorded.noises and random.random() < 0.5 else [made_up]
    channel = replace(QUIET if random.random() < QUIET_ODDS else NOISY, noises=noises).draw(random)
    # Water, wind and machines flutter, which opens the gate on noise alone.
    flutter_db = random.normal(0, MOST_FLUTTER_DB * random.random() ** 2, int(2 ** random.uniform(3, 9)))
    noise = channel.noise * gain_curve(flutter_db, len(channel.noise))
    channel = replace(channel, noise=noise * (level(channel.noise) / level(noise)))
    if random.random() >= ROOM_ODDS:
        return channel, 0
    if recorded.rooms and random.random() < 0.5:
        room = recorded.rooms[random.choice(len(recorded.rooms))][:LONGEST_ECHO].astype(np.float32)
    else:
        room = _room(random)
    return replace(channel, response=signal.fftconvolve(channel.response, room)), len(room)


def _room(random: Generator) -> Signal:
    """From a cupboard to a stairwell. The echo is dull, with a brighter part that dies sooner."""
    seconds = 2 ** random.uniform(-2.5, 1.4)  # to fall by 60 dB
    size = 2 * fft.next_fast_len(round(RATE / 2 * seconds * TAIL_DB / 60), real=True)
    late = hiss(size, random, steepest_db=25) * gain_curve([0, -TAIL_DB], size)
    early = hiss(size, random, steepest_db=5) * gain_curve([0, -TAIL_DB * random.uniform(1, 6)], size)
    response: Signal = late + early * gain(random.uniform(-10, 10))
    response[0] = np.linalg.norm(response) / gain(random.uniform(-12, 9))
    return response


def _paced(sound: Samples | Signal, random: Generator) -> Signal:
    rate = RATE * 2 ** random.uniform(-PACE_OCTAVES, PACE_OCTAVES)
    paced: Signal = soxr.resample(sound.astype(np.float32), rate, RATE, "LQ")
    return paced


def _about(sound: Signal, decibels: float, random: Generator) -> Signal:
    levelled: Signal = sound * (LEVEL / level(sound) * gain(decibels + random.uniform(-4, 4)))
    return levelled


def _played(sounds: Sequence[Signal], channel: Channel, tail: int, random: Generator) -> list[Samples]:
    """One after another, which takes far fewer transforms, and then cut apart. Some cuts lose their echo."""
    before, after = (RATE * MOST_PADDING * random.random((2, len(sounds))) ** 2).astype(int)
    ends = before + [len(sound) for sound in sounds] + after
    starts = np.r_[0, np.cumsum(ends + tail)]
    whole = np.zeros(starts[-1], np.float32)
    for sound, start in zip(sounds, starts[:-1] + before, strict=True):
        whole[start : start + len(sound)] = sound
    # A channel sets its noise by the level of the whole, which the pauses have lowered.
    heard = replace(channel, noise=channel.noise * (LEVEL / level(whole))).apply(whole, random)
    ends += tail * (random.random(len(sounds)) < 0.7)
    return [heard[start : start + end] for start, end in zip(starts, ends, strict=False)]
