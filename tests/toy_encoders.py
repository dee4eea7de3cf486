"""Random networks in the layouts of published speaker encoders, and a large model on one."""

from dataclasses import replace

import numpy as np
import onnx
from toy_models import load_voices

from locutor.device import Model
from locutor.device.embedding import encoder_of
from locutor.trainer.large.measuring import with_encoder

DIMENSIONS = 64
_SHERPA = {"sample_rate": "16000", "output_dim": str(DIMENSIONS), "language": "English"}
_NEMO = {"window_size_ms": "25", "window_stride_ms": "10", "window_type": "hann", "feat_dim": "80"}
# The input, the output and the metadata.
LAYOUTS = {
    "wespeaker": ("feats", "embs", {}),
    "3d-speaker": ("feature", "embedding", {}),
    "sherpa's wespeaker": ("feats", "embs", _SHERPA | {"framework": "wespeaker", "normalize_samples": "0"}),
    "sherpa's 3d-speaker": (
        "x",
        "embedding",
        _SHERPA | {"framework": "3d-speaker", "normalize_samples": "1", "feature_normalize_type": "global-mean"},
    ),
    "sherpa's nemo": (
        "audio_signal",
        "embs",
        _SHERPA | _NEMO | {"framework": "nemo", "feature_normalize_type": "per_feature"},
    ),
}


def write_encoder(path, features="feats", output="embs", metadata=None, seed=0, dimensions=DIMENSIONS, bands=80):
    """The mean over time of one rectified layer."""
    inputs, outputs, first = f"float[N, T, {bands}] {features}", "", f"frames = Identity({features})"
    if features == "audio_signal":
        inputs, outputs = f"float[N, {bands}, T] {features}, int64[N] length", "float[N] logits, "
        first = f"frames = Transpose<perm = [0, 2, 1]>({features}) logits = Cast<to = 1>(length)"
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 14]>
        toy ({inputs}) => ({outputs}float[N, {dimensions}] {output}) {{
            {first}
            sums = MatMul(frames, weights)
            units = Relu(sums)
            {output} = ReduceMean<axes = [1], keepdims = 0>(units)
        }}""")
    weights = np.random.default_rng(seed).normal(size=(bands, dimensions)).astype(np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights - weights.mean(0), "weights"))
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def large_model(path):
    """Under `phone`'s own rule, with enough weight that each embedding shows in the scores."""
    model = with_encoder(Model.built_in("phone"), write_encoder(path))
    embeddings = np.array([encoder_of(model)(clips[0]) for clips in load_voices("test").values()])
    centre = np.rint(2**14 * np.mean(embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True), 0))
    return replace(model, large=replace(model.large, centre=centre, weight=400))
