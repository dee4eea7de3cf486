"""The same speech saved in many ways, over a telephone line, and through a microphone that all share."""

import tempfile
from functools import partial

import av
import numpy as np
import soundfile
import soxr
from scipy import signal

from benchmarks.common.homes import NAMING_COLUMNS, homes_in_turn, play
from benchmarks.common.speech import changed, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table
from locutor.audio import RATE, load

SIZES = (1, 2, 5)
TELEPHONE_BAND = signal.butter(4, (300, 3400), "bandpass", fs=8000, output="sos")


def pcm(path, x, rate, subtype="PCM_16", container="WAV", change=np.asarray):
    soundfile.write(path, change(soxr.resample(x, RATE, rate)), rate, subtype, format=container)


def coded(path, x, container, codec, rate, bits):
    with av.open(path, "w", container) as file:
        track = file.add_stream(codec, rate=rate, layout="mono", bit_rate=bits)
        frame = av.AudioFrame.from_ndarray(np.float32([soxr.resample(x, RATE, rate)]), "fltp", "mono")
        frame.rate, frame.pts = rate, 0
        file.mux([*track.encode(frame), *track.encode()])


def at_peak(x, peak):
    return x * peak / np.abs(x).max()


FORMATS = {
    "16 kHz, 16 bits (the original)": partial(pcm, rate=RATE),
    "FLAC": partial(pcm, rate=RATE, container="FLAC"),
    "22.05 kHz, 32 bits": partial(pcm, rate=22050, subtype="PCM_32"),
    "44.1 kHz, one channel silent": partial(pcm, rate=44100, change=lambda x: np.c_[0 * x, x]),
    "48 kHz, opposite phases": partial(pcm, rate=48000, change=lambda x: np.c_[x, -x]),
    "192 kHz, 24 bits": partial(pcm, rate=192000, subtype="PCM_24"),
    "Float, 80 dB down": partial(pcm, rate=48000, subtype="FLOAT", change=lambda x: x / 10_000),
    "Float, 40 dB over full scale": partial(pcm, rate=48000, subtype="FLOAT", change=lambda x: at_peak(x, 100)),
    "16 bits, peak at -40 dBFS": partial(pcm, rate=RATE, change=lambda x: at_peak(x, 0.01)),
    "16 bits, peak at -50 dBFS": partial(pcm, rate=RATE, change=lambda x: at_peak(x, 0.0032)),
    "DC offset of 25%": partial(pcm, rate=RATE, change=lambda x: 0.7 * x + 0.25),
    "Clipped by 6 dB": partial(pcm, rate=RATE, change=lambda x: at_peak(x, 2).clip(-1, 1)),
    "Clipped by 14 dB": partial(pcm, rate=RATE, change=lambda x: at_peak(x, 5).clip(-1, 1)),
    "8 bits": partial(pcm, rate=RATE, subtype="PCM_U8"),
    "MP3, 64 kbit/s": partial(coded, container="mp3", codec="mp3", rate=44100, bits=64_000),
    "M4A, 64 kbit/s": partial(coded, container="ipod", codec="aac", rate=44100, bits=64_000),
    "Ogg Vorbis": partial(pcm, rate=44100, subtype="VORBIS", container="OGG"),
    "Opus in WebM, 32 kbit/s": partial(coded, container="webm", codec="libopus", rate=48000, bits=32_000),
}
LINES = {
    "16 kHz": partial(pcm, rate=RATE),
    "8 kHz": partial(pcm, rate=8000),
    "telephone": partial(
        pcm, rate=8000, subtype="ULAW", change=lambda x: signal.sosfilt(TELEPHONE_BAND, x).clip(-1, 1)
    ),
}
COLOUR = signal.firwin2(
    255, [0, 250, 500, 1000, 2000, 3500, 5500, 8000], 10 ** (np.array([-30, -6, 5, -8, 8, -4, 7, -9]) / 20), fs=RATE
)
LOW_PASS = signal.ellip(10, 0.5, 80, 6800, fs=RATE, output="sos")
SHARED = {
    "As recorded": LINES["16 kHz"],
    "Coloured by 8 dB either way": partial(pcm, rate=RATE, change=lambda x: signal.fftconvolve(x / 3, COLOUR)),
    "Nothing above 6.8 kHz": partial(pcm, rate=RATE, change=lambda x: signal.sosfilt(LOW_PASS, 0.7 * x)),
    "Clipped by 6 dB": FORMATS["Clipped by 6 dB"],
    "8 kHz": LINES["8 kHz"],
    "Telephone": LINES["telephone"],
}


def through(save, clip):
    with tempfile.NamedTemporaryFile() as file:
        save(file.name, clip / 32768)
        return load(file.name)


def play_through(save, model, clips, sizes):
    heard = [(spoke, through(save, clip)) for spoke, clip in clips]
    return play(model, heard, homes_in_turn(len(model.speakers), *sizes))


def formats(model, clips):
    original = play(model, clips, homes_in_turn(len(model.speakers), 5))
    for name, save in FORMATS.items():
        trials = play_through(save, model, clips, [5])
        yield [name, f"{100 * np.mean(trials.said == original.said):.1f}", *trials.naming(5).columns()]


def lines(model, clips):
    for name, save in LINES.items():
        yield [name, *play_through(save, model, clips, [5]).naming(5).columns()]


def shared(base, voices, clips):
    for name, save in SHARED.items():
        trials = play_through(save, enroll_all(base, changed(voices, partial(through, save))), clips, SIZES)
        yield [name, *(trials.naming(size).cell() for size in SIZES)]


def add_arguments(parser):
    parser.add_argument("model", nargs="?", default="robust", help="a built-in model or a file")


def run(args):
    voices, clips = read_voices(args.speech / "home/enrol"), labelled(read_voices(args.speech / "home/clean"))
    model = enroll_all(args.model, voices)
    yield Table("formats", ["Saved as", "Same answer", *NAMING_COLUMNS], [*formats(model, clips[::3])])
    yield Table("narrow-lines", ["Heard at", *NAMING_COLUMNS], [*lines(model, clips)])
    header = ["Enrolment and clips", "Homes of 1", "Of 2", "Of 5"]
    yield Table("shared-formats", header, [*shared(model, voices, clips)])
