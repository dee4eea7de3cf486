// The microphone, as chunks of samples.

const HIGHEST_RATE = 96000;
const METER_DECIBELS = 60;
const FAINTEST = 2 ** -15;
const SILENT_MS = 3000;
const CHECK_MS = 200;

const BLOCKED =
  "The microphone is blocked. Allow it for this site, at the icon beside the address or in the browser’s settings, and try again.";

/** @type {Record<string, string>} */
const PROBLEMS = {
  NotAllowedError: BLOCKED,
  NotFoundError: "No microphone was found. Connect one, and try again.",
  NotReadableError: "The microphone would not start. Close any other app that uses it, and try again.",
};

/** @typedef {[title: string, advice: string] | null} Trouble Why nothing can be heard for now. */

/** @type {Record<string, Trouble>} */
const TROUBLES = {
  waiting: ["Waiting…", "Allow the microphone if asked."],
  paused: ["Paused", "Tap anywhere to go on."],
  muted: ["Microphone muted", "Unmute it, or end any call."],
  silent: ["No sound", "Is the microphone on?"],
};

// Not every browser answers this. The message then stays until the microphone next opens.
navigator.permissions?.query({ name: "microphone" }).then(
  (permission) => (permission.onchange = () => permission.state === "granted" && withdrawBlocked()),
  () => {},
);

function withdrawBlocked() {
  for (const problem of document.querySelectorAll(".problem")) {
    if (problem.textContent === BLOCKED) problem.setAttribute("hidden", "");
  }
}

/**
 * Calls `onChunk` with each chunk until `signal` aborts. Rejects, with a message for people, if the microphone fails.
 * @param {AbortSignal} signal
 * @param {(samples: Float32Array, rate: number) => void} onChunk
 * @param {(trouble: Trouble) => void} onTrouble Is called at once, and at each change.
 */
export async function record(signal, onChunk, onTrouble) {
  if (!isSecureContext) throw new Error("Browsers offer the microphone only to pages on HTTPS or on localhost.");
  const context = audioContext(); // Before any wait, while it still counts as started by a tap.
  const awake = navigator.wakeLock?.request("screen").catch(() => null); // A phone that locks stops recording.
  const aborted = new Promise((resolve) => signal.addEventListener("abort", () => resolve(null)));
  const opening = openMicrophone();
  const resume = () => context.resume();
  let watch = 0;
  let trouble = TROUBLES.waiting;
  onTrouble(trouble);
  try {
    const stream = await Promise.race([opening, aborted]);
    if (!stream) return;
    const [track] = stream.getAudioTracks();
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
    context.createMediaStreamSource(stream).connect(capture).connect(context.destination);

    // iOS interrupts the context when the screen locks, and may resume it only at a tap.
    for (const type of ["click", "keydown", "visibilitychange"]) document.addEventListener(type, resume, { signal });
    resume();
    let lastSound = performance.now();
    watch = setInterval(() => {
      const isSilent = performance.now() - lastSound > SILENT_MS;
      const cause = context.state !== "running" ? "paused" : track.muted ? "muted" : isSilent && "silent";
      const now = cause ? TROUBLES[cause] : null;
      if (now !== trouble && !signal.aborted) onTrouble((trouble = now));
    }, CHECK_MS);

    await new Promise((resolve, reject) => {
      aborted.then(resolve);
      track.addEventListener("ended", () => reject(new Error("The microphone was unplugged or switched off.")));
      capture.port.onmessage = (/** @type {MessageEvent<Float32Array>} */ { data }) => {
        if (data.some((sample) => Math.abs(sample) >= FAINTEST)) lastSound = performance.now();
        try {
          if (!signal.aborted) onChunk(data, context.sampleRate);
        } catch (error) {
          reject(error);
        }
      };
    });
  } finally {
    clearInterval(watch);
    opening.then((stream) => stream.getTracks().forEach((track) => track.stop())).catch(() => {});
    context.close();
    awake?.then((lock) => lock?.release());
  }
}

async function openMicrophone() {
  // The browser's clean-up for calls would alter the voice.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
  const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((cause) => {
    throw new Error(PROBLEMS[cause.name] ?? `The microphone would not start: ${cause.message}`, { cause });
  });
  withdrawBlocked();
  return stream;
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
