// Runs a program of the wasm target: node wasi.mjs PROGRAM IMAGE

import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { WASI } from "node:wasi";

const [program, image] = process.argv.slice(2);
const wasi = new WASI({
  version: "preview1",
  args: [program, `/image/${basename(image)}`],
  preopens: { "/image": dirname(image) },
  returnOnExit: true,
});
const { instance } = await WebAssembly.instantiate(readFileSync(program), { wasi_snapshot_preview1: wasi.wasiImport });
process.exitCode = wasi.start(instance);
