// What only the JavaScript does. test_module.py runs this in a project that has installed the packed export.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { LocutorError, Recognizer } from "locutor";

const RATE = 16000;
const model = readFileSync("node_modules/locutor/model.lct");
const [alice, bob, aliceLater, bobLater] = ["alice", "bob", "alice-later", "bob-later"].map(
  (name) => new Int16Array(new Uint8Array(readFileSync(`${name}.raw`)).buffer),
);
const pause = new Int16Array(2 * RATE);
const refused = (reason) => (error) => error instanceof LocutorError && error.reason === reason;
const finals = (events) => events.filter((event) => event.final);

const both = await Recognizer.open(model);
both.enroll("alice", alice, RATE);
both.enroll("bob", bob, RATE);
const openBoth = () => Recognizer.open(both.save());

test("a file opens from any kind of bytes, at any offset", async () => {
  const file = both.save();
  const shifted = new Uint8Array(file.length + 1);
  shifted.set(file, 1);
  for (const bytes of [file.buffer, shifted.subarray(1), new DataView(shifted.buffer, 1)]) {
    assert.deepEqual((await Recognizer.open(bytes)).save(), file);
  }
});

test("a bad file is refused by its cause, and replaces nothing", async () => {
  const home = await openBoth();
  const changed = (at, byte) => Uint8Array.from(model, (old, place) => (place === at ? byte(old) : old));
  for (const [bytes, reason] of [
    [new Uint8Array(), "not_a_model"],
    [Buffer.from("<!doctype html><title>Not found</title>"), "not_a_model"],
    [model.subarray(0, 5000), "damaged"],
    [changed(5000, (byte) => byte ^ 1), "damaged"],
    [changed(4, () => 99), "newer_format"],
  ]) {
    await assert.rejects(Recognizer.open(bytes), refused(reason));
    assert.throws(() => home.reopen(bytes), refused(reason));
  }
  await assert.rejects(Recognizer.open("model.lct"), TypeError);
  assert.deepEqual(home.speakers, ["alice", "bob"]);
});

test("bad audio is refused by its cause, and leaves nothing behind", async () => {
  const home = await openBoth();
  const expected = home.identify(aliceLater, RATE);
  for (const [samples, rate, error] of [
    [Float32Array.from(bob), RATE, refused("bad_samples")],
    [new Float32Array(9).fill(NaN), RATE, refused("bad_samples")],
    ...[48, 192000, -RATE, NaN, Infinity, 2 ** 32 + RATE].map((rate) => [bob, rate, refused("bad_rate")]),
    [bob, undefined, TypeError],
    [Float64Array.from(bob), RATE, TypeError],
    [null, RATE, TypeError],
  ]) {
    assert.throws(() => home.identify(samples, rate), error);
    assert.throws(() => home.enroll("carol", samples, rate), error);
    assert.deepEqual(home.identify(aliceLater, RATE), expected);
  }
  assert.deepEqual(home.save(), both.save());
  assert.equal(home.identify(new Float32Array(), 48000).status, "no_speech");
});

test("a name is kept exactly, or refused", async () => {
  const home = await openBoth();
  for (const name of ["", " ", "bob\0by", "half \ud83d", "x".repeat(256), "x".repeat(1e6)]) {
    assert.throws(() => home.rename("alice", name), refused("bad_name"));
    assert.equal(home.find(name), null);
  }
  for (const name of ["__proto__", "7", "🙂 李"]) {
    home.rename(home.speakers[0], name);
    const { speaker, scores } = home.identify(aliceLater, RATE);
    assert.deepEqual([speaker, Object.keys(scores)], [name, [name, "bob"]]);
  }
});

test("it grows for hundreds of people", async () => {
  const home = await openBoth();
  const record = home.exportSpeaker("bob");
  for (let number = 0; number < 300; number++) home.importSpeaker(record, { name: `twin ${number}`, force: true });
  home.enroll("alice", aliceLater, RATE);
  assert.equal(Object.keys(home.identify(aliceLater, RATE).scores).length, 302);
  assert.deepEqual(home.exportSpeaker("bob"), record);
});

