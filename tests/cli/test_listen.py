import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
from sounds import encode

from locutor.audio import RATE, find_audio, load
from locutor.audio.pipe import piped
from locutor.cli.guide import meter
from locutor.device import AudioError, Recognizer

LOCUTOR = [sys.executable, "-m", "locutor.cli"]
GREETER = [sys.executable, Path(__file__).parents[2] / "examples/greeter.py"]
QUIET = np.zeros(RATE * 3 // 2, np.int16)


def talk(*people):
    return np.concatenate([part for name in people for part in (load(f"test/{name}/1.wav"), QUIET)])


def wav(samples, rate=RATE, **options):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, **({"format": "WAV"} | options))
    return file.getvalue()


@contextmanager
def running(*command, **options):
    """A process that is killed at the end, or after a minute if a test waits on it for ever."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **(pipes | options)) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def next_final(process):
    return next(event for event in map(json.loads, process.stdout) if event["final"])


def test_a_file_gives_events_for_programs_and_for_people(locutor, household):
    soundfile.write("talk.wav", talk("alice", "bob"), RATE)
    events = [json.loads(line) for line in locutor("listen", household, "talk.wav", "--json").lines]
    assert [event["speaker"] for event in events if event["final"]] == ["alice", "bob"]
    identified = json.loads(locutor("identify", household, "talk.wav", "--json").lines[0])
    assert events[0].keys() == identified.keys() | {"start", "end", "final"}

    lines = locutor("listen", household, "talk.wav").lines
    assert ["so far" not in line for line in lines] == [event["final"] for event in events]
    assert "bob (confidence" in lines[-1]


def test_rttm_says_who_spoke_when_in_ten_fields(locutor, household):
    soundfile.write("our talk.wav", talk("alice", "dave", "bob", "carol"), RATE)
    for name, new_name in [("alice", "Ann Lee"), ("bob", "Ann_Lee"), ("carol", "unknown")]:
        locutor("rename", household, name, new_name)
    rows = [line.split() for line in locutor("listen", household, "our talk.wav", "--rttm").lines]
    assert [row[7] for row in rows] == ["Ann_Lee_", "unknown_", "Ann_Lee", "unknown"]
    assert {(*row[:3], *row[5:7], *row[9:]) for row in rows} == {("SPEAKER", "our_talk", "1", "<NA>", "<NA>", "<NA>")}
    events = [event for event in Recognizer.open(household).listen(load("our talk.wav")) if event.final]
    spans = [(event.start, event.end - event.start) for event in events]
    assert np.array([row[3:5] for row in rows], float) == pytest.approx(np.array(spans))


def test_standard_input_is_answered_while_it_is_still_open(household):
    with running(*LOCUTOR, "listen", household, "-", "--json") as process:
        for name in ("carol", "alice"):
            process.stdin.write(talk(name).tobytes())
            process.stdin.flush()
            assert next_final(process)["speaker"] == name
        process.stdin.close()
        assert process.wait() == 0


class Trickle(io.BytesIO):
    def readinto(self, buffer):
        return super().readinto(memoryview(buffer)[:333])


def through_pipe(data):
    return np.concatenate(list(piped(io.BufferedReader(Trickle(data)))))


def test_a_pipe_may_split_samples_and_may_carry_wav():
    tone = (8000 * np.sin(np.arange(RATE) / 5)).astype(np.int16)
    assert np.array_equal(through_pipe(tone.tobytes()), tone)
    assert np.array_equal(through_pipe(wav(tone)), tone)
    resampled = through_pipe(wav(soxr.resample(tone, RATE, 48000), 48000))
    assert resampled[200:-200] == pytest.approx(tone[200:-200], abs=5)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "options"),
    [
        ("a.wav", "pcm_s16le", 96000, {}),  # an extensible header
        ("a.wav", "pcm_f32le", 44100, {}),
        ("a.mp3", "mp3", 44100, {}),
        ("a.mp3", "mp3", RATE, {"id3v2_version": "0", "write_xing": "0"}),
        ("a.aac", "aac", 44100, {}),
        ("a.webm", "libopus", 48000, {}),
        ("a.ts", "aac", RATE, {}),
    ],
)
def test_encoded_audio_is_answered_while_the_pipe_is_still_open(household, name, codec, rate, options):
    sound = soxr.resample(talk("carol", "alice") / 32768, RATE, rate)
    data = encode(Path(name), codec, rate, sound, **options).read_bytes()
    with running(*LOCUTOR, "listen", household, "-", "--json") as process:
        process.stdin.write(data)
        process.stdin.flush()
        assert [next_final(process)["speaker"] for _ in range(2)] == ["carol", "alice"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize(("name", "codec", "lost"), [("a.mp3", "mp3", 333), ("a.aac", "aac", 333), ("a.m4a", "aac", 0)])
def test_a_pipe_may_start_mid_stream_or_keep_its_index_at_the_end(household, name, codec, lost):
    data = encode(Path(name), codec, RATE, talk("bob") / 32768).read_bytes()
    assert Recognizer.open(household).identify(through_pipe(data[lost:])).speaker == "bob"


def test_a_pipe_leaves_out_a_hissing_channel(household):
    voice = talk("bob")
    hiss = np.random.default_rng(0).integers(-20000, 20000, len(voice), np.int16)
    assert np.array_equal(through_pipe(wav(np.c_[hiss, voice]))[RATE:], voice[RATE:])


@pytest.mark.parametrize("first", [b"\xff\xff", b"\xff\xfb\x90\x00", b"\xff\xf1\x50\x80"])
@pytest.mark.parametrize("gain", [1, 0.001])
def test_raw_pcm_is_not_taken_for_the_mp3_or_aac_that_it_starts_like(household, first, gain):
    data = first + (talk("bob") * gain).astype(np.int16).tobytes()
    assert through_pipe(data).tobytes() == data


@pytest.mark.parametrize(
    ("data", "cause"), [(wav(QUIET, 100), "100 Hz"), (b"RIFF", "header is damaged")], ids=["rate", "cut"]
)
def test_a_pipe_never_takes_a_bad_file_for_pcm(data, cause):
    with pytest.raises(AudioError, match=f"standard input: .*{cause}"):
        through_pipe(data)


def test_the_meter_shows_the_level_and_what_is_wrong_with_it():
    quiet, good, loud = (meter(np.full(RATE, size, np.int16)) for size in (0, 3000, -32768))
    assert [text.count("#") for text in (quiet, good, loud)] == [0, 8, 12]
    assert [text.split("]")[1].strip() for text in (quiet, good, loud)] == ["too quiet", "", "too loud"]


def test_the_greeter_loads_each_profile_and_falls_back_to_the_guest(household):
    soundfile.write("talk.wav", talk("alice", "dave", "bob", "bob"), RATE)
    lines = subprocess.check_output([*GREETER, household, "talk.wav"], text=True).splitlines()
    assert lines == [
        "Hello, alice. Playing jazz, with the lights at 40%.",
        "Welcome. Playing the radio, with the lights at 70%.",
        "Hello, bob. Playing the news, with the lights at 100%.",
    ]


@pytest.fixture
def sound_server(need, tmp_path_factory, monkeypatch):
    """A private PulseAudio whose microphone hears what `paplay` plays, and the only device that ALSA knows."""
    need("pulseaudio", "paplay")
    folder = tmp_path_factory.mktemp("pulse")
    (folder / "alsa.conf").write_text("pcm.default { type pulse }")
    monkeypatch.setenv("ALSA_CONFIG_PATH", f"{folder}/alsa.conf")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/socket")
    private = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/bus"}
    modules = ["null-sink rate=48000 norewinds=1", f"native-protocol-unix socket={folder}/socket auth-anonymous=1"]
    options = ["-n", "--exit-idle-time=-1", *(f"--load=module-{module}" for module in modules)]
    with running("pulseaudio", *options, env=os.environ | private) as server:
        while not (folder / "socket").exists():
            assert server.poll() is None, server.stderr.read()
            time.sleep(0.02)
        yield server


def test_the_microphone_is_heard_until_ctrl_c(household, sound_server):
    with running(*LOCUTOR, "listen", household, "--json") as process:
        assert b"listening" in process.stderr.readline()
        subprocess.run(["paplay", "test/bob/1.wav"], check=True)
        assert next_final(process)["speaker"] == "bob"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["gone", "frozen"])
def test_a_lost_microphone_is_reported(household, sound_server, fate):
    with running(*LOCUTOR, "listen", household) as process:
        assert b"listening" in process.stderr.readline()
        sound_server.send_signal(fate)
        assert process.wait() == 1
        assert b"microphone: has stopped sending audio" in process.stderr.read()


def test_a_wrong_device_is_named_beside_the_right_ones(household, sound_server):
    done = subprocess.run([*LOCUTOR, "listen", household, "--device", "headset"], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("locutor: microphone headset: cannot be opened")
    assert done.stderr.endswith("the inputs are 0 (default)\n")


def test_guided_enrolment_stops_when_it_has_enough(household, sound_server):
    model = Recognizer.open(household).model
    household.write_bytes(replace(model, rule=replace(model.rule, wanted_enrolment=500)).to_bytes())
    soundfile.write("dave.wav", np.concatenate([load(path) for path in find_audio("test/dave")]), RATE)
    with running(*LOCUTOR, "enroll", household, "dave", "--mic") as process:
        assert b"about 5 s" in process.stdout.readline()
        with running("paplay", "dave.wav"):
            shown = process.stderr.read().decode()
        assert process.wait() == 0
    assert "100%" in shown
    assert "level [######" in shown
    home = Recognizer.open(household)
    assert 5 <= home.model.speakers[-1].seconds < 6
    assert home.identify(load("test/dave/3.wav")).speaker == "dave"


def test_a_phrase_is_recorded_take_by_take(locutor, household, monkeypatch):
    phrase, random = load("test/dave/1.wav")[RATE : 2 * RATE], np.random.default_rng(0)
    stream = np.tile(np.pad(phrase, (RATE, RATE // 2)), 8) * 0.9
    chunks = iter(np.split((stream + random.normal(0, 10, len(stream))).astype(np.int16), 200))
    monkeypatch.setattr("locutor.cli.guide.record", lambda _: (chunk for chunk in chunks))
    code, lines, errors = locutor("enroll", household, "dave", "--mic", "--phrase")
    assert code == 0
    assert "say your phrase 5 times" in lines[0]
    assert "take 5 of 5" in errors[-1]
    assert 5 <= Recognizer.open(household).find("dave").seconds < 6.5
    assert len([*chunks]) > 50


def test_guided_enrolment_gives_up_on_silence(locutor, household, monkeypatch):
    monkeypatch.setattr("locutor.cli.guide.record", lambda _: (QUIET for _ in range(1000)))
    before = household.read_bytes()
    code, _, errors = locutor("enroll", household, "dave", "--mic")
    assert (code, household.read_bytes()) == (1, before)
    assert "dave: too little speech" in errors[-1]
