import os
import subprocess
import sys

import numpy as np
import pytest

from locutor.device.codebook import euclidean_planes
from locutor.device.native import batch as native
from locutor.device.twin import batch as twin


def assert_same_keys(planes, bias, frames):
    expected = twin.search(planes, bias, frames, 1)
    for rank, name in enumerate(native.kernel_sets()):
        np.testing.assert_array_equal(native.search(planes, bias, frames, 1, rank), expected, name)


@pytest.mark.parametrize(("size", "columns"), [(16, 1), (48, 12), (1024, 13), (64, 16), (32, 38), (1024, 64)])
@pytest.mark.parametrize("odd", [0, 1], ids=["codebook", "other planes"])
def test_many_frames_at_once_get_the_same_keys(size, columns, odd):
    random = np.random.default_rng(size)
    codewords, frames = (random.choice([-127, -126, -5, 0, 9, 127], (n, columns)).astype(np.int8) for n in (size, 1003))
    frames[:2], codewords[:2] = [[127], [-127]], [[127], [-127]]
    planes, bias = euclidean_planes(codewords)
    planes[0, 0, :, 0] += odd
    assert_same_keys(planes, bias, frames)


@pytest.mark.parametrize(("size", "columns"), [(128, 1), (144, 3), (1024, 13), (176, 16), (128, 17), (256, 64)])
@pytest.mark.parametrize("deviation", [1, 16, 32, 50])
def test_ties_and_distances_beyond_16_bits_get_the_same_keys(size, columns, deviation):
    random = np.random.default_rng(size)
    codewords, frames = (random.normal(0, deviation, (n, columns)).clip(-127, 127).astype(np.int8) for n in (size, 999))
    frames[:size:2] = codewords[:999:2]
    planes, bias = euclidean_planes(codewords)
    assert_same_keys(planes, bias, frames)
    assert_same_keys(planes, bias + random.integers(0, 9, size, np.int32), frames)


def locutor_info(kernels):
    command = [sys.executable, "-m", "locutor.cli", "info", "tiny"]
    return subprocess.run(command, env=os.environ | {"LOCUTOR_KERNELS": kernels}, capture_output=True, text=True)


@pytest.mark.parametrize("kernels", native.kernel_sets())
def test_the_environment_chooses_the_kernels(kernels):
    assert f"with the {kernels} kernels" in locutor_info(kernels).stdout


def test_kernels_that_this_processor_lacks_are_refused_by_name():
    done = locutor_info("mmx")
    assert done.returncode == 1
    assert "LOCUTOR_KERNELS is 'mmx', but this processor runs only" in done.stderr
