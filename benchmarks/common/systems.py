"""Locutor's models and its peers behind one call, for the benchmarks that set them side by side."""

from functools import partial

from benchmarks.common.homes import play, play_to_peer
from benchmarks.common.speech import enroll_all
from benchmarks.common.tables import model_label
from benchmarks.peers import TITLES, make_peer


def systems(names, speech):
    """By label, what gives `Trials` from the voices that enrol, the labelled clips and the homes."""

    def play_to_locutor(base, voices, clips, homes):
        return play(enroll_all(base, voices), clips, homes)

    return {
        TITLES.get(name) or model_label(name): (
            partial(play_to_peer, make_peer(name, speech), {}) if name in TITLES else partial(play_to_locutor, name)
        )
        for name in names
    }
