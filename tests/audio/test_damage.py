"""A file that a player plays keeps its speaker, whatever has happened to a part of it."""

import re
import socket
import subprocess
import warnings
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr
from sounds import chord, clarity, encode, speech
from toy_models import label_model, load_voices

from locutor.audio import RATE, ffmpeg, load
from locutor.cli.main import main
from locutor.device import AudioError, Recognizer
from locutor.device.errors import AudioWarning

FILES = {
    "a.aac": ("aac", 44100, {}),
    "a.ac3": ("ac3", 48000, {}),
    "a.aiff": ("pcm_s16be", RATE, {}),
    "a.avi": ("mp3", RATE, {}),
    "a.flac": ("flac", RATE, {}),
    "a.m4a": ("aac", RATE, {"movflags": "faststart"}),
    "a.mp3": ("mp3", 22050, {}),
    "a.mp4": ("aac", RATE, {"movflags": "empty_moov", "frag_duration": "300000"}),
    "a.opus": ("libopus", 48000, {}),
    "a.ts": ("aac", RATE, {}),
    "a.webm": ("libopus", 48000, {"cluster_time_limit": "1000"}),
    "a.wma": ("wmav2", RATE, {}),
    "float.wav": ("pcm_f32le", RATE, {}),
    "mp3.wav": ("mp3", RATE, {}),
}


def overwrite(data, junk):
    at = len(data) // 2
    return data[:at] + junk + data[at + len(junk) :]


