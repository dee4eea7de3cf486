"""The home task under each condition: error / EER with everyone enrolled, then owners / guests named in homes of five.

Locutor decides by its default. A peer gets the threshold that lets in 5% of guests on `clean`.
"""

from benchmarks.common.homes import CONDITIONS, homes_in_turn, read_condition
from benchmarks.common.speech import add_dev, add_models, read_voices
from benchmarks.common.systems import systems
from benchmarks.common.tables import Table
from benchmarks.peers import TITLES


def add_arguments(parser):
    add_models(parser, "robust", "phone", "tiny", peers=TITLES)
    add_dev(parser)


def run(args):
    home = args.speech / args.home
    ranking, naming = [], []
    for label, play in systems(args.models, args.speech).items():
        row, trials = label if label in TITLES.values() else f"Locutor {label}", []
        for condition, enrolment in CONDITIONS.items():
            voices = read_voices(home / enrolment)
            trials.append(play(voices, read_condition(home, condition), homes_in_turn(len(voices), 5)))
        ranking.append([row, *(each.ranking() for each in trials)])
        naming.append([row, *(each.naming(5).cell() for each in trials)])
    yield Table("conditions", ["System", *CONDITIONS], ranking)
    yield Table("conditions-homes", ["System", *CONDITIONS], naming)
