"""A model as an image for a flashing tool: raw bytes, Intel HEX or UF2."""

import io
import struct
from bisect import bisect
from dataclasses import dataclass

from intelhex import IntelHex

from locutor.device.errors import LocutorError
from locutor.export.chips import APPLICATION_ONLY, CHIPS, Chip

_HEX_SEGMENT, _HEX_END = 1 << 16, ":00000001FF\n"
_UF2_PAYLOAD = 256  # The one size that every bootloader takes.
_UF2_BLOCK = struct.Struct("<8I476sI")
_UF2_START, _UF2_END, _UF2_HAS_FAMILY = (0x0A324655, 0x9E5D5157), 0x0AB16F30, 0x2000


@dataclass(frozen=True)
class Placement:
    address: int | None = None
    family: int | None = None  # The kind of chip, which most UF2 bootloaders insist on.


def to_bin(data: bytes, placement: Placement) -> bytes:
    """The bytes alone: the flashing tool is told the address, so here it is only checked."""
    if placement.address is not None:
        _checked_address(placement, len(data), alignment=4)
    return data


def to_hex(data: bytes, placement: Placement) -> bytes:
    """A segment at a time, since IntelHex takes a hundred bytes of memory for each one that it holds."""
    address, image = _checked_address(placement, len(data), alignment=4), io.BytesIO()
    for start in range(address - address % _HEX_SEGMENT, address + len(data), _HEX_SEGMENT):
        segment, text, first = IntelHex(), io.StringIO(), max(start, address)
        segment.frombytes(data[first - address : start + _HEX_SEGMENT - address], offset=first)
        segment.write_hex_file(text)
        image.write(text.getvalue().removesuffix(_HEX_END).encode())
    image.write(_HEX_END.encode())
    return image.getvalue()


def to_uf2(data: bytes, placement: Placement) -> bytes:
    if placement.family in APPLICATION_ONLY.values():
        raise LocutorError(
            "an ESP32's UF2 bootloader writes only over the application. Give the model a data partition, export it "
            "--to bin, and run: parttool.py write_partition --partition-name model --input FILE"
        )
    address = _checked_address(placement, len(data), alignment=_UF2_PAYLOAD)
    for chip in CHIPS:
        if chip.family == placement.family:
            _check_fit(chip, address, len(data))
    flags, family = (0, 0) if placement.family is None else (_UF2_HAS_FAMILY, placement.family)
    starts = range(0, len(data), _UF2_PAYLOAD)
    image = io.BytesIO()
    for number, start in enumerate(starts):
        fields = flags, address + start, _UF2_PAYLOAD, number, len(starts), family
        payload = data[start : start + _UF2_PAYLOAD].ljust(_UF2_PAYLOAD, b"\xff")
        image.write(_UF2_BLOCK.pack(*_UF2_START, *fields, payload, _UF2_END))
    return image.getvalue()


def _checked_address(placement: Placement, size: int, alignment: int) -> int:
    address = placement.address
    if address is None:  # Any default would overwrite the code on some chip.
        raise LocutorError("this format needs the --address of the model's flash region, such as 0x08040000")
    if address % alignment:
        raise LocutorError(f"the address {address:#x} is not a multiple of {alignment}")
    if not 0 <= address <= 2**32 - size:
        raise LocutorError(f"{size} bytes at {address:#x} do not lie within 32-bit addresses")
    return address


def _check_fit(chip: Chip, address: int, size: int) -> None:
    program, first, end = chip.sectors[0], chip.sectors[1], chip.sectors[-1]
    if not first <= address <= end - size:
        raise LocutorError(
            f"{size} bytes at {address:#x} do not lie within {first:#x} to {end - 1:#x}: the flash that the "
            f"{chip.name}'s bootloader can write, after the program's start at {program:#x}"
        )
    after = bisect(chip.sectors, address)
    if chip.sectors[after - 1] != address:
        raise LocutorError(
            f"the address {address:#x} does not start an erase sector of the {chip.name}: "
            f"the nearest are {chip.sectors[after - 1]:#x} and {chip.sectors[after]:#x}"
        )
