"""A whole model, and its bytes (see docs/format.md)."""

import os
import struct
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from locutor.device.codebook import Codebook
from locutor.device.constants import CONTEXT, FORMAT_VERSION, MAGIC, MAX_SPEAKERS
from locutor.device.errors import ModelError
from locutor.device.front_end import Bands, Features, FrontEnd
from locutor.device.rule import Rule
from locutor.device.schema import Record, require, split_sections, text
from locutor.device.speakers import Speaker, Tables

_HEADER = struct.Struct("<4sIII")  # Magic, version, file size, CRC of the rest.
STATE_BYTES, STATE_POINTERS = 1024, 40  # LOCUTOR_STATE_SIZE.
_BUILT_IN = Path(__file__).with_name("models")


@dataclass(frozen=True, eq=False)
class Notes(Record):
    """For people. No runtime reads it."""

    TAG = b"NOTE"

    recipe: str = text(64)
    credits: str = text(4096)


@dataclass(frozen=True)
class Model:
    front_end: FrontEnd
    codebook: Codebook
    tables: Tables
    rule: Rule
    notes: Notes
    speakers: tuple[Speaker, ...] = ()

    def __post_init__(self) -> None:
        require(
            len(self.codebook.gain) == self.front_end.features.count, "the codebook does not fit the features"
        )
        require(len(self.tables.background) == self.codebook.size, "the tables do not fit the codebook")
        require(len(self.speakers) <= MAX_SPEAKERS, f"it has more than {MAX_SPEAKERS} speakers")
        require(len(set(self.names)) == len(self.speakers), "two speakers share a name")
        require(all(map(self.fits, self.speakers)), "a speaker was enrolled on another model")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(speaker.name for speaker in self.speakers)

    @cached_property
    def _foundation(self) -> bytes:
        return self.front_end.sections + self.codebook.section + self.tables.section

    @cached_property
    def identity(self) -> int:
        """A hash of all that a speaker's tables depend on, as the int32 that each speaker carries."""
        return (zlib.crc32(self._foundation) ^ 2**31) - 2**31

    def fits(self, speaker: Speaker) -> bool:
        return speaker.identity == self.identity and len(speaker.table) == self.codebook.size

    def ram_bytes(self, pointer_size: int = 4) -> int:
        """What locutor_memory_size returns, by default on a 32-bit processor. The stack comes on top."""
        features = self.front_end.features
        int16_arrays = [
            *[self.front_end.bands.count] * 4,
            (features.gate_before + CONTEXT + 1) * features.statics,
            features.count * features.look_ahead,
            self.codebook.size,
        ]
        words = sum((length + 1) // 2 for length in int16_arrays) + features.count + self.codebook.size
        return STATE_BYTES + STATE_POINTERS * pointer_size + 4 * words

    def to_bytes(self) -> bytes:
        body = b"".join(
            [self._foundation, *(record.section for record in (self.rule, self.notes, *self.speakers))]
        )
        return _HEADER.pack(MAGIC, FORMAT_VERSION, _HEADER.size + len(body), zlib.crc32(body)) + body

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        sections = split_sections(_checked_body(data))
        require(len(sections) >= 6, "sections are missing")
        bands, features, codebook, tables, rule, notes, *speakers = sections
        return Model(
            FrontEnd(Bands.read(bands), Features.read(features)),
            Codebook.read(codebook),
            Tables.read(tables),
            Rule.read(rule),
            Notes.read(notes),
            tuple(map(Speaker.read, speakers)),
        )

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        try:
            with Path(path).open("rb") as file:
                start = file.read(len(MAGIC))
                return Model.from_bytes(start + file.read() if start == MAGIC else start)
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from None
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None

    @staticmethod
    def built_in(name: str) -> "Model":
        return Model.load(_BUILT_IN / f"{name}.lct")


def _checked_body(data: bytes) -> memoryview:
    if not data.startswith(MAGIC):
        raise ModelError("not a Locutor model")
    if len(data) < _HEADER.size:
        raise ModelError("truncated: it ends inside its header")
    _, version, size, crc = _HEADER.unpack_from(data)
    if version != FORMAT_VERSION:
        raise ModelError(f"format version {version} needs a newer Locutor: this one reads {FORMAT_VERSION}")
    if len(data) != size:
        raise ModelError(
            f"{'truncated' if len(data) < size else 'damaged'}: it has {len(data)} bytes, not {size}"
        )
    body = memoryview(data)[_HEADER.size :]
    if zlib.crc32(body) != crc:
        raise ModelError("damaged: its checksum is wrong")
    return body
