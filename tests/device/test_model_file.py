import struct
import zlib
from dataclasses import replace

import numpy as np
import pytest

from locutor.device import Model, ModelError, Recognizer
from locutor.device.native._runtime import ffi, lib
from locutor.device.schema import split_sections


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
        (lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum", "DAMAGED"),
    ],
)
def test_a_spoilt_file_is_refused_by_name(home, tmp_path, spoil, problem, error):
    data = spoil(home.to_bytes())
    (tmp_path / "home.lct").write_bytes(data)
    with pytest.raises(ModelError, match=rf"home\.lct: .*{problem}"):
        Recognizer.open(tmp_path / "home.lct")
    assert c_error(data) == getattr(lib, f"LOCUTOR_{error}")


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
