// Tells who is speaking, in browsers and in Node. locutor.d.ts describes each call.

import { loadRuntime, LocutorError, Roster } from "./roster.js";

export { LocutorError };

/** @import * as api from "./locutor.js" */

const FRAMES_PER_SECOND = 100;
const MILLION = 1e6;

/** @type {api.Advice[]} In the order of their bits. */
const ADVICE = [
  "wants_speech",
  "noisy_room",
  "narrow_band",
  "sounds_like_another",
  "left_out_voice",
  "left_out_noise",
  "left_out_repeat",
  "wants_takes",
  "clipped",
];

/** @implements {api.Recognizer} */
export class Recognizer {
  #runtime;
  #roster;
  /** @type {Roster | null} The copy that all listeners share, until the next change. */
  #forListeners = null;

  /**
   * @param {WebAssembly.Module} runtime
   * @param {api.Bytes} file
   */
  constructor(runtime, file) {
    if (!(runtime instanceof WebAssembly.Module)) throw new TypeError("call `await Recognizer.open(bytes)`");
    this.#runtime = runtime;
    this.#roster = new Roster(runtime, toBytes(file));
  }

  /** @param {api.Bytes} file */
  static async open(file) {
    return new Recognizer(await loadRuntime(), file);
  }

  /** @type {api.Recognizer["reopen"]} */
  reopen(file) {
    this.#roster = new Roster(this.#runtime, toBytes(file));
    this.#forListeners = null;
  }

  save() {
    return this.#roster.save();
  }

  get speakers() {
    return [...this.#roster.names];
  }

  /** @type {api.Recognizer["find"]} */
  find(name) {
    const place = this.#roster.find(name);
    return place < 0 ? null : this.#person(place);
  }

  get guestRate() {
    return this.#roster.guestsPerMillion / MILLION;
  }

  set guestRate(rate) {
    if (!(rate >= 1 / MILLION && rate <= 1)) {
      throw new LocutorError("bad_guest_rate", `a guest rate lies between 0.000001 and 1, not at ${rate}`);
    }
    this.#roster.guestsPerMillion = Math.round(rate * MILLION);
    this.#forListeners = null;
  }

  /** @type {api.Recognizer["identify"]} */
  identify(samples, rate, embedding) {
    this.#feedAfresh(samples, rate, embedding);
    return toResult(this.#roster.identify(), this.#roster.names);
  }

  /** @type {api.Recognizer["verify"]} */
  verify(name, samples, rate, embedding) {
    const known = this.#enrolled(name).name;
    this.#feedAfresh(samples, rate, embedding);
    return toResult(this.#roster.identify(known), this.#roster.names);
  }

  listen() {
    return new Listener(() => (this.#forListeners ??= this.#copy()));
  }

  /** @type {api.Recognizer["enroll"]} */
  enroll(name, samples, rate, { force = false, embeddings = [] } = {}) {
    const roster = this.#roster;
    roster.beginEnrolment(name, force);
    for (const [place, recording] of (Array.isArray(samples) ? samples : [samples]).entries()) {
      roster.feed(recording, rate, embeddings[place]);
      roster.endUtterance();
    }
    const { place, similarTo, advice, wantedFrames, wantedTakes, leftOutFrames } = roster.enroll(name);
    this.#forListeners = null;
    return {
      ...this.#person(place),
      wantedSeconds: wantedFrames / FRAMES_PER_SECOND,
      wantedTakes,
      similarTo: roster.names[similarTo] ?? null,
      leftOutSeconds: leftOutFrames / FRAMES_PER_SECOND,
      advice: ADVICE.filter((_, bit) => advice & (1 << bit)),
    };
  }

  /** @param {string} name */
  beginEnrolment(name) {
    const id = this.#idOf(name);
    return new Recording(name, this.#copy(), (samples, rate, options) => {
      if (id !== null && id !== this.#idOf(name)) {
        throw new LocutorError("conflict", `${name}: was renamed or removed during the recording`);
      }
      return this.enroll(name, samples, rate, options);
    });
  }

  /** @param {string} name */
  undo(name) {
    this.#roster.undo(name);
    this.#forListeners = null;
  }

  /** @type {api.Recognizer["rename"]} */
  rename(name, newName) {
    this.#roster.rename(name, newName);
    this.#forListeners = null;
  }

  /** @param {string} name */
  remove(name) {
    this.#roster.remove(name);
    this.#forListeners = null;
  }

  /** @param {string} name */
  exportSpeaker(name) {
    return this.#enrolled(name).record.slice();
  }

  /** @type {api.Recognizer["importSpeaker"]} */
  importSpeaker(record, { name, force = false } = {}) {
    const place = this.#roster.put(toBytes(record), name, force);
    this.#forListeners = null;
    return this.#person(place).name;
  }

  /**
   * @param {api.Samples} samples
   * @param {number} rate
   * @param {Float32Array} [embedding]
   */
  #feedAfresh(samples, rate, embedding) {
    this.#roster.reset();
    this.#roster.feed(samples, rate, embedding);
  }

  /** @param {string} name */
  #enrolled(name) {
    return this.#roster.person(this.#roster.find(name), name);
  }

  /** @param {string} name */
  #idOf(name) {
    const place = this.#roster.find(name);
    return place < 0 ? null : this.#roster.person(place).id;
  }

  /** @param {number} place */
  #person(place) {
    const { name, frames, canUndo } = this.#roster.person(place);
    return { name, seconds: frames / FRAMES_PER_SECOND, canUndo };
  }

