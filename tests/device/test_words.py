"""Words in the runtime: the same bits everywhere, in files and in streams. Synthetic, so no sign of accuracy."""

import struct
import subprocess
import zlib
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.signal import chirp

from locutor.audio import RATE, find_clips, load
from locutor.device import Model, ModelError, Recognizer
from locutor.device.constants import LONGEST_COMMAND, UNREACHED
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.batch import kernel_sets
from locutor.device.native.engine import NativeEngine
from locutor.device.twin.locutor import TwinEngine
from locutor.device.words import WordNetwork
from locutor.export.c_project import c_project
from locutor.export.words import NO_LIMIT
from locutor.trainer.channel import Channels
from locutor.trainer.run import Run
from locutor.trainer.words.design import WordDesign
from locutor.trainer.words.examples import read_words
from locutor.trainer.words.train import train_words

QUICK = WordDesign(codebook="lbg", copies=24, passes=3)
with_one_kind = pytest.mark.parametrize("base", ["robust"], indirect=True)


@pytest.fixture(scope="session")
def trained():
    """Kinds of model that share a front end share their words. pytest comes back to this module for each kind."""
    return {}


@pytest.fixture(scope="module")
def train(home, made_up_words, trained):
    clips = read_words(made_up_words / "train", QUICK.front_end(home.front_end), Run())

    def train(design=QUICK, names=clips):
        key = design.front_end(home.front_end).sections, design, *names
        if key not in trained:
            chosen = {name: clips[name] for name in names}
            trained[key] = train_words(chosen, home.front_end, design, Channels(), Run()).words
        return replace(home, words=trained[key])

    return train


@pytest.fixture(scope="module")
def model(train):
    return train()


@pytest.fixture(scope="module")
def commands(made_up_words):
    return [(clip.label, load(clip.path)) for clip in find_clips(made_up_words / "test")]


def hiss(seconds, level=10):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.int16)


def decisions(model, *utterances):
    """Of the twin and of each kernel set, each with its own chunks."""
    engines = [TwinEngine(model), *(NativeEngine(model, rank) for rank in range(len(kernel_sets())))]
    for size, engine in enumerate(engines):
        for utterance in utterances:
            for chunk in np.array_split(utterance, 1 + 37 * size):
                engine.feed(chunk)
            engine.end_utterance()
    return [engine.identify() for engine in engines]


def test_every_runtime_has_the_same_word_and_margin(model, commands, voice):
    for word, clip in [*commands, (None, voice), (None, voice[:0]), (None, voice[6000:8500])]:
        first, *others = decisions(model, clip)
        assert first.word == word
        assert all(other == first for other in others)
    first, *others = decisions(model, commands[0][1], commands[3][1])
    assert all(other == first for other in others)


def test_they_agree_on_other_shapes_and_on_any_tables(train, commands):
    design = replace(QUICK, streams=("c1 c2 dc1 dc2", "c3 c4 c5 ddc1"), codewords=32, states=5, filler=None)
    model = train(design, ["off"])
    vocabulary, random = model.words.vocabulary, np.random.default_rng(0)
    for costs in (vocabulary.costs, random.integers(256, size=vocabulary.costs.shape)):
        words = replace(model.words, vocabulary=replace(vocabulary, costs=costs))
        first, *others = decisions(replace(model, words=words), commands[0][1])
        assert first.word == "off"
        assert all(other == first for other in others)


@pytest.mark.parametrize(
    ("inputs", "window", "stride", "depth", "shift"), [(8, 1, 1, 1, 0), (3, 8, 3, 4, 7), (24, 9, 9, 2, 9)]
)
def test_they_agree_on_any_network(model, commands, inputs, window, stride, depth, shift):
    random, width, states = np.random.default_rng(0), 24, 2
    outputs = len(model.words.vocabulary.names) * states + 1
    shapes = (width, window * inputs), (depth, width, 3 * width), (outputs, width)
    weights = [random.integers(-128, 128, shape) for shape in shapes]
    bias = random.integers(-5000, 5000, (depth + 1) * width + outputs)
    network = WordNetwork(inputs, stride, states, *weights, bias, np.full(depth + 2, shift), prior=-100)
    model = replace(model, words=replace(model.words, network=network))
    margins = set()
    for utterances in ([commands[0][1]], [commands[2][1], commands[4][1]], [commands[0][1][:4000]]):
        first, *others = decisions(model, *utterances)
        assert all(other == first for other in others)
        margins.add(first.word_margin)
    assert len(margins) == 3


