"""A published speaker encoder in an ONNX file, behind its publisher's front end. Only this needs the `large` extra."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import kaldi_native_fbank
import numpy as np
import onnxruntime

from locutor.device.arrays import Float32Array, Samples
from locutor.device.constants import SAMPLE_RATE
from locutor.device.errors import ModelError


@dataclass(frozen=True)
class Family:
    """How a publisher's front end differs from Kaldi's filterbank."""

    full_scale: int = 1
    frame_opts: Mapping[str, object] = field(default_factory=dict)
    mel_opts: Mapping[str, object] = field(default_factory=dict)


FAMILIES = {
    "wespeaker": Family(32768, {"window_type": "hamming"}),
    "3d-speaker": Family(),
    "nemo": Family(1, {"window_type": "hanning", "remove_dc_offset": False}, {"low_freq": 0, "is_librosa": True}),
}
# The publishers' own files have no metadata, so their tensors' names tell.
TENSORS = {"feats, embs": "wespeaker", "feature, embedding": "3d-speaker"}


class OnnxEncoder:
    """Several threads may embed at once. Each call takes one core."""

    def __init__(self, path: Path) -> None:
        self._path, options = path, onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors have no narrower base.
            raise self._refusal(f"ONNX Runtime cannot load it: {error}") from None
        self._inputs = [tensor.name for tensor in self._session.get_inputs()]
        outputs = [tensor.name for tensor in self._session.get_outputs()]
        metadata, tensors = self._session.get_modelmeta().custom_metadata_map, ", ".join(self._inputs + outputs)
        self.family = metadata.get("framework") or TENSORS.get(tensors, "")
        if self.family not in FAMILIES:
            kind = f"is of the framework {self.family}" if self.family else f"has the tensors {tensors}"
            raise self._refusal(f"it {kind}, and Locutor knows only the front ends of {', '.join(FAMILIES)}")
        self._front_end, self._output = FAMILIES[self.family], outputs[-1]
        self._options = self._filterbank(metadata)

    def __call__(self, pcm: Samples) -> Float32Array:
        """Needs at least 0.2 s."""
        features = self.features(pcm)[None]
        inputs = [features.swapaxes(1, 2), np.array([features.shape[1]])] if self.family == "nemo" else [features]
        try:
            (embedding,) = self._session.run([self._output], dict(zip(self._inputs, inputs, strict=True)))
        except Exception as error:
            raise self._refusal(f"it does not run as an encoder of {self.family}: {error}") from None
        if not np.isfinite(embedding).all():
            raise self._refusal("it gives values that are not finite")
        return np.asarray(embedding, np.float32).ravel()

    def features(self, pcm: Samples) -> Float32Array:
        """(frames, bands)"""
        bank = kaldi_native_fbank.OnlineFbank(self._options)
        bank.accept_waveform(SAMPLE_RATE, (pcm * (self._front_end.full_scale / 32768)).tolist())
        powers = np.array([*map(bank.get_frame, range(bank.num_frames_ready))], np.float32)
        levels = np.log(powers + 2**-24 if self.family == "nemo" else np.maximum(powers, 2**-23))
        levels -= levels.mean(0)
        return np.asarray(levels / (levels.std(0, ddof=1) + 1e-5) if self.family == "nemo" else levels)

    def _filterbank(self, metadata: Mapping[str, str]) -> kaldi_native_fbank.FbankOptions:
        family, options = self._front_end, kaldi_native_fbank.FbankOptions()
        known = {
            "sample_rate": (str(SAMPLE_RATE),),
            "feature_normalize_type": ("per_feature" if self.family == "nemo" else "global-mean",),
            "window_type": ("hann",),
            "window_size_ms": ("20", "25"),
            "window_stride_ms": ("10",),
            "feat_dim": ("64", "80"),
        }
        for key, values in known.items():
            if metadata.get(key, values[0]) not in values:
                raise self._refusal(f"its {key} is {metadata[key]!r}, and Locutor takes {' or '.join(values)}")
        frames = {"dither": 0, "frame_length_ms": int(metadata.get("window_size_ms", 25)), **family.frame_opts}
        bands = {"num_bins": int(metadata.get("feat_dim", 80)), **family.mel_opts}
        for part, settings in ((options.frame_opts, frames), (options.mel_opts, bands)):
            for name, value in settings.items():
                setattr(part, name, value)
        options.use_log_fbank = False
        return options

    def _refusal(self, cause: str) -> ModelError:
        return ModelError(f"{self._path}: {' '.join(cause.split())}")
