"""The GA+LVQ paper's experiment: word error with each codebook designer, on 12 cepstra and one codebook."""

from dataclasses import replace

import numpy as np
from arguments import speech_parser
from homes import labelled, read_voices

from locutor.device import stages
from locutor.device.front_end import FrontEnd
from locutor.device.twin.words import Viterbi
from locutor.trainer import paper
from locutor.trainer.channel import Channels
from locutor.trainer.codebook import distortion
from locutor.trainer.ga_lvq import CodebookPlan
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.train import label, train_words

PAPER = WordDesign(
    streams=(" ".join(f"c{index}" for index in range(1, 13)),),
    standardised=False,
    states=10,
    passes=8,
    plan=CodebookPlan(max_frames=40_000),
    copies=0,
    mean_share=1,
    look_ahead=200,  # the whole utterance's mean
    filler=None,
)


def measure(design, train, test, seed):
    """The word error in percent, and the distortion, both on `test`."""
    trained = train_words(train, paper.FRONT_END, design, Channels(), Run(seed))
    front_end, streams = FrontEnd(paper.FRONT_END.bands, trained.words.features), trained.streams
    features, errors = [stages.extract(front_end, clip) for _, clip in test], []
    for (word, _), own in zip(test, features, strict=True):
        viterbi = Viterbi(trained.words.vocabulary)
        viterbi.add(label(streams, own))
        errors.append(viterbi.decide()[0] != word)
    frames = stages.weigh(np.concatenate(features), range(12), streams.offset, streams.gain)
    return 100 * np.mean(errors), distortion(streams.codebooks[0], frames)


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    train, test = (read_voices(args.speech / "words" / part) for part in ("train", "test"))
    print("| Codewords | Designer | Word error, % | Range | Distortion |\n|---|---|---|---|---|")
    for codewords in (32, 64):
        for method in ("lvq", "lbg", "ga-lvq"):
            design = replace(PAPER, codewords=codewords, codebook=method)
            runs = [measure(design, train, labelled(test), seed) for seed in range(args.seeds)]
            errors, distortions = np.transpose(runs)
            error = f"{errors.mean():.1f} ± {errors.std(ddof=1) / len(errors) ** 0.5:.1f}"
            spread = f"{errors.min():.1f} to {errors.max():.1f}"
            print(f"| {codewords} | {method.upper()} | {error} | {spread} | {distortions.mean():.0f} |", flush=True)


if __name__ == "__main__":
    main()
