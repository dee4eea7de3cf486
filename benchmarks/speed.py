"""Identification through the Python API beside librosa's MFCC alone and Resemblyzer, on one core.

The rivals take turns, and each keeps its best processor time, so that other load falls on all alike.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
from arguments import speech_parser
from homes import enroll_all, labelled, read_voices
from threadpoolctl import threadpool_limits
from timing import race

from locutor.device import Recognizer


def crowd(model, size):
    speakers = [replace(model.speakers[n % len(model.speakers)], name=str(n)) for n in range(size)]
    return replace(model, speakers=tuple(speakers))


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("models", nargs="*", default=["robust", "tiny"], help="built-in models or files")
    args = parser.parse_args()
    voices = read_voices(args.speech / "home" / "enrol")
    speech = np.concatenate([clip for _, clip in labelled(read_voices(args.speech / "home" / "clean"))])
    encoder = peers.Resemblyzer()
    embeddings = np.array([encoder.enroll(clips[:1]) for clips in voices.values()])
    models = {Path(base).stem: enroll_all(base, voices) for base in args.models}

    print("| Audio | Speakers | Recogniser | Times real time | Times librosa's MFCC | Times Resemblyzer |")
    print("|---|---|---|---|---|---|")
    for seconds, speakers in [(1, 1), (3, 10), (3.55, 10), (3, 1000), (600, 10)]:
        length = round(seconds * 16000)
        clips = [speech[n * length :][:length] for n in range(1 if seconds > 60 else 20)]
        rivals = {"librosa": (peers.to_floats, peers.librosa_mfcc)}
        if seconds < 60:
            enrolled = np.resize(embeddings, (speakers, embeddings.shape[1]))
            rivals["resemblyzer"] = (np.asarray, lambda clip, enrolled=enrolled: encoder.scores(enrolled, clip))
        for name, model in models.items():
            for runtime in ("c", "numpy"):
                rivals[f"{name}, {runtime}"] = (np.asarray, Recognizer(crowd(model, speakers), runtime).identify)
        with threadpool_limits(1):
            speeds = race(rivals, clips, rounds=5)
        mfcc, network = speeds.pop("librosa"), speeds.pop("resemblyzer", None)
        for name, speed in speeds.items():
            against_network = f"{speed / network:.3g}" if network else ""
            print(f"| {seconds} s | {speakers} | {name} | {speed:,.0f} | {speed / mfcc:.2f} | {against_network} |")


if __name__ == "__main__":
    main()
