// The last minute of a stream, which is only ever in this tab's memory.

const TAPE_SECONDS = 60;
const LEAD_SECONDS = 0.3; // The recogniser finds speech by the quiet before it.

export class Tape {
  #samples = new Float32Array();
  #written = 0;
  #lastCut = 0;
  rate = 0;

  /**
   * @param {Float32Array} samples
   * @param {number} rate
   */
  add(samples, rate) {
    if (!this.rate) this.#samples = new Float32Array(TAPE_SECONDS * (this.rate = rate));
    for (const sample of samples) this.#samples[this.#written++ % this.#samples.length] = sample;
  }

  /** @param {{ start: number, end: number }} turn */
  cut({ start, end }) {
    const oldest = Math.max(this.#lastCut, this.#written - this.#samples.length);
    const first = Math.max(Math.round((start - LEAD_SECONDS) * this.rate), oldest);
    this.#lastCut = Math.min(Math.round(end * this.rate), this.#written);
    const length = Math.max(this.#lastCut - first, 0);
    return new Float32Array(length).map((_, at) => this.#samples[(first + at) % this.#samples.length]);
  }
}
