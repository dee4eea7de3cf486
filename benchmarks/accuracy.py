"""Locutor beside Resemblyzer and a GMM-UBM on the home task, as a Markdown table.

Each cell is error / equal error rate with everyone enrolled, then owners / guests named in homes of five.
Locutor decides by its default. A peer has none, so it gets the threshold that lets in 5% of guests on `clean`.
"""

import numpy as np
from arguments import speech_parser
from homes import CONDITIONS, Decisions, default_decisions, enroll_all, homes_of, labelled, read_voices, scores_of

from locutor.audio import find_clips, load
from locutor.trainer.evaluation import equal_error_rate

PEERS = ("resemblyzer", "gmm-ubm")


def read_task(home):
    """Each enrolment's voices, and each condition's labelled clips."""
    enrolments = {part: read_voices(home / part) for part in set(CONDITIONS.values())}
    tests = {condition: labelled(read_voices(home / condition)) for condition in CONDITIONS}
    if (home / "strangers").exists():
        tests["clean"] += labelled(read_voices(home / "strangers"))
    return enrolments, tests


def closed_set(scores, clips, names):
    """The error and the equal error rate, in percent."""
    own = np.equal.outer([spoke for spoke, _ in clips], names)
    scores, own = scores[own.any(1)], own[own.any(1)]
    error = np.mean(scores[own] <= np.where(own, -np.inf, scores).max(1))
    return 100 * error, 100 * equal_error_rate(scores[own], scores[~own])


def cell(scores, clips, names, decisions):
    error, eer = closed_set(scores, clips, names)
    return f"{error:.1f} / {eer:.1f}, {decisions.owners:.0f} / {decisions.guests:.1f}"


def locutor_row(base, enrolments, tests):
    models = {part: enroll_all(base, voices) for part, voices in enrolments.items()}
    for condition, clips in tests.items():
        model = models[CONDITIONS[condition]]
        yield cell(scores_of(model, clips), clips, model.names, default_decisions(model, 5, clips))


def peer_row(peer, enrolments, tests):
    speakers = {part: np.array([*map(peer.enroll, voices.values())]) for part, voices in enrolments.items()}
    names, threshold = np.array([*enrolments["enrol"]]), None
    for condition, clips in tests.items():
        scores = np.array([peer.scores(speakers[CONDITIONS[condition]], clip) for _, clip in clips])
        trials = [
            (spoke, names[home], names[home][row.argmax()], row.max())
            for home in homes_of(5, np.arange(len(names)))
            for (spoke, _), row in zip(clips, scores[:, home], strict=True)
        ]
        if threshold is None:
            threshold = np.quantile([top for spoke, members, _, top in trials if spoke not in members], 0.95)
        answers = [(spoke, members, best if top > threshold else None) for spoke, members, best, top in trials]
        yield cell(scores, clips, names, Decisions.count(answers))


def make_peer(name, speech):
    import peers

    if name == "resemblyzer":
        return peers.Resemblyzer()
    return peers.GmmUbm(load(clip.path) for clip in find_clips(speech / "base"))


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("systems", nargs="*", default=["robust", "tiny", *PEERS], help="peers, models or files")
    args = parser.parse_args()
    enrolments, tests = read_task(args.speech / "home")
    print("| System |", " | ".join(CONDITIONS), "|\n|---" + "|---" * len(CONDITIONS) + "|")
    for system in args.systems:
        if system in PEERS:
            row = peer_row(make_peer(system, args.speech), enrolments, tests)
        else:
            row = locutor_row(system, enrolments, tests)
        print(f"| {system} |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
