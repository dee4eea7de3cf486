"""What a published encoder makes of a corpus: the centre of its embeddings, and its cosines in simulated homes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from locutor.device import Model, ModelError
from locutor.device.arrays import Float32Array
from locutor.device.constants import EMBEDDING_BITS, MAX_LARGE_DIMENSIONS
from locutor.device.embedding import LEAST_SAMPLES, Encode, encoder_of, load_encoder, sha256_of
from locutor.device.large import Large
from locutor.device.speakers import Speaker
from locutor.device.twin.pool import cosines_q15, to_unit_length
from locutor.device.twin.score import Scorer
from locutor.trainer.homes.population import Population
from locutor.trainer.homes.simulation import Home
from locutor.trainer.homes.speaking import SENTENCE_SECONDS, excerpt
from locutor.trainer.rule.measuring import HomeScorer, Measured, _Heard
from locutor.trainer.run import Run, on_all_cores

CENTRE_CLIPS = 400


def with_encoder(base: Model, path: Path) -> Model:
    """Still without a centre or a weight. It refuses a file that will not do, before any speech is read."""
    sha256 = sha256_of(path)
    dimensions = len(load_encoder(path.absolute(), sha256)(np.arange(LEAST_SAMPLES, dtype=np.int16) ** 2))
    if dimensions not in range(4, MAX_LARGE_DIMENSIONS + 1, 4):
        raise ModelError(
            f"{path}: gives {dimensions} values, and an embedding has a multiple of 4 up to {MAX_LARGE_DIMENSIONS}"
        )
    large = Large(0, np.zeros(dimensions, np.int16), np.frombuffer(sha256, np.uint8))
    return replace(base, large=large, encoder_path=str(path.absolute()))


def with_centre(model: Model, population: Population, run: Run) -> Model:
    """It is the mean unit embedding of the people, each through any kind of channel."""
    assert model.large
    embeddings = on_all_cores(partial(_embed_anyone, encoder_of(model), population, run), range(CENTRE_CLIPS))
    return replace(model, large=replace(model.large, centre=np.rint(np.mean(embeddings, 0) * 2**EMBEDDING_BITS)))


def _embed_anyone(encode: Encode, population: Population, run: Run, number: int) -> Float32Array:
    random = run.random(f"centre {number}")
    person = population.people[random.choice(len(population.people), p=population.odds / population.odds.sum())]
    clip, (_, channel) = excerpt(person.recordings[0], SENTENCE_SECONDS, random), population.draw_channel(random)
    embedding = encode(channel.apply(clip, random) if channel else clip)
    return embedding / (np.linalg.norm(embedding) or 1)


class _LargeScorer(HomeScorer):
    def _compare(self, speakers: Sequence[Speaker], clips: Sequence[_Heard]) -> Float32Array:
        theirs = Scorer(self._model, speakers).large
        cosines = [cosines_q15(theirs, to_unit_length(clip.statistics.large)) / 2**15 for clip in clips]
        return np.dstack([super()._compare(speakers, clips), cosines]).astype(np.float32)


def measure(model: Model, homes: Sequence[Home]) -> list[Measured]:
    """With the published encoder's cosine as one more term, the last."""
    return [*filter(None, map(_LargeScorer(model).measure, homes))]
