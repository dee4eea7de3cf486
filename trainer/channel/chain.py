"""A channel: all that lies between a mouth and the samples. Many clips can share one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, signal

from locutor.audio import RATE
from locutor.device.arrays import Samples
from locutor.trainer.channel import microphone, processing
from locutor.trainer.channel.codecs import real_codec
from locutor.trainer.channel.filters import real_filter
from locutor.trainer.channel.signals import Signal, excerpt, gain, gain_curve, hiss, hum, level, log_uniform

ECHO_SAMPLES = RATE // 2
REFLECTION_DELAYS, MOST_REFLECTIONS = (RATE // 4000, RATE // 100), 7  # From surfaces within two metres.
NOISE_SAMPLES = 2**16
LOUDEST = 32000


@dataclass(frozen=True)
class Channel:
    response: Signal  # Of the room and the microphone, delayed by half of the microphone's taps.
    noise: Signal  # A loop, for speech at a level of 1.
    processes: Sequence[processing.Process]
    gain: float
    snr_db: float  # Against the room's noise.
    bandwidth_hertz: float

    def apply(self, samples: Samples | Signal, random: Generator) -> Samples:
        """The same length of audio. Only the place in the noise is drawn."""
        spoken = samples.astype(np.float32)
        heard = self._convolved(spoken)[microphone.TAPS // 2 :][: len(spoken)]
        loudness = level(spoken)
        heard *= loudness / level(heard)
        heard += excerpt(self.noise, len(heard), random) * loudness
        for process in self.processes:
            heard = process(heard)
        fitted: Samples = np.rint(heard * min(self.gain, LOUDEST / max(np.abs(heard).max(), 1))).astype(np.int16)
        return fitted

    @cached_property
    def _spectrum(self) -> NDArray[np.complex64]:
        return np.asarray(fft.rfft(self.response, 2 * fft.next_fast_len(len(self.response), True)))

    def _convolved(self, spoken: Signal) -> Signal:
        """By overlap and add. SciPy's takes twice as long, since it transforms the response anew for each clip."""
        block = len(self._spectrum) - 1
        blocks = np.pad(spoken, (0, block + -len(spoken) % block)).reshape(-1, block)
        echoes: Signal = fft.irfft(fft.rfft(blocks, 2 * block) * self._spectrum)
        echoes[1:, :block] += echoes[:-1, block:]
        return echoes[:, :block].ravel()