def test_beeps_and_chirps_get_no_word(model):
    seconds, recognizer = np.arange(RATE // 2) / RATE, Recognizer(model)
    pitches = [(hertz, hertz * ratio) for hertz in np.geomspace(200, 3000, 10) for ratio in (0.5, 1, 2)]
    tones = [np.pad(8000 * chirp(seconds, start, 0.5, end), RATE) + hiss(2.5) for start, end in pitches]
    assert {recognizer.identify(np.int16(tone)).word for tone in tones} == {None}
    assert {event.word for event in recognizer.listen(np.int16(tones).ravel())} == {None}


def test_the_tables_cannot_overrule_a_network_that_hears_no_word(model, commands):
    (word, clip), network = commands[0], model.words.network
    bias = np.r_[np.zeros(len(network.bias) - 1), 1 << network.shift[-1]]
    deaf = replace(network, last=np.zeros_like(network.last), bias=bias, prior=0)
    for limit, wanted in ((0, None), (NO_LIMIT, word)):
        words = replace(model.words, vocabulary=replace(model.words.vocabulary, limit=limit), network=deaf)
        assert {decision.word for decision in decisions(replace(model, words=words), clip)} == {wanted}


@with_one_kind
def test_a_vocabulary_of_one_word_turns_others_away(train, commands):
    recognizer = Recognizer(train(names=["off"]))
    assert [recognizer.identify(clip).word for _, clip in commands] == [None] * 4 + ["off"] * 2


def test_endless_sound_stops_the_decoder(model, voice):
    for decision in decisions(model, np.resize(voice[8000:40000], LONGEST_COMMAND * 200)):
        assert (decision.word, decision.word_margin) == (None, -UNREACHED)


def test_silence_hiss_and_a_click_around_a_word_change_nothing(model, commands):
    recognizer, click = Recognizer(model), hiss(2)
    click[RATE : RATE + 30] = 20000
    for word, clip in commands:
        for padding in (hiss(2, level=0), hiss(70), click):
            assert recognizer.identify([padding, clip, padding]).word == word


def test_listening_gives_each_utterance_its_word(model, commands, voice):
    said = [*commands[::2], (None, voice), *commands[1::2]]
    stream = np.concatenate([part for _, clip in said for part in (hiss(1.5), clip)])
    events = list(Recognizer(model, "c").listen(stream))
    assert [event.word for event in events if event.final] == [word for word, _ in said]
    assert not any(event.word for event in events if not event.final)
    assert list(Recognizer(model, "numpy").listen(np.array_split(stream, 50))) == events


def test_words_leave_speakers_alone(model, home, commands):
    assert model.identity == home.identity
    word, clip = commands[0]
    assert Recognizer(model).identify(clip) == replace(Recognizer(home).identify(clip), word=word)


def test_the_file_holds_words_and_python_knows_their_memory(model, home):
    data = model.to_bytes()
    assert Model.from_bytes(data) == model
    assert len(data) == len(home.to_bytes()) + model.words.flash_bytes
    assert lib.locutor_memory_size(data, len(data)) == model.ram_bytes(ffi.sizeof("void *"))


@pytest.mark.parametrize("record", ["vocabulary", "network"])
def test_c_and_python_refuse_the_same_damage(model, record):
    whole, section = replace(model, speakers=()).to_bytes(), getattr(model.words, record).section
    start, refused = whole.index(section), 0
    numbers = np.frombuffer(section, "<i4")
    for place in np.flatnonzero((numbers >= 0) & (numbers < 2**16) | (np.arange(len(numbers)) > len(numbers) - 8)):
        for value in (0, -1, numbers[place] + 1, 2**30):
            data = bytearray(whole)
            struct.pack_into("<i", data, start + 4 * place, value)
            struct.pack_into("<I", data, 12, zlib.crc32(data[16:]))
            size = lib.locutor_memory_size(bytes(data), len(data))
            try:
                assert size == Model.from_bytes(bytes(data)).ram_bytes(ffi.sizeof("void *"))
            except ModelError:
                assert size == 0
                refused += 1
    assert refused > 50


def test_saving_speakers_keeps_words_that_came_meanwhile(model, home, commands, tmp_path):
    path, (word, clip) = tmp_path / "home.lct", commands[0]
    path.write_bytes(home.to_bytes())
    for recognizer in (Recognizer.open(path), Recognizer(home)):
        assert recognizer.identify(clip).word is None
        path.write_bytes(model.to_bytes())
        recognizer.save(path)
        assert Model.load(path) == model
        assert recognizer.identify(clip).word == word


@with_one_kind
def test_the_c_export_hears_words_unless_built_without(model, commands, need, tmp_path):
    need("cc")
    for name, content in c_project(model).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    soundfile.write(tmp_path / "clip.wav", commands[2][1], RATE)
    lines = []
    for flags in ([], ["-DLOCUTOR_NO_WORDS"]):
        sources = sorted(tmp_path.glob("*.c"))
        build = ["cc", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-DLOCUTOR_PORTABLE", *flags]
        subprocess.run([*build, *sources, "-o", "identify"], cwd=tmp_path, check=True)
        lines.append(subprocess.check_output(["./identify", "clip.wav"], cwd=tmp_path, encoding="utf-8"))
    assert '"word": "más luz",' in lines[0]
    assert lines[1] == lines[0].replace('"más luz"', "null")
