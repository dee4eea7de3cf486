// The sheet that enrols a person from the microphone.

import { level, record } from "./microphone.js";
import { byId, dialogById, element, inputById, showProblem } from "./ui.js";
import { advise, canBeForced, explain, isolated, seconds } from "./wording.js";

/** @import { Listener, Recording } from "../locutor.js" */
/** @import { Home } from "./home.js" */

const STEPS = ["naming", "recording", "refused", "done"];
const LEAST_SECONDS = 12; // For someone who has enough speech already, and adds more.
const TAKES = 5;
const MOST_SECONDS = 120;
const STALLED_SECONDS = 5;

const sheet = dialogById("enrol");

/**
 * Resolves when the sheet closes.
 * @param {Home} home
 * @param {string} [name] Without one, it asks.
 */
export function enrol(home, name) {
  const input = inputById("enrol-name");
  input.value = name ?? "";
  byId("enrol-close").onclick = () => sheet.close();
  byId("enrol-naming").onsubmit = (event) => {
    event.preventDefault();
    recordPerson(home, input.value.trim(), event.submitter === byId("enrol-phrase"));
  };
  show("naming", "Add a person");
  sheet.showModal();
  if (name) recordPerson(home, name);
  return new Promise((resolve) => sheet.addEventListener("close", resolve, { once: true }));
}

/**
 * @param {string} step
 * @param {string} title
 * @param {string} [problem]
 */
function show(step, title, problem) {
  for (const each of STEPS) byId(`enrol-${each}`).hidden = each !== step;
  byId("enrol-title").textContent = title;
  showProblem("enrol-problem", problem);
  /** @type {HTMLElement} */ (byId(`enrol-${step}`).querySelector("input, button")).focus({ preventScroll: true });
}

/**
 * @param {Home} home
 * @param {string} name
 */
async function recordPerson(home, name, isPhrase = false) {
  let recording;
  try {
    recording = home.recognizer.beginEnrolment(name);
  } catch (error) {
    return show("naming", "Add a person", explain(error, name));
  }
  const known = home.recognizer.find(name);
  show("recording", known ? `More speech for ${isolated(known.name)}` : `Recording ${isolated(name)}`);
  byId("enrol-again").onclick = () => recordPerson(home, name, isPhrase);
  byId("enrol-passage").hidden = isPhrase;
  byId("enrol-task").textContent = isPhrase
    ? "Say your wake word or command five times, with a pause after each."
    : "Talk about anything, or read this aloud:";

  const stop = new AbortController();
  const cancel = new AbortController();
  byId("enrol-finish").onclick = () => stop.abort();
  sheet.addEventListener("close", () => (cancel.abort(), stop.abort()), { signal: stop.signal });
  try {
    await record(stop.signal, showingProgress(recording, stop, isPhrase ? home.recognizer.listen() : null));
  } catch (error) {
    stop.abort();
    byId("enrol-force").hidden = true;
    if (!cancel.signal.aborted) show("refused", "No microphone", explain(error));
    return;
  }
  if (!cancel.signal.aborted) await keep(home, recording, name, false);
}

/**
 * Returns the function that takes the microphone's chunks. It aborts `stop` once there is enough.
 * @param {Recording} recording
 * @param {AbortController} stop
 * @param {Listener | null} listener For a phrase: each of its turns is a take.
 * @returns {(samples: Float32Array, rate: number) => void}
 */
function showingProgress(recording, stop, listener) {
  const wantedAtFirst = recording.wantedSeconds;
  const bar = /** @type {HTMLProgressElement} */ (byId("enrol-progress"));
  let elapsed = 0;
  let lastAdvance = 0;
  let takes = 0;
  draw(0, 0, "Waiting for the microphone…");
  return (samples, rate) => {
    recording.feed(samples, rate);
    elapsed += samples.length / rate;
    takes += listener?.feed(samples, rate).filter((event) => event.final).length ?? 0;
    const progress = listener
      ? takes / TAKES
      : Math.min(1 - (recording.wantedSeconds / wantedAtFirst || 0), elapsed / LEAST_SECONDS);
    const hint = listener ? `${takes} of ${TAKES} takes` : "Keep talking until the bar is full.";
    if (progress > bar.value) lastAdvance = elapsed;
    const stalled = elapsed - lastAdvance > STALLED_SECONDS;
    draw(level(samples), progress, stalled ? "No speech is coming through. Move closer." : hint);
    if (progress >= 1 || elapsed >= MOST_SECONDS) stop.abort();
  };

  /**
   * @param {number} loudness
   * @param {number} progress
   * @param {string} hint
   */
  function draw(loudness, progress, hint) {
    byId("enrol-level").style.setProperty("--level", String(loudness));
    byId("enrol-level").ariaValueNow = (100 * loudness).toFixed();
    bar.value = progress;
    if (byId("enrol-hint").textContent !== hint) byId("enrol-hint").textContent = hint; // Or it is read out anew.
  }
}

/**
 * @param {Home} home
 * @param {Recording} recording
 * @param {string} name
 * @param {boolean} force
 */
async function keep(home, recording, name, force) {
  byId("enrol-force").onclick = null;
  try {
    const enrolment = await home.change(() => recording.finish({ force }));
    const lines = [`This page knows the voice from ${seconds(enrolment.seconds)} of speech.`, ...advise(enrolment)];
    byId("enrol-advice").replaceChildren(...lines.map((line) => element("li", {}, line)));
    show("done", `${isolated(enrolment.name)} is saved`);
  } catch (error) {
    byId("enrol-force").hidden = !canBeForced(error);
    byId("enrol-force").onclick = () => keep(home, recording, name, true);
    show("refused", "Nothing was saved", explain(error, name));
  }
}
