"""Who does what in a training. Nothing is checked or calibrated on a speaker whom an earlier step has heard."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from locutor.trainer.corpus import Corpus
from locutor.trainer.run import Run

MOST_SPEAKERS = 5000
MOST_HELD_OUT = 400  # Of one source, for each role.
LEAST_SPEAKERS = 16  # Fewer cannot be split, so each has every role, and no guest rate can be promised.


@dataclass(frozen=True)
class Split:
    teachers: Sequence[str]  # Are all that the searches and an encoder hear.
    learners: Sequence[str]  # Check those. Then both shape the codebook and the directions, and teach the rule.
    calibrators: Sequence[str]  # Set the rule's thresholds.
    judges: Sequence[str]  # Compare the finished model with another.

    @classmethod
    def of(cls, corpus: Corpus, run: Run, judges: Collection[str] = ()) -> "Split":
        """Each role gets its share of each source, and of those who were recorded twice."""
        names = [name for name in corpus.some_speakers(MOST_SPEAKERS, run) if name not in judges]
        if len(names) < LEAST_SPEAKERS:
            return cls(names, names, names, sorted(judges) or names)

        def source(name: str) -> str:
            return corpus.sources.get(name, "")

        names = run.random("split").permutation(names).tolist()
        names.sort(key=lambda name: (source(name), len({clip.recording for clip in corpus.all_clips(name)}) == 1))
        split: list[list[str]] = [[], [], [], sorted(judges)]
        for group in (list(group) for _, group in groupby(names, source)):
            turns = [2, 0, 1] if judges else [2, 0, 3, 1, 0]
            turns += [0] * (len(group) // MOST_HELD_OUT - len(turns))
            for place, name in enumerate(group):
                split[turns[place % len(turns)]].append(name)
        return cls(*split)
