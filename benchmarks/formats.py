"""The same speech saved in many ways, over a telephone line, and through a microphone that all share."""

import tempfile
from dataclasses import replace
from functools import partial

import av
import numpy as np
import soundfile
import soxr
from arguments import speech_parser
from homes import Decisions, default_decisions, enroll_all, homes_of, labelled, read_voices
from scipy import signal

from locutor.audio import RATE, load
from locutor.device import Recognizer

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


def answers(model, clips):
    homes = [Recognizer(replace(model, speakers=members)) for members in homes_of(5, model.speakers)]
    return [(spoke, home.speakers, home.identify(clip).speaker) for home in homes for spoke, clip in clips]


def cells(given):
    return " | ".join(f"{value:.1f}" for value in vars(Decisions.count(given)).values())


def show_formats(model, clips):
    print("| Saved as | Same answer | Owners named | Misnamed | Guests named |\n|---|---|---|---|---|")
    original = answers(model, clips)
    for name, save in FORMATS.items():
        given = answers(model, [(spoke, through(save, clip)) for spoke, clip in clips])
        same = np.mean([before == after for before, after in zip(original, given, strict=True)])
        print(f"| {name} | {100 * same:.1f} | {cells(given)} |", flush=True)


def show_lines(model, clips):
    print("| Heard at | Owners named | Misnamed | Guests named |\n|---|---|---|---|")
    for name, save in LINES.items():
        given = answers(model, [(spoke, through(save, clip)) for spoke, clip in clips])
        print(f"| {name} | {cells(given)} |", flush=True)


def show_shared(base, voices, clips):
    print("| Enrolment and clips | Homes of 1 | Of 2 | Of 5 |\n|---|---|---|---|")
    for name, save in SHARED.items():
        model = enroll_all(base, {who: [through(save, clip) for clip in own] for who, own in voices.items()})
        heard = [(spoke, through(save, clip)) for spoke, clip in clips]
        named = [default_decisions(model, size, heard) for size in (1, 2, 5)]
        print(f"| {name} |", *(f"{each.owners:.0f} / {each.guests:.1f} |" for each in named), flush=True)


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("base", nargs="?", default="robust")
    args = parser.parse_args()
    voices, clips = read_voices(args.speech / "home/enrol"), labelled(read_voices(args.speech / "home/clean"))
    model = enroll_all(args.base, voices)
    show_formats(model, clips[::3])
    print()
    show_lines(model, clips)
    print()
    show_shared(args.base, voices, clips)


if __name__ == "__main__":
    main()
