"""The flash store, over a simulated flash that enforces the rules of real ones and loses power."""

import errno
import re
import subprocess
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from cffi import FFI

from locutor.cli.main import main
from locutor.device import Model
from locutor.device.schema import split_sections
from locutor.export.c_constants import RUNTIME_SOURCES
from locutor.export.store_dump import stored_speakers

PAGE, BANK = 256, 5120

ffi = FFI()
for header in ("locutor.h", "locutor_store.h"):
    text = (RUNTIME_SOURCES / header).read_text()
    ffi.cdef(re.sub(r"#ifdef __cplusplus.*?#endif|^#[^\n]*", "", text, flags=re.M | re.S))


@pytest.fixture(scope="module")
def lib(need, tmp_path_factory):
    need("cc")
    path = tmp_path_factory.mktemp("store") / "runtime.so"
    sources = RUNTIME_SOURCES.glob("*.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-DLOCUTOR_PORTABLE", *sources, "-o", path], check=True)
    return ffi.dlopen(str(path))


# Which bits of an operation take effect when the power fails during it.
TEARS = {
    "none": lambda size: np.zeros(size, np.uint8),
    "first half": lambda size: np.uint8(255) * (np.arange(size) < size // 2),
    "all but the start": lambda size: np.uint8(255) * (np.arange(size) >= 6),
    "any": lambda size: np.random.default_rng(size).integers(0, 256, size, np.uint8),
    "all": lambda size: np.full(size, 255, np.uint8),
}


class Device:
    def __init__(self, lib, like=None):
        self.lib, self.store, self.broken_rules = lib, ffi.new("locutor_store *"), []
        self.cells = like.cells.copy() if like else np.random.default_rng(0).integers(0, 256, 2 * BANK, np.uint8)
        self.erased = like.erased.copy() if like else np.zeros(2 * BANK // PAGE, bool)
        self.stuck_bits = 0
        self._callbacks = {
            name: ffi.callback(dict(ffi.typeof("locutor_flash").fields)[name].type, getattr(self, f"_{name}"))
            for name in ("read", "program", "erase")
        }
        self.flash = ffi.new("locutor_flash *", self._callbacks | {"bank_size": BANK})
        self.boot()

    def boot(self):
        self.power_left, self.tear = float("inf"), TEARS["none"]
        assert self.lib.locutor_store_open(self.store, self.flash) == self.lib.LOCUTOR_STORE_OK
        assert not self.broken_rules

    def records(self):
        return self.cells[self.store.offset :][: self.store.size].tobytes()

    def contents(self):
        return set(map(bytes, split_sections(self.records())))

    def change(self, name_or_speaker):
        if isinstance(name_or_speaker, str):
            return self.lib.locutor_store_remove(self.store, name_or_speaker.encode())
        return self.lib.locutor_store_put(self.store, ffi.cast("void *", ffi.from_buffer(name_or_speaker.section)))

    def listing(self, model, room=8):
        """The error, the records that would be scored, and who must enrol again."""
        data, records, told = model.to_bytes(), self.records(), []
        voice, memory = ffi.new("locutor **"), ffi.new("uint64_t[]", 8192)
        assert self.lib.locutor_open(voice, memory, 65536, data, len(data)) == self.lib.LOCUTOR_OK
        listed, size = ffi.new("locutor_speaker *[]", room), ffi.new("size_t *", room)
        tell = ffi.callback("void(void *, const char *)", lambda _, name: told.append(ffi.string(name).decode()))
        error = self.lib.locutor_store_speakers(self.store, records, voice[0], listed, size, tell)
        return (error, [ffi.buffer(each, self.lib.locutor_speaker_size(each))[:] for each in listed[0 : size[0]]], told)

    def _start(self, offset, size, unit):
        """The bits that this operation will reach."""
        if offset % unit or size % unit or offset + size > len(self.cells):
            self.broken_rules.append(("misaligned", offset, size))
        self.power_left -= 1
        return (TEARS["all"] if self.power_left >= 0 else self.tear if self.power_left == -1 else TEARS["none"])(size)

    def _read(self, _, offset, data, size):
        self._start(offset, size, 4)
        ffi.memmove(data, self.cells[offset:], size)
        return self.power_left >= 0

    def _program(self, _, offset, data, size):
        reached = self._start(offset, size, PAGE) & ~np.uint8(self.stuck_bits)
        if not self.erased[offset // PAGE : (offset + size) // PAGE].all():
            self.broken_rules.append(("not erased", offset))
        self.erased[offset // PAGE : (offset + size) // PAGE] = False
        self.cells[offset : offset + size] &= np.frombuffer(ffi.buffer(data, size), np.uint8) | ~reached
        return self.power_left >= 0

    def _erase(self, _, offset, size):
        self.cells[offset : offset + size] |= self._start(offset, size, BANK)
        self.erased[offset // PAGE : (offset + size) // PAGE] = self.power_left >= 0
        return self.power_left >= 0


@pytest.fixture(scope="module")
def home(home_of):
    return home_of("tiny", "alice", "bob", "carol")


@pytest.fixture
def device(lib, home):
    """With bob and carol in its store."""
    device = Device(lib)
    assert [device.change(speaker) for speaker in home.speakers[1:]] == [lib.LOCUTOR_STORE_OK] * 2
    return device


def test_the_old_or_the_new_state_survives_a_cut_at_any_operation(lib, home):
    alice, bob, carol = home.speakers
    new_bob = replace(carol, name="bob")
    changes = [
        (alice, [alice]),
        (bob, [alice, bob]),
        (carol, [alice, bob, carol]),
        (new_bob, [alice, new_bob, carol]),
        ("alice", [new_bob, carol]),
        ("carol", [new_bob]),
        ("bob", []),
    ]
    before = Device(lib)
    for change, speakers in changes:
        old, new, survivors = before.contents(), {speaker.section for speaker in speakers}, []
        for operations in count():
            for tear in TEARS.values():
                device = Device(lib, before)
                device.power_left, device.tear = operations, tear
                error, was_cut = device.change(change), device.power_left < 0
                assert error == (lib.LOCUTOR_STORE_FLASH_FAILED if was_cut else lib.LOCUTOR_STORE_OK)
                device.boot()
                survivors.append([old, new].index(device.contents()))
                if was_cut:  # The user tries again.
                    device.change(change)
                    device.boot()
                assert device.contents() == new
                assert not any(record[:64] in device.cells.tobytes() for record in old - new if isinstance(change, str))
            if not was_cut:
                break
        assert set(survivors) == {0, 1}
        before = device


def test_a_write_that_does_not_take_is_noticed(lib, device, home):
    old = device.contents()
    device.stuck_bits = 4
    assert device.change(home.speakers[0]) == lib.LOCUTOR_STORE_FLASH_FAILED
    device.boot()
    assert device.contents() == old


def test_a_store_that_could_not_be_read_is_not_written(lib, device, home):
    cells = device.cells.copy()
    device.power_left = 1
    assert lib.locutor_store_open(device.store, device.flash) == lib.LOCUTOR_STORE_FLASH_FAILED
    device.power_left = float("inf")
    assert device.change(home.speakers[0]) == lib.LOCUTOR_STORE_FLASH_FAILED
    assert np.array_equal(device.cells, cells)
    device.flash.bank_size = BANK - 4
    assert lib.locutor_store_open(device.store, device.flash) == lib.LOCUTOR_STORE_BAD_BANK_SIZE


def test_a_full_store_keeps_what_it_has(lib, device, home):
    for number in count():
        old = device.contents()
        if error := device.change(replace(home.speakers[0], name=f"bob{'by' * number}!")):
            break
    assert error == lib.LOCUTOR_STORE_FULL
    assert device.change("bo") == lib.LOCUTOR_STORE_NO_SUCH_NAME
    device.boot()
    assert device.contents() == old
    assert BANK - device.store.size < 2 * len(home.speakers[0].section)


def test_stored_speakers_join_the_flashed_ones(lib, device, home, home_of):
    alice, bob, carol = (speaker.section for speaker in home.speakers)
    assert device.listing(home_of("tiny", "alice")) == (lib.LOCUTOR_OK, [alice, bob, carol], [])
    assert device.listing(home_of("tiny", "alice"), room=2) == (lib.LOCUTOR_NO_ROOM, [alice, bob], [])
    flashed_bob = replace(home, speakers=(replace(home.speakers[0], name="bob"), home.speakers[0]))
    assert device.listing(flashed_bob) == (lib.LOCUTOR_OK, [bob, alice, carol], [])


def test_speakers_of_another_model_must_enrol_again(lib, device, home_of):
    other = home_of("robust", "bob")
    assert device.listing(other) == (lib.LOCUTOR_OK, [other.speakers[0].section], ["carol"])


def test_a_dump_gives_the_later_bank_wherever_it_lies(device, home):
    earlier = device.cells.tobytes()
    device.change("bob")
    later = device.cells.tobytes()
    for dump in (earlier + later, b"code" + later + earlier + b"\x89LCS"):
        assert stored_speakers(dump, home) == ([home.speakers[2]], [])


def test_read_store_adds_speakers_and_loses_none(device, home, home_of, tmp_path, capsys):
    dump, path = tmp_path / "dump.bin", tmp_path / "home.lct"
    alice, bob, carol = home.speakers
    other_bob = replace(alice, name="bob")

    def read(model, *options):
        path.write_bytes(model.to_bytes())
        return main(["read-store", str(path), str(dump), *options]), Model.load(path).speakers

    device.cells.tofile(dump)
    assert read(home_of("tiny", "alice")) == read(home) == (0, (alice, bob, carol))
    assert read(replace(home, speakers=(other_bob,))) == (1, (other_bob, carol))
    assert read(replace(home, speakers=(other_bob,)), "--force") == (0, (bob, carol))
    assert read(home_of("robust")) == (1, ())
    assert "carol: enrolled on another model" in capsys.readouterr().err

    device.cells[device.store.offset + 100] ^= 1
    device.cells.tofile(dump)
    assert read(home_of("tiny")) == (1, ())
    assert "dump.bin: holds no speaker store" in capsys.readouterr().err


def test_read_store_names_the_model_that_a_full_disk_kept_it_from_saving(device, home, tmp_path, capsys, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    dump, path = tmp_path / "dump.bin", tmp_path / "home.lct"
    device.cells.tofile(dump)
    path.write_bytes(before := replace(home, speakers=()).to_bytes())
    monkeypatch.setattr("os.fsync", full_disk)
    assert main(["read-store", str(path), str(dump)]) == 1
    assert capsys.readouterr().err == f"locutor: {path}: not saved: No space left on device\n"
    assert path.read_bytes() == before
