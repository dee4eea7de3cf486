"""Clips of words -> the sections that add them to a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from locutor.device import stages
from locutor.device.arrays import Samples
from locutor.device.front_end import FrontEnd
from locutor.device.words import WordNetwork, Words
from locutor.export.words import Hmms, Streams, quantize_network, quantize_words
from locutor.trainer.channel import Channels
from locutor.trainer.front_end import with_mean_prior, without_mean
from locutor.trainer.ga_lvq import design_codebook
from locutor.trainer.run import Run
from locutor.trainer.scale import STEPS_PER_DEVIATION, Scale
from locutor.trainer.words import hmm, network
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.scenes import Example, make_examples

FRAMES_PER_STATE, STEPS_PER_STATE = 2.5, 2  # at least, in a typical clip of the shortest word
MOST_STRETCH = 1.6  # The HMMs learn from no copy that is so much longer than its word: it is mostly noise or echo.


@dataclass(frozen=True)
class Trained:
    words: Words
    streams: Streams  # what `words` was quantised from
    hmms: Hmms


def train_words(
    clips: Mapping[str, Sequence[Samples]], host: FrontEnd, design: WordDesign, channels: Channels, run: Run
) -> Trained:
    """Words for any model that has the front end `host`, from what `read_words` gives.

    Of `channels`, only the recorded noises and rooms count.
    """
    front_end = design.front_end(host)
    plain = [[stages.extract(without_mean(front_end), clip) for clip in own] for own in clips.values()]
    front_end = with_mean_prior(front_end, np.concatenate([frames for own in plain for frames in own]).mean(0))
    lengths = np.array([np.median([len(frames) for frames in own]) for own in plain])
    examples = make_examples(list(clips.values()), front_end, design.copies, channels, run)

    design = replace(design, states=min(design.states, int(lengths.min() / FRAMES_PER_STATE)))
    by_word: list[list[NDArray[np.int16]]] = [[] for _ in clips]
    for one in examples:
        if one.word < len(clips) and design.states <= len(one.frames) <= MOST_STRETCH * lengths[one.word]:
            by_word[one.word].append(one.frames)
    streams = _design_streams(np.concatenate([frames for own in by_word for frames in own]), design, run)
    hmms = _baum_welch([_labelled(own, streams) for own in by_word], design, run)
    words = Words(quantize_words(list(clips), streams, hmms, design.filler), front_end.features)
    if design.filler:
        steps_per_nat = hmms.steps_per_bit / np.log(2) / design.acoustic_scale
        limited = replace(words.vocabulary, limit=-round(steps_per_nat * np.log(design.odds)))
        words = Words(limited, words.features, _network(examples, lengths, streams, steps_per_nat, design, run))
    return Trained(words, streams, hmms)


def label(streams: Streams, features: NDArray[np.int16]) -> hmm.Labels:
    """The (frames, streams) codewords that the device finds for (frames, features)."""
    labels = map(stages.label, streams.codebooks, np.hsplit(_weighed(features, streams), len(streams.codebooks)))
    return np.stack(list(labels), 1).astype(np.int16)


def _weighed(features: NDArray[np.int16], streams: Streams) -> NDArray[np.int8]:
    return stages.weigh(features, np.arange(features.shape[1]), streams.offset, streams.gain)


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


def _labelled(utterances: Sequence[NDArray[np.int16]], streams: Streams) -> list[hmm.Labels]:
    return np.split(label(streams, np.concatenate(utterances)), np.cumsum([len(frames) for frames in utterances])[:-1])


def _baum_welch(by_word: Sequence[Sequence[hmm.Labels]], design: WordDesign, run: Run) -> Hmms:
    hmms = hmm.maximise([hmm.even_counts(own, design.codewords, design.states, design.margins) for own in by_word])
    with run.progress("Baum-Welch", design.passes) as bar:
        for _ in range(design.passes):
            hmms = hmm.maximise([hmm.expect(hmms, word, own) for word, own in enumerate(by_word)])
            bar.update()
    return hmms


def _network(
    examples: Sequence[Example],
    lengths: NDArray[np.float64],
    streams: Streams,
    steps_per_nat: float,
    whole: WordDesign,
    run: Run,
) -> WordNetwork:
    design = whole.network
    design = replace(design, states=min(design.states, int(lengths.min() / design.stride / STEPS_PER_STATE)))
    kept = [one for one in examples if len(one.frames) >= design.states * design.stride]
    weighed = (_weighed(one.frames, streams)[:, : design.inputs] for one in kept)
    frames = [(own / STEPS_PER_DEVIATION).astype(np.float32) for own in weighed]
    words, count = np.array([one.word for one in kept]), len(lengths)
    layers = network.learn(frames, words, count, design, run)
    # The network has learnt how rare a word is among the examples, which says nothing of a device's room.
    learnt_odds = (1 + np.sum(words < count) / count) / (1 + np.sum(words >= count))
    prior = np.log(learnt_odds / whole.prior_odds)
    shape = design.inputs, design.stride, design.states
    return quantize_network(layers, *shape, STEPS_PER_DEVIATION, steps_per_nat, prior)
