"""A device with the store in a simulated flash, which enforces the rules of real ones and loses power."""

import re
from contextlib import contextmanager

import numpy as np
from cffi import FFI

from locutor.device.schema import split_sections
from locutor.export.runtime_sources import RUNTIME_SOURCES

PAGE, SECTOR, BANK = 256, 1024, 8192

ffi = FFI()
for header in ("locutor.h", "locutor_store.h"):
    text = (RUNTIME_SOURCES / "include" / header).read_text()
    ffi.cdef(re.sub(r"#ifdef __cplusplus.*?#endif|^#[^\n]*", "", text, flags=re.M | re.S))


# Which bits of an operation take effect when the power fails during it.
TEARS = {
    "none": lambda size: np.zeros(size, np.uint8),
    "first half": lambda size: np.uint8(255) * (np.arange(size) < size // 2),
    "all but the start": lambda size: np.uint8(255) * (np.arange(size) >= 6),
    "any": lambda size: np.random.default_rng(size).integers(0, 256, size, np.uint8),
    "all": lambda size: np.full(size, 255, np.uint8),
}


class Device:
    def __init__(self, lib, like=None, sector=None):
        """Without a sector's size, the callbacks are those of a program that erases only whole banks."""
        self.sector, self.erasures = like.sector if like else sector, 0
        self.lib, self.store, self.broken_rules = lib, ffi.new("locutor_store *"), []
        self.cells = like.cells.copy() if like else np.random.default_rng(0).integers(0, 256, 2 * BANK, np.uint8)
        self.erased = like.erased.copy() if like else np.zeros(2 * BANK // PAGE, bool)
        self.stuck_bits, self.after_read = 0, lambda offset, size: None
        self._callbacks = {
            name: ffi.callback(dict(ffi.typeof("locutor_flash").fields)[name].type, getattr(self, f"_{name}"))
            for name in ("read", "program", "erase")
        }
        self.flash = ffi.new("locutor_flash *", self._callbacks | {"bank_size": BANK})
        self.boot()

    def boot(self):
        self.power_left, self.reads_left, self.tear = float("inf"), float("inf"), TEARS["none"]
        if self.sector:
            error = self.lib.locutor_store_open_sectors(self.store, self.flash, self.sector)
        else:
            error = self.lib.locutor_store_open(self.store, self.flash)
        assert error == self.lib.LOCUTOR_STORE_OK
        assert not self.broken_rules

    def records(self):
        return self.cells[self.store.offset :][: self.store.size].tobytes()

    def contents(self):
        return set(map(bytes, split_sections(self.records())))

    def forget(self, model, name):
        with self._voice(model) as voice:
            return self.lib.locutor_store_forget(self.store, voice, name.encode())

    def change(self, name_or_speaker):
        """Puts a speaker, removes a name, or with neither repairs."""
        if name_or_speaker is None:
            return self.lib.locutor_store_repair(self.store)
        if isinstance(name_or_speaker, str):
            return self.lib.locutor_store_remove(self.store, name_or_speaker.encode())
        return self.lib.locutor_store_put(self.store, ffi.cast("void *", ffi.from_buffer(name_or_speaker.section)))

    def listing(self, model, room=8):
        """The error, the records that would be scored, and who must enrol again."""
        records, told = self.records(), []
        listed, size = ffi.new("locutor_speaker *[]", room), ffi.new("size_t *", room)
        tell = ffi.callback("void(void *, const char *)", lambda _, name: told.append(ffi.string(name)))
        with self._voice(model) as voice:
            error = self.lib.locutor_store_speakers(self.store, records, voice, listed, size, tell)
            scored = [ffi.buffer(each, self.lib.locutor_speaker_size(each))[:] for each in listed[0 : size[0]]]
        return error, scored, [name.decode(errors="replace") for name in told]

    @contextmanager
    def _voice(self, model):
        data, voice, memory = model.to_bytes(), ffi.new("locutor **"), ffi.new("uint64_t[]", 8192)
        assert self.lib.locutor_open(voice, memory, 65536, data, len(data)) == self.lib.LOCUTOR_OK
        yield voice[0]

    def _start(self, offset, size, unit):
        """The bits that this operation will reach."""
        if offset % unit or size % unit or offset + size > len(self.cells):
            self.broken_rules.append(("misaligned", offset, size))
        self.power_left -= 1
        return (TEARS["all"] if self.power_left >= 0 else self.tear if self.power_left == -1 else TEARS["none"])(size)

    def _read(self, _, offset, data, size):
        if offset % 4 or size % 4 or offset + size > len(self.cells):
            self.broken_rules.append(("misaligned", offset, size))
        ffi.memmove(data, self.cells[offset:], size)
        self.reads_left -= 1
        self.after_read(offset, size)
        return self.power_left >= 0 and self.reads_left >= 0

    def _program(self, _, offset, data, size):
        reached = self._start(offset, size, PAGE) & ~np.uint8(self.stuck_bits)
        if not self.erased[offset // PAGE : (offset + size) // PAGE].all():
            self.broken_rules.append(("not erased", offset))
        self.erased[offset // PAGE : (offset + size) // PAGE] = False
        self.cells[offset : offset + size] &= np.frombuffer(ffi.buffer(data, size), np.uint8) | ~reached
        return self.power_left >= 0

    def _erase(self, _, offset, size):
        if size != (self.sector or BANK):
            self.broken_rules.append(("not one sector", offset, size))
        self.erasures += size
        self.cells[offset : offset + size] |= self._start(offset, size, size)
        self.erased[offset // PAGE : (offset + size) // PAGE] = self.power_left >= 0
        return self.power_left >= 0
