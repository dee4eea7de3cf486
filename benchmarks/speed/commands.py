"""Each command as a process, on small and large inputs, beside `python -c "import numpy, soundfile"`.

Times are processor times, the best of several rounds in which the commands take turns.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from itertools import islice, permutations
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.common.speech import crowd, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table
from benchmarks.common.timing import process_cost, race
from locutor.audio import RATE

BASELINE = "import numpy, soundfile"
SHORT = [
    *(
        f"{command} --runtime {runtime}"
        for command in (
            "identify 1.lct second.wav",
            "identify 1000.lct second.wav",
            "enroll 1.lct new 30s.wav",
            "enroll 1000.lct new 30s.wav",
        )
        for runtime in ("c", "numpy")
    ),
    "identify 1.lct second-48k.wav",
    "identify 1.lct second.mp3",
    "verify 1000.lct 0 second.wav",
    "rename 1.lct 0 new",
    "rename 1000.lct 0 new",
    "remove 1000.lct 0",
    "export-speaker 1000.lct 0 -o out",
    "import-speaker 1000.lct new.voice --name new --force",
    "info 1.lct",
    "info 1000.lct",
    "export 1.lct --to c -o out",
    "export 1000.lct --to c -o out",
    "export 1000.lct --to hex -o out --address 0x10000000",
    *(f"export {size}.lct --to {form} -o out" for form in ("web", "android", "tflite") for size in (1, 1000)),
    "train family -o out",
]
LONG = [
    *(
        f"{command} --runtime {runtime}"
        for command in (
            "identify 1.lct hour.wav",
            "enroll 1.lct new monologue.wav",
            "listen 1.lct hour.wav",
            "evaluate 1000.lct clean --report out",
        )
        for runtime in ("c", "numpy")
    ),
    "listen 1000.lct hour.wav",
    "identify 1.lct hour.flac",
    "identify 1.lct hour-48k-stereo.wav",
    "evaluate 1.lct clean --trials 100000-trials.txt",
]


def write_audio(folder, speech, voice):
    minute, minute_48k = speech[: 60 * RATE], soxr.resample(speech[: 60 * RATE], RATE, 48000)
    soundfile.write(folder / "second.wav", minute[:RATE], RATE)
    soundfile.write(folder / "30s.wav", voice, RATE)
    for name in ("second-48k.wav", "second.mp3"):
        soundfile.write(folder / name, minute_48k[:48000], 48000)
    for name in ("hour.wav", "hour.flac"):
        soundfile.write(folder / name, np.resize(speech, 3600 * RATE), RATE)
    # An hour of one person, at levels that differ so that it is no repeat.
    monologue = np.outer(np.linspace(0.5, 1, 120, dtype=np.float32), voice).astype(np.int16)
    soundfile.write(folder / "monologue.wav", monologue.ravel(), RATE)
    with soundfile.SoundFile(folder / "hour-48k-stereo.wav", "w", 48000, 2) as file:
        for _ in range(60):
            file.write(np.c_[minute_48k, minute_48k])


def write_trials(path, clips):
    pairs = islice(permutations(sorted(clips.rglob("*.wav")), 2), 0, 300_000, 3)
    lines = (f"{a.parent == b.parent:d} {a.relative_to(clips)} {b.relative_to(clips)}\n" for a, b in pairs)
    path.write_text("".join(lines))


def measure(command, folder, models):
    """From fresh models."""
    with tempfile.TemporaryDirectory() as scratch:
        for path in folder.iterdir():
            Path(scratch, path.name).symlink_to(path)
        for name, data in models.items():
            Path(scratch, name).write_bytes(data)
        locutor = shutil.which("locutor", path=Path(sys.executable).parent)
        words = [sys.executable, "-c", command] if command == BASELINE else [locutor, *command.split()]
        return process_cost(words, scratch)


def add_arguments(parser):
    parser.add_argument("model", nargs="?", default="robust", help="a built-in model or a file")
    parser.add_argument("--only", default="", help="text that a command must hold")


def run(args):
    home = args.speech / "home"
    model = enroll_all(args.model, read_voices(home / "enrol"))
    many = crowd(model, 1000)
    many = replace(many, speakers=(many.speakers[0], *model.speakers[1:], *many.speakers[len(model.speakers) :]))
    models = {"1.lct": crowd(model, 1).to_bytes(), "1000.lct": many.to_bytes()}
    with tempfile.TemporaryDirectory() as scratch:
        folder, best = Path(scratch), {}
        (folder / "clean").symlink_to(home / "clean")
        (folder / "family").mkdir()
        for name in model.names[:5]:
            (folder / "family" / name).symlink_to(home / "enrol" / name)
        (folder / "new.voice").write_bytes(model.speakers[0].section)
        write_trials(folder / "100000-trials.txt", home / "clean")
        speech = np.concatenate([clip for _, clip in labelled(read_voices(home / "clean"))])
        write_audio(folder, speech, np.concatenate(read_voices(home / "enrol")[model.names[-1]]))
        for commands, rounds in ([BASELINE, *SHORT], 3), (LONG, 1):
            chosen = {command: command for command in commands if command == BASELINE or args.only in command}
            best |= race(chosen, rounds, lambda command: measure(command, folder, models))
    rows = [
        [f"`{command}`", f"{seconds:.2f}", f"{seconds / best[BASELINE].seconds:.1f}", f"{megabytes:.0f}"]
        for command, (seconds, megabytes) in best.items()
    ]
    yield Table("commands", ["Command", "Seconds", "Times the import", "Peak MB"], rows)
