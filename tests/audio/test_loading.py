import os
import threading
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from sounds import chord, clarity, encode, speech

from locutor.audio import RATE, Segment, decode, ffmpeg, load, stream
from locutor.device.errors import AudioError


@pytest.fixture
def write(tmp_path):
    def write(samples, rate=RATE, subtype="FLOAT", name="a.wav"):
        soundfile.write(tmp_path / name, samples, rate, subtype)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", "PCM_16"), ("a.wav", "PCM_24"), ("a.wav", "FLOAT"), ("a.flac", "PCM_16"), ("a.aiff", "PCM_32")],
)
@pytest.mark.parametrize("gains", [[1], [1, 1], [0, 1], [1, -1]])
@pytest.mark.parametrize(("low", "high"), [(-32767, 32767), (900, 910)])
def test_lossless_copies_arrive_sample_for_sample(write, name, subtype, gains, low, high):
    samples = np.random.default_rng(0).integers(low, high, 70_000, np.int16, endpoint=True)
    loaded = load(write(np.outer(samples / 32768, gains), subtype=subtype, name=name))
    assert loaded.dtype == np.int16
    np.testing.assert_array_equal(loaded, samples)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 44100, 48000, 192000])
def test_any_rate(write, rate):
    samples = load(write(chord(rate), rate, "PCM_24"))
    assert len(samples) == RATE
    assert clarity(samples) > 70


@pytest.mark.parametrize(("gain", "offset"), [(1e-6, 0), (1e-3, 0.5), (3, 0), (32768, 0)])
def test_level_and_offset_cost_no_precision(write, gain, offset):
    assert clarity(load(write(chord(48000) * gain + offset, 48000))) > 60


def test_clipped_audio_is_not_clipped_again(write):
    samples = load(write(np.sign(chord(48000)), 48000))
    assert 16384 < np.abs(samples.astype(int)).max() < 32767


def test_what_one_channel_alone_holds_is_kept(write):
    silence = np.zeros(RATE)
    samples = load(write(np.c_[np.r_[chord(), silence], np.r_[silence, chord() / 2]]))
    assert min(clarity(samples[:RATE]), clarity(samples[RATE:])) > 60


@pytest.mark.parametrize("noise", ["hiss", "hum", "dither"])
@pytest.mark.parametrize("side", [1, -1])
def test_steady_noise_on_one_channel_is_left_out(write, noise, side):
    voice, random = speech(), np.random.default_rng(0)
    other = {
        "hiss": random.normal(0, 8000, len(voice)),
        "hum": 20000 * np.sin(2 * np.pi * 50 / RATE * np.arange(len(voice))),
        "dither": random.random(len(voice)) < 0.001,
    }[noise]
    stereo = np.c_[voice, other.clip(-32767, 32767).astype(np.int16)][:, ::side]
    assert np.abs(load(write(stereo, subtype="PCM_16")) - voice).max() <= (noise == "dither")


def test_a_noisy_copy_of_the_speech_does_not_spoil_a_clean_one(write):
    voice = speech() / 32768
    noisy = 4 * (voice + np.random.default_rng(0).normal(0, voice.std() / 2, len(voice)))
    assert np.corrcoef(load(write(np.c_[noisy, voice])), voice)[0, 1] > 0.999


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [("a.mp3", "mp3", 44100), ("a.m4a", "aac", 44100), ("a.webm", "libopus", 48000), ("a.opus", "libopus", 48000)],
)
def test_compressed_formats_by_content_and_through_a_pipe(tmp_path, name, codec, rate):
    path = encode(tmp_path / name, codec, rate).rename(tmp_path / "misnamed.wav")
    assert clarity(load(path)) > 20
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[path.read_bytes()]).start()
    np.testing.assert_array_equal(load(tmp_path / "pipe"), load(path))


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp3", "mp3"), ("a.m4a", "aac"), ("a.opus", "libopus")],
)
@pytest.mark.parametrize(("start", "end"), [(0.5, 1.25), (5.5, 7), (6, np.inf)])
def test_a_segment_is_that_stretch_of_the_file(tmp_path, name, codec, start, end):
    path = encode(tmp_path / name, codec, RATE, np.resize(speech() / 32768, 8 * RATE))
    whole, part = load(path), load(Segment(path, start, end))
    assert len(part) == pytest.approx(min(end * RATE, len(whole)) - start * RATE, abs=2)
    wanted = whole[round(start * RATE) :][: len(part)]
    assert np.corrcoef(part[: len(wanted)], wanted)[0, 1] > 0.99
    with pytest.raises(AudioError, match=rf"{name}\[20:21\]: "):
        load(Segment(path, 20, 21))


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.aac", "aac")])
def test_the_segments_of_a_long_file_do_not_each_scan_it(tmp_path, monkeypatch, name, codec):
    path = encode(tmp_path / name, codec, RATE, np.resize(speech() / 32768, 100 * RATE))
    read, reached = ffmpeg._Input.read, []
    monkeypatch.setattr(ffmpeg._Input, "read", lambda self, size: reached.append(self.tell()) or read(self, size))
    first = load(Segment(path, 90, 92))
    assert min(reached) == 0
    reached.clear()
    for start in (98, 80, 95):
        assert len(load(Segment(path, start, start + 1))) == pytest.approx(RATE, abs=2)
    assert np.corrcoef(load(Segment(path, 90, 92)), first)[0, 1] > 0.99
    assert min(reached) > 0.7 * path.stat().st_size

    encode(path, codec, RATE, np.zeros(4 * RATE))
    assert not load(Segment(path, 2, 3)).any()


