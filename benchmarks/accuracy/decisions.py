"""How the default decision holds as homes, enrolments, clips and the guest rate vary."""

import numpy as np

from benchmarks.common.homes import NAMING_COLUMNS, homes_in_turn, play, read_condition
from benchmarks.common.speech import add_dev, enroll_all, labelled, read_voices
from benchmarks.common.tables import Table


def joined(clips, count):
    """Longer clips, each made of `count` short ones."""
    voices = {name: [clip for spoke, clip in clips if spoke == name] for name, _ in clips}
    return [
        (name, np.concatenate(own[start : start + count]))
        for name, own in voices.items()
        for start in range(0, len(own) - count + 1, count)
    ]


def other_enrolments(home):
    enrolment, same = read_voices(home / "enrol"), read_voices(home / "same")
    brief = {name: own[:3] for name, own in enrolment.items()}
    long = {name: own + same.get(name, []) for name, own in enrolment.items()}
    mixed = {name: (brief, long)[turn % 2][name] for turn, name in enumerate(enrolment)}
    repeated = {name: own if own is brief[name] else [np.concatenate(5 * own)] for name, own in mixed.items()}
    return {"9 s": brief, "66 s": long, "9 s beside 66 s": mixed, "9 s beside 66 s five times over": repeated}


def cases(model, home):
    """Yields (label with a place for the size of home, model, clips, sizes)."""
    clips = read_condition(home, "clean")
    yield "Homes of {}", model, clips, (1, 2, 5, 13, len(model.speakers))
    for count in (4, 20):
        yield f"Clips of {3 * count} s", model, joined(clips, count), [5]
    for label, voices in other_enrolments(home).items():
        yield f"Enrolments of {label}", enroll_all(model, voices), clips, [5]
    for rate in (0.1, 0.01, 0.001):
        yield f"Guest rate {rate:.1%}", model.with_guest_rate(rate), clips, [5]
    kitchen = enroll_all(model, read_voices(home / "kitchen-enrol"))
    yield "Homes of {} in the kitchen", kitchen, read_condition(home, "kitchen"), (1, 2, 5)
    yield "Noises for guests, in homes of {}", model, labelled(read_voices(home / "nonspeech")), (1, 5)


def decisions(model, home):
    for label, enrolled, clips, sizes in cases(model, home):
        trials = play(enrolled, clips, homes_in_turn(len(enrolled.speakers), *sizes))
        yield from ([label.format(size), *trials.naming(size).columns()] for size in sizes)


def add_arguments(parser):
    parser.add_argument("model", nargs="?", default="robust", help="a built-in model or a file")
    add_dev(parser)


def run(args):
    home = args.speech / args.home
    model = enroll_all(args.model, read_voices(home / "enrol"))
    yield Table("decisions", ["Case", *NAMING_COLUMNS], [*decisions(model, home)])