test("a recording shows its progress, and enrols as the whole audio does", async () => {
  const home = await Recognizer.open(model);
  const recording = home.beginEnrolment("bob");
  const [reused, wanted] = [new Int16Array(4000), [recording.wantedSeconds]];
  for (let at = 0; at < bob.length; at += reused.length) {
    const chunk = bob.subarray(at, at + reused.length);
    reused.set(chunk);
    recording.feed(reused.subarray(0, chunk.length), RATE);
    wanted.push(recording.wantedSeconds);
  }
  assert.ok(wanted[0] > wanted.at(-1) + 5 && wanted.every((seconds, at) => !at || seconds <= wanted[at - 1]));
  assert.ok(Math.abs(recording.seconds - both.find("bob").seconds) < 0.2);
  assert.throws(() => recording.feed(bob, 48000), TypeError);
  home.enroll("alice", alice, RATE);
  assert.deepEqual(home.speakers, ["alice"]);
  recording.finish();
  assert.deepEqual(home.save(), both.save());
});

test("a recording outlasts a refused chunk", () => {
  const recording = both.beginEnrolment("carol");
  recording.feed(
    Float32Array.from(aliceLater, (sample) => sample / 32768),
    RATE,
  );
  const wanted = recording.wantedSeconds;
  assert.throws(() => recording.feed(Float32Array.from(bob), RATE), refused("bad_samples"));
  assert.equal(recording.wantedSeconds, wanted);
});

test("a recording lands on nobody else who has taken the name meanwhile", async () => {
  const home = await openBoth();
  const recording = home.beginEnrolment("bob");
  recording.feed(bobLater, RATE);
  home.remove("bob");
  home.rename("alice", "bob");
  assert.throws(() => recording.finish({ force: true }), refused("conflict"));
});

test("a stream survives glitches, and keeps its clock", () => {
  const floats = Float32Array.from(aliceLater, (sample) => sample / 32768);
  const hear = (...chunks) => {
    const listener = both.listen();
    return finals([...chunks.flatMap((chunk) => listener.feed(chunk, RATE)), ...listener.finish()]);
  };
  const events = hear(Float32Array.of(NaN), Float32Array.of(5), floats);
  assert.deepEqual(events, hear(Float32Array.of(0, 1), floats));
  assert.equal(events.at(-1).speaker, "alice");
});

test("listeners disturb neither each other nor identify", () => {
  const alone = both.listen();
  const expected = [...alone.feed(aliceLater, RATE), ...alone.finish()];
  const [one, other] = [both.listen(), both.listen()];
  const events = one.feed(aliceLater.subarray(0, RATE), RATE);
  other.feed(bobLater, RATE);
  assert.equal(both.identify(bobLater, RATE).speaker, "bob");
  assert.deepEqual([...events, ...one.feed(aliceLater.subarray(RATE), RATE), ...one.finish()], expected);
  assert.equal(expected.at(-1).speaker, "alice");
});

test("fifty listeners share one copy of the people", async () => {
  const home = await openBoth();
  const record = home.exportSpeaker("bob");
  for (let copy = 0; copy < 300; copy++) home.importSpeaker(record, { name: `bob ${copy}`, force: true });
  const before = process.memoryUsage().external;
  const listeners = Array.from({ length: 50 }, () => home.listen());
  for (const listener of listeners) listener.feed(aliceLater, RATE);
  assert.ok(process.memoryUsage().external - before < 10 * home.save().length);
  assert.equal(new Set(listeners.map((listener) => JSON.stringify(listener.finish()))).size, 1);
});

test("a listener follows changes, and its clock runs on across them and across refused audio", async () => {
  const home = await openBoth();
  const listener = home.listen();
  const events = listener.feed(aliceLater, RATE);
  home.rename("alice", "Alicia");
  events.push(...listener.feed(pause, RATE));
  assert.throws(() => listener.feed(pause, 48), refused("bad_rate"));
  events.push(...listener.feed(aliceLater, RATE), ...listener.finish());
  const [first, second, ...more] = finals(events);
  assert.deepEqual([first.speaker, second.speaker, more], ["alice", "Alicia", []]);
  assert.ok(Math.abs(second.start - first.start - (aliceLater.length + pause.length) / RATE) < 0.02);
});
