import numpy as np
import pytest

from locutor.trainer import ga_lvq, lvq
from locutor.trainer.codebook import distortion, lbg, lloyd, to_int8, unused
from locutor.trainer.ga_lvq import CodebookPlan, design_codebook
from locutor.trainer.run import Run

PLAN = CodebookPlan(population=8, epochs=2, rounds=2, generations=3)


def clusters(count=16, features=5, spread=3):
    random = np.random.default_rng(0)
    centres = random.integers(-100, 100, (count, features))
    frames = centres.repeat(200, axis=0) + random.normal(0, spread, (200 * count, features))
    return centres.astype(np.int8), to_int8(frames)


@pytest.mark.parametrize(("size", "features"), [(16, 2), (48, 14), (128, 64), (1024, 12)])
def test_lvq_gives_the_same_bits_in_c_and_numpy(size, features):
    random = np.random.default_rng(size)
    frames = random.choice([-127, -126, -3, 0, 40, 127], (1500, features)).astype(np.int8)
    frames[:2] = [[127], [-127]]
    start = np.resize(frames[:40], (size, features)).astype(np.int32) << 16
    in_c, in_numpy = start.copy(), start.copy()
    lvq.pass_in_c(in_c, frames, 3277)
    lvq.pass_in_numpy(in_numpy, frames, 3277)
    np.testing.assert_array_equal(in_c, in_numpy)
    assert not np.array_equal(in_c, start)


def test_lvq_moves_only_the_winner_and_towards_the_frame():
    codebook = np.full((16, 3), -100, np.int8)
    codebook[5] = 0
    moved = lvq.lvq(codebook, np.array([[100, 40, -20]], np.int8), 1, 0.05, 0.05)
    codebook[5] = [5, 2, -1]
    np.testing.assert_array_equal(moved, codebook)


def test_the_hybrid_frees_the_codewords_that_lvq_strands():
    centres, frames = clusters()
    plain, hybrid = (
        np.mean([distortion(design_codebook(frames, 16, method, PLAN, Run(seed)), frames) for seed in range(3)])
        for method in ("lvq", "ga-lvq")
    )
    assert distortion(centres, frames) * 0.98 < hybrid < 0.7 * plain


@pytest.mark.parametrize("size", [16, 48])
def test_lbg_makes_any_size_and_uses_every_codeword(size):
    centres, frames = clusters(size, spread=20)
    codebook = lbg(frames, size)
    assert codebook.shape == centres.shape
    assert unused(codebook, frames) == 0
    assert distortion(codebook, frames) < 1.3 * distortion(centres, frames)


def test_lloyd_revives_a_codeword_without_frames():
    centres, frames = clusters()
    centres[3] = centres[2]
    assert unused(centres, frames) == 1
    assert unused(lloyd(centres, frames, 1), frames) == 0


@pytest.mark.parametrize("method", ["ga-lvq", "lvq", "lbg"])
def test_fewer_frames_than_codewords_still_give_a_codebook(method):
    frames = clusters()[1][::640]
    assert distortion(design_codebook(frames, 32, method, PLAN, Run()), frames) < 1


def test_codewords_are_ordered_like_the_best_codebook():
    centres, _ = clusters()
    shuffled = np.random.default_rng(1).permutation(centres + 1)
    np.testing.assert_array_equal(ga_lvq.ordered_like(shuffled, centres), centres + 1)


def test_heavier_bits_mutate_linearly_less_often():
    flipped = ga_lvq.flip_a_bit(np.zeros((36_000, 2), np.uint8), np.random.default_rng(0))
    counts = np.unpackbits(flipped.reshape(-1, 1), axis=1).sum(axis=0)
    np.testing.assert_allclose(counts, 1000 * np.arange(1, 9), rtol=0.1)


def test_crossover_cuts_inside_every_coordinate():
    masks = ga_lvq.within_every_gene(np.zeros((4, 500), np.uint8), np.random.default_rng(0))
    assert set(masks[0]) == {1, 3, 7, 15, 31, 63, 127}


@pytest.mark.parametrize("offset", [0, -1000])
def test_the_best_codebook_breeds_twice_as_often_as_the_mean_one(offset):
    parents = ga_lvq.roulette(np.array([-6.0, -4.5, -3.5, -2.0]) + offset, 40_000, np.random.default_rng(0))
    np.testing.assert_allclose(np.bincount(parents) / 10_000, [0, 0.75, 1.25, 2], atol=0.03)
