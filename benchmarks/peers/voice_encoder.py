"""Resemblyzer's speaker encoder."""

import warnings

import torch

from benchmarks.peers import to_floats

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # It imports deprecated parts of SciPy.
    import resemblyzer


class Resemblyzer:
    """As its own demos use it: trim, embed, and take the cosine."""

    def __init__(self):
        torch.set_num_threads(1)
        self._encoder = resemblyzer.VoiceEncoder("cpu", verbose=False)

    def enroll(self, clips):
        return self._encoder.embed_speaker([resemblyzer.preprocess_wav(to_floats(clip)) for clip in clips])

    def scores(self, speakers, clip):
        return speakers @ self._encoder.embed_utterance(resemblyzer.preprocess_wav(to_floats(clip)))
