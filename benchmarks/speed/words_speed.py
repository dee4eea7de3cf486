"""Word decoding beside hmmlearn's on the same models, on one core.

hmmlearn is handed each frame's log likelihoods, while Locutor starts from the audio. The second row calls hmmlearn's
compiled loop with none of its Python.
"""

from dataclasses import replace

import numpy as np
from hmmlearn import _hmmc
from hmmlearn.base import BaseHMM

from benchmarks.common.speech import labelled, read_voices
from benchmarks.common.tables import Table
from benchmarks.common.timing import on_each, race
from locutor.device import Recognizer, stages
from locutor.device.front_end import FrontEnd
from locutor.export.words import quantize_words
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.train import label, train_words


class Chain(BaseHMM):
    """One word between two backgrounds."""

    def __init__(self, hmms, word):
        leave = np.r_[0.5, hmms.leave[word]]
        super().__init__(len(leave) + 1)
        background = hmms.background[..., None]
        self.table = np.log(np.dstack([background, hmms.emission[:, :, word], background]))
        self.transmat_ = np.diag(np.r_[1 - leave, 1]) + np.diag(leave, 1)
        self.startprob_ = np.r_[0.5, 0.5, np.zeros(len(leave) - 1)]

    def likelihoods(self, labels):
        """The first background stays for free, and a last row makes every path finish the word."""
        heard = self.table[np.arange(len(self.table)), labels].sum(1)
        heard[:, 0] += np.log(2)
        return np.vstack([heard, np.r_[np.full(self.n_components - 1, -1e6), 0]])

    def _compute_log_likelihood(self, likelihoods):
        return likelihoods


def add_arguments(parser):
    parser.add_argument("model", nargs="?", default="robust", help="a built-in model or a file")


def run(args):
    train, test = (read_voices(args.speech / "words" / part) for part in ("train", "test"))
    host, clips = Recognizer.new(args.model).model, [clip for _, clip in labelled(test)[::6]]
    trained = train_words(train, host.front_end, WordDesign(copies=32), Channels(), Run())
    model, front_end = (replace(host, words=trained.words), FrontEnd(host.front_end.bands, trained.words.features))
    plain = quantize_words(list(train), trained.streams, trained.hmms, filler=None)
    tables_alone = replace(model, words=replace(trained.words, vocabulary=plain, network=None))
    chains = [Chain(trained.hmms, word) for word in range(len(train))]
    labels = [label(trained.streams, stages.extract(front_end, clip)) for clip in clips]
    given = [[(chain, chain.likelihoods(own)) for chain in chains] for own in labels]

    def by_hmmlearn(pairs):
        return np.argmax([chain.decode(likelihoods)[0] for chain, likelihoods in pairs])

    def by_its_loop(pairs):
        return [_hmmc.viterbi(chain.startprob_, chain.transmat_, likelihoods) for chain, likelihoods in pairs]

    rivals = {
        "hmmlearn, `decode`": (by_hmmlearn, given),
        "hmmlearn, compiled loop alone": (by_its_loop, given),
        "Locutor in C, speaker and word": (Recognizer(model, "c").identify, clips),
        "The same without the network": (Recognizer(tables_alone, "c").identify, clips),
        "Locutor in C, speaker alone": (Recognizer(host, "c").identify, clips),
        "Locutor in NumPy, speaker and word": (Recognizer(model, "numpy").identify, clips),
    }
    best = race({name: on_each(*rival) for name, rival in rivals.items()}, rounds=5)
    baseline = best["hmmlearn, `decode`"]
    rows = [[name, f"{1e6 * seconds / len(clips):,.0f}", f"{baseline / seconds:.1f}"] for name, seconds in best.items()]
    yield Table("words-speed", ["Decoder", "Microseconds a clip", "Times hmmlearn's speed"], rows)

    ours = Recognizer(tables_alone)
    same = [
        ours.identify(clip).word == plain.names[by_hmmlearn(pairs)] for clip, pairs in zip(clips, given, strict=True)
    ]
    yield f"Without the filler and the network, both choose the same word for {sum(same)} of {len(same)} clips."
