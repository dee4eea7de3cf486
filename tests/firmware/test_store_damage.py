"""Flash that has decayed, in a store of today and in one of format 1, on the device and through `read-store`."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from flash import SECTOR, TEARS, Device

from locutor.cli.main import main
from locutor.device import Model
from locutor.device.schema import split_sections
from locutor.device.speakers import Speaker
from locutor.export.store_dump import Stored, read_store

# Release 0.1.0 enrolled four people on this model, stored them, and removed the second. Never change these files.
FROZEN = Path(__file__).parents[1] / "device/frozen"
OLD_MODEL, OLD_STORE, OLD_NAMES = FROZEN / "v1-tables.lct", FROZEN / "v1-tables-store.bin", ["dave", "Érin", "grace"]


@pytest.fixture(scope="module")
def base():
    return replace(Model.load(OLD_MODEL), speakers=())


@pytest.fixture
def old_device(lib):
    device = Device(lib, sector=SECTOR)
    device.cells = np.fromfile(OLD_STORE, np.uint8)
    device.boot()
    return device


@pytest.fixture
def new_device(old_device, base):
    """The same people, in records of today."""
    assert old_device.change(people(old_device, base)[-1]) == old_device.lib.LOCUTOR_STORE_OK
    return old_device


@pytest.fixture(params=["old_device", "new_device"])
def any_device(request):
    return request.getfixturevalue(request.param)


def people(device, base):
    return [Speaker.read(record) for record in device.listing(base)[1]]


def owners(device):
    """For each byte of the bank, the place of the record that it belongs to, or -1."""
    sizes = [len(record) for record in split_sections(device.records())]
    return np.repeat([-1, *range(len(sizes)), -1], [12, *sizes, 4])


def telling_bytes(device):
    """The bank's header and CRC, each record's start and end, and a few bytes between."""
    edges = np.flatnonzero(np.diff(owner := owners(device))) + 1
    near = {at for edge in edges for at in range(edge - 4, edge + 24)}
    return sorted({*range(12), *range(0, len(owner), 401), *near} & {*range(len(owner))})


def decayed(device, *damage):
    """A copy, switched on after these bytes of its bank have had these bits flipped."""
    copy = Device(device.lib, device)
    for at, bits in damage:
        copy.cells[device.store.offset - 12 + at] ^= bits
    copy.boot()
    return copy


def test_a_store_of_format_1_opens_whole_and_is_added_to(lib, old_device, base, tmp_path):
    before = people(old_device, base)
    assert [speaker.name for speaker in before] == OLD_NAMES
    assert old_device.listing(base) == (lib.LOCUTOR_OK, list(map(bytes, split_sections(old_device.records()))), [])
    (tmp_path / "home.lct").write_bytes(OLD_MODEL.read_bytes())
    assert main(["read-store", f"{tmp_path}/home.lct", str(OLD_STORE)]) == 0
    assert Model.load(tmp_path / "home.lct").speakers == (*Model.load(OLD_MODEL).speakers, *before)

    assert old_device.change(newcomer := replace(before[0], name="henry")) == lib.LOCUTOR_STORE_OK
    old_device.boot()
    assert old_device.records() == b"".join(speaker.section for speaker in (*before, newcomer))


def test_one_bad_bit_costs_its_owner_until_a_repair(lib, any_device, base):
    everyone, owner = people(any_device, base), owners(any_device)
    for at in telling_bytes(any_device):
        for bit in range(8) if at < 12 else [at % 8]:
            device = decayed(any_device, (at, 1 << bit))
            assert read_store(device.cells.tobytes(), base).speakers == everyone
            error, _, told = device.listing(base)
            assert (error, told) == (lib.LOCUTOR_OK, [OLD_NAMES[owner[at]]] if owner[at] >= 0 else [])
            assert people(device, base) == [speaker for speaker in everyone if speaker.name not in told]
            assert device.change(None) == lib.LOCUTOR_STORE_OK
            device.boot()
            assert device.records() == b"".join(speaker.section for speaker in everyone)


def test_decay_after_opening_is_neither_scored_nor_copied(lib, any_device, base):
    everyone = people(any_device, base)
    any_device.cells[any_device.store.offset + 100] ^= 8
    assert any_device.listing(base)[2] == ["dave"]
    assert any_device.change("grace") == lib.LOCUTOR_STORE_OK
    assert people(any_device, base) == everyone[:2]


def test_a_cell_that_fails_during_a_change_gets_no_fresh_crc(lib, old_device, base):
    everyone, weak = people(old_device, base), old_device.store.offset + 600

    def fail_once_read(offset, size):
        if offset <= weak < offset + size:
            old_device.cells[weak] ^= 1
            old_device.after_read = lambda offset, size: None

    old_device.after_read = fail_once_read
    assert [old_device.change("grace") for _ in range(2)] == [lib.LOCUTOR_STORE_FLASH_FAILED, lib.LOCUTOR_STORE_OK]
    assert people(old_device, base) == everyone[:2]


def test_a_bad_byte_costs_only_its_owner(lib, new_device, base):
    everyone, owner = people(new_device, base), owners(new_device)
    for at in telling_bytes(new_device):
        device = decayed(new_device, (at, 0x5A))
        others = [speaker for place, speaker in enumerate(everyone) if place != owner[at]]
        assert read_store(device.cells.tobytes(), base).speakers == people(device, base) == others
        assert len(told := device.listing(base)[2]) == len(everyone) - len(others)
        assert device.change(None) == lib.LOCUTOR_STORE_OK
        assert (people(device, base), device.listing(base)[2]) == (others, told)


def test_the_damaged_are_named_until_they_enrol_again_or_are_removed(lib, new_device, base):
    dave, erin, grace = people(new_device, base)
    device = decayed(new_device, (100, 1), (100 + len(dave.section), 1))
    for _ in range(2):
        assert device.listing(base) == (lib.LOCUTOR_OK, [grace.section], ["dave", "Érin"])
        assert [line.split(":")[0] for line in read_store(device.cells.tobytes(), base).problems] == ["dave", "Érin"]
        assert device.change(grace) == lib.LOCUTOR_STORE_OK
    assert device.change(erin) == device.change("dave") == lib.LOCUTOR_STORE_OK
    assert device.contents() == {erin.section, grace.section}


def test_worse_damage_to_format_1_names_everyone(old_device, base):
    assert decayed(old_device, (100, 0x5A)).listing(base)[1:] == ([], OLD_NAMES)


def test_a_bad_bit_brings_back_nobody_who_was_forgotten(device, home):
    device.forget(home, "alice")
    for at in np.flatnonzero(owners(device) == 2):
        assert people(decayed(device, (at, 4)), home) == list(home.speakers[1:])


@pytest.mark.parametrize("bits", [1, 0x5A])
def test_a_cut_while_mending_loses_nobody_more(lib, new_device, base, bits):
    everyone, damaged = people(new_device, base), decayed(new_device, (100, bits))
    for operations in count():
        for tear in TEARS.values():
            device = Device(lib, damaged)
            device.power_left, device.tear = operations, tear
            error = device.change(None)
            device.boot()
            assert people(device, base) in (everyone[1:], everyone)
        if error == lib.LOCUTOR_STORE_OK:
            break


@pytest.fixture
def both_banks(lib, new_device):
    """The power failed after a removal was written, before the earlier bank was erased."""
    for operations in count():
        device = Device(lib, new_device)
        device.power_left = operations
        device.change("dave")
        device.boot()
        if device.store.offset != new_device.store.offset:
            break
    return device


def test_a_removed_person_does_not_return_from_the_earlier_bank(lib, both_banks, base):
    remaining = people(both_banks, base)
    for at in telling_bytes(both_banks):
        device = decayed(both_banks, (at, 1 << at % 8))
        assert "dave" not in [speaker.name for speaker in people(device, base)]
        assert read_store(device.cells.tobytes(), base).speakers == remaining
        stored = read_store(decayed(both_banks, (at, 0x5A)).cells.tobytes(), base)
        assert "dave: differs between the banks, and is left out" in stored.problems
        assert len(stored.speakers) >= 1
        assert all(speaker in remaining for speaker in stored.speakers)
    assert b"dave" in both_banks.cells.tobytes()
    assert both_banks.change(None) == lib.LOCUTOR_STORE_OK
    assert b"dave" not in both_banks.cells.tobytes()


def test_read_store_says_that_a_change_was_cut_short(new_device, base):
    everyone = people(new_device, base)
    new_device.power_left = 1
    new_device.change("dave")
    stored = read_store(new_device.cells.tobytes(), base)
    assert (stored.speakers, stored.problems) == (everyone, [])
    assert "cut short" in stored.notes[0]


def test_constants_in_the_firmware_and_flashed_speakers_are_no_bank(new_device, base):
    everyone = people(new_device, base)
    code = b"\x89LCS" + bytes(4) + (20000).to_bytes(4, "little") + b"SPK2GONE" + OLD_MODEL.read_bytes()
    assert read_store(code + new_device.cells.tobytes(), base) == Stored(everyone)
    assert read_store(code + decayed(new_device, (100, 3)).cells.tobytes(), base).speakers == everyone[1:]
