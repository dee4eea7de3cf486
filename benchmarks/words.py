"""The default word recogniser on unseen speakers: in quiet, noise, rooms and a stream, and on other speech."""

from dataclasses import replace

import numpy as np
import streams
from arguments import speech_parser
from homes import labelled, read_voices
from scipy.signal import fftconvolve

from locutor.audio import RATE, find_audio, load
from locutor.device import Recognizer
from locutor.export.words import NO_LIMIT
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.train import train_words

PADDING = 2 * RATE


def trained(host, words, seed=0):
    return replace(host, words=train_words(words, host.front_end, WordDesign(), Channels(), Run(seed)).words)


def without_limit(model):
    vocabulary = replace(model.words.vocabulary, limit=NO_LIMIT)
    return replace(model, words=replace(model.words, vocabulary=vocabulary))


def answers(model, clips):
    recognizer = Recognizer(model)
    return [(word, recognizer.identify(clip).word) for word, clip in clips]


def streamed(model, stream, items):
    """Each item's word, from the final event that covers its middle."""
    events = [event for event in Recognizer(model).listen(stream) if event.final and event.word]
    middles = [(item.speaker, (item.start + item.end) / 2) for item in items]
    return [(word, next((e.word for e in events if e.start - 0.3 < at < e.end + 0.3), None)) for word, at in middles]


def shares(pairs):
    """In percent: the right word, none, and a wrong one."""
    return 100 * np.mean([(said == word, said is None, said not in (word, None)) for word, said in pairs], 0)


def conditions(clips, noises, rooms, random):
    def in_noise(clip, kinds, snr_db, padding):
        noise = np.concatenate(kinds[random.integers(len(kinds))])
        noise = np.resize(np.roll(noise, random.integers(len(noise))), len(clip) + 2 * padding)
        return np.pad(clip, padding) + streams.at_rms(noise, clip.std() * 10 ** (-snr_db / 20))

    changes = {
        "As recorded": lambda clip: clip,
        "2 s of silence each side": lambda clip: np.pad(clip, PADDING),
        "Steady noise at 20 dB, and 2 s each side": lambda clip: in_noise(clip, streams.rooms(noises), 20, PADDING),
        "Steady noise at 10 dB, and 2 s each side": lambda clip: in_noise(clip, streams.rooms(noises), 10, PADDING),
        "Any noise at 20 dB, and 1 s each side": lambda clip: in_noise(clip, list(noises.values()), 20, RATE),
    } | {f"Room: {name}": lambda clip, room=room: fftconvolve(clip, 1.0 * room) for name, room in rooms.items()}
    for name, change in changes.items():
        changed = [(word, 1.0 * change(clip)) for word, clip in clips]
        yield (name, [(word, np.int16(clip * (32767 / max(np.abs(clip).max(), 32767)))) for word, clip in changed])


def row(name, values):
    print(f"| {name} | {' | '.join(f'{value:.1f}' for value in values)} |", flush=True)


def accuracy(models, test, speech):
    noises, random = read_voices(speech / "home" / "nonspeech"), np.random.default_rng(0)
    rooms = {path.stem: load(path) for path in find_audio(speech / "rooms")}
    errors = [f"{100 - shares(answers(model, test))[0]:.1f}" for model in models]
    print(f"Word error by seed: {', '.join(errors)}. Flash: {models[0].words.flash_bytes:,} bytes.")
    print(f"RAM: {models[0].words.ram_bytes:,} bytes.\n")
    print("| Commands | Word error | No word | Wrong word | Error if it must choose |\n|---|---|---|---|---|")

    def report(name, ask):
        right, none, wrong = shares([pair for model in models for pair in ask(model)])
        forced = shares([pair for model in models for pair in ask(without_limit(model))])[0]
        row(name, (100 - right, none, wrong, 100 - forced))

    for name, clips in conditions(test, noises, rooms, random):
        report(name, lambda model, clips=clips: answers(model, clips))
    stream = streams.build(test, streams.rooms(noises)[0], (20, 35), random)
    report("`listen`, noise at 20 to 35 dB", lambda model: streamed(model, *stream))

    print("\n| Other sound | Given a word |\n|---|---|")
    others = {"Read speech, 3 s": "clean", "Read speech, 1 s": "short", "Noises": "nonspeech"}
    for name, folder in others.items():
        clips = labelled(read_voices(speech / "home" / folder))
        row(name, [100 - shares([pair for model in models for pair in answers(model, clips)])[1]])


def rejection(host, train, test):
    print("\n| Left out | Their clips rejected | Word error of the rest | Error if it must choose |\n|---|---|---|---|")
    rows = []
    for left_out in np.reshape(list(train), (4, -1)).T:
        model = trained(host, {word: clips for word, clips in train.items() if word not in left_out})
        known, unknown = ([pair for pair in test if (pair[0] in left_out) == out] for out in (False, True))
        errors = [100 - shares(answers(each, known))[0] for each in (model, without_limit(model))]
        rows.append([shares(answers(model, unknown))[1], *errors])
        row(", ".join(left_out), rows[-1])
    row("Mean", np.mean(rows, 0))


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("--base", default="robust", help="a built-in model or a file")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    train, test = (read_voices(args.speech / "words" / part) for part in ("train", "test"))
    host = Recognizer.new(args.base).model
    accuracy([trained(host, train, seed) for seed in range(args.seeds)], labelled(test), args.speech)
    rejection(host, train, labelled(test))


if __name__ == "__main__":
    main()
