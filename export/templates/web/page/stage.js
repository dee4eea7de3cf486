// Listens, and shows who is speaking now.

import { level, record } from "./microphone.js";
import { Tape } from "./tape.js";
import { byId, initial, showProblem, tint } from "./ui.js";
import { describe, explain } from "./wording.js";

/** @import { SpeechEvent } from "../locutor.js" */
/** @import { Home } from "./home.js" */
/** @import { Trouble } from "./microphone.js" */
/** @import { Turns } from "./turns.js" */

const SENTENCE_PAUSE = 2; // Seconds.

export class Stage {
  #home;
  #turns;
  /** @type {AbortController | null} */
  #listening = null;
  /** @type {SpeechEvent | null} */
  #latest = null;
  /** @type {Trouble} */
  #trouble = null;

  /**
   * @param {Home} home
   * @param {Turns} turns
   */
  constructor(home, turns) {
    this.#home = home;
    this.#turns = turns;
    byId("listen").onclick = () => (this.#listening ? this.stop() : this.start());
    const forget = () => {
      this.#latest = null;
      if (!home.recognizer.speakers.length) this.stop();
      this.#render();
    };
    home.addEventListener("change", forget);
    byId("turns").addEventListener("click", forget); // It would contradict a turn that is marked as a guest's.
    this.#render();
  }

  get isListening() {
    return this.#listening !== null;
  }

  async start() {
    const listening = (this.#listening = new AbortController());
    const listener = this.#home.recognizer.listen();
    const tape = new Tape();
    /** @param {SpeechEvent} event It may have begun before its speaker was renamed or removed. */
    const isCurrent = ({ speaker }) => speaker === null || this.#home.recognizer.speakers.includes(speaker);
    /** @type {(samples: Float32Array, rate: number) => void} */
    const hear = (samples, rate) => {
      byId("face").style.setProperty("--level", String(level(samples)));
      tape.add(samples, rate);
      for (const event of listener.feed(samples, rate).filter(isCurrent)) {
        if (event.final) this.#turns.add(event, tape);
        if (this.#isNews(event)) this.#latest = event;
        this.#render();
      }
    };
    showProblem("stage-problem");
    try {
      await record(listening.signal, hear, (trouble) => {
        this.#trouble = trouble;
        this.#render();
      });
      for (const event of listener.finish().filter(isCurrent)) this.#turns.add(event, tape);
    } catch (error) {
      showProblem("stage-problem", explain(error));
    }
    if (this.#listening === listening) this.stop();
  }

  stop() {
    this.#listening?.abort();
    this.#listening = this.#latest = null;
    byId("face").style.removeProperty("--level");
    this.#render();
  }

  /** @param {SpeechEvent} event A scrap just after an answer leaves it standing. */
  #isNews({ status, start }) {
    if (status !== "too_short") return status !== "no_speech";
    return !this.#latest?.final || start - this.#latest.end > SENTENCE_PAUSE;
  }

  #render() {
    const { speakers } = this.#home.recognizer;
    const event = this.#trouble ? null : this.#latest;
    const speaker = event?.speaker;
    const [title, detail] = this.#words(speakers.length > 0);
    byId("speaker").textContent = title;
    byId("verdict").textContent = detail;
    byId("face-initial").textContent = speaker ? initial(speaker) : event?.status === "unknown" ? "?" : "";
    tint(byId("stage"), speaker ? speakers.indexOf(speaker) : -1).classList.toggle("listening", this.isListening);
    byId("add-first").hidden = speakers.length > 0;
    Object.assign(byId("listen"), {
      hidden: !speakers.length,
      textContent: this.isListening ? "Stop" : "Listen",
      className: this.isListening ? "" : "primary",
    });
  }

  /** @param {boolean} knowsAnyone */
  #words(knowsAnyone) {
    const event = this.#latest;
    if (!knowsAnyone) return ["Who is speaking?", "Teach this page a few voices, and it will tell them apart."];
    if (!this.isListening) return ["Who is speaking?", "Tap Listen, and take turns to talk."];
    if (this.#trouble) return this.#trouble;
    if (!event) return ["Listening…", "Say a sentence or two."];
    if (event.status === "too_short") return ["Listening…", "That was too short to tell."];
    const [title, howSure] = describe(event);
    if (!event.speaker) return [title, howSure || "Another voice, or just a noise."];
    return [title, event.final ? `spoke last · ${howSure}` : "is speaking"];
  }
}
