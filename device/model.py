"""A whole model, and its bytes (see docs/format.md)."""

import os
import struct
import zlib
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PureWindowsPath

from locutor.device.codebook import Codebook
from locutor.device.constants import FORMAT_VERSION, LARGE_FORMAT_VERSION, LISTENER_STATE_SIZE, MAGIC, MAX_SPEAKERS
from locutor.device.encoder import Embedder, Encoder, Layer
from locutor.device.errors import LocutorError, ModelError
from locutor.device.front_end import Bands, Features, FrontEnd
from locutor.device.large import EncoderFile, Large
from locutor.device.rule import MILLION, Input, Rule
from locutor.device.schema import R, Record, require, split_sections, text
from locutor.device.slopes import Slopes
from locutor.device.speakers import History, Speaker, Tables
from locutor.device.words import Vocabulary, WordNetwork, Words

_HEADER = struct.Struct("<4sIII")  # Magic, version, file size, CRC of the rest.
STATE_BYTES, STATE_POINTERS = 1040, 46  # LOCUTOR_STATE_SIZE.

_BUILT_IN = Path(__file__).with_name("models")


@dataclass(frozen=True, eq=False)
class Notes(Record):
    """For people. No runtime reads it."""

    TAG = b"NOTE"

    recipe: str = text(64)
    credits: str = text(4096)


_KINDS = Bands, Features, Codebook, Tables, Slopes, Embedder, Layer, Rule, Notes, Vocabulary, WordNetwork, Speaker
_KNOWN_TAGS = (*(kind.TAG for kind in _KINDS), Speaker.FORMAT_1_TAG, History.TAG, Large.TAG, EncoderFile.TAG)


