"""Owners / guests named where everyone shares a channel, in random homes of 1, 2 and 5.

Locutor decides by its default. A peer gets the threshold that lets in 5% of guests on `clean` in homes of that size,
and no further channels. Those need the ffmpeg and sox commands.
"""

import subprocess

import numpy as np

from benchmarks.common.homes import random_homes
from benchmarks.common.speech import add_models, labelled, read_voices
from benchmarks.common.systems import systems
from benchmarks.common.tables import Table
from benchmarks.peers import TITLES

SIZES, CLIPS_EACH = (1, 2, 5), 8
TASKS = {
    "clean": ("home/enrol", "home/clean"),
    "days": ("days/enrol", "days/clean"),
    "children": ("children/enrol", "children/clean"),
    "kitchen": ("home/kitchen-enrol", "home/kitchen"),
}
FROM_RAW, TO_RAW = "ffmpeg -v error -f s16le -ar 16000 -i -", "-i - -ar 16000 -f s16le -"
SOX, SOX_RAW = "sox -R", "-t raw -r 16000 -e signed -b 16 -c 1 -"  # -R gives the same dither in every run.
CHANNELS = {
    "11,025 Hz": (f"{FROM_RAW} -ar 11025 -f wav -", f"ffmpeg -v error {TO_RAW}"),
    "8 kHz": (f"{FROM_RAW} -ar 8000 -f wav -", f"ffmpeg -v error {TO_RAW}"),
    "Nothing below 300 Hz": (f"{SOX} -v 0.5 {SOX_RAW} {SOX_RAW} sinc -n 255 300",),
    "MP3 at 16 kbit/s": (f"{FROM_RAW} -b:a 16k -f mp3 -", f"ffmpeg -v error -f mp3 {TO_RAW}"),
    "AMR": (f"{SOX} {SOX_RAW} -r 8000 -C 4 -t amr-nb -", f"{SOX} -t amr-nb - {SOX_RAW}"),
    "GSM": (f"{FROM_RAW} -ar 8000 -f gsm -", f"ffmpeg -v error -f gsm {TO_RAW}"),
    "afftdn": (f"{FROM_RAW} -af afftdn -f s16le -",),
}


def through(commands, voices):
    """All the clips in one stream, since starting a command costs more than a clip."""
    clips = [clip for _, clip in labelled(voices)]
    data = np.concatenate(clips).tobytes()
    for command in commands:
        data = subprocess.run(command.split(), input=data, capture_output=True, check=True).stdout
    stops = np.cumsum([*map(len, clips)])
    parts = iter(np.split(np.resize(np.frombuffer(data, np.int16), stops[-1]), stops[:-1]))
    return {name: [next(parts) for _ in own] for name, own in voices.items()}


def cases(speech, channels):
    """Yields (name, the voices that enrol, their later clips)."""
    for name, folders in TASKS.items():
        yield name, *(read_voices(speech / folder) for folder in folders)
    enrolment, clean = (read_voices(speech / folder) for folder in TASKS["clean"])
    some = {name: clips[:CLIPS_EACH] for name, clips in clean.items()}
    for name in channels:
        yield name, through(CHANNELS[name], enrolment), through(CHANNELS[name], some)


def add_arguments(parser):
    add_models(parser, "robust", "phone", "tiny", peers=TITLES)
    parser.add_argument("--channels", nargs="*", choices=CHANNELS, default=[*CHANNELS])


def run(args):
    rows, players = [], systems(args.models, args.speech)
    for case, voices, later in cases(args.speech, args.channels if {*args.models} - {*TITLES} else ()):
        homes = [home for size in SIZES for home in random_homes(len(voices), size)]
        for label, play in players.items():
            if case in TASKS or label not in TITLES.values():
                trials = play(voices, labelled(later), homes)
                rows.append([case, label, *(trials.naming(size).cell() for size in SIZES), trials.ranking()])
    yield Table("guests", ["Everyone shares", "System", "Homes of 1", "Of 2", "Of 5", "Error / EER"], rows, labels=2)
