"""The default word recogniser on unseen speakers: in quiet, noise, rooms and a stream, and on other sounds.

With --dev it cross-validates over the speakers of words/train, and leaves all test data alone.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.signal import fftconvolve

from benchmarks.common import sounds, streams
from benchmarks.common.speech import labelled, read_voices
from benchmarks.common.tables import Table
from locutor.audio import RATE, find_audio, load
from locutor.audio.folders import find_paths
from locutor.device import Recognizer
from locutor.export.words import NO_LIMIT
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.evaluation import word_shares
from locutor.trainer.words.train import train_words

PADDING = 2 * RATE
ROOMS = {"hallway": "In a hallway that rings for 2 s", "office": "In an office's echo"}
STREAM = "Through `listen`, 1 to 4 s apart, over noise 20 to 35 dB down"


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


def figures(pairs):
    """From (the word that was said, or None for another sound; the word given)."""
    said, given = np.array(pairs, object).T
    return word_shares(said.astype(bool), given != said, ~given.astype(bool))


def word_error(pairs):
    return figures(pairs)["word_error"]


def given_a_word(pairs):
    return 100 - figures([(None, word) for _, word in pairs])["other_words_rejected"]


def conditions(clips, noises, rooms, random):
    steady, every = ([*map(np.concatenate, kinds)] for kinds in (streams.rooms(noises), noises.values()))

    def in_noise(kinds, snr_db, padding, clip):
        noise = kinds[random.integers(len(kinds))]
        noise = np.resize(np.roll(noise, random.integers(len(noise))), len(clip) + 2 * padding)
        return np.pad(clip, padding) + streams.at_rms(noise, clip.std() * 10 ** (-snr_db / 20))

    changes = {
        "As recorded": lambda clip: clip,
        "With 2 s of silence each side": lambda clip: np.pad(clip, PADDING),
        "In steady noise at 20 dB SNR, with 2 s of it each side": partial(in_noise, steady, 20, PADDING),
        "The same at 10 dB": partial(in_noise, steady, 10, PADDING),
        "In any noise (barks, cries, engines) at 20 dB, with 1 s each side": partial(in_noise, every, 20, RATE),
    } | {
        ROOMS[name.split("-")[0]]: lambda clip, room=room: fftconvolve(clip, 1.0 * room) for name, room in rooms.items()
    }
    for name, change in changes.items():
        changed = [(word, 1.0 * change(clip)) for word, clip in clips]
        yield (name, [(word, np.int16(clip * (32767 / max(np.abs(clip).max(), 32767)))) for word, clip in changed])


def to_row(label, values):
    return [label, *(f"{value:.1f}" for value in values)]


def commands(trials, noises, rooms):
    """`trials` has each model with its test clips."""
    random, said, forced = np.random.default_rng(0), {}, {}
    for model, test in trials:
        stream = streams.build(test, streams.rooms(noises)[0], (20, 35), random)
        heard = dict(conditions(test, noises, rooms, random))
        for pairs, each in ((said, model), (forced, without_limit(model))):
            for name, clips in heard.items():
                pairs.setdefault(name, []).extend(answers(each, clips))
            pairs.setdefault(STREAM, []).extend(streamed(each, *stream))
    keys = "word_error", "words_missed", "words_mistaken"
    rows = [to_row(name, [*map(figures(said[name]).get, keys), word_error(forced[name])]) for name in said]
    return ["Commands", "Word error", "No word", "Wrong word", "Error if it must choose"], rows


def other_sounds(models, noises, home, music):
    random, recorded, rows = np.random.default_rng(0), [clip for _, clip in labelled(noises)], []
    makers = sounds.MADE_UP | {"Bursts of music": sounds.burst(music), "Bursts of noises": sounds.burst(recorded)}
    kinds = {name: list(sounds.clips_of(make, 300, random)) for name, make in makers.items()} | {"Noises": recorded}
    for name, folder in {"Read English, 1 s": "short", "Read English, 3 s": "clean"}.items():
        kinds[name] = [clip for _, clip in labelled(read_voices(home / folder))]
    for name, own in kinds.items():
        clips = [(None, clip) for clip in own]
        stream, _ = streams.build(clips, streams.rooms(noises)[0], (20, 35), random)
        alone = given_a_word([pair for model in models for pair in answers(model, clips)])
        heard = sum(event.word is not None for model in models for event in Recognizer(model).listen(stream))
        rows.append([name, len(clips), f"{alone:.1f}", f"{100 * heard / len(models) / len(clips):.1f}"])
    return ["Other sound", "Clips", "Given a word", "Through `listen`"], rows


def add_arguments(parser):
    add = parser.add_argument
    add("model", nargs="?", default="robust", help="a built-in model or a file")
    add("--seeds", type=int, default=1, help="or with --dev, folds")
    add("--dev", action="store_true", help="cross-validate, and take the tuning speakers")
    add("--recorded", action="store_true", help="train with recorded noises and rooms")


def run(args):
    speech, host = args.speech, Recognizer.new(args.model).model
    if args.dev:
        splits = list(folds(speech / "words/train", args.seeds))
    else:
        splits = [(read_voices(speech / "words/train"), read_voices(speech / "words/test"))] * args.seeds
    rooms, noise, music = ({p.stem: load(p) for p in find_audio(speech / part)} for part in ("rooms", "noise", "music"))
    channels = Channels(list(noise.values()), list(rooms.values())) if args.recorded else None
    trials = [(trained(host, train, seed, channels), labelled(test)) for seed, (train, test) in enumerate(splits)]
    errors, words = [f"{word_error(answers(*trial)):.1f}" for trial in trials], trials[0][0].words
    yield f"Word errors: {', '.join(errors)}."
    sizes = [len(words.vocabulary.names), f"{words.flash_bytes:,}", f"{words.ram_bytes:,}"]
    yield Table("words-size", ["Words", "Flash, bytes", "RAM, bytes"], [sizes])
    home = speech / ("dev/home" if args.dev else "home")
    noises = read_voices(home / "nonspeech")
    yield Table("words", *commands(trials, noises, rooms), trained=True)
    others = other_sounds([model for model, _ in trials], noises, home, list(music.values()))
    yield Table("no-words", *others, trained=True)
