// The C roster, in a WebAssembly instance of its own. This file moves bytes, and keeps the C's integers.

const OK = 0;
const FORCE = 1;
const PAGE_BYTES = 65536;
const SAMPLES_AT_ONCE = 16384;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** @typedef {Float32Array | Int16Array} Samples */
/** @typedef {import("./locutor.js").Reason} Reason */

export class LocutorError extends Error {
  name = "LocutorError";

  /**
   * @param {Reason} reason
   * @param {string} message
   */
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

export function loadRuntime() {
  compiled ??= read(new URL("./locutor.wasm", import.meta.url))
    .then((bytes) => WebAssembly.compile(bytes))
    .catch((cause) => {
      compiled = undefined;
      const hint = cause instanceof WebAssembly.CompileError ? " It needs WebAssembly with SIMD." : "";
      throw new Error(`locutor.wasm did not load: ${cause.message}.${hint}`, { cause });
    });
  return compiled;
}

/**
 * @param {URL} url
 * @returns {Promise<BufferSource>}
 */
async function read(url) {
  if (url.protocol === "file:") {
    const files = "node:fs/promises"; // In a variable, so that bundlers leave it alone.
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status} from ${url}`);
  return response.arrayBuffer();
}

/** @param {number} size */
const aligned = (size) => Math.ceil(size / 16) * 16;

/** @param {ArrayBufferView} view */
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

/** Its memory holds the runtime's own data, then the roster, then the arguments of one call. */
export class Roster {
  #c;
  #memory;
  #heap;
  #roster = 0;
  #scratch = 0;
  /** @type {string[] | undefined} */
  #names;
  #stream = {};
  /** @type {WeakMap<object, Uint8Array[]>} */
  #setAside = new WeakMap();

  /**
   * @param {WebAssembly.Module} runtime
   * @param {Uint8Array} file
   */
  constructor(runtime, file) {
    const { exports } = new WebAssembly.Instance(runtime);
    this.#c = /** @type {Record<string, (...words: number[]) => number>} */ (exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#heap = aligned(/** @type {WebAssembly.Global} */ (exports.__heap_base).value);
    this.#open(file, 1);
  }

  get names() {
    const length = this.#c.locutor_roster_count(this.#roster);
    return (this.#names ??= Array.from({ length }, (_, place) => this.person(place).name));
  }

  get guestsPerMillion() {
    return this.#c.locutor_roster_guest_rate(this.#roster);
  }

  set guestsPerMillion(guests) {
    this.#check(this.#c.locutor_roster_set_guest_rate(this.#roster, guests), "guestRate");
  }

  /** @param {string} name */
  find(name) {
    return this.#c.locutor_roster_find(this.#roster, ...this.#copyIn(this.#nameBytes(name)));
  }

  /**
   * @param {number} place
   * @param {string} [subject] What an error calls them.
   */
  person(place, subject = "") {
    this.#check(this.#c.web_person(this.#roster, place), subject);
    const [name, frames, canUndo, record, size, id] = this.#answer();
    return { name: this.#text(name), frames, canUndo: canUndo !== 0, record: this.#bytes(record, size), id };
  }

  save() {
    const size = this.#c.locutor_roster_save(this.#roster, 0, 0);
    this.#reserve(this.#scratch + size);
    this.#c.locutor_roster_save(this.#roster, this.#scratch, size);
    return this.#bytes(this.#scratch, size).slice();
  }

  /** @param {string} name */
  undo(name) {
    this.#change(name, () => this.#c.locutor_roster_undo(this.#roster, ...this.#copyIn(this.#nameBytes(name))));
  }

  /** @param {string} name */
  remove(name) {
    this.#change(name, () => this.#c.locutor_roster_remove(this.#roster, ...this.#copyIn(this.#nameBytes(name))));
  }

  /**
   * @param {string} name
   * @param {string} newName
   */
  rename(name, newName) {
    this.#change(this.find(name) < 0 ? name : newName, () =>
      this.#c.locutor_roster_rename(this.#roster, ...this.#copyIn(this.#nameBytes(name), this.#nameBytes(newName))),
    );
  }

  /**
   * Returns the person's place.
   * @param {Uint8Array} record
   * @param {string | undefined} name
   * @param {boolean} force
   */
  put(record, name, force) {
    const [checked] = this.#copyIn(record);
    this.#check(this.#c.web_record_name(this.#roster, checked, record.length), "the record");
    const given = name ?? this.#text(this.#answer()[0]);
    this.#change(given, () => {
      const [recordAt, nameAt] = this.#copyIn(record, this.#nameBytes(given));
      return this.#c.locutor_roster_put(this.#roster, recordAt, record.length, nameAt, force ? FORCE : 0);
    });
    return this.find(given);
  }

  reset() {
    this.#c.locutor_roster_reset(this.#roster);
  }

  /**
   * @param {Samples} samples
   * @param {number} rate
   * @param {Float32Array} [embedding]
   */
  feed(samples, rate, embedding) {
    if (embedding !== undefined) {
      if (embedding?.[Symbol.toStringTag] !== "Float32Array") throw new TypeError("an embedding is a Float32Array");
      const [values] = this.#copyIn(bytesOf(embedding));
      this.#check(this.#c.locutor_roster_set_embedding(this.#roster, values, embedding.length), "the embedding");
    }
    this.#inBlocks(samples, rate, () => this.#c.web_feed(this.#roster));
  }

  endUtterance() {
    this.#c.locutor_roster_end_utterance(this.#roster);
  }

  /** @param {string} [name] With one, it verifies. */
  identify(name) {
    const [scores, nameAt = 0] = this.#copyIn(
      this.#roomForScores(),
      ...(name === undefined ? [] : [this.#nameBytes(name)]),
    );
    this.#check(this.#c.web_identify(this.#roster, nameAt, scores), name ?? "");
    return this.#result(this.#answer(), scores);
  }

  /**
   * @param {Samples} samples
   * @param {number} rate
   */
  listen(samples, rate) {
    /** @type {NonNullable<ReturnType<Roster["stopListening"]>>[]} */
    const events = [];
    this.#inBlocks(samples, rate, (scores) => {
      let error, event;
      while ((error = this.#c.web_listen(this.#roster, scores)) === OK && (event = this.#event(scores))) {
        events.push(event);
      }
      return error;
    });
    return events;
  }

  /**
   * Sets aside what it has heard of one stream, and goes on with another. The people must not have changed.
   * @param {object} stream Any object that stands for it.
   */
  turnTo(stream) {
    if (stream === this.#stream) return this;
    this.#c.web_stream_state(this.#roster);
    const [voice, voiceSize, resampler, resamplerSize] = this.#answer();
    const parts = [this.#bytes(voice, voiceSize), this.#bytes(resampler, resamplerSize)];
    const copies = parts.map((part) => part.slice());
    this.#setAside.set(this.#stream, copies);
    this.reset();
    this.#setAside.get(stream)?.forEach((copy, place) => parts[place].set(copy));
    this.#stream = stream;
    return this;
  }

  stopListening() {
    const [scores] = this.#copyIn(this.#roomForScores());
    this.#c.web_stop_listening(this.#roster, scores);
    return this.#event(scores);
  }

  /**
   * @param {string} name
   * @param {boolean} force
   */
  beginEnrolment(name, force) {
    this.#change(name, () =>
      this.#c.locutor_roster_begin_enrolment(this.#roster, ...this.#copyIn(this.#nameBytes(name)), force ? FORCE : 0),
    );
  }

  get framesHeard() {
    return this.#c.web_frames_heard(this.#roster);
  }

  get framesWanted() {
    return this.#c.locutor_roster_frames_wanted(this.#roster);
  }

  /** @param {string} name What an error calls them. */
  enroll(name) {
    this.#check(this.#c.web_enroll(this.#roster), name);
    this.#names = undefined;
    const [place, similarTo, advice, wantedFrames, wantedTakes, leftOutFrames] = this.#answer();
    return { place, similarTo, advice, wantedFrames, wantedTakes, leftOutFrames };
  }

  /**
   * @param {Uint8Array} file
   * @param {number} newcomers
   */
  #open(file, newcomers) {
    this.#reserve(this.#heap + file.length);
    this.#bytes(this.#heap, file.length).set(file);
    const size = aligned(this.#c.locutor_roster_size(this.#heap, file.length, newcomers));
    this.#scratch = this.#heap + size;
    const [fileAt] = this.#copyIn(file);
    this.#check(this.#c.web_open(this.#heap, size, fileAt, file.length), "the model");
    [this.#roster] = this.#answer();
  }

  /**
   * Makes room for a quarter more people if need be, so that a long run of enrolments seldom copies the file.
   * @param {string} subject
   * @param {() => number} call
   */
  #change(subject, call) {
    let error = call();
    if (this.#reason(error) === "no_room") {
      this.#open(this.save(), 1 + (this.names.length >> 2));
      error = call();
    }
    this.#check(error, subject);
    this.#names = undefined;
  }

  /**
   * @param {Samples} samples
   * @param {number} rate
   * @param {(scores: number) => number} take
   */
  #inBlocks(samples, rate, take) {
    const type = samples?.[Symbol.toStringTag];
    if (type !== "Float32Array" && type !== "Int16Array") {
      throw new TypeError("samples must be a Float32Array or an Int16Array");
    }
    if (typeof rate !== "number") throw new TypeError("give the samples' rate after them, such as 48000");
    const wholeRate = rate === rate % 2 ** 31 ? rate : 0;
    const room = this.#roomForScores();
    for (let start = 0; start < samples.length; start += SAMPLES_AT_ONCE) {
      const block = samples.subarray(start, start + SAMPLES_AT_ONCE);
      const [scores, blockAt] = this.#copyIn(room, bytesOf(block));
      this.#c.web_set_audio(blockAt, block.length, wholeRate, Number(type === "Float32Array"));
      this.#check(take(scores), `audio at ${rate} Hz`);
    }
  }

  /** @param {number} scoresAt */
  #event(scoresAt) {
    const [happened, final, start, end, ...result] = this.#answer();
    return happened ? { final: final !== 0, start, end, ...this.#result(result, scoresAt) } : null;
  }

  /**
   * @param {Iterable<number>} words
   * @param {number} scoresAt
   */
  #result([status, name, best, confidenceQ15, frames, word, wordMargin, bestQ15], scoresAt) {
    return {
      status: /** @type {import("./locutor.js").Status} */ (this.#text(status)),
      name: name ? this.#text(name) : null,
      best,
      bestQ15,
      confidenceQ15,
      frames,
      word: word ? this.#text(word) : null,
      wordMargin,
      scoresQ8: new Int32Array(this.#memory.buffer, scoresAt, frames ? this.names.length : 0).slice(),
    };
  }

  /** @param {string} name One that a device enrolled may not be in NFC, and is still found as it is spelt. */
  #nameBytes(name) {
    if (typeof name !== "string") throw new TypeError("a name must be a string");
    const composed = name.normalize("NFC");
    const spelling = composed !== name && this.names.includes(name) ? name : composed;
    // C would see such a name cut short or altered, so it gets a control character, which it refuses.
    return encoder.encode(`${spelling.replace(/[\0\p{Surrogate}]/gu, "\x7f")}\0`);
  }

  #roomForScores() {
    return new Uint8Array(Int32Array.BYTES_PER_ELEMENT * this.names.length);
  }

  /**
   * Returns their addresses, which hold until the next call.
   * @param {...Uint8Array} parts
   */
  #copyIn(...parts) {
    let end = this.#scratch;
    return parts.map((part) => {
      const address = end;
      this.#reserve((end += aligned(part.length)));
      this.#bytes(address, part.length).set(part);
      return address;
    });
  }

  /** @param {number} end */
  #reserve(end) {
    const missing = end - this.#memory.buffer.byteLength;
    if (missing > 0) this.#memory.grow(Math.ceil(missing / PAGE_BYTES));
  }

  /**
   * A view, which holds until the next call.
   * @param {number} address
   * @param {number} [size]
   */
  #bytes(address, size) {
    return new Uint8Array(this.#memory.buffer, address, size);
  }

  /** @param {number} address */
  #text(address) {
    const rest = this.#bytes(address);
    return decoder.decode(rest.subarray(0, rest.indexOf(0)));
  }

  #answer() {
    return new Int32Array(this.#memory.buffer, this.#c.web_answer(), 16).slice();
  }

  /** @param {number} error */
  #reason(error) {
    return /** @type {Reason} */ (this.#text(this.#c.web_error_name(error)).toLowerCase());
  }

  /**
   * @param {number} error
   * @param {string} subject
   */
  #check(error, subject) {
    if (error === OK) return;
    throw new LocutorError(this.#reason(error), `${subject}: ${this.#text(this.#c.locutor_roster_error_text(error))}`);
  }
}
