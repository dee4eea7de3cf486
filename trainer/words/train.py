"""Clips of words -> the sections that add them to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from locutor.device import stages
from locutor.device.front_end import FrontEnd
from locutor.device.twin.words import Viterbi
from locutor.device.words import Vocabulary, Words
from locutor.export.front_end import with_mean_prior, without_mean
from locutor.export.words import Hmms, Streams, quantize_words
from locutor.trainer.channel import Channels, Samples
from locutor.trainer.ga_lvq import design_codebook
from locutor.trainer.run import Run
from locutor.trainer.scale import Scale
from locutor.trainer.words import hmm
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.examples import FOLDS, Example, Folds, make_folds

FRAMES_PER_STATE = 2.5  # at least, in a typical clip of the shortest word
# The limit lets through at least these shares of the held-out examples that are recognised rightly.
CLEAN_KEPT, DEGRADED_KEPT = 0.995, 0.8


@dataclass(frozen=True)
class Trained:
    words: Words
    streams: Streams  # what `words` was quantised from
    hmms: Hmms


def train_words(
    clips: Mapping[str, Sequence[Samples]], host: FrontEnd, design: WordDesign, channels: Channels, run: Run
) -> Trained:
    """Words for any model that has the front end `host`, from what `read_words` gives."""
    front_end = design.front_end(host)
    some = [clip for own in clips.values() for clip in own[:: len(own) // FOLDS]]
    plain = np.concatenate([stages.extract(without_mean(front_end), clip) for clip in some])
    front_end = with_mean_prior(front_end, plain.mean(0))

    folds = make_folds(clips, front_end, design.copies, channels, run)
    groups = [examples for fold in folds for examples in fold]
    shortest = min(np.median([len(one.frames) for one in group if not one.degraded]) for group in groups)
    states = min(design.states, int(shortest / FRAMES_PER_STATE))
    streams = _design_streams(np.concatenate([one.frames for group in groups for one in group]), design, run)
    folds = [[_labelled(examples, streams, states) for examples in fold] for fold in folds]

    def quantized(counts: Sequence[Sequence[hmm.Counts]]) -> Vocabulary:
        return quantize_words(list(clips), streams, _pooled(counts), design.filler)

    counts = _baum_welch(folds, replace(design, states=states), run)
    vocabulary = quantized(counts)
    if design.filler:
        without_each = [quantized(counts[:fold] + counts[fold + 1 :]) for fold in range(FOLDS)]
        vocabulary = replace(vocabulary, limit=_limit(without_each, folds))
    return Trained(Words(vocabulary, front_end.features), streams, _pooled(counts))


def label(streams: Streams, features: NDArray[np.int16]) -> hmm.Labels:
    """The (frames, streams) codewords that the device finds for (frames, features)."""
    frames = stages.weigh(features, np.arange(features.shape[1]), streams.offset, streams.gain)
    labels = map(stages.label, streams.codebooks, np.hsplit(frames, len(streams.codebooks)))
    return np.stack(list(labels), 1).astype(np.int16)


def _design_streams(features: NDArray[np.int16], design: WordDesign, run: Run) -> Streams:
    scale, columns = Scale.of(features), np.arange(features.shape[1])
    if not design.standardised:
        scale = replace(scale, deviation=np.full_like(scale.deviation, scale.deviation.mean()))
    quiet, codebooks = Run(run.seed), []
    with run.progress("codebooks", len(design.streams)) as bar:
        for frames in np.hsplit(scale.frames(features, columns), len(design.streams)):
            codebooks.append(design_codebook(frames, design.codewords, design.codebook, design.plan, quiet))
            bar.update()
    return Streams(*scale.offset_and_gain(columns), np.stack(codebooks))


def _labelled(examples: Sequence[Example], streams: Streams, states: int) -> list[Example]:
    """Those that are long enough to pass through every state, with codewords in place of features."""
    kept = [one for one in examples if len(one.frames) >= states]
    labels = label(streams, np.concatenate([one.frames for one in kept]))
    parts = np.split(labels, np.cumsum([len(one.frames) for one in kept])[:-1])
    return [replace(one, frames=part) for one, part in zip(kept, parts, strict=True)]


def _baum_welch(folds: Folds, design: WordDesign, run: Run) -> list[list[hmm.Counts]]:
    """The last counts, by fold and then by word."""
    labels = [[[one.frames for one in examples] for examples in fold] for fold in folds]
    start = partial(hmm.even_counts, codewords=design.codewords, states=design.states, margins=design.margins)
    counts = [list(map(start, fold)) for fold in labels]
    with run.progress("Baum-Welch", design.passes) as bar:
        for _ in range(design.passes):
            hmms = _pooled(counts)
            counts = [[hmm.expect(hmms, word, own) for word, own in enumerate(fold)] for fold in labels]
            bar.update()
    return counts


def _pooled(counts: Sequence[Sequence[hmm.Counts]]) -> Hmms:
    return hmm.maximise([reduce(add, word) for word in zip(*counts, strict=True)])


def _limit(without_each: Sequence[Vocabulary], folds: Folds) -> int:
    """From the doubt about each example in the vocabulary that was made without its fold."""
    clean: list[int] = []
    degraded: list[int] = []
    for vocabulary, fold in zip(without_each, folds, strict=True):
        for word, examples in enumerate(fold):
            for example in examples:
                viterbi = Viterbi(vocabulary)
                viterbi.add(example.frames)
                if viterbi.costs().argmin() == word:
                    (degraded if example.degraded else clean).append(viterbi.doubt())
    shares = (clean, CLEAN_KEPT), (degraded, DEGRADED_KEPT)
    return round(max((float(np.quantile(own, share)) for own, share in shares if own), default=0))
