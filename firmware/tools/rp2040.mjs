// Runs a program on an emulated RP2040, after writing a UF2 file to its flash: node rp2040.mjs PROGRAM.bin IMAGE.uf2
import { readFileSync, writeSync } from "node:fs";
import { RP2040 } from "rp2040js";

const FLASH = 0x10000000, SECTOR = 4096, PAGE = 256, FAMILY = 0xe48bff56;
const chip = new RP2040(), { core, flash } = chip;
const [program, image] = process.argv.slice(2).map((path) => readFileSync(path));

// As the boot ROM does it, erratum E14 included: every sixteenth block erases a sector, and writing only clears bits.
flash.fill(0);
for (let at = 0; at < image.length; at += 512) {
  const field = (index) => image.readUInt32LE(at + 4 * index), offset = field(3) - FLASH, sector = offset & -SECTOR;
  if (field(7) !== FAMILY || field(4) !== PAGE) continue;
  if (field(5) % (SECTOR / PAGE) === 0) flash.fill(0xff, sector, sector + SECTOR);
  for (let i = 0; i < PAGE; i++) flash[offset + i] &= image[at + 32 + i];
}
flash.set(program);

// The console, through the few semihosting calls that newlib makes for it.
const SEMIHOSTING = 0xab, OPEN = 1, WRITE = 5;
chip.onBreak = (kind) => {
  if (kind !== SEMIHOSTING) process.exit(core.registers[0]);
  const [call, block] = core.registers, argument = (index) => chip.readUint32(block + 4 * index);
  const bytes = (start, length) => Buffer.from(Array.from({ length }, (_, i) => chip.readUint8(start + i)));
  if (call === WRITE) writeSync(1, bytes(argument(1), argument(2)));
  core.registers[0] = call !== OPEN ? 0 : `${bytes(argument(0), argument(2))}` === ":tt" ? 1 : -1;
};

core.VTOR = FLASH;
core.reset();
for (;;) core.executeInstruction();
