"""The default word recogniser on unseen speakers: in quiet, noise, rooms and a stream, and on other sounds.

With --dev it cross-validates over the speakers of words/train, and leaves all test data alone.
"""

from dataclasses import replace

import numpy as np
import sounds
import streams
from arguments import speech_parser
from homes import labelled, read_voices
from scipy.signal import fftconvolve

from locutor.audio import RATE, find_audio, load
from locutor.audio.folders import find_paths
from locutor.device import Recognizer
from locutor.export.words import NO_LIMIT
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.train import train_words

PADDING = 2 * RATE
TAKES = 6  # Of each word by each speaker.


def trained(host, words, seed=0, channels=None):
    words = train_words(words, host.front_end, WordDesign(), channels or Channels(), Run(seed)).words
    return replace(host, words=words)


def folds(folder, count):
    """Each is the words of two thirds of the speakers, and the others' clips. A file's name starts with its speaker."""
    clips = [(word, path.name.split("-")[0], load(path)) for word, own in find_paths(folder).items() for path in own]
    speakers = sorted({speaker for _, speaker, _ in clips})
    for fold in range(count):
        train, test = {}, {}
        for word, speaker, clip in clips:
            (test if speaker in speakers[fold::3] else train).setdefault(word, []).append(clip)
        yield train, test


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


def commands(trials, noises, rooms):
    """`trials` has each model with its test clips."""
    print("\n| Commands | Word error | No word | Wrong word | Error if it must choose |\n|---|---|---|---|---|")
    random, said, forced = np.random.default_rng(0), {}, {}
    for model, test in trials:
        stream = streams.build(test, streams.rooms(noises)[0], (20, 35), random)
        heard = dict(conditions(test, noises, rooms, random))
        for pairs, each in ((said, model), (forced, without_limit(model))):
            for name, clips in heard.items():
                pairs.setdefault(name, []).extend(answers(each, clips))
            pairs.setdefault("`listen`, noise at 20 to 35 dB", []).extend(streamed(each, *stream))
    for name, pairs in said.items():
        right, none, wrong = shares(pairs)
        row(name, (100 - right, none, wrong, 100 - shares(forced[name])[0]))


def other_sounds(models, noises, home, music):
    print("\n| Other sound | Clips | Given a word | Through `listen` |\n|---|---|---|---|")
    random, recorded = np.random.default_rng(0), [clip for _, clip in labelled(noises)]
    makers = sounds.MADE_UP | {"Bursts of music": sounds.burst(music), "Bursts of noises": sounds.burst(recorded)}
    kinds = {name: list(sounds.clips_of(make, 300, random)) for name, make in makers.items()} | {"Noises": recorded}
    for name, folder in {"Read speech, 1 s": "short", "Read speech, 3 s": "clean"}.items():
        kinds[name] = [clip for _, clip in labelled(read_voices(home / folder))]
    for name, own in kinds.items():
        clips = [(None, clip) for clip in own]
        stream, _ = streams.build(clips, streams.rooms(noises)[0], (20, 35), random)
        alone = sum(word is not None for model in models for _, word in answers(model, clips))
        heard = sum(event.word is not None for model in models for event in Recognizer(model).listen(stream))
        row(f"{name} | {len(clips)}", 100 * np.array([alone, heard]) / len(models) / len(clips))


def rejection(host, train, test, groups):
    print("\n| Left out | Their clips rejected | Word error of the rest | Error if it must choose |\n|---|---|---|---|")
    rows = []
    for left_out in np.reshape(list(train), (4, -1)).T[:groups]:
        model = trained(host, {word: clips for word, clips in train.items() if word not in left_out})
        known, unknown = ([pair for pair in test if (pair[0] in left_out) == out] for out in (False, True))
        errors = [100 - shares(answers(each, known))[0] for each in (model, without_limit(model))]
        rows.append([shares(answers(model, unknown))[1], *errors])
        row(", ".join(left_out), rows[-1])
    row("Mean", np.mean(rows, 0))


def few_clips(host, folder):
    """One person records a few words three times each, and then says all sixteen three times more."""
    print("\n| Trained on | Word error | Other words rejected | Tones given a word |\n|---|---|---|---|")
    voices, random = read_voices(folder), np.random.default_rng(0)
    tones = [(None, clip) for make in sounds.MADE_UP.values() for clip in sounds.clips_of(make, 100, random)]
    for person, count in enumerate((1, 8)):
        own = {word: clips[TAKES * person :][:TAKES] for word, clips in voices.items()}
        model = trained(host, {word: own[word][:3] for word in list(own)[:count]})
        heard = answers(model, labelled({word: clips[3:] for word, clips in own.items()}))
        known, unknown = heard[: 3 * count], heard[3 * count :]
        row(f"{count} of the words", (100 - shares(known)[0], shares(unknown)[1], shares(answers(model, tones))[2]))


def main():
    parser = speech_parser(__doc__)
    parser.add_argument("--base", default="robust", help="a built-in model or a file")
    parser.add_argument("--seeds", type=int, default=3, help="or with --dev, folds")
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--recorded", action="store_true", help="train with the pack's noises and rooms")
    parser.add_argument("--vocabularies", action="store_true", help="leave out four words, in --seeds ways")
    parser.add_argument("--few-clips", action="store_true", help="train on three clips of a word instead")
    args = parser.parse_args()
    speech, host = args.speech, Recognizer.new(args.base).model
    if args.dev:
        splits = list(folds(speech / "words/train", args.seeds))
    else:
        splits = [(read_voices(speech / "words/train"), read_voices(speech / "words/test"))] * args.seeds
    if args.vocabularies:
        rejection(host, splits[0][0], labelled(splits[0][1]), args.seeds)
        return
    if args.few_clips:
        few_clips(host, speech / "words/train")
        return

    rooms, noise, music = ({p.stem: load(p) for p in find_audio(speech / part)} for part in ("rooms", "noise", "music"))
    channels = Channels(list(noise.values()), list(rooms.values())) if args.recorded else None
    trials = [(trained(host, train, seed, channels), labelled(test)) for seed, (train, test) in enumerate(splits)]
    errors, words = [f"{100 - shares(answers(*trial))[0]:.1f}" for trial in trials], trials[0][0].words
    print(f"Word errors: {', '.join(errors)}. Flash: {words.flash_bytes:,} bytes. RAM: {words.ram_bytes:,} bytes.")
    home = speech / ("dev/home" if args.dev else "home")
    noises = read_voices(home / "nonspeech")
    commands(trials, noises, rooms)
    other_sounds([model for model, _ in trials], noises, home, list(music.values()))


if __name__ == "__main__":
    main()
