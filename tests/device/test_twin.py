"""The whole runtime: every C kernel set and the NumPy twin give the same bits, however the audio is chunked."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from locutor.device import Recognizer, Status
from locutor.device.native._runtime import ffi, lib
from locutor.device.native.batch import kernel_sets
from locutor.device.native.engine import NativeEngine
from locutor.device.twin.locutor import TwinEngine


def in_chunks(samples, seed):
    cuts = np.random.default_rng(seed).choice([0, 1, 2, 79, 160, 401, 1600, 9999], 400).cumsum()
    return np.split(samples, cuts[cuts < len(samples)])


@pytest.fixture
def engines(home):
    made = [TwinEngine(home), *(NativeEngine(home, rank) for rank in range(len(kernel_sets())))]
    for engine in made:
        engine.set_speakers(home.speakers)
        engine.set_guest_rate(1000)
    return made


def feed(engine, *utterances):
    engine.reset()
    for utterance in utterances:
        for chunk in utterance:
            engine.feed(chunk)
        engine.end_utterance()
    return engine.identify()


def test_decisions_are_identical(engines, later_voices, voice):
    blast = np.random.default_rng(0).choice(np.array([-32768, 32767], np.int16), 20000) * (np.arange(20000) > 9000)
    clips = [clips[0] for clips in later_voices.values()] + [voice[:0], voice[:5000], blast, np.resize(voice, 10**6)]
    statuses = set()
    for clip in clips:
        expected = feed(engines[1], [clip])
        statuses.add(expected.status)
        for seed, engine in enumerate(engines):
            assert feed(engine, in_chunks(clip, seed)) == expected
    assert statuses == set(Status)


def test_enrolments_are_identical(engines, home, later_voices):
    clips = [[clip] for clip in later_voices[home.names[0]]]
    for earlier in (None, home.speakers[0]):
        records = set()
        for engine in engines:
            feed(engine, *clips)
            records.add(engine.enroll("Zoë", earlier).section)
        assert len(records) == 1


def test_events_are_identical(home, later_voices):
    rng, parts = np.random.default_rng(0), []
    for turn, clips in enumerate(later_voices.values()):
        gap = rng.normal(0, 3 * (turn % 2), rng.choice([3000, 20000]))  # Hiss or digital silence.
        parts += [gap.astype(np.int16), clips[0]]
    stream = np.concatenate([*parts, np.resize(parts[1][8000:24000], 16000 * 17)])
    expected = list(Recognizer(home, "c").listen(stream))
    assert {event.final for event in expected} == {True, False}
    for runtime, audio in [("numpy", stream), ("numpy", in_chunks(stream, 1)), ("c", in_chunks(stream, 2))]:
        assert list(Recognizer(home, runtime).listen(audio)) == expected


def test_python_knows_the_memory_that_c_needs(home):
    data = home.to_bytes()
    assert lib.locutor_memory_size(data, len(data)) == home.ram_bytes(ffi.sizeof("void *"))


def test_c_and_python_name_the_statuses_alike():
    for status in Status:
        assert ffi.string(lib.locutor_status_text(getattr(lib, f"LOCUTOR_{status.name}"))).decode() == status
    assert [getattr(lib, f"LOCUTOR_{status.name}") for status in Status] == [0, 1, 2, 3]


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(gain=st.floats(1e-3, 30), offset=st.integers(-9000, 9000), span=st.slices(50_000), seed=st.integers(0, 99))
def test_any_level_offset_and_excerpt_gives_identical_decisions(engines, voice, gain, offset, span, seed):
    clip = (voice[span.start : span.stop] * gain + offset).clip(-32768, 32767).astype(np.int16)
    first, *others = (feed(engine, in_chunks(clip, seed + turn)) for turn, engine in enumerate(engines))
    assert others == [first] * len(others)
