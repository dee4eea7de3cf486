import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

from locutor.audio import find_clips, load
from locutor.cli.main import COMMANDS
from locutor.device import Model, Recognizer
from locutor.device.native.batch import kernel_sets

pytestmark = pytest.mark.usefixtures("household")
COMMAND = [sys.executable, "-m", "locutor.cli"]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(locutor, name, capsys):
    with pytest.raises(SystemExit, match="0"):
        locutor(name, "--help")
    assert capsys.readouterr().out.startswith(f"usage: locutor {name} ")


def test_identify_prints_the_recognisers_answers_in_order(locutor):
    soundfile.write("silence.wav", np.zeros(16000), 16000)
    paths = ["test/bob/1.wav", "silence.wav", "./test/alice/2.wav"]
    code, lines, errors = locutor("identify", "home.lct", *paths, "--json")
    answers = [json.loads(line) for line in lines]
    assert (code, errors) == (0, [])
    assert [(a["status"], a["speaker"]) for a in answers] == [("match", "bob"), ("no_speech", None), ("match", "alice")]
    home = Recognizer.open("home.lct")
    assert answers == [{"file": path, **vars(home.identify(load(path)))} for path in paths]
    assert locutor("identify", "home.lct", "--runtime", "numpy", *paths, "--json").lines == lines


def test_an_unreadable_file_is_named_and_the_rest_are_done(locutor):
    Path("notes\x1b[2J.wav").write_text("not audio")
    arguments = ["identify", "home.lct", "notes\x1b[2J.wav", "test/bob"]
    code, lines, [error] = locutor(*arguments)
    assert code == 1
    assert [line.split(" (")[0] for line in lines] == [f"test/bob/{n}.wav: bob" for n in "123"]
    assert error.startswith(r"locutor: notes\x1b[2J.wav: is not audio")
    assert [json.loads(line)["status"] for line in locutor(*arguments, "--json").lines] == ["error"] + 3 * ["match"]


def test_an_empty_folder_does_not_stop_a_batch(locutor):
    Path("empty").mkdir()
    for command in (["identify", "home.lct"], ["enroll", "home.lct", "bob"]):
        code, lines, errors = locutor(*command, "empty", "test/bob/1.wav")
        assert (code, errors) == (1, ["locutor: empty: no audio files in this folder"])
        assert "bob" in lines[0]


def test_standard_input_and_a_light_start():
    script = "import sys; from locutor.cli.main import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", script, "identify", "home.lct", "-"]
    answer, modules = subprocess.check_output(command, input=Path("test/bob/1.wav").read_bytes()).splitlines()
    assert answer.startswith(b"-: bob ")
    assert not {b"av", b"scipy", b"soxr", b"locutor.trainer"} & set(modules.split())


def test_training_a_family_needs_none_of_the_searches_libraries():
    script = "import sys; from locutor.cli.main import main; main(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, "train", "train", "-o", "new.lct"]).split()
    assert Path("new.lct").exists()
    assert not {b"pygad", b"scipy"} & set(modules)


def test_guest_rate(locutor):
    def named(rate):
        lines = locutor("identify", "home.lct", "test", "--json", "--guest-rate", rate).lines
        return sum(json.loads(line)["status"] == "match" for line in lines)

    assert named("0.000001") < named("0.99") == named("99%")
    with pytest.raises(SystemExit, match="2"):
        named("5")


def test_verify_answers_in_its_exit_code(locutor):
    assert locutor("verify", "home.lct", "bob", "test/bob/1.wav").code == 0
    assert locutor("verify", "home.lct", "bob", "test/bob/1.wav", "test/alice/1.wav").code == 3
    assert locutor("verify", "home.lct", "bob", "test/bob/1.wav", "missing.wav").code == 1
    code, _, [error] = locutor("verify", "home.lct", "zed", "test/bob/1.wav")
    assert code == 1
    assert "zed" in error


def test_enrolling_a_known_name_adds_to_it(locutor):
    before = Model.load("home.lct").speakers
    code, lines, _ = locutor("enroll", "home.lct", "bob", "test/bob")
    after = Model.load("home.lct").speakers
    assert (code, lines[0]) == (0, f"bob: now has {after[1].seconds:.1f} s of speech")
    assert after[1].seconds > before[1].seconds + 8
    assert after[::2] == before[::2]


