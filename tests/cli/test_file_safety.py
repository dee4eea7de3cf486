"""A model holds voices that people took time to enrol."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from locutor.device import Model

FAMILY = ("alice", "bob", "carol")
ENROL_DAVE = ["enroll", "home.lct", "dave", "train/bob"]


def start(*arguments, prelude=""):
    script = f"import os, resource, signal\nfrom locutor.cli.main import main\n{prelude}\nraise SystemExit(main())"
    return subprocess.Popen([sys.executable, "-Bc", script, *arguments], stdout=-1, stderr=-1, text=True)


def files_holding(data):
    return [path for path in Path().iterdir() if path.is_file() and data in path.read_bytes()]


def test_enrolments_at_once_are_all_kept(household):
    Path("link.lct").symlink_to("new.lct")
    days = [f"train/bob/day-{number}" for number in (1, 2, 3)]
    jobs = [*zip(["new.lct", "link.lct", "new.lct"], "aaa", days, strict=True), ("link.lct", "b", "train/bob")]
    # A slow disk holds each command between its reading and its writing while the others start.
    slow_disk = "import time; os.fsync = lambda _: time.sleep(0.15)"
    processes = [start("enroll", *job, "--base", household, prelude=slow_disk) for job in jobs]
    for process in processes:
        _, errors = process.communicate()
        assert process.returncode == 0, errors
    once = Model.load(household).speakers[1].frames
    assert {s.name: s.frames for s in Model.load("new.lct").speakers} == {"a": once, "b": once}
    assert Path("link.lct").is_symlink()


@pytest.mark.parametrize(("syncs", "names"), [(0, FAMILY), (1, (*FAMILY, "dave"))])
def test_a_kill_leaves_the_old_or_the_new_and_remove_leaves_no_trace(household, locutor, syncs, names):
    die = f"left = [0] * {syncs}; os.fsync = lambda _: left.pop() if left else os.kill(os.getpid(), 9)"
    process = start(*ENROL_DAVE, prelude=die)
    assert process.communicate()[0] == ""
    assert process.returncode == -signal.SIGKILL
    model = Model.load(household)
    assert model.names == names

    assert len(files_holding(b"alice")) == 2 - syncs
    assert locutor("remove", household, "alice").code == 0
    assert files_holding(b"alice") == files_holding(model.speakers[0].section[-64:]) == []


def test_removing_undoes_enrolling_to_the_byte(household, locutor):
    before = household.read_bytes()
    assert locutor(*ENROL_DAVE).code == locutor("remove", household, "dave").code == 0
    assert household.read_bytes() == before


def test_a_full_disk_changes_nothing_and_says_so(household):
    before = household.read_bytes()
    process = start(*ENROL_DAVE, prelude=f"resource.setrlimit(resource.RLIMIT_FSIZE, [{len(before)}] * 2)")
    assert process.communicate() == ("", "locutor: home.lct: not saved: File too large\n")
    assert process.returncode == 1
    assert household.read_bytes() == before
    assert files_holding(b"alice") == [household]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"my notes"])
def test_enroll_never_replaces_what_it_cannot_read(household, locutor, damage):
    household.write_bytes(before := damage(household.read_bytes()))
    code, _, [error] = locutor(*ENROL_DAVE)
    assert code == 1
    assert error.startswith("locutor: home.lct: ")
    assert household.read_bytes() == before
