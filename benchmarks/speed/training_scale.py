"""Time and peak memory of `locutor train` on a family, on a corpus, and on ten times that corpus.

The large corpora are links to the same files, under new names.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.common.tables import Table
from benchmarks.common.timing import process_cost


def linked(folder, speakers, names, recordings):
    for speaker in speakers:
        for name in range(names):
            (own := folder / f"{speaker.name}-{name}").mkdir(parents=True)
            for recording in range(recordings):
                (own / str(recording)).symlink_to(speaker.resolve())
    return folder


def add_arguments(parser):
    parser.add_argument("--effort", default="normal")


def run(args):
    speakers = sorted(path for path in (args.speech / "base").iterdir() if path.is_dir())
    options = "--noise", args.speech / "noise", "--rooms", args.speech / "rooms", "--effort", args.effort
    corpora = {
        "Five speakers": (speakers[-5:], 1, 1),
        "The corpus": (speakers, 1, 1),
        "Ten times the audio: five times the speakers, twice as long": (speakers, 5, 2),
    }
    rows = []
    for name, shape in corpora.items():
        with tempfile.TemporaryDirectory() as work:
            command = ["train", linked(Path(work, "data"), *shape), "-o", Path(work, "model.lct"), *options]
            cost = process_cost([sys.executable, "-m", "locutor.cli", *command])
        rows.append([name, f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}"])
    yield Table("training-scale", ["Corpus", "Processor seconds", "Peak MB"], rows)
