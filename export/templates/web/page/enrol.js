// The sheet that enrols a person from the microphone.

import { LocutorError } from "../locutor.js";
import { level, record } from "./microphone.js";
import { byId, dialogById, element, inputById, showProblem } from "./ui.js";
import { advise, canBeForced, explain, isolated, seconds } from "./wording.js";

/** @import { Listener, Recording } from "../locutor.js" */
/** @import { Home } from "./home.js" */
/** @import { Trouble } from "./microphone.js" */
/** @typedef {{ name: string, isNew: boolean, isPhrase: boolean }} Request */

const STEPS = ["naming", "recording", "refused", "done"];
const LEAST_SECONDS = 10; // Of speech, for someone who has enough already and adds more.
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
  input.oninput = () => show("naming", "Add a person");
  byId("enrol-close").onclick = () => sheet.close();
  byId("enrol-naming").onsubmit = (event) => {
    event.preventDefault();
    recordPerson(home, { name: input.value.trim(), isNew: true, isPhrase: event.submitter === byId("enrol-phrase") });
  };
  show("naming", "Add a person");
  sheet.showModal();
  if (name) recordPerson(home, { name, isNew: false, isPhrase: false });
  return new Promise((resolve) => sheet.addEventListener("close", resolve, { once: true }));
}

/**
 * @param {string} step
 * @param {string} title
 * @param {string} [problem]
 */
function show(step, title, problem) {
  for (const each of STEPS) byId(`enrol-${each}`).hidden = each !== step;
  byId("enrol-more").hidden = byId("enrol-force").hidden = true;
  byId("enrol-title").textContent = title;
  showProblem("enrol-problem", problem);
  /** @type {HTMLElement} */ (byId(`enrol-${step}`).querySelector("input, button")).focus({ preventScroll: true });
}

/**
 * Throws unless the name is free for a newcomer, or still enrolled for anyone else.
 * @param {Home} home
 * @param {Request} request
 */
function checkName(home, { name, isNew }) {
  if (isNew !== !home.recognizer.find(name)) throw new LocutorError(isNew ? "name_taken" : "no_such_name", name);
}

/**
 * @param {Home} home
 * @param {Request} request
 */
async function recordPerson(home, request) {
  const known = home.recognizer.find(request.name);
  const name = known?.name ?? request.name;
  let recording;
  try {
    checkName(home, request);
    recording = home.recognizer.beginEnrolment(name);
  } catch (error) {
    show("naming", "Add a person", explain(error, name));
    Object.assign(byId("enrol-more"), {
      hidden: !known,
      textContent: `Add more speech to ${isolated(name)}`,
      onclick: () => recordPerson(home, { ...request, isNew: false }),
    });
    return;
  }
  show("recording", known ? `More speech for ${isolated(name)}` : `Recording ${isolated(name)}`);
  byId("enrol-again").onclick = () => recordPerson(home, request);
  byId("enrol-passage").hidden = request.isPhrase;
  byId("enrol-task").textContent = request.isPhrase
    ? "Say your wake word or command five times, with a pause after each."
    : "Talk about anything, or read this aloud:";

  const stop = new AbortController();
  byId("enrol-finish").onclick = () => stop.abort();
  let isCancelled = false;
  sheet.addEventListener("close", () => ((isCancelled = true), stop.abort()), { signal: stop.signal });
  const gauges = showingProgress(recording, stop, request.isPhrase ? home.recognizer.listen() : null);
  const mishap = await record(stop.signal, ...gauges).catch(explain);
  stop.abort();
  if (isCancelled) return;
  if (mishap && !recording.seconds) show("refused", "Nothing was recorded", mishap);
  else await keep(home, request, recording, mishap ? [mishap] : []);
}

/**
 * Returns the functions that take the microphone's chunks and its troubles. They abort `stop` once there is enough.
 * @param {Recording} recording
 * @param {AbortController} stop
 * @param {Listener | null} listener For a phrase: each of its turns is a take.
 * @returns {[(samples: Float32Array, rate: number) => void, (trouble: Trouble) => void]}
 */
function showingProgress(recording, stop, listener) {
  const wanted = Math.max(recording.wantedSeconds, LEAST_SECONDS);
  const bar = /** @type {HTMLProgressElement} */ (byId("enrol-progress"));
  let elapsed = 0;
  let lastAdvance = 0;
  let takes = 0;
  let trouble = "";
  bar.value = 0;
  return [hear, (now) => ((trouble = now?.join(" · ") ?? ""), draw(0))];

  /**
   * @param {Float32Array} samples
   * @param {number} rate
   */
  function hear(samples, rate) {
    recording.feed(samples, rate);
    elapsed += samples.length / rate;
    takes += listener?.feed(samples, rate).filter((event) => event.final).length ?? 0;
    const progress = listener ? takes / TAKES : recording.seconds / wanted;
    if (progress > bar.value) lastAdvance = elapsed;
    bar.value = progress;
    draw(level(samples));
    if (progress >= 1 || elapsed >= MOST_SECONDS) stop.abort();
  }

  /** @param {number} loudness */
  function draw(loudness) {
    const usual = listener ? `${takes} of ${TAKES} takes` : "Keep talking until the bar is full.";
    const hint = trouble || (elapsed - lastAdvance > STALLED_SECONDS ? "No speech is coming. Move closer." : usual);
    byId("enrol-level").style.setProperty("--level", String(loudness));
    byId("enrol-level").ariaValueNow = (100 * loudness).toFixed();
    if (byId("enrol-hint").textContent !== hint) byId("enrol-hint").textContent = hint; // Or it is read out anew.
  }
}

/**
 * @param {Home} home
 * @param {Request} request
 * @param {Recording} recording
 * @param {string[]} mishaps What cut it short.
 */
async function keep(home, request, recording, mishaps, force = false) {
  byId("enrol-force").onclick = null;
  try {
    const enrolment = await home.change(() => (checkName(home, request), recording.finish({ force })));
    const known = `This page knows the voice from ${seconds(enrolment.seconds)} of speech.`;
    const lines = [known, ...mishaps, ...advise(enrolment)];
    byId("enrol-advice").replaceChildren(...lines.map((line) => element("li", {}, line)));
    show("done", `${isolated(enrolment.name)} is saved`);
  } catch (error) {
    show("refused", "Nothing was saved", [...mishaps, explain(error, request.name)].join(" "));
    byId("enrol-force").hidden = !canBeForced(error);
    byId("enrol-force").onclick = () => keep(home, request, recording, mishaps, true);
  }
}
