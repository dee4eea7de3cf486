"""The exported TFLite graph beside the C runtime: agreement in homes of five, size, and speed on one core."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from arguments import speech_parser
from homes import enroll_all, homes_of, labelled, read_voices

from locutor.device import Recognizer
from locutor.export.tflite.runner import TfliteRecognizer
from locutor.export.tflite.signature import to_tflite


def timed(recognizer, clips):
    start = time.process_time()
    results = [recognizer.identify(clip) for clip in clips]
    return results, 1000 * (time.process_time() - start) / len(clips)


def compare(model, clips, path):
    same, gaps, times = [], [], []
    for members in homes_of(5, model.speakers):
        home = replace(model, speakers=members)
        path.write_bytes(to_tflite(home))
        (graph, graph_ms), (c, c_ms) = (timed(TfliteRecognizer(path), clips), timed(Recognizer(home, "c"), clips))
        times.append((graph_ms, c_ms))
        for ours, theirs in zip(graph, c, strict=True):
            same.append((ours.status, ours.speaker) == (theirs.status, theirs.speaker))
            gaps += [abs(ours.scores[name] - theirs.scores[name]) for name in ours.scores.keys() & theirs.scores]
    graph_ms, c_ms = np.min(times, 0)
    return [
        f"{100 * np.mean(same):.1f}%",
        "{:.2f} / {:.2f}".format(*np.percentile(gaps, [50, 99])),
        f"{path.stat().st_size / 1024:.0f} KB ({len(home.to_bytes()) / 1024:.0f})",
        f"{graph_ms:.2f} ms ({c_ms:.2f})",
    ]


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("models", nargs="*", default=["robust", "tiny"], help="built-in models or files")
    args = parser.parse_args()
    voices = read_voices(args.speech / "home" / "enrol")
    clips = [clip for _, clip in labelled(read_voices(args.speech / "home" / "clean"))]
    print("| Model | Same decision | Score gap in bits, median / 99th percentile | Size (.lct) | A clip (C) |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for base in args.models:
            row = compare(enroll_all(base, voices), clips, Path(folder, "home.tflite"))
            print(f"| {Path(base).stem} |", " | ".join(row), "|")


if __name__ == "__main__":
    main()
