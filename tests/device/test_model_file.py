import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest

from locutor.device import Model, ModelError, Recognizer
from locutor.device.native._runtime import ffi, lib
from locutor.device.schema import section_of, split_sections
from locutor.device.speakers import Speaker


def c_error(data):
    memory = ffi.new("uint64_t[]", 2**15)
    return lib.locutor_open(ffi.new("locutor **"), memory, ffi.sizeof(memory), data, len(data))


def python_opens(data):
    try:
        Model.from_bytes(data)
    except ModelError:
        return False
    return True


def test_a_model_survives_its_bytes(home):
    assert Model.from_bytes(home.to_bytes()) == home
    assert c_error(home.to_bytes()) == lib.LOCUTOR_OK


@pytest.mark.parametrize(
    ("spoil", "problem", "error"),
    [
        (lambda data: b"", "not a Locutor model", "NOT_A_MODEL"),
        (lambda data: b"RIFF" + data[4:], "not a Locutor model", "NOT_A_MODEL"),
        (lambda data: data[:9], "truncated", "NOT_A_MODEL"),
        (lambda data: data[:-4], "truncated", "DAMAGED"),
        (lambda data: data[:4] + b"\x07" + data[5:], "version 7 needs a newer Locutor", "NEWER_FORMAT"),
        (lambda data: data[:4] + b"\x00" + data[5:], "version 0", "OLDER_FORMAT"),
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum", "DAMAGED"),
    ],
)
def test_a_spoilt_file_is_refused_by_name(home, tmp_path, spoil, problem, error):
    data = spoil(home.to_bytes())
    (tmp_path / "home.lct").write_bytes(data)
    with pytest.raises(ModelError, match=rf"home\.lct: .*{problem}"):
        Recognizer.open(tmp_path / "home.lct")
    assert c_error(data) == getattr(lib, f"LOCUTOR_{error}")


def with_body(data, body):
    return data[:8] + struct.pack("<II", 16 + len(body), zlib.crc32(body)) + body


def test_a_later_releases_sections_and_fields_are_skipped_and_kept(home, voice):
    news = {"unknown_fields": b"more"}
    speakers = tuple(replace(speaker, **news) for speaker in home.speakers)
    data = replace(home, rule=replace(home.rule, **news), speakers=speakers).to_bytes()
    extra = section_of(b"XTRA", b"12345678")
    data = with_body(data, extra + b"".join(bytes(section) + extra for section in split_sections(data[16:])))
    later = Model.from_bytes(data)
    assert later.to_bytes().count(extra) == data.count(extra)
    assert later.to_bytes().count(b"more") == data.count(b"more")
    assert Recognizer(later).identify(voice) == Recognizer(home).identify(voice)

    memory, opened = ffi.new("uint64_t[]", 2**15), ffi.new("locutor **")
    assert lib.locutor_open(opened, memory, ffi.sizeof(memory), data, len(data)) == lib.LOCUTOR_OK
    assert lib.locutor_model_speakers(opened[0], ffi.NULL, 0) == len(home.speakers)


def test_a_record_with_any_wrong_bit_is_refused(home):
    data, memory, opened = home.to_bytes(), ffi.new("uint64_t[]", 2**15), ffi.new("locutor **")
    lib.locutor_open(opened, memory, ffi.sizeof(memory), data, len(data))
    record, rng = home.speakers[0].section, np.random.default_rng(0)
    for bit in [*range(8 * 24), *rng.integers(8 * len(record), size=50), 8 * len(record) - 1]:
        spoilt = (int.from_bytes(record, "little") ^ 1 << int(bit)).to_bytes(len(record), "little")
        error = lib.locutor_open_speaker(opened[0], ffi.new("locutor_speaker **"), spoilt, len(spoilt))
        assert error == lib.LOCUTOR_DAMAGED
        with pytest.raises(ModelError):
            Speaker.read(spoilt)


def test_c_and_python_accept_the_same_files(base):
    """Changes one word near the ends of a section, where the sizes and settings lie, and mends the checksum."""
    original, rng, verdicts = base.to_bytes(), np.random.default_rng(0), set()
    starts = 16 + np.cumsum([0, *map(len, split_sections(original[16:]))])
    for _ in range(600):
        data = bytearray(original)
        at = int(np.clip(rng.choice(starts[:-2]) + 4 * rng.integers(-40, 12), 16, starts[-2] - 4))
        struct.pack_into("<i", data, at, rng.choice([-1, 0, 1, 2, 17, 64, 1025, 40000, 2**31 - 1]))
        struct.pack_into("<I", data, 12, zlib.crc32(data[16:]))
        verdicts.add((python_opens(bytes(data)), c_error(bytes(data)) == lib.LOCUTOR_OK))
    assert verdicts == {(True, True), (False, False)}


def test_identity_covers_only_what_speakers_depend_on(base, home):
    stricter = replace(home, rule=replace(home.rule, guests_per_million=10))
    assert stricter.identity == base.identity
    with pytest.raises(ModelError, match="another model"):
        replace(home, codebook=replace(home.codebook, bias=home.codebook.bias + 1))
