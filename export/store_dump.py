"""Reads the speakers out of a dump of a device's flash store, whole or damaged (see device/c/store/bank.c)."""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from locutor.device.constants import MAGIC, MAX_NAME_BYTES
from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.speakers import Speaker

_MAGIC, _REMOVED, _LOST = b"\x89LCS", b"GONE", b"LOST"
# With one wrong byte at most, unless that makes it a model's.
_NEAR_MAGIC = re.compile(rb"(?=.LCS|\x89.CS|\x89L.S|\x89LC.)(?!%b)" % re.escape(MAGIC), re.DOTALL)
_TAG = re.compile(b"|".join([Speaker.TAG, Speaker.FORMAT_1_TAG, _REMOVED, _LOST]))
_BANK_OR_MODEL = re.compile(_MAGIC + b"|" + re.escape(MAGIC))
_HEADER = struct.Struct("<4sII")  # Magic, sequence, size of the records.
_RECORD_START = struct.Struct("<4sIiI")  # Tag, size, the model's identity, size of the name.
_BLANK = b"\xff" * 4


@dataclass
class Stored:
    speakers: list[Speaker] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # Flashed with the model, and removed on the device.
    problems: list[str] = field(default_factory=list)  # Who is left out, and why.
    notes: list[str] = field(default_factory=list)  # What was wrong, but cost nobody.


class _Entry(NamedTuple):
    tag: bytes
    name: str  # Empty if it cannot be read.
    record: bytes | None  # None if it is damaged.


class _Bank(NamedTuple):
    sequence: int
    entries: list[_Entry]
    whole: bool
    corrected: bool = False
    unfinished: bool = False  # The place of its CRC is still blank.


def read_store(dump: bytes, model: Model) -> Stored:
    """The dump may be of both banks or of the whole chip: banks are found by their magic number and CRC."""
    stored = Stored()
    for tag, name, record in _current_entries(dump, stored):
        if not name:
            stored.problems.append("part of the store is damaged beyond reading")
        elif tag == _REMOVED:
            stored.removed.append(name)
        elif record is None or tag == _LOST:
            stored.problems.append(f"{name}: their record is damaged, and they must enrol again")
        elif _RECORD_START.unpack_from(record)[2] != model.identity:
            stored.problems.append(f"{name}: enrolled on another model, and must enrol again")
        else:
            stored.speakers.append(Speaker.read(record))
    return stored


def _current_entries(dump: bytes, stored: Stored) -> list[_Entry]:
    starts = [match.start() for match in _NEAR_MAGIC.finditer(dump) if match.start() + _HEADER.size < len(dump)]
    banks = [_whole_bank(dump, start) or _damaged_bank(dump, start) for start in starts]
    bank = max((bank for bank in banks if bank.whole), key=lambda bank: bank.sequence, default=None)
    if bank is None:
        if not (banks := [bank for bank in banks if bank.entries]):
            raise ModelError("holds no speaker store: it should be a raw dump of both banks")
        stored.notes.append("the store is damaged, so only records with a right checksum are taken")
        return max(banks, key=lambda bank: (sum(map(_is_speaker, bank.entries)), -bank.sequence)).entries
    if bank.corrected:
        stored.notes.append("one wrong bit was corrected")

    entries = bank.entries
    for other in banks:
        if other.whole or other.sequence == bank.sequence - 1:
            continue
        if other.sequence == bank.sequence + 1 and other.unfinished:
            stored.notes.append("the device's last change was cut short, so this is the store from before it")
        elif other.sequence == bank.sequence + 1 or other.entries:
            stored.problems.append("what may be the later bank is damaged, so only what both banks hold is taken")
            doubtful = {entry.name for entry in {*entries} ^ {*other.entries} if entry.name}
            stored.problems += [f"{name}: differs between the banks, and is left out" for name in sorted(doubtful)]
            entries = [entry for entry in entries if entry in other.entries]
    return entries


def _is_speaker(entry: _Entry) -> bool:
    return entry.tag == Speaker.TAG and entry.record is not None


def _whole_bank(dump: bytes, start: int) -> _Bank | None:
    """The bank at `start`, if it has at most one wrong bit."""
    magic, sequence, found_size = _HEADER.unpack_from(dump, start)
    for size in (found_size, *(found_size ^ 1 << bit for bit in range(32))):
        end = start + _HEADER.size + size + 4
        if size % 4 or end > len(dump):
            continue
        bank = bytearray(_HEADER.pack(magic, sequence, size) + dump[start + _HEADER.size : end])
        if not _is_sealed(bank) and size == found_size:
            _correct(bank)
        if _is_sealed(bank) and bank.startswith(_MAGIC):
            entries = list(_entries(bytes(bank[_HEADER.size : -4]), vouched_for=True))
            corrected = bank != dump[start:end]
            if not corrected or all(entry.record for entry in entries):
                return _Bank(_HEADER.unpack_from(bank)[1], entries, whole=True, corrected=corrected)
    return None


def _damaged_bank(dump: bytes, start: int) -> _Bank:
    _, sequence, size = _HEADER.unpack_from(dump, start)
    following = _BANK_OR_MODEL.search(dump, start + 1)
    room = dump[start + _HEADER.size : following.start() if following else None]
    starts = [match.start() for match in _TAG.finditer(room) if _record_size(room, match.start())]
    if not starts:  # The magic number also stands in the firmware's code.
        return _Bank(sequence, [], whole=False, unfinished=room[size : size + 4] == _BLANK)
    # The size may be what is damaged, so the bank is stretched over all its records.
    end = max(starts[-1] + _record_size(room, starts[-1]), size if size % 4 == 0 and size <= len(room) else 0)
    entries = list(_entries(room[:end], vouched_for=False))
    return _Bank(sequence, entries, whole=False, unfinished=end == size and room[size : size + 4] == _BLANK)


def _is_sealed(data: bytes | bytearray) -> bool:
    return zlib.crc32(data[:-4]) == int.from_bytes(data[-4:], "little")


def _correct(bank: bytearray) -> None:
    """Flips the one bit, if there is one, that makes the closing CRC right."""
    syndrome, change = zlib.crc32(bank[:-4]) ^ int.from_bytes(bank[-4:], "little"), 1 << 31
    for bit in reversed(range(8 * len(bank))):
        if change == syndrome:
            bank[bit // 8] ^= 1 << bit % 8
            return
        change = change >> 1 ^ (0xEDB88320 if change & 1 else 0)


def _record_size(records: bytes, at: int) -> int:
    """0 if no record can start so."""
    if at + _RECORD_START.size > len(records):
        return 0
    _, size, _, name_size = _RECORD_START.unpack_from(records, at)
    fits = size % 4 == 0 and at + 8 + size <= len(records) and 0 < name_size <= min(size - 8, MAX_NAME_BYTES + 1)
    return 8 + size if fits else 0


def _entries(records: bytes, vouched_for: bool) -> Iterator[_Entry]:
    """A record of format 1 has only the bank's CRC to vouch for it."""
    at = 0
    while at < len(records):
        tag, end = records[at : at + 4], at + _record_size(records, at)
        intact = end > at and ((vouched_for and tag == Speaker.FORMAT_1_TAG) or _is_sealed(records[at:end]))
        if not intact:
            later = (match.start() for match in _TAG.finditer(records, at + 4))
            end = next((start for start in later if _record_size(records, start)), len(records))
        name, closed, _ = records[at + _RECORD_START.size : end][: MAX_NAME_BYTES + 1].partition(b"\0")
        yield _Entry(tag, name.decode(errors="replace") if closed else "", records[at:end] if intact else None)
        at = end
