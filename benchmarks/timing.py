"""Rivals take turns, and each keeps its best processor time, so that other load falls on all alike."""

import time

import numpy as np


def race(rivals, clips, rounds):
    """Each rival's speed as a multiple of real time. A rival is how it wants a clip, and what it does with it."""
    inputs = {name: [prepare(clip) for clip in clips] for name, (prepare, _) in rivals.items()}
    best = dict.fromkeys(rivals, np.inf)
    for _ in range(rounds):
        for name, (_, work) in rivals.items():
            start = time.process_time()
            for clip in inputs[name]:
                work(clip)
            best[name] = min(best[name], time.process_time() - start)
    return {name: sum(map(len, clips)) / 16000 / seconds for name, seconds in best.items()}
