"""A model as an image for a flashing tool: raw bytes, Intel HEX or UF2."""

import io
import struct
from dataclasses import dataclass

from intelhex import IntelHex

from locutor.device.errors import LocutorError

UF2_FAMILIES = {
    "esp32s2": 0xBFDD4EEE,
    "esp32s3": 0xC47E5767,
    "nrf52840": 0xADA52840,
    "rp2040": 0xE48BFF56,
    "rp2350": 0xE48BFF57,  # Blocks at absolute addresses, whatever the partition table says.
    "samd21": 0x68ED2B88,
    "samd51": 0x55114460,
    "stm32f4": 0x57755A57,
}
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
    image, text = IntelHex(), io.StringIO()
    image.frombytes(data, offset=_checked_address(placement, len(data), alignment=4))
    image.write_hex_file(text)
    return text.getvalue().encode()


def to_uf2(data: bytes, placement: Placement) -> bytes:
    address = _checked_address(placement, len(data), alignment=_UF2_PAYLOAD)
    flags, family = (0, 0) if placement.family is None else (_UF2_HAS_FAMILY, placement.family)
    starts = range(0, len(data), _UF2_PAYLOAD)
    return b"".join(
        _UF2_BLOCK.pack(
            *(*_UF2_START, flags, address + start, _UF2_PAYLOAD, number, len(starts), family),
            data[start : start + _UF2_PAYLOAD].ljust(_UF2_PAYLOAD, b"\xff"),
            _UF2_END,
        )
        for number, start in enumerate(starts)
    )


def _checked_address(placement: Placement, size: int, alignment: int) -> int:
    address = placement.address
    if address is None:  # Any default would overwrite the code on some chip.
        raise LocutorError("this format needs the --address of the model's flash region, such as 0x08040000")
    if address % alignment:
        raise LocutorError(f"the address {address:#x} is not a multiple of {alignment}")
    if not 0 <= address <= 2**32 - size:
        raise LocutorError(f"{size} bytes at {address:#x} do not lie within 32-bit addresses")
    return address
