"""Owners / guests named where everyone shares a channel, in random homes of 1, 2 and 5, as a Markdown table.

Locutor decides by its default. CAM++ has none, so it gets the threshold that lets in 5% of guests on `clean` in homes
of that size. The channels need the ffmpeg and sox commands.
"""

import subprocess
from dataclasses import replace
from functools import partial

import numpy as np
from accuracy import closed_set
from arguments import speech_parser
from homes import Decisions, enroll_all, labelled, read_voices

from locutor.device.runtimes import make_engine

SIZES, HOMES, CLIPS_EACH = (1, 2, 5), 60, 8
TASKS = {
    "clean": ("home/enrol", "home/clean"),
    "days": ("days/enrol", "days/clean"),
    "children": ("children/enrol", "children/clean"),
    "kitchen": ("home/kitchen-enrol", "home/kitchen"),
}
FROM_RAW, TO_RAW = "ffmpeg -v error -f s16le -ar 16000 -i -", "-i - -ar 16000 -f s16le -"
SOX_RAW = "-t raw -r 16000 -e signed -b 16 -c 1 -"
CHANNELS = {
    "11,025 Hz": (f"{FROM_RAW} -ar 11025 -f wav -", f"ffmpeg -v error {TO_RAW}"),
    "8 kHz": (f"{FROM_RAW} -ar 8000 -f wav -", f"ffmpeg -v error {TO_RAW}"),
    "MP3 at 16 kbit/s": (f"{FROM_RAW} -b:a 16k -f mp3 -", f"ffmpeg -v error -f mp3 {TO_RAW}"),
    "AMR": (f"sox {SOX_RAW} -r 8000 -C 4 -t amr-nb -", f"sox -t amr-nb - {SOX_RAW}"),
    "GSM": (f"{FROM_RAW} -ar 8000 -f gsm -", f"ffmpeg -v error -f gsm {TO_RAW}"),
    "afftdn": (f"{FROM_RAW} -af afftdn -f s16le -",),
}


def through(commands, voices):
    """All the clips in one stream, since starting a command costs more than a clip."""
    clips = [clip for _, clip in labelled(voices)]
    data = np.concatenate(clips).tobytes()
    for command in commands:
        data = subprocess.run(command.split(), input=data, capture_output=True, check=True).stdout
    stops = np.cumsum([*map(len, clips)])
    parts = iter(np.split(np.resize(np.frombuffer(data, np.int16), stops[-1]), stops[:-1]))
    return {name: [next(parts) for _ in own] for name, own in voices.items()}


def cases(speech, channels):
    for name, folders in TASKS.items():
        yield name, *(read_voices(speech / folder) for folder in folders)
    enrolment, clean = (read_voices(speech / folder) for folder in TASKS["clean"])
    for name in channels:
        some = {who: clips[:CLIPS_EACH] for who, clips in clean.items()}
        yield name, through(CHANNELS[name], enrolment), through(CHANNELS[name], some)


def draw_homes(people, size):
    random = np.random.default_rng(size)
    return np.arange(people)[:, None] if size == 1 else [random.choice(people, size, False) for _ in range(HOMES)]


def locutor_answers(base, voices, clips):
    """The scores among all, and for each size of home (who spoke, the members, the name given)."""
    model = enroll_all(base, voices)
    engine, names = make_engine(replace(model, speakers=()), "c"), np.array(model.names)
    homes = [home for size in SIZES for home in draw_homes(len(names), size)]
    scores, answers = [], {size: [] for size in SIZES}
    for spoke, clip in clips:
        engine.reset()
        engine.feed(clip)
        engine.end_utterance()
        for home in homes:
            engine.set_speakers([model.speakers[index] for index in home])
            decision = engine.identify()
            answers[len(home)].append(
                (spoke, names[home], names[home][decision.best] if decision.status == "match" else None)
            )
        engine.set_speakers(model.speakers)
        scores.append(engine.identify().scores or [-np.inf] * len(names))
    return np.array(scores, float), answers


def peer_answers(peer, thresholds, voices, clips):
    """Likewise. The first case sets the `thresholds`."""
    speakers, names, answers = np.array([*map(peer.enroll, voices.values())]), np.array([*voices]), {}
    scores = np.array([peer.scores(speakers, clip) for _, clip in clips])
    for size in SIZES:
        trials = [
            (spoke, names[home], names[home][row.argmax()], row.max())
            for home in draw_homes(len(names), size)
            for (spoke, _), row in zip(clips, scores[:, home], strict=True)
        ]
        guests = [top for spoke, members, _, top in trials if spoke not in members]
        threshold = thresholds.setdefault(size, np.quantile(guests, 0.95))
        answers[size] = [(spoke, members, best if top > threshold else None) for spoke, members, best, top in trials]
    return scores, answers


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("systems", nargs="*", default=["robust", "tiny", "cam++"], help="cam++, models or files")
    parser.add_argument("--channels", nargs="*", choices=CHANNELS, default=[*CHANNELS])
    args = parser.parse_args()
    systems = {system: partial(locutor_answers, system) for system in args.systems}
    if "cam++" in systems:
        from cam_plus_plus import CamPlusPlus

        systems["cam++"] = partial(peer_answers, CamPlusPlus(), {})
    print("| Everyone shares | System | Homes of 1 | Of 2 | Of 5 | Error / EER |\n" + "|---" * 6 + "|")
    for case, voices, later in cases(args.speech, args.channels):
        clips = labelled(later)
        for system, answer in systems.items():
            scores, answers = answer(voices, clips)
            cells = [f"{each.owners:.0f} / {each.guests:.1f}" for each in map(Decisions.count, answers.values())]
            error, eer = closed_set(scores, clips, [*voices])
            print(f"| {case} | {system} |", " | ".join(cells), f"| {error:.1f} / {eer:.1f} |", flush=True)


if __name__ == "__main__":
    main()