DAMAGE = {
    "cut": lambda data: data[:-100],
    "halved": lambda data: data[: len(data) // 2 + 1],
    "zeroed": lambda data: overwrite(data, bytes(512)),
    "scrambled": lambda data: overwrite(data, np.random.default_rng(0).bytes(512)),
    "padded": lambda data: data + bytes(4096),
}


@pytest.fixture(scope="module")
def home():
    home = Recognizer.new(label_model(load_voices("test")))
    for name, clips in list(load_voices("train").items())[:3]:
        home.enroll(name, *clips)
    return home


@pytest.fixture(scope="module")
def alice():
    return np.concatenate(load_voices("test")["alice"]) / 32768


@pytest.fixture(scope="module", params=FILES)
def intact(request, alice, tmp_path_factory):
    codec, rate, options = FILES[request.param]
    path = tmp_path_factory.mktemp("intact") / request.param
    return encode(path, codec, rate, soxr.resample(alice, RATE, rate), "mono", **options)


def skipped(path):
    """The samples, and the seconds that the one warning gives."""
    with pytest.warns(AudioWarning, match=f"^{path}: skipped") as caught:
        samples = load(path)
    (warning,) = caught
    return samples, float(re.search(r"skipped (\S+) s", str(warning.message))[1])


def test_an_intact_file_gets_no_warning(intact, alice):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(load(intact)) == pytest.approx(len(alice), abs=RATE / 5)


@pytest.mark.filterwarnings("ignore::locutor.device.errors.AudioWarning")
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_gives_the_same_name(home, intact, alice, damage):
    path = intact.with_stem(damage)
    path.write_bytes(DAMAGE[damage](intact.read_bytes()))
    samples = load(path)
    # FFmpeg cannot find its way on from the damaged header of an MP4 fragment.
    assert len(samples) > len(alice) * (0.35 if damage == "halved" or intact.name == "a.mp4" else 0.85)
    assert home.identify(samples).speaker == "alice"


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp3", "mp3"), ("a.m4a", "aac"), ("a.ts", "aac"), ("a.wav", "pcm_f32le")]
)
def test_what_is_skipped_is_measured_and_keeps_its_place(tmp_path, name, codec):
    sound = np.random.default_rng(0).normal(0, 0.05, 10 * RATE)
    path = encode(tmp_path / name, codec, RATE, sound, "mono")
    data = path.read_bytes()
    path.write_bytes(overwrite(data, b"\xff" * (len(data) // 5)))
    samples, seconds = skipped(path)
    assert seconds == pytest.approx(2, abs=0.3)
    assert len(samples) / RATE == pytest.approx(10, abs=0.3)
    assert not samples[round(5.5 * RATE) : round(6.5 * RATE)].any()


def test_a_missing_end_is_measured_where_the_header_gives_the_length(tmp_path):
    path = encode(tmp_path / "a.flac", "flac", RATE, np.random.default_rng(0).normal(0, 0.05, 10 * RATE), "mono")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert skipped(path)[1] == pytest.approx(5, abs=0.5)


def test_a_command_says_what_it_skipped_and_succeeds(home, alice, tmp_path, capsys):
    home.save(tmp_path / "home.lct")
    path = encode(tmp_path / "cut\x1b.aac", "aac", RATE, alice)
    path.write_bytes(path.read_bytes()[:-100])
    assert main(["identify", str(tmp_path / "home.lct"), str(path)]) == 0
    output, errors = capsys.readouterr()
    assert ".aac: alice" in output
    assert re.fullmatch(r"locutor: \S+cut\\x1b\.aac: skipped 0\.06 s of \S+ s that could not be decoded\n", errors)


def test_amr_with_silence_frames(need, tmp_path):
    need("sox")
    voice = np.r_[speech(), np.zeros(RATE, np.int16), speech()]
    soundfile.write(tmp_path / "a.wav", voice, RATE)
    subprocess.run(["sox", "a.wav", "-r", "8000", "-C", "7", "-t", "amr-nb", "memo.amr"], cwd=tmp_path, check=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AudioWarning)  # Only a recent FFmpeg decodes them.
        samples = load(tmp_path / "memo.amr")
    assert len(samples) == pytest.approx(len(voice), abs=RATE / 50)
    heard, said = (x[: len(voice) // 1600 * 1600].reshape(-1, 1600).std(1) for x in (np.pad(samples, (0, 320)), voice))
    assert np.corrcoef(heard, said)[0, 1] > 0.9


def test_joined_files_may_differ_in_rate_and_channels(tmp_path):
    parts = encode(tmp_path / "a.aac", "aac", 44100), encode(tmp_path / "b.aac", "aac", RATE, layout="mono")
    first = len(load(parts[0]))
    (tmp_path / "both.aac").write_bytes(b"".join(part.read_bytes() for part in parts))
    samples = load(tmp_path / "both.aac")
    assert min(clarity(samples[:first]), clarity(samples[first:])) > 12


def test_an_offset_to_nowhere_harms_neither_this_file_nor_the_next(tmp_path, capfd):
    path = encode(tmp_path / "a.caf", "pcm_s16le", RATE)
    whole = load(path)
    path.write_bytes(path.read_bytes() + b"free" + (2**62).to_bytes(8, "big"))
    for _ in range(2):
        np.testing.assert_array_equal(load(path), whole)
    assert capfd.readouterr().err == ""


def test_a_file_with_no_good_packet_is_refused(tmp_path):
    path = encode(tmp_path / "a.m4a", "aac", RATE)
    data = path.read_bytes()
    start, end = data.index(b"mdat") + 4, data.index(b"moov") - 4
    path.write_bytes(data[:start] + b"\x55" * (end - start) + data[end:])
    with pytest.raises(AudioError, match=r"a\.m4a: holds no audio that can be decoded"):
        load(path)


@pytest.fixture
def server():
    """The address of a socket of our own, which fails the test if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{}/a.ts\n#EXT-X-ENDLIST\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.wav\n#EXT-X-ENDLIST\n"),
        ("a.wav", "ffconcat version 1.0\nfile real.wav\n"),
        ("a.wav", "ffconcat version 1.0\nfile tcp://{}\n"),
    ],
)
def test_a_playlist_opens_nothing(server, tmp_path, monkeypatch, name, text):
    monkeypatch.chdir(tmp_path)
    soundfile.write("real.wav", chord(), RATE)
    Path(name).write_text(text.format(server))
    with pytest.raises(AudioError, match="not audio"):
        load(name)


@pytest.mark.parametrize("kept", ffmpeg.CONFINEMENT)
def test_either_whitelist_alone_stops_a_playlist(tmp_path, monkeypatch, kept):
    monkeypatch.chdir(tmp_path)
    soundfile.write("real.wav", chord(), RATE)
    Path("list.wav").write_text("ffconcat version 1.0\nfile real.wav\n")
    with Path("list.wav").open("rb") as file, av.open(file) as unconfined:
        assert next(unconfined.decode(audio=0)).samples
    monkeypatch.setattr(ffmpeg, "CONFINEMENT", {kept: ffmpeg.CONFINEMENT[kept]})
    with pytest.raises(AudioError, match="not audio"):
        load("list.wav")


@pytest.mark.parametrize("name", ["http://{}/a.mp3", "tcp://{}", "concat:a.mp3|a.mp3"])
def test_a_name_is_only_ever_a_file(server, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    encode("a.mp3", "mp3", RATE)
    with pytest.raises(AudioError, match="No such file"):
        load(name.format(server))
