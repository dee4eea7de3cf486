"""Reads the speakers out of a dump of a device's flash store (see device/c/store.c)."""

import re
import struct
import zlib

from locutor.device.errors import ModelError
from locutor.device.model import Model
from locutor.device.schema import split_sections
from locutor.device.speakers import Speaker

_MAGIC = b"\x89LCS"
_HEADER = struct.Struct("<4sII")  # Magic, sequence, size of the records.
_RECORD_START = struct.Struct("<4sIiI")  # Tag, size, the model's identity, size of the name.


def stored_speakers(dump: bytes, model: Model) -> tuple[list[Speaker], list[str]]:
    """Those who enrolled on this model, and the names of those who did so on another.

    The dump may be of both banks or of the whole chip: banks are found by their magic number and CRC.
    """
    banks = [bank for match in re.finditer(_MAGIC, dump) if (bank := _bank(dump, match.start()))]
    if not banks:
        raise ModelError("holds no speaker store: it should be a raw dump of both banks")
    speakers, strangers = [], []
    for record in split_sections(max(banks)[1]):
        _, _, identity, name_size = _RECORD_START.unpack_from(bytes(record).ljust(_RECORD_START.size, b"\0"))
        if identity == model.identity:
            speakers.append(Speaker.read(record))
        else:  # Another model's record may be of another format too, but it starts alike.
            strangers.append(bytes(record[_RECORD_START.size :][: name_size - 1]).decode(errors="replace"))
    return speakers, strangers


def _bank(dump: bytes, start: int) -> tuple[int, bytes] | None:
    """The sequence number and records of a whole bank at `start`."""
    if start + _HEADER.size > len(dump):
        return None
    _, sequence, size = _HEADER.unpack_from(dump, start)
    end = start + _HEADER.size + size
    whole = dump[end : end + 4] == zlib.crc32(memoryview(dump)[start:end]).to_bytes(4, "little")
    return (sequence, dump[start + _HEADER.size : end]) if whole else None
