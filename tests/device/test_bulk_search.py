import numpy as np
import pytest

from locutor.device.codebook import euclidean_planes
from locutor.device.native import batch as native
from locutor.device.twin import batch as twin


@pytest.mark.parametrize(("size", "columns"), [(16, 1), (48, 12), (1024, 13), (64, 16), (32, 38), (1024, 64)])
@pytest.mark.parametrize("odd", [0, 1], ids=["codebook", "other planes"])
def test_many_frames_at_once_get_the_same_keys(size, columns, odd):
    random = np.random.default_rng(size)
    codewords, frames = (random.choice([-127, -126, -5, 0, 9, 127], (n, columns)).astype(np.int8) for n in (size, 1003))
    frames[:2], codewords[:2] = [[127], [-127]], [[127], [-127]]
    planes, bias = euclidean_planes(codewords)
    planes[0, 0, :, 0] += odd
    np.testing.assert_array_equal(native.search(planes, bias, frames, 1), twin.search(planes, bias, frames, 1))
