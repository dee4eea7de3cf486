"""A Gaussian mixture with a universal background model: the classic recogniser of Locutor's size."""

import librosa
import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.peers import to_floats
from benchmarks.peers.mfcc import librosa_mfcc
from locutor.audio import find_clips, load


class GmmUbm:
    """256 diagonal Gaussians, means adapted by MAP, and the likelihood ratio over each frame's five best."""

    def __init__(self, corpus):
        frames = np.concatenate([self._features(load(clip.path))[::8] for clip in find_clips(corpus)])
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
