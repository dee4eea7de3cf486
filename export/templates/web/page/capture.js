// Runs on the audio thread, and hands the microphone's samples to the page.

const { AudioWorkletProcessor, registerProcessor } = /** @type {any} */ (globalThis);

const CHUNK = 2048;

class Capture extends AudioWorkletProcessor {
  #chunk = new Float32Array(CHUNK);
  #filled = 0;

  /** @param {Float32Array[][]} inputs */
  process([[mono = new Float32Array()]]) {
    for (const sample of mono) {
      this.#chunk[this.#filled++] = Math.max(-1, Math.min(sample, 1));
      if (this.#filled < CHUNK) continue;
      this.port.postMessage(this.#chunk);
      this.#filled = 0;
    }
    return true;
  }
}

registerProcessor("capture", Capture);