def test_enrolling_a_folder_goes_on_past_a_bad_file_and_a_silent_speaker(locutor):
    shutil.copytree("train/alice", "data/Zoë 李")
    Path("data/Zoë 李/bad.mp3").write_text("not audio")
    soundfile.write("data/Mute.WAV", np.zeros(16000), 16000, format="WAV")
    code, _, errors = locutor("enroll", "new.lct", "--from", "data", "--base", "home.lct")
    assert code == 1
    assert [error.split(": ")[1] for error in errors] == ["Mute", "data/Zoë 李/bad.mp3"]
    assert json.loads(locutor("info", "new.lct", "--json").lines[0])["speakers"] == ["Zoë 李"]


def test_info(locutor, household):
    summary = json.loads(locutor("info", household, "--json").lines[0])
    assert summary["flash_bytes"] == len(Model.load(household).without_histories().to_bytes())
    assert [line.split()[-1] for line in locutor("info", household).lines[-3:]] == ["alice", "bob", "carol"]


def test_info_takes_a_built_in_model_unless_a_file_has_its_name(locutor, household):
    assert json.loads(locutor("info", "tiny", "--json").lines[0])["speakers"] == []
    household.rename("tiny")
    assert json.loads(locutor("info", "tiny", "--json").lines[0])["speakers"]


def test_info_names_the_runtime(locutor, household, monkeypatch):
    assert locutor("info", household).lines[0].endswith(f"C, with the {kernel_sets()[0]} kernels")
    monkeypatch.setattr("locutor.device.runtimes.C_IS_BUILT", False)
    assert "NumPy" in locutor("info", household).lines[0]
    assert json.loads(locutor("info", household, "--json").lines[0]).items() >= {
        ("runtime", "numpy"),
        ("kernels", None),
    }


def test_evaluate_counts_strangers_as_guests(locutor):
    code, [line], _ = locutor("evaluate", "home.lct", "test", "--json", "--report", "report.html")
    figures = json.loads(line)
    assert (code, figures["clips"], figures["guest_clips"], figures["error"]) == (0, 12, 3, 0)
    assert "Clips of guests: 3." in Path("report.html").read_text()
    assert "every clip counts as a guest's" in locutor("evaluate", "home.lct", "test/bob").errors[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("identify missing.lct test", "missing.lct: No such file"),
        ("identify test/bob/1.wav home.lct", "test/bob/1.wav: not a Locutor model"),
        ("info train", "train: Is a directory"),
        ("evaluate home.lct missing", "missing: No such file"),
        ("evaluate home.lct test --report home.lct", "home.lct: exists and is not a report"),
        ("enroll home.lct alice", "give either"),
        ("enroll home.lct alice --from train", "give either"),
        ("enroll missing/home.lct alice train/alice", "missing/home.lct: its folder does not exist"),
        ("enroll new.lct alice train/alice --base missing.lct", "missing.lct: No such file"),
        ("enroll home.lct alice train/alice --base tiny", "home.lct: exists, and is not built on tiny"),
        ("enroll home.lct test/bob/1.wav test/bob/2.wav", "test/bob/1.wav: is audio where a name belongs"),
        ("demo -o train", "train: is not empty"),
        ("remove home.lct zed", "nobody called zed"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(locutor, household, arguments, message):
    before = household.read_bytes()
    code, lines, [error] = locutor(*arguments.split())
    assert (code, lines) == (1, [])
    assert error.startswith(f"locutor: {message}")
    assert household.read_bytes() == before
    assert list(Path().glob("*.lct")) == [household]


def test_a_reader_that_leaves_early_causes_no_traceback():
    with subprocess.Popen([*COMMAND, "identify", "home.lct", "test"], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141


def test_a_list_serves_wherever_a_folder_does(locutor):
    for part in ("train", "test"):
        rows = [f"{clip.label};{clip.path}\n" for clip in find_clips(part)]
        Path(f"{part}.csv").write_text("speaker;path\n" + "".join(reversed(rows)))
    for command in ("enroll {}.lct --from {}", "train {1} -o {0}-trained.lct"):
        assert locutor(*command.format("folder", "train").split()).code == 0
        assert locutor(*command.format("list", "train.csv").split()).code == 0
    assert Path("list.lct").read_bytes() == Path("folder.lct").read_bytes()
    assert Path("list-trained.lct").read_bytes() == Path("folder-trained.lct").read_bytes()
    assert locutor("evaluate", "home.lct", "test.csv") == locutor("evaluate", "home.lct", "test")
