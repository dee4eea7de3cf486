// firmware/selftest.c in JavaScript, through an export's roster: node selftest.mjs EXPORT VECTORS

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [IDENTIFY, ENROL, ADD_TO_LAST, LISTEN] = [0, 1, 2, 3];
const STATUSES = ["match", "unknown", "too_short", "no_speech"];
const CHUNKS = [160, 1, 79, 0, 401, 2, 1600, 33];

const { loadRuntime, Roster } = await import(pathToFileURL(`${process.argv[2]}/roster.js`));
const vectors = readFileSync(process.argv[3]);
let at = "LTCV".length;

const nextWord = () => vectors.readUInt32LE((at += 4) - 4);
const words = (...values) => Buffer.from(Int32Array.from(values).buffer);

function nextBlob() {
  const size = nextWord();
  const blob = vectors.subarray(at, at + size);
  at += (size + 3) & ~3;
  return blob;
}

function* chunks(pcm) {
  for (let turn = 0, start = 0; start < pcm.length; turn++) yield pcm.subarray(start, (start += CHUNKS[turn % 8]));
}

function resultBytes({ status, best, confidenceQ15, frames, wordMargin, word, scoresQ8 }) {
  const fields = words(STATUSES.indexOf(status), best, confidenceQ15, frames, wordMargin);
  return Buffer.concat([fields, Buffer.from(`${word ?? ""}\0`), words(...scoresQ8)]);
}

function step(roster, action, pcm) {
  roster.reset();
  if (action === LISTEN) {
    const events = [...[...chunks(pcm)].flatMap((chunk) => roster.listen(chunk, 16000)), roster.stopListening()];
    return Buffer.concat(events.filter(Boolean).flatMap((e) => [words(e.final, e.start, e.end), resultBytes(e)]));
  }
  assert.ok([IDENTIFY, ENROL, ADD_TO_LAST].includes(action));
  const name = `speaker ${roster.names.length + (action === ENROL)}`;
  if (action !== IDENTIFY) roster.beginEnrolment(name, true);
  for (const chunk of chunks(pcm)) roster.feed(chunk, 16000);
  return action === IDENTIFY ? resultBytes(roster.identify()) : roster.person(roster.enroll(name).place).record;
}

const samples = new Int16Array(Uint8Array.from(nextBlob()).buffer);
let passed = 0;
for (let models = nextWord(), model = 1; model <= models; model++) {
  const roster = new Roster(await loadRuntime(), nextBlob());
  for (let steps = nextWord(), number = 1; number <= steps; number++, passed++) {
    const [action, start, count] = [nextWord(), nextWord(), nextWord()];
    const made = step(roster, action, samples.subarray(start, start + count));
    assert.ok(nextBlob().equals(made), `model ${model}, step ${number}: differs`);
  }
}
console.log(`passed ${passed} steps`);