@dataclass(frozen=True)
class Channels:
    """How often, and how badly, speech is degraded. Recordings, where given, replace half of the made-up ones."""

    noises: Sequence[Samples] = ()
    rooms: Sequence[Samples] = ()  # impulse responses
    room_odds: float = 0.5
    reverberation_seconds: tuple[float, float] = (0.1, 0.9)
    echo_to_direct_db: tuple[float, float] = (-12, 6)
    hiss_snr_db: tuple[float, float] = (10, 55)
    clatter_odds: float = 0.5
    clatter_snr_db: tuple[float, float] = (8, 30)
    hum_odds: float = 0
    colour_db: float = 7
    high_pass_odds: float = 0
    high_pass_hertz: tuple[float, float] = (70, 600)
    low_pass_odds: float = 0
    low_pass_hertz: tuple[float, float] = (3200, 7800)
    electric_snr_db: tuple[float, float] = (200, 200)  # Of noise that comes after the microphone.
    suppressor_odds: float = 0
    real_filter_odds: float = 0
    compressor_odds: float = 0
    codec_odds: float = 0
    real_codec_odds: float = 0
    gain_db: tuple[float, float] = (0, 0)

    def draw(self, random: Generator) -> Channel:
        narrow = random.random() < self.low_pass_odds
        bandwidth = log_uniform(self.low_pass_hertz, random) if narrow else RATE / 2
        response = microphone.timbre(random, self.colour_db * random.random() ** 0.5)
        if random.random() < self.high_pass_odds:
            response *= microphone.high_pass(log_uniform(self.high_pass_hertz, random), random)
        if narrow:
            response *= microphone.low_pass(bandwidth, random)
        taps, ambience = microphone.as_taps(response), self._ambience(random)
        heard_ambience = fft.irfft(fft.rfft(ambience) * fft.rfft(taps, NOISE_SAMPLES))
        noise = heard_ambience * (level(ambience) / level(heard_ambience))
        noise += hiss(NOISE_SAMPLES, random, steepest_db=20) / gain(random.uniform(*self.electric_snr_db))
        if random.random() < self.room_odds:
            taps = signal.fftconvolve(taps, self._room(random))
        processes = [
            make(random)
            for make, odds in (
                (processing.suppressor, self.suppressor_odds),
                (real_filter, self.real_filter_odds),
                (processing.compressor, self.compressor_odds),
                (processing.codec, self.codec_odds),
                (real_codec, self.real_codec_odds),
            )
            if random.random() < odds
        ]
        if narrow and random.random() < 0.25:
            processes.append(processing.imaging(bandwidth, random))
        snr_db = -20 * np.log10(level(ambience))
        return Channel(taps, noise, processes, gain(random.uniform(*self.gain_db)), snr_db, bandwidth)

    def clatter(self, size: int, random: Generator) -> Signal:
        """Noise that comes and goes."""
        if self.noises and random.random() < 0.5:
            return excerpt(self.noises[random.choice(len(self.noises))], size, random)
        changes = 1 + round(size / RATE * random.uniform(2, 30))
        return hiss(size, random, bumps=30) * gain_curve(random.normal(0, random.uniform(2, 10), changes), size)

    def _ambience(self, random: Generator) -> Signal:
        noise = hiss(NOISE_SAMPLES, random, bumps=round(2 ** random.uniform(2.5, 6))) / gain(
            random.uniform(*self.hiss_snr_db)
        )
        for make, odds in ((self.clatter, self.clatter_odds), (hum, self.hum_odds)):
            if random.random() < odds:
                sound = make(NOISE_SAMPLES, random)
                noise += sound / level(sound) / gain(random.uniform(*self.clatter_snr_db))
        return noise

    def _room(self, random: Generator) -> Signal:
        """The first reflections comb the spectrum, more finely than a microphone does, and much as a voice does."""
        if self.rooms and random.random() < 0.5:
            response = self.rooms[random.choice(len(self.rooms))][:ECHO_SAMPLES].astype(np.float32)
        else:
            response = self._reverberation(random)
        direct, count = np.abs(response).argmax(), random.integers(MOST_REFLECTIONS + 1)
        response = np.pad(response, (0, REFLECTION_DELAYS[1]))
        strengths = random.uniform(0.2, 0.9, count) * random.choice([-1, 1, 1], count)
        response[direct + random.integers(*REFLECTION_DELAYS, count)] += response[direct] * strengths
        return response

    def _reverberation(self, random: Generator) -> Signal:
        decay_db = 60 * ECHO_SAMPLES / RATE / random.uniform(*self.reverberation_seconds)
        # Two colours that decay at different rates, since walls absorb some frequencies sooner.
        late, early = (
            hiss(ECHO_SAMPLES, random, steepest_db=12) * gain_curve([0, -decay_db * haste], ECHO_SAMPLES)
            for haste in (1, random.uniform(1, 4))
        )
        response = late + early
        response[0] = np.linalg.norm(response) / gain(random.uniform(*self.echo_to_direct_db))
        return response


# Every kind of harm, in any mixture. Give it recordings with `dataclasses.replace`.
ANYWHERE = Channels(
    room_odds=0.5,
    hiss_snr_db=(10, 70),
    clatter_odds=0.3,
    hum_odds=0.08,
    colour_db=12,
    high_pass_odds=0.5,
    low_pass_odds=0.35,
    electric_snr_db=(30, 110),
    suppressor_odds=0.15,
    compressor_odds=0.1,
    codec_odds=0.2,
    gain_db=(-20, 12),
)
