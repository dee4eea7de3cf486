"""The layouts in which encoders are published, and files that will not do."""

import numpy as np
import pytest
from toy_encoders import DIMENSIONS, LAYOUTS, write_encoder

from locutor.device import Model, ModelError
from locutor.device.onnx_encoder import OnnxEncoder
from locutor.trainer.large.measuring import with_encoder

_TIME = np.arange(8000)
CHIRP = np.rint(3000 * np.sin(_TIME**2 / 5200) + _TIME * 7919 % 201 - 100).astype(np.int16)
# Every 16th band of its frame 20. The first two are from torchaudio's Kaldi filterbank, called as each publisher
# calls it, and the third from PyTorch's STFT with NeMo's settings.
PUBLISHERS = {
    "wespeaker": [-0.58, -1.0, -1.32, 0.23, -0.56],
    "3d-speaker": [-1.18, -0.97, -1.17, -0.97, -1.26],
    "nemo": [-0.18, -0.3, -0.31, -0.29, -0.34],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gets_its_publishers_front_end(layout, tmp_path):
    encoder = OnnxEncoder(write_encoder(tmp_path / "toy.onnx", *LAYOUTS[layout]))
    assert encoder.features(CHIRP)[20, ::16] == pytest.approx(PUBLISHERS[layout.split()[-1]], abs=0.01)
    assert encoder(CHIRP).shape == (DIMENSIONS,)


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        ({"metadata": {"framework": "speechbrain"}}, "is of the framework speechbrain"),
        ({"features": "audio", "output": "vector"}, "has the tensors audio, vector"),
        ({"metadata": {"sample_rate": "8000"}}, "its sample_rate is '8000'"),
        ({"metadata": {"feature_normalize_type": "per_feature"}}, "its feature_normalize_type is 'per_feature'"),
        ({"bands": 40}, "does not run as an encoder of wespeaker"),
        ({"dimensions": 5994}, "gives 5994 values"),
    ],
)
def test_an_unknown_kind_is_refused_by_name(design, cause, tmp_path):
    with pytest.raises(ModelError, match=f"toy.onnx: .*{cause}") as refusal:
        with_encoder(Model.built_in("phone"), write_encoder(tmp_path / "toy.onnx", **design))
    assert "\n" not in str(refusal.value)


def test_a_file_that_is_no_network_is_refused(tmp_path):
    with pytest.raises(ModelError, match="No such file"):
        with_encoder(Model.built_in("phone"), tmp_path / "page.onnx")
    (tmp_path / "page.onnx").write_text("<html>Sign in</html>")
    with pytest.raises(ModelError, match="ONNX Runtime cannot load it"):
        with_encoder(Model.built_in("phone"), tmp_path / "page.onnx")
