"""Each command as a process, on small and large inputs, beside `python -c "import numpy, soundfile"`.

Times are processor times, the best of several rounds in which the commands take turns.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
import soxr
from arguments import speech_parser
from homes import enroll_all, labelled, read_voices

from locutor.audio import RATE

BASELINE = "import numpy, soundfile"
# For the baseline too: no BLAS threads to start, and cached bytecode.
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
SHORT = [
    *(
        f"{command} --runtime {runtime}"
        for command in (
            "identify 1.lct second.wav",
            "identify 1000.lct second.wav",
            "verify 1000.lct 0 second.wav",
            "enroll 1.lct new 30s.wav",
            "enroll 1000.lct new 30s.wav",
        )
        for runtime in ("c", "numpy")
    ),
    "identify 1.lct second-48k.wav",
    "identify 1.lct second.mp3",
    "remove 1000.lct 0",
    "info 1.lct",
    "info 1000.lct",
    "export 1.lct --to c -o out",
    "export 1000.lct --to c -o out",
    "export 1000.lct --to hex -o out --address 0x10000000",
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
    "identify 1.lct hour-48k-stereo.wav",
]
# A child's peak memory starts from its parent's, so a small process does the measuring.
METER = """
import os, sys
silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silent), 0)
print(os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
"""


def write_audio(folder, speech):
    minute, minute_48k = speech[: 60 * RATE], soxr.resample(speech[: 60 * RATE], RATE, 48000)
    soundfile.write(folder / "second.wav", minute[:RATE], RATE)
    soundfile.write(folder / "30s.wav", minute[: 30 * RATE], RATE)
    for name in ("second-48k.wav", "second.mp3"):
        soundfile.write(folder / name, minute_48k[:48000], 48000)
    soundfile.write(folder / "hour.wav", np.resize(speech, 3600 * RATE), RATE)
    # An hour of one person, at levels that differ so that it is no repeat.
    monologue = np.outer(np.linspace(0.5, 1, 120, dtype=np.float32), minute[: 30 * RATE]).astype(np.int16)
    soundfile.write(folder / "monologue.wav", monologue.ravel(), RATE)
    with soundfile.SoundFile(folder / "hour-48k-stereo.wav", "w", 48000, 2) as file:
        for _ in range(60):
            file.write(np.c_[minute_48k, minute_48k])


def measure(command, folder, models):
    """Seconds and peak megabytes, from fresh models."""
    with tempfile.TemporaryDirectory() as scratch:
        for path in folder.iterdir():
            Path(scratch, path.name).symlink_to(path)
        for name, data in models.items():
            Path(scratch, name).write_bytes(data)
        locutor = shutil.which("locutor", path=Path(sys.executable).parent)
        words = [sys.executable, "-c", command] if command == BASELINE else [locutor, *command.split()]
        used = subprocess.check_output([sys.executable, "-Sc", METER, *words], cwd=scratch, env=ENVIRONMENT)
    code, seconds, megabytes = map(float, used.split())
    if code not in (0, 3):
        raise SystemExit(f"{command} exited with {code:g}")
    return seconds, megabytes


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("base", nargs="?", default="robust")
    parser.add_argument("--only", default="", help="text that a command must hold")
    args = parser.parse_args()
    home = args.speech.resolve() / "home"
    model = enroll_all(args.base, read_voices(home / "enrol"))
    crowd = [replace(model.speakers[n % len(model.speakers)], name=str(n)) for n in range(1000)]
    crowd[1 : len(model.speakers)] = model.speakers[1:]
    models = {f"{size}.lct": replace(model, speakers=tuple(crowd[:size])).to_bytes() for size in (1, 1000)}

    runs = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "clean").symlink_to(home / "clean")
        write_audio(folder, np.concatenate([clip for _, clip in labelled(read_voices(home / "clean"))]))
        for command in 5 * [BASELINE, *SHORT] + LONG:
            if command == BASELINE or args.only in command:
                runs.setdefault(command, []).append(measure(command, folder, models))

    print("| Command | Seconds | Times the import | Peak MB |\n|---|---|---|---|")
    for command, measured in runs.items():
        seconds, megabytes = min(measured)
        print(f"| `{command}` | {seconds:.2f} | {seconds / min(runs[BASELINE])[0]:.1f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
