"""The recognisers that Locutor is measured beside. `make peers` installs what they need.

Each has `enroll(clips)`, which gives a speaker, and `scores(speakers, clip)`. None has a threshold of its own.
"""

from functools import cache

import numpy as np

TITLES = {"resemblyzer": "Resemblyzer", "gmm-ubm": "GMM-UBM", "cam++": "CAM++"}


@cache
def make_peer(name, speech):
    """Only this one is imported."""
    if name == "resemblyzer":
        from benchmarks.peers.voice_encoder import Resemblyzer

        return Resemblyzer()
    if name == "cam++":
        from benchmarks.peers.cam_plus_plus import CamPlusPlus

        return CamPlusPlus()
    from benchmarks.peers.gmm_ubm import GmmUbm

    return GmmUbm(speech / "base")


def to_floats(samples):
    return samples.astype(np.float32) / 32768
