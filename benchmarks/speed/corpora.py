"""Processor time and memory of reading a list, as it grows."""

import tempfile
import tracemalloc
from pathlib import Path

from benchmarks.common.tables import Table
from benchmarks.common.timing import race
from locutor.audio import find_clips
from locutor.audio.trial_list import read_trial_list

SIZES = (10_000, 100_000, 300_000)
CLIPS_EACH = 20


def common_voice(folder, size):
    rows = [f'{n // CLIPS_EACH:0128x}\tclip_{n}.mp3\t"A sentence of a usual length.\t2\t0\n' for n in range(size)]
    (folder / "validated.tsv").write_text("client_id\tpath\tsentence\tup_votes\tdown_votes\n" + "".join(rows))
    return "clips/clip_0.mp3", lambda: find_clips(folder)


def kaldi(folder, size):
    (folder / "wav.scp").write_text("".join(f"u{n} wav/{n // CLIPS_EACH}/{n}.wav\n" for n in range(size)))
    (folder / "utt2spk").write_text("".join(f"u{n} {n // CLIPS_EACH}\n" for n in range(size)))
    return "wav/0/0.wav", lambda: find_clips(folder)


def trials(folder, size):
    names = [f"id{n // CLIPS_EACH}/video/{n}.wav" for n in range(size)]
    lines = [f"{n % CLIPS_EACH > 0:d} {names[n]} {names[n - 1]}\n" for n in range(size)]
    (folder / "trials.txt").write_text("".join(lines))
    return names[0], lambda: read_trial_list(folder / "trials.txt")


def measure(write, size):
    """Microseconds and peak bytes for each row."""
    with tempfile.TemporaryDirectory() as scratch:
        first, read = write(Path(scratch), size)
        Path(scratch, first).parent.mkdir(parents=True)
        Path(scratch, first).touch()
        seconds = race({"read": read}, rounds=2)["read"]
        tracemalloc.start()
        read()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return 1e6 * seconds / size, peak / size


def run(args):
    rows = []
    for name, write in {"Common Voice": common_voice, "Kaldi": kaldi, "Trial list": trials}.items():
        costs = (measure(write, size) for size in SIZES)
        rows.append([name, *(f"{micros:.0f} µs, {peak / 1000:.1f} KB" for micros, peak in costs)])
    yield Table("corpora", ["For each row, of", *(f"{size:,}" for size in SIZES)], rows)