  /** A roster hears one thing at a time, so streams do not use this one. */
  #copy() {
    return new Roster(this.#runtime, this.save());
  }
}

/** @implements {api.Listener} */
class Listener {
  #sharedRoster;
  /** @type {{ roster: Roster, firstFrame: number } | null} */
  #current = null;
  #seconds = 0;

  /** @param {() => Roster} sharedRoster */
  constructor(sharedRoster) {
    this.#sharedRoster = sharedRoster;
  }

  /** @type {api.Listener["feed"]} */
  feed(samples, rate) {
    const roster = this.#sharedRoster();
    const ended = this.#current?.roster === roster ? [] : this.finish();
    const current = (this.#current ??= { roster, firstFrame: Math.round(this.#seconds * FRAMES_PER_SECOND) });
    const events = roster.turnTo(current).listen(samples, rate);
    this.#seconds += samples.length / rate || 0;
    return [...ended, ...events.map((event) => toEvent(event, current))];
  }

  finish() {
    const current = this.#current;
    const event = current?.roster.turnTo(current).stopListening();
    this.#current = null;
    return current && event ? [toEvent(event, current)] : [];
  }
}

/** @implements {api.Recording} */
class Recording {
  #enroll;
  #name;
  #counter;
  /** @type {api.Samples[]} */
  #chunks = [];
  #rate = 0;

  /**
   * @param {string} name
   * @param {Roster} counter Only counts the speech, so that the people may change meanwhile.
   * @param {(samples: api.Samples, rate: number, options?: api.EnrolmentOptions) => api.Enrolment} enroll
   */
  constructor(name, counter, enroll) {
    this.#enroll = enroll;
    this.#name = name;
    this.#counter = counter;
    counter.beginEnrolment(name, true);
  }

  /** @type {api.Recording["feed"]} */
  feed(samples, rate) {
    const [first] = this.#chunks;
    if (first && (rate !== this.#rate || samples?.constructor !== first.constructor)) {
      throw new TypeError("the chunks of one recording must share their type and rate");
    }
    try {
      this.#counter.feed(samples, rate);
    } catch (error) {
      this.#counter.beginEnrolment(this.#name, true); // Refused audio ends the counter's enrolment.
      for (const chunk of this.#chunks) this.#counter.feed(chunk, rate);
      throw error;
    }
    this.#chunks.push(samples.slice());
    this.#rate = rate;
  }

  get seconds() {
    return this.#counter.framesHeard / FRAMES_PER_SECOND;
  }

  get wantedSeconds() {
    return this.#counter.framesWanted / FRAMES_PER_SECOND;
  }

  /** @type {api.Recording["finish"]} */
  finish(options) {
    const length = this.#chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    const whole = this.#chunks[0]?.BYTES_PER_ELEMENT === 2 ? new Int16Array(length) : new Float32Array(length);
    let at = 0;
    for (const chunk of this.#chunks) {
      whole.set(chunk, at);
      at += chunk.length;
    }
    return this.#enroll(whole, this.#rate, options);
  }
}

/** @param {api.Bytes} bytes */
function toBytes(bytes) {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes?.[Symbol.toStringTag] === "ArrayBuffer") return new Uint8Array(bytes);
  throw new TypeError("expected a file's bytes, as a Uint8Array or an ArrayBuffer");
}

/**
 * @param {ReturnType<Roster["identify"]>} result
 * @param {string[]} names
 * @returns {api.Result}
 */
function toResult({ status, name, confidenceQ15, scoresQ8, word, best, bestQ15 }, names) {
  /** @type {Record<string, number>} */
  const scores = Object.fromEntries(Array.from(scoresQ8, (score, place) => [names[place], score / 256]));
  const [confidence, likeliestProbability] = [confidenceQ15, bestQ15].map((q15) => toFourPlaces(q15 / 2 ** 15));
  return { status, speaker: name, confidence, scores, word, likeliest: names[best] ?? null, likeliestProbability };
}

/**
 * @param {ReturnType<Roster["listen"]>[number]} event
 * @param {{ roster: Roster, firstFrame: number }} source
 * @returns {api.SpeechEvent}
 */
function toEvent(event, { roster, firstFrame }) {
  const [start, end] = [event.start, event.end].map((frame) => (firstFrame + frame) / FRAMES_PER_SECOND);
  return { ...toResult(event, roster.names), start, end, final: event.final };
}

/**
 * Ties go to the even digit, as they do in Python and the commands.
 * @param {number} value
 */
function toFourPlaces(value) {
  const scaled = value * 1e4;
  return (scaled % 1 === 0.5 ? 2 * Math.round(scaled / 2) : Math.round(scaled)) / 1e4;
}
