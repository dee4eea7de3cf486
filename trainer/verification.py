"""How well a model tells whether two clips share a speaker, over a trial list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from locutor.audio import stream
from locutor.audio.trial_list import TrialList
from locutor.device import AudioError, Model
from locutor.device.constants import OCTAVE
from locutor.device.runtimes import RuntimeName, make_engine
from locutor.device.speakers import Speaker
from locutor.trainer.metrics import P_TARGET, Detection, Metrics, Scores


@dataclass(frozen=True)
class Verification:
    trials: TrialList  # without those of a clip that could not be read
    scores: Scores  # (trials,), and -inf where a clip holds no speech
    unreadable: Sequence[str] = ()  # why each such clip could not be read

    @property
    def targets(self) -> NDArray[np.bool_]:
        return self.trials.targets

    def metrics(self, p_target: float = P_TARGET) -> Metrics:
        population = int(self.trials.speakers.max()) + 1
        enrolled, speakers = self.trials.speakers[self.trials.pairs.T]
        return Metrics(
            population, Detection(self.scores, self.targets, speakers, enrolled, population).metrics(p_target)
        )

    def scored_pairs(self) -> Iterator[tuple[str, str, float]]:
        for (first, second), score in zip(self.trials.pairs.tolist(), self.scores.tolist(), strict=True):
            yield self.trials.names[first], self.trials.names[second], score


def verify_trials(model: Model, trials: TrialList, runtime: RuntimeName) -> Verification:
    """A trial's score is that of its second clip in a model where only its first is enrolled, however short that is.

    So no trial depends on another. `model`'s people count only where a trial names one in place of a first clip.
    Each clip is heard once for each side that it is on.
    """
    engine = make_engine(replace(model, speakers=(), rule=replace(model.rule, least_enrolment=1)), runtime)
    unreadable: dict[int, str] = {}

    def feed(clip: int) -> bool:
        engine.reset()
        try:
            for source in sources if isinstance(sources := trials.sources[clip], list) else [sources]:
                for chunk in stream(source):
                    engine.feed(chunk)
                engine.end_utterance()
        except AudioError as error:
            unreadable[clip] = str(error)
        return clip not in unreadable

    first, second = trials.pairs.T.tolist()
    people = dict(zip(model.names, model.speakers, strict=True))
    speakers: dict[int, Speaker | None] = {}
    for clip in dict.fromkeys(first):
        if isinstance(trials.sources[clip], list) and trials.names[clip] in people:
            speakers[clip] = people[trials.names[clip]]
        elif feed(clip):
            speakers[clip] = engine.enroll("trial", None)
    scores = np.full(len(first), -np.inf)
    for clip, its_trials in groupby(sorted(range(len(second)), key=second.__getitem__), second.__getitem__):
        for trial in its_trials if feed(clip) else ():
            if speaker := speakers.get(first[trial]):
                engine.set_speakers([speaker])
                scores[trial] = max(engine.identify().scores, default=-np.inf) / OCTAVE

    kept = ~np.isin(trials.pairs, list(unreadable)).any(1)
    trials = replace(trials, pairs=trials.pairs[kept], targets=trials.targets[kept])
    return Verification(trials, scores[kept], list(unreadable.values()))
