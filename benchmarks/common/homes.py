"""Enrolled people are split into homes, and every clip is played in each. Whoever does not live there is a guest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from benchmarks.common.speech import labelled, read_voices
from benchmarks.common.tables import GuestCell
from locutor.device import Status
from locutor.device.runtimes import make_engine
from locutor.trainer.metrics import Metrics, naming_metrics, ranking_metrics
from locutor.trainer.rule.calibration import RIVAL_WEIGHTS

NOBODY = -1
RANDOM_HOMES = 60
PEERS_GUEST_RATE = 0.05
# Each condition of the home task, and the enrolment that it is scored against.
CONDITIONS = dict.fromkeys(("clean", "short", "far", "mic", "padded"), "enrol") | {"kitchen": "kitchen-enrol"}


def read_condition(home, condition):
    """The labelled clips. Strangers join the clean ones."""
    strangers = condition == "clean" and (home / "strangers").exists()
    return labelled(read_voices(home / condition) | (read_voices(home / "strangers") if strangers else {}))


def homes_in_turn(people, *sizes):
    """Each home is its members' places among the people. Nobody lives in two of one size."""
    return [range(start, start + size) for size in sizes for start in range(0, people - size + 1, size)]


def random_homes(people, size):
    random = np.random.default_rng(size)
    return homes_in_turn(people, 1) if size == 1 else [random.choice(people, size, False) for _ in range(RANDOM_HOMES)]


def places(names, labels):
    place = {name: number for number, name in enumerate(names)}
    return np.array([place.get(label, NOBODY) for label in labels])


def _percent(value):
    return "" if np.isnan(value) else f"{value:.1f}"


class Ranking(NamedTuple):
    """In percent, with everyone enrolled and no guests."""

    error: float
    eer: float

    def __str__(self):
        return f"{self.error:.1f} / {self.eer:.1f}"


class Naming(NamedTuple):
    """In percent, and NaN where there are no such clips."""

    owners: float
    misnamed: float
    guests: float
    guest_rate: float | None = None  # What Locutor was set to.

    @staticmethod
    def count(owners, right, named, guest_rate=None):
        """From whether each clip is an owner's, gets its speaker's name, and gets any."""
        owners, right, named = map(np.ravel, (owners, right, named))
        figures = Metrics(1, naming_metrics(owners, right, named, np.zeros(len(owners), int), 1)).figures()
        return Naming(*np.array([*figures.values()], float), guest_rate)

    def guest_cell(self, before=""):
        text = before + _percent(self.guests)
        return GuestCell(text, self.guests, self.guest_rate) if self.guest_rate else text

    def cell(self, decimals=0):
        return self.guest_cell(f"{self.owners:.{decimals}f} / ")

    def columns(self):
        """Those of `NAMING_COLUMNS`."""
        return [_percent(self.owners), _percent(self.misnamed), self.guest_cell()]


NAMING_COLUMNS = ("Owners named", "Misnamed", "Guests named")


@dataclass(frozen=True)
class Trials:
    spoke: np.ndarray  # (clips,): places among the people
    homes: Sequence[Sequence[int]]
    said: np.ndarray  # (homes, clips): likewise
    scores: np.ndarray | None = None  # (clips, people) with everyone enrolled, and -inf without speech
    guest_rate: float | None = None  # in percent

    def ranking(self):
        owners, people = self.spoke != NOBODY, np.arange(self.scores.shape[1])
        spoke = self.spoke[owners]
        metrics = ranking_metrics(self.scores[owners], spoke[:, None] == people, spoke, people, len(people))
        figures = Metrics(len(people), metrics).figures()
        return Ranking(figures["error"], figures["eer"])

    def naming(self, size):
        """Over the homes of this size."""
        homes = [number for number, home in enumerate(self.homes) if len(home) == size]
        owners, said = [np.isin(self.spoke, self.homes[number]) for number in homes], self.said[homes]
        return Naming.count(owners, said == self.spoke, said != NOBODY, self.guest_rate)


def guest_rate_of(model):
    """In percent."""
    return model.rule.guests_per_million / 10_000


def play(model, clips, homes):
    """Through the C runtime, which hears each labelled clip once and then decides in every home."""
    engine = make_engine(replace(model, speakers=()), "c")
    members = [[model.speakers[place] for place in home] for home in homes]
    said, scores = np.full((len(homes), len(clips)), NOBODY), np.full((len(clips), len(model.speakers)), -np.inf)
    for number, (_, clip) in enumerate(clips):
        engine.reset()
        engine.feed(clip)
        engine.end_utterance()
        engine.set_speakers(model.speakers)
        scores[number] = engine.identify().scores or -np.inf
        for row, home, speakers in zip(said, homes, members, strict=True):
            engine.set_speakers(speakers)
            if (decision := engine.identify()).status is Status.MATCH:
                row[number] = home[decision.best]
    return Trials(places(model.names, [name for name, _ in clips]), homes, said, scores, guest_rate_of(model))


def play_to_peer(peer, thresholds, voices, clips, homes):
    """A peer has no default. So for each size of home, the first call sets `thresholds` to let in 5% of its guests."""
    speakers, spoke = np.array([*map(peer.enroll, voices.values())]), places(voices, [name for name, _ in clips])
    scores = np.array([peer.scores(speakers, clip) for _, clip in clips])
    for size in {*map(len, homes)} - thresholds.keys():
        guests = [scores[~np.isin(spoke, home)][:, home].max(1) for home in homes if len(home) == size]
        thresholds[size] = np.quantile(np.concatenate(guests), 1 - PEERS_GUEST_RATE)
    said = [
        np.where(scores[:, home].max(1) > thresholds[len(home)], np.take(home, scores[:, home].argmax(1)), NOBODY)
        for home in homes
    ]
    runner_up, best = np.sort(scores)[:, -2:].T[..., None]
    rivals = np.where(scores == best, runner_up, best)  # Locutor's scores lose a share of these, which helps an EER.
    return Trials(spoke, homes, np.array(said), scores - max(RIVAL_WEIGHTS.values()) * rivals)
