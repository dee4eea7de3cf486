"""The recognisers that Locutor is measured beside. `make peers` installs what they need."""

import warnings

import librosa
import numpy as np
import torch
from sklearn.mixture import GaussianMixture

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # It imports deprecated parts of SciPy.
    import resemblyzer


def to_floats(samples):
    return samples.astype(np.float32) / 32768


def librosa_mfcc(floats, cepstra=13, bands=24):
    return librosa.feature.mfcc(
        y=floats, sr=16000, n_mfcc=cepstra, n_fft=512, win_length=400, hop_length=160, n_mels=bands
    )


class Resemblyzer:
    """As its own demos use it: trim, embed, and take the cosine."""

    def __init__(self):
        torch.set_num_threads(1)
        self._encoder = resemblyzer.VoiceEncoder("cpu", verbose=False)

    def enroll(self, clips):
        return self._encoder.embed_speaker([resemblyzer.preprocess_wav(to_floats(clip)) for clip in clips])

    def scores(self, speakers, clip):
        return speakers @ self._encoder.embed_utterance(resemblyzer.preprocess_wav(to_floats(clip)))


class GmmUbm:
    """256 diagonal Gaussians, means adapted by MAP, and the likelihood ratio over each frame's five best."""

    def __init__(self, clips):
        frames = np.concatenate([self._features(clip)[::8] for clip in clips])
        self._ubm = GaussianMixture(256, covariance_type="diag", max_iter=25, tol=0.01, random_state=0).fit(frames)

    @staticmethod
    def _features(clip):
        floats = to_floats(clip)
        cepstra = librosa_mfcc(librosa.effects.preemphasis(floats), cepstra=30, bands=64)
        features = np.vstack([cepstra, librosa.feature.delta(cepstra[:18], width=5)]).T
        loudness = librosa.feature.rms(y=floats, frame_length=400, hop_length=160)[0]
        speech = features[loudness >= np.percentile(loudness, 98) / 100]
        return speech - speech.mean(0)

    def enroll(self, clips):
        frames = np.concatenate([self._features(clip) for clip in clips])
        shares = self._ubm.predict_proba(frames)
        return (shares.T @ frames + 16 * self._ubm.means_) / (shares.sum(0)[:, None] + 16)

    def scores(self, speakers, clip):
        frames, ubm = self._features(clip), self._ubm
        shares = ubm.predict_proba(frames)
        best = np.argpartition(-shares, 5)[:, :5]
        shifts = speakers - ubm.means_
        slopes = (shifts * ubm.precisions_).astype(np.float32)
        residuals = (frames[:, None] - ubm.means_[best]).astype(np.float32)
        gains = np.einsum("stkd,tkd->stk", slopes[:, best], residuals) - (slopes * shifts).sum(2)[:, best] / 2
        return np.log((np.take_along_axis(shares, best, 1) * np.exp(gains.astype(float))).sum(2)).mean(1)
