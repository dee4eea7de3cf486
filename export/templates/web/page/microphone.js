// The microphone, as chunks of samples.

const HIGHEST_RATE = 96000;
const METER_DECIBELS = 60;

/** @type {Record<string, string>} */
const PROBLEMS = {
  NotAllowedError:
    "The microphone is blocked. Allow it for this site, at the icon beside the address or in the browser’s settings, and try again.",
  NotFoundError: "No microphone was found. Connect one, and try again.",
  NotReadableError: "The microphone would not start. Close any other app that uses it, and try again.",
};

/**
 * Calls `onChunk` with each chunk until `signal` aborts. Rejects, with a message for people, if the microphone fails.
 * @param {AbortSignal} signal
 * @param {(samples: Float32Array, rate: number) => void} onChunk
 */
export async function record(signal, onChunk) {
  if (!isSecureContext) throw new Error("Browsers offer the microphone only to pages on HTTPS or on localhost.");
  const context = audioContext(); // Before any wait, while it still counts as started by a tap.
  /** @type {MediaStreamTrack | undefined} */
  let track;
  const awake = navigator.wakeLock?.request("screen").catch(() => null); // A phone that locks stops recording.
  try {
    // The browser's clean-up for calls would alter the voice.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((cause) => {
      throw new Error(PROBLEMS[cause.name] ?? `The microphone would not start: ${cause.message}`, { cause });
    });
    [track] = stream.getAudioTracks();
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    if (signal.aborted) return;

    const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
    context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
    context.resume();
    await new Promise((resolve, reject) => {
      signal.addEventListener("abort", resolve);
      track?.addEventListener("ended", () => reject(new Error("The microphone was unplugged or switched off.")));
      capture.port.onmessage = ({ data }) => {
        try {
          if (!signal.aborted) onChunk(data, context.sampleRate);
        } catch (error) {
          reject(error);
        }
      };
    });
  } finally {
    track?.stop();
    context.close();
    awake?.then((lock) => lock?.release());
  }
}

/** At the device's own rate where possible, since not every browser can resample a microphone. */
function audioContext() {
  const context = new AudioContext();
  if (context.sampleRate <= HIGHEST_RATE) return context;
  context.close();
  return new AudioContext({ sampleRate: 48000 });
}

/**
 * From 0 to 1, for a meter.
 * @param {Float32Array} samples
 */
export function level(samples) {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
  return Math.max(0, 1 + (10 * Math.log10(power)) / METER_DECIBELS);
}