def test_tags_in_an_old_encoding(tmp_path):
    path = encode(tmp_path / "a.flac", "flac", RATE)
    before = load(path)
    path.write_bytes(path.read_bytes().replace(b"encoder=Lavf", "artist=Muñoz".encode("latin-1")))
    assert b"\xf1oz" in path.read_bytes()
    np.testing.assert_array_equal(load(path), before)


@pytest.mark.parametrize("size", [0, 0x7FFFFFFF, 0xFFFFFFFF])
def test_wav_whose_writer_never_filled_in_the_length(write, size):
    path = write(chord(), subtype="PCM_16")
    whole, data = load(path), bytearray(path.read_bytes())
    data[4:8], data[40:44] = min(size + 36, 0xFFFFFFFF).to_bytes(4, "little"), size.to_bytes(4, "little")
    path.write_bytes(data)
    np.testing.assert_array_equal(load(path), whole)


def test_long_files_stream_in_constant_memory(write, monkeypatch):
    monkeypatch.setattr(decode, "BLOCK_FRAMES", 1000)
    path = write(chord(48000, 20), 48000)
    next(stream(path))  # imports are not counted
    tracemalloc.start()
    length = sum(map(len, stream(path)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == 20 * RATE
    assert peak < path.stat().st_size / 10
    assert clarity(load(path)[-RATE:]) > 70


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.zeros(9), 4000, "4000 Hz"),
        (np.zeros(9), 768000, "768000 Hz"),
        (np.zeros((9, 33)), RATE, "33 channels"),
        (np.zeros(0), RATE, "no samples"),
        (np.array([np.nan]), RATE, "no audio that can be decoded"),
    ],
)
def test_limits(write, samples, rate, cause):
    with pytest.raises(AudioError, match=rf"a\.wav: .*{cause}"):
        load(write(samples, rate))


def test_more_than_a_day_is_refused(write):
    path = write(np.zeros(9), 8000, "PCM_U8")
    path.write_bytes(path.read_bytes()[:40] + b"\xff" * 4)
    os.truncate(path, 25 * 3600 * 8000)
    with pytest.raises(AudioError, match="24 hours"):
        next(stream(path))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"some notes\n" * 99, "not audio"),
        (b"RIFF\0\0\0\0WAVEfmt ", "header is damaged"),
        (b"ffconcat version 1.0\nfile a.wav\n", "not audio"),
        (None, "No such file"),
    ],
)
def test_what_is_not_audio_is_named(write, tmp_path, monkeypatch, content, cause):
    monkeypatch.chdir(write(chord()).parent)
    if content is not None:
        (tmp_path / "b.mp3").write_bytes(content)
    with pytest.raises(AudioError, match=rf"^b\.mp3: .*{cause}"):
        load("b.mp3")


@pytest.fixture(scope="module", params=["wav", "flac", "ogg", "mp3"])
def sound_file(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / f"a.{request.param}"
    soundfile.write(path, chord(22050, 0.3), 22050)
    return path


@pytest.mark.filterwarnings("ignore::locutor.device.errors.AudioWarning")
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(length=st.integers(0, 9000), damage=st.dictionaries(st.integers(0, 300), st.integers(0, 255)))
def test_damaged_files_decode_or_are_named(sound_file, length, damage):
    path = sound_file.with_stem("damaged")
    path.write_bytes(bytes(damage.get(i, byte) for i, byte in enumerate(sound_file.read_bytes()[:length])))
    try:
        assert load(path).dtype == np.int16
    except AudioError as error:
        assert str(error).startswith(f"{path}: ")
        assert "\n" not in str(error)