@dataclass(frozen=True)
class Model:
    front_end: FrontEnd
    codebook: Codebook
    tables: Tables
    rule: Rule
    notes: Notes
    slopes: Slopes | None = None
    speakers: tuple[Speaker, ...] = ()
    words: Words | None = None
    encoder: Encoder | None = None
    large: Large | None = None
    encoder_path: str = ""  # Of a large model's ONNX file.
    unknown_sections: tuple[bytes, ...] = ()  # A later release's, kept as they came.
    # By their speakers' sections. Models that differ only in these give the same answers, and count as equal.
    histories: Mapping[bytes, History] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        require(len(self.codebook.gain) == self.front_end.features.count, "the codebook does not fit the features")
        require(len(self.tables.background) == self.codebook.size, "the tables do not fit the codebook")
        vector_shape = self.codebook.size, 2 * self.codebook.planes.shape[1]
        require(not self.slopes or self.slopes.shape == vector_shape, "the slopes do not fit the codebook")
        require(self.rule.takes(self.probe_inputs), "the rule's probes do not fit the codebook")
        require(bool(self.encoder or not self.large), "a large model lacks the small encoder")
        require(len(self.speakers) <= MAX_SPEAKERS, f"it has more than {MAX_SPEAKERS} speakers")
        require(len(set(self.names)) == len(self.speakers), "two speakers share a name")
        require(all(map(self.fits, self.speakers)), "a speaker was enrolled on another model")
        kept = {each.section: history for each in self.speakers if (history := self.history_of(each))}
        object.__setattr__(self, "histories", kept)  # Nothing stays of a speaker who has gone.
        for stage in (self.encoder, self.words):
            if stage:
                FrontEnd(self.front_end.bands, stage.features)  # Checks that they fit.

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(speaker.name for speaker in self.speakers)

    @cached_property
    def _identity_sections(self) -> bytes:
        slopes = self.slopes.section if self.slopes else b""
        encoder = (self.large.section if self.large else b"") + (self.encoder.sections if self.encoder else b"")
        return self.front_end.sections + self.codebook.section + self.tables.section + slopes + encoder

    @cached_property
    def identity(self) -> int:
        """A hash of all that a speaker's tables depend on, as the int32 that each speaker carries."""
        return _identity(self._identity_sections)

    @cached_property
    def _record_shape(self) -> tuple[int, int, int, int]:
        size, slopes = self.codebook.size, self.slopes
        return (size, size * slopes.shape[1], size, slopes.nuisance) if slopes else (size, 0, 0, 0)

    @property
    def format_version(self) -> int:
        return LARGE_FORMAT_VERSION if self.large else FORMAT_VERSION

    @property
    def probe_inputs(self) -> int:
        """One for each codeword and each nuisance direction, and then the last few."""
        return self.codebook.size + (self.slopes.nuisance if self.slopes else 0) + len(Input)

    def with_guest_rate(self, rate: float) -> "Model":
        if not 1 / MILLION <= rate <= 1:
            raise LocutorError(f"a guest rate lies between 0.000001 and 1, not at {rate:g}")
        return replace(self, rule=replace(self.rule, guests_per_million=round(rate * MILLION)))

    def fits(self, speaker: Speaker) -> bool:
        shape = len(speaker.table), len(speaker.slopes), len(speaker.lengths), len(speaker.nuisance)
        dimensions = sum(stage.dimensions for stage in (self.encoder, self.large) if stage)
        embedded = not dimensions or len(speaker.embedding) == dimensions
        return speaker.identity == self.identity and shape == self._record_shape and embedded

    def history_of(self, speaker: Speaker) -> History | None:
        return self.histories.get(speaker.section) if self.histories else None

    def without_histories(self) -> "Model":
        """All that recognition needs, which is what devices get."""
        return replace(self, histories={})

    def ram_bytes(self, pointer_size: int = 4, *, listening: bool = True) -> int:
        """What locutor_memory_size returns, by default on a 32-bit processor. The stack comes on top."""
        codewords, sums, gains, _ = self._record_shape
        int16_arrays = [*[self.front_end.bands.count] * 4, self.probe_inputs + 1, sums]
        arrays = 4 * (sum((length + 1) // 2 for length in int16_arrays) + codewords + gains)
        stages = sum(each.ram_bytes for each in (self.front_end.features, self.encoder, self.large, self.words) if each)
        listener = LISTENER_STATE_SIZE + 4 * codewords + 2 * sums if listening else 0
        return STATE_BYTES + STATE_POINTERS * pointer_size + arrays + stages + listener

    def to_bytes(self) -> bytes:
        words = self.words.records if self.words else ()
        file = [EncoderFile(self.encoder_path)] if self.large else []
        middle = (record.section for record in (self.rule, self.notes, *file, *words))
        speakers = (record.section for each in self.speakers for record in (each, self.history_of(each)) if record)
        body = b"".join([self._identity_sections, *middle, *self.unknown_sections, *speakers])
        return _HEADER.pack(MAGIC, self.format_version, _HEADER.size + len(body), zlib.crc32(body)) + body

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        version, body = _checked_body(data)
        everything = split_sections(body)
        sections = deque(section for section in everything if section[:4] in _KNOWN_TAGS)

        def take(kind: type[R]) -> R:
            return kind.read(sections.popleft() if sections else b"")

        def take_if_there(kind: type[R]) -> R | None:
            return take(kind) if sections and sections[0][:4] == kind.TAG else None

        def take_encoder(embedder: Embedder) -> Encoder:
            return Encoder(embedder, take(Features), tuple(take(Layer) for _ in range(embedder.layers)))

        def take_words(vocabulary: Vocabulary) -> Words:
            network = take_if_there(WordNetwork)
            return Words(vocabulary, take(Features), network)

        def take_rule(slopes: Slopes | None) -> Rule:
            if version > 1 or not sections:
                return take(Rule)
            from locutor.device.migration import upgrade_rule  # Few files need it.

            identity_sections = everything[: 5 if slopes else 4]
            return upgrade_rule(sections.popleft(), slopes, _identity(b"".join(identity_sections)))

        base = Model(
            front_end=FrontEnd(take(Bands), take(Features)),
            codebook=take(Codebook),
            tables=take(Tables),
            slopes=(slopes := take_if_there(Slopes)),
            large=take_if_there(Large),
            encoder=take_encoder(embedder) if (embedder := take_if_there(Embedder)) else None,
            rule=take_rule(slopes),
            notes=take(Notes),
            encoder_path=file.path if (file := take_if_there(EncoderFile)) else "",
            words=take_words(vocabulary) if (vocabulary := take_if_there(Vocabulary)) else None,
            unknown_sections=tuple(bytes(section) for section in everything if section[:4] not in _KNOWN_TAGS),
        )
        speakers, histories = [], {}
        while sections:
            speakers.append(Speaker.read(sections.popleft()))
            if history := take_if_there(History):
                histories[speakers[-1].section] = history
        return replace(base, speakers=tuple(speakers), histories=histories)

    @staticmethod
    def read(path: Path) -> "Model":
        """Stops at once in a file of another kind, however large. An encoder that has moved may lie beside it."""
        with path.open("rb") as file:
            start = file.read(len(MAGIC))
            model = Model.from_bytes(start + file.read() if start == MAGIC else start)
        if not model.large or Path(model.encoder_path).is_file():
            return model
        beside = path.absolute().parent / PureWindowsPath(model.encoder_path).name  # Which takes either slash.
        return replace(model, encoder_path=str(beside)) if beside.is_file() else model

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        try:
            return Model.read(Path(path))
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from None
        except ModelError as error:
            raise ModelError(f"{path}: {error}") from None

    @staticmethod
    def built_in(name: str) -> "Model":
        return Model.load(_BUILT_IN / f"{name}.lct")

    @staticmethod
    def once_built_in(identity: int) -> "Model | None":
        """An earlier release's, kept so that the speakers who were exported from it have a base."""
        path = _BUILT_IN / "earlier" / f"{identity % 2**32:08x}.lct"
        return Model.load(path) if path.exists() else None


def _identity(identity_sections: bytes) -> int:
    return (zlib.crc32(identity_sections) ^ 2**31) - 2**31


def _checked_body(data: bytes) -> tuple[int, memoryview]:
    """The format version, and the sections."""
    if not data.startswith(MAGIC):
        raise ModelError("not a Locutor model")
    if len(data) < _HEADER.size:
        raise ModelError("truncated: it ends inside its header")
    _, version, size, crc = _HEADER.unpack_from(data)
    if version > LARGE_FORMAT_VERSION:
        raise ModelError(f"format version {version} needs a newer Locutor: this one reads {LARGE_FORMAT_VERSION}")
    require(version > 0, "there is no format version 0")
    if len(data) != size:
        raise ModelError(f"{'truncated' if len(data) < size else 'damaged'}: it has {len(data)} bytes, not {size}")
    body = memoryview(data)[_HEADER.size :]
    if zlib.crc32(body) != crc:
        raise ModelError("damaged: its checksum is wrong")
    return version, body
