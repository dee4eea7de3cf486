"""How the default decision holds as homes, enrolments, clips and the guest rate vary."""

import numpy as np
from arguments import speech_parser
from homes import default_decisions, enroll_all, labelled, read_voices

from locutor.device import Recognizer


def joined(voices, count):
    """Longer clips, each made of `count` short ones."""
    return [
        (name, np.concatenate(clips[start : start + count]))
        for name, clips in voices.items()
        for start in range(0, len(clips) - count + 1, count)
    ]


def show(label, decisions):
    print(f"| {label} | {decisions.owners:.1f} | {decisions.misnamed:.1f} | {decisions.guests:.1f} |", flush=True)


def show_confidence(model, clips):
    home = Recognizer(model)
    for name in model.names[5:]:
        home.remove(name)
    owners = [(spoke, clip) for spoke, clip in clips if spoke in home.speakers]
    guests = [(None, clip) for spoke, clip in clips if spoke not in home.speakers]
    results = [(spoke, home.identify(clip)) for spoke, clip in owners + guests]
    confidence = np.array([result.confidence for _, result in results])
    right = np.array([result.speaker == spoke for spoke, result in results])
    weight = np.r_[np.full(len(owners), 1 / len(owners)), np.full(len(guests), 1 / len(guests))]
    print("\n| Confidence | Answers | Mean confidence | Right, with as many guests as owners |\n|---|---|---|---|")
    for low, high in [(0.001, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1)]:
        within = (low <= confidence) & (confidence <= high)
        if within.any():
            said, was = (np.average(values[within], weights=weight[within]) for values in (confidence, right))
            print(f"| {low:.2f} to {high:.2f} | {within.sum()} | {said:.3f} | {was:.3f} |")


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("base", nargs="?", default="robust")
    args = parser.parse_args()
    home = args.speech / "home"
    enrolment, clean, same = (read_voices(home / part) for part in ("enrol", "clean", "same"))
    strangers = read_voices(home / "strangers") if (home / "strangers").exists() else {}
    model, clips = enroll_all(args.base, enrolment), labelled(clean | strangers)

    print("| Case | Owners named | Misnamed | Guests named |\n|---|---|---|---|")
    for size in (1, 2, 5, 13, len(enrolment)):
        show(f"Homes of {size}", default_decisions(model, size, clips))
    for count in (4, 20):
        show(f"Clips of {3 * count} s", default_decisions(model, 5, joined(clean | strangers, count)))
    brief = {name: own[:3] for name, own in enrolment.items()}
    long = {name: own + same.get(name, []) for name, own in enrolment.items()}
    mixed = {name: (brief, long)[turn % 2][name] for turn, name in enumerate(enrolment)}
    repeated = {name: own if own is brief[name] else [np.concatenate(5 * own)] for name, own in mixed.items()}
    enrolments = {"9 s": brief, "66 s": long, "9 s beside 66 s": mixed, "9 s beside 66 s five times over": repeated}
    for label, voices in enrolments.items():
        show(f"Enrolments of {label}", default_decisions(enroll_all(args.base, voices), 5, clips))
    for rate in (0.1, 0.01, 0.001):
        show(f"Guest rate {rate:.1%}", default_decisions(model, 5, clips, rate))
    kitchen, in_kitchen = (enroll_all(args.base, read_voices(home / "kitchen-enrol")), read_voices(home / "kitchen"))
    for size in (1, 2, 5):
        show(f"Homes of {size} in the kitchen", default_decisions(kitchen, size, labelled(in_kitchen)))
    show_confidence(model, clips)


if __name__ == "__main__":
    main()
