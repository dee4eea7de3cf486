"""Saving loses nothing, and changes nothing of a file but its bytes."""

import errno
import fcntl
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from locutor.device import ModelError, Recognizer, saving
from locutor.device.saving import replace_file

SERVICE = """
import sys, numpy
from locutor.device import Recognizer
path, clip, name = sys.argv[1:]
home = Recognizer.new("tiny")
sys.stdin.read()
for number in range(8):
    home.enroll(f"{name}{number}", numpy.load(clip))
    home.save(path)
"""


@pytest.fixture
def path(tmp_path):
    Recognizer.new("tiny").save(tmp_path / "home.lct")
    return tmp_path / "home.lct"


def test_programs_that_save_at_once_lose_nothing(voices, tmp_path):
    np.save(tmp_path / "clip.npy", np.concatenate(voices["alice"][:2]))
    command = [sys.executable, "-c", SERVICE, tmp_path / "new.lct", tmp_path / "clip.npy"]
    services = [subprocess.Popen([*command, name], stdin=subprocess.PIPE) for name in "abcdef"]
    for service in services:
        service.stdin.close()
    assert [service.wait() for service in services] == [0] * 6
    assert len(Recognizer.open(tmp_path / "new.lct").speakers) == 48
    assert {file.name for file in tmp_path.iterdir()} == {"clip.npy", "new.lct"}


def test_threads_take_turns_too(tmp_path):
    (counter := tmp_path / "counter").write_bytes(b"")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: replace_file(counter, lambda: counter.read_bytes() + b"."), range(64)))
    assert counter.stat().st_size == 64


def test_a_program_may_hold_its_own_lock_on_a_file_or_the_folder(path):
    folder = os.open(path.parent, os.O_RDONLY)
    with path.with_name(".home.lct.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.flock(folder, fcntl.LOCK_EX)
        home = Recognizer.open(path)
        home.guest_rate = 1
        home.save()
    os.close(folder)
    assert Recognizer.open(path).guest_rate == 1


def test_a_save_that_is_held_up_says_so_and_a_stale_lock_holds_up_none(path, monkeypatch):
    monkeypatch.setattr(saving, "PATIENCE_SECONDS", 0.1)
    with path.with_name(".home.lct.saving").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(ModelError, match="not saved: another program has kept it busy"):
            Recognizer.open(path).save()
    Recognizer.open(path).save()
    assert [*path.parent.iterdir()] == [path]


def test_windows_waits_for_a_lock_that_is_held_or_being_deleted_and_for_a_reader(path, monkeypatch):
    def denied_at_first(call):
        denials = iter([True, True])

        def denying(*arguments):
            if next(denials, False):
                raise PermissionError(errno.EACCES, "Permission denied")
            return call(*arguments)

        return denying

    path.with_name(".home.lct.saving").touch()
    monkeypatch.setattr(saving, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        saving, "msvcrt", SimpleNamespace(locking=denied_at_first(lambda *_: None), LK_NBLCK=2), raising=False
    )
    monkeypatch.setattr(os, "O_TEMPORARY", 0, raising=False)
    monkeypatch.setattr(os, "open", denied_at_first(os.open))
    monkeypatch.setattr(Path, "replace", denied_at_first(Path.replace))
    replace_file(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_new_file_is_private_and_an_old_one_keeps_its_owner_and_mode(path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(path, *owner)
    path.chmod(0o664)
    Recognizer.open(path).save()
    assert (path.stat().st_uid, path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == (*owner, 0o664)


def test_a_read_only_file_stays(path):
    path.chmod(0o444)
    home, before = Recognizer.open(path), path.read_bytes()
    home.guest_rate = 0.5
    with pytest.raises(ModelError, match=r"home\.lct: not saved: it is read-only"):
        home.save()
    assert path.read_bytes() == before


def test_a_folder_that_cannot_be_synced_is_no_failure(path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    replace_file(path, b"new")
    assert path.read_bytes() == b"new"


def test_macos_flushes_the_drive_before_the_rename_and_after(path, monkeypatch):
    flushed, before = [], path.read_bytes()
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: flushed.append((command, path.read_bytes())))
    replace_file(path, b"new")
    assert flushed == [(51, before), (51, b"new")]
