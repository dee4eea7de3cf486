"""The flash store: its changes, its erasures and power cuts."""

import errno
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from flash import BANK, SECTOR, TEARS, Device

from locutor.cli.main import main
from locutor.device import Model
from locutor.export.store_dump import Stored, read_store


@pytest.mark.parametrize("sector", [None, SECTOR])
def test_the_old_or_the_new_state_survives_a_cut_at_any_operation(lib, home, sector):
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
    before = Device(lib, sector=sector)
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


def test_a_read_that_fails_at_any_point_loses_nobody(lib, device, home):
    old = device.contents()
    for reads in count():
        failing = Device(lib, device)
        failing.reads_left = reads
        error, was_cut = failing.change(home.speakers[0]), failing.reads_left < 0
        assert error == (lib.LOCUTOR_STORE_FLASH_FAILED if was_cut else lib.LOCUTOR_STORE_OK)
        failing.boot()
        assert failing.contents() in (old, old | {home.speakers[0].section})
        if not was_cut:
            break


def test_a_change_erases_only_what_it_needs(lib, home):
    def erased_by(change):
        before = device.erasures
        assert device.change(change) == (lib.LOCUTOR_STORE_NO_SUCH_NAME if change == "nobody" else lib.LOCUTOR_STORE_OK)
        return device.erasures - before

    alice, bob, _ = home.speakers
    one, two = (-(-(16 + speakers * len(alice.section)) // SECTOR) * SECTOR for speakers in (1, 2))
    for sector, after_a_start, later in [(SECTOR, one + two, two), (None, 2 * BANK, BANK)]:
        device = Device(lib, sector=sector)
        erased_by(alice)
        device.boot()
        assert erased_by(None) == erased_by("nobody") == 0
        assert [erased_by(bob), erased_by("bob")] == [after_a_start, later]
        device.boot()


def test_a_flashed_person_can_be_forgotten(lib, device, home):
    alice, bob, carol = home.speakers
    assert [device.forget(home, name) for name in ("alice", "bob")] == [lib.LOCUTOR_STORE_OK] * 2
    assert device.forget(home, "alice") == device.forget(home, "nobody") == lib.LOCUTOR_STORE_NO_SUCH_NAME
    assert device.change("alice") == lib.LOCUTOR_STORE_NO_SUCH_NAME
    device.boot()
    assert device.listing(home, room=1) == (lib.LOCUTOR_OK, [carol.section], [])
    assert bob.section[:64] not in device.cells.tobytes()

    namesake = replace(bob, name="alice")
    device.change(namesake)
    assert device.listing(home) == (lib.LOCUTOR_OK, [carol.section, namesake.section], [])
    device.change("alice")
    assert device.listing(home) == (lib.LOCUTOR_OK, [carol.section], [])

    assert device.forget(replace(home, speakers=()), "alice") == lib.LOCUTOR_STORE_OK
    assert b"alice" not in device.cells.tobytes()
    assert device.listing(home) == (lib.LOCUTOR_OK, [alice.section, carol.section], [])


def test_a_write_that_does_not_take_is_noticed(lib, device, home):
    old = device.contents()
    device.stuck_bits = 4
    assert device.change(home.speakers[0]) == lib.LOCUTOR_STORE_FLASH_FAILED
    device.boot()
    assert device.contents() == old


def test_a_store_that_could_not_be_read_is_not_written(lib, device, home):
    cells = device.cells.copy()
    device.reads_left = 1
    assert lib.locutor_store_open(device.store, device.flash) == lib.LOCUTOR_STORE_FLASH_FAILED
    device.reads_left = float("inf")
    assert device.change(home.speakers[0]) == lib.LOCUTOR_STORE_FLASH_FAILED
    assert np.array_equal(device.cells, cells)
    for sector in (0, 3 * SECTOR):
        assert lib.locutor_store_open_sectors(device.store, device.flash, sector) == lib.LOCUTOR_STORE_BAD_BANK_SIZE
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
        assert read_store(dump, home) == Stored([home.speakers[2]])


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

    device.forget(home, "alice")
    device.cells.tofile(dump)
    assert read(home) == (1, (alice, bob, carol))
    assert "alice: was removed on the device" in capsys.readouterr().err
    assert read(home, "--force") == (0, (bob, carol))

    dump.write_bytes(b"code, with \x89LCS in it" + home.to_bytes())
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
