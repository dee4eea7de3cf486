"""Time and peak memory of `locutor train` on a family, on a corpus, and on ten times that corpus.

Further arguments go to `train`. The large corpora are links to the same files, under new names.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def linked(folder, speakers, names, recordings):
    for speaker in speakers:
        for name in range(names):
            (own := folder / f"{speaker.name}-{name}").mkdir(parents=True)
            for recording in range(recordings):
                (own / str(recording)).symlink_to(speaker.resolve())
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    args, options = parser.parse_known_args()
    speakers = sorted(path for path in args.data.iterdir() if path.is_dir())
    corpora = {
        "Five speakers": (speakers[-5:], 1, 1),
        "The corpus": (speakers, 1, 1),
        "Ten times the audio: five times the speakers, twice as long": (speakers, 5, 2),
    }
    print("| Corpus | Processor seconds | Elapsed seconds | Peak MB |\n|---|---|---|---|")
    for name, shape in corpora.items():
        with tempfile.TemporaryDirectory() as work:
            command = ["train", linked(Path(work, "data"), *shape), "-o", Path(work, "model.lct"), *options]
            start = time.monotonic()
            child = subprocess.Popen([sys.executable, "-m", "locutor.cli", *command], stdout=sys.stderr)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                sys.exit(f"{name}: training failed")
        seconds = usage.ru_utime + usage.ru_stime
        print(f"| {name} | {seconds:.0f} | {time.monotonic() - start:.0f} | {usage.ru_maxrss / 1024:.0f} |", flush=True)


if __name__ == "__main__":
    main()
