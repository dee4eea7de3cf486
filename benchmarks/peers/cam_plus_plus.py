"""CAM++ of 3D-Speaker, from the copy of its network and weights in the `senko` package. It is only measured against.

`python -m benchmarks.peers.cam_plus_plus FILE.onnx` writes it as sherpa-onnx would, to measure a large model with.
"""

import runpy
import sys
import warnings
from importlib.metadata import distribution

import kaldi_native_fbank
import numpy as np
import onnx
import torch

from benchmarks.peers import to_floats

WEIGHTS = "senko/models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"
METADATA = {"framework": "3d-speaker", "language": "English", "sample_rate": "16000", "output_dim": "192"}
METADATA |= {"normalize_samples": "1", "feature_normalize_type": "global-mean"}


class CamPlusPlus:
    def __init__(self):
        torch.set_num_threads(1)
        locate = distribution("senko").locate_file  # Importing it would need all its other dependencies.
        self.network = runpy.run_path(locate("senko/camplusplus.py"))["CAMPPlus"](embedding_size=192).eval()
        self.network.load_state_dict(torch.load(locate(WEIGHTS), map_location="cpu"))

    @staticmethod
    def bands(clip):
        """(1, frames, 80) Kaldi filterbanks, less their mean."""
        options = kaldi_native_fbank.FbankOptions()
        options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
        bank = kaldi_native_fbank.OnlineFbank(options)
        bank.accept_waveform(16000, to_floats(clip))
        bank.input_finished()
        frames = np.array([bank.get_frame(index) for index in range(bank.num_frames_ready)], np.float32)
        return (frames - frames.mean(0))[None]

    def write_onnx(self, path):
        names = {"input_names": ["x"], "output_names": ["embedding"], "dynamic_axes": {"x": {0: "N", 1: "T"}}}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # That tracing takes one branch.
            torch.onnx.export(self.network, torch.zeros(1, 300, 80), path, dynamo=False, opset_version=14, **names)
        onnx.helper.set_model_props(model := onnx.load(path), METADATA)
        onnx.save(model, path)

    def enroll(self, clips):
        mean = np.mean([self._embed(clip) for clip in clips], 0)
        return mean / np.linalg.norm(mean)

    def scores(self, speakers, clip):
        return speakers @ self._embed(clip)

    def _embed(self, clip):
        with torch.no_grad():
            embedding = self.network(torch.tensor(self.bands(clip)))[0].numpy()
        return embedding / np.linalg.norm(embedding)


if __name__ == "__main__":
    CamPlusPlus().write_onnx(sys.argv[1])
