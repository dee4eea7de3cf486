"""Where each family's UF2 bootloader can put a model without harm to what lies around it."""

from dataclasses import dataclass
from itertools import accumulate

_KB = 1024


@dataclass(frozen=True)
class Chip:
    name: str
    family: int
    sectors: tuple[int, ...] | range  # Where each starts, from the program's first on, and then where the last ends.


def _even(start: int, end: int, sector: int) -> range:
    return range(start, end + 1, sector)


_STM32F4_BANK = [16 * _KB] * 4 + [64 * _KB] + [128 * _KB] * 7

# Each range is that of the family's largest chip. Most of these bootloaders erase a sector whole to write any of
# it, and the RP2040's also loses pages unless an image starts one (erratum RP2040-E14).
CHIPS = (
    Chip("nrf52840", 0xADA52840, _even(0x1000, 0xEA000, 4 * _KB)),
    Chip("rp2040", 0xE48BFF56, _even(0x10000000, 0x11000000, 4 * _KB)),
    Chip("rp2350", 0xE48BFF57, _even(0x10000000, 0x12000000, 4 * _KB)),  # Absolute, whatever the partitions.
    Chip("samd21", 0x68ED2B88, _even(0x2000, 0x40000, 256)),
    Chip("samd51", 0x55114460, _even(0x4000, 0x100000, 8 * _KB)),
    Chip("stm32f4", 0x57755A57, tuple(accumulate(_STM32F4_BANK * 2, initial=0x08000000))[4:]),
)

# TinyUF2 writes only to these chips' application partition.
APPLICATION_ONLY = {"esp32s2": 0xBFDD4EEE, "esp32s3": 0xC47E5767}

UF2_FAMILIES = {chip.name: chip.family for chip in CHIPS} | APPLICATION_ONLY
