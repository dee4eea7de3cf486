// Listens, and shows who is speaking now.

import { level, record } from "./microphone.js";
import { byId, initial, showProblem, tint } from "./ui.js";
import { explain, howSure } from "./wording.js";

/** @import { SpeechEvent } from "../locutor.js" */
/** @import { Home } from "./home.js" */
/** @import { Turns } from "./turns.js" */

export class Stage {
  #home;
  #turns;
  /** @type {AbortController | null} */
  #listening = null;
  /** @type {SpeechEvent | null} */
  #latest = null;

  /**
   * @param {Home} home
   * @param {Turns} turns
   */
  constructor(home, turns) {
    this.#home = home;
    this.#turns = turns;
    byId("listen").onclick = () => (this.#listening ? this.stop() : this.start());
    home.addEventListener("change", () => {
      this.#latest = null;
      if (!home.recognizer.speakers.length) this.stop();
      this.#render();
    });
    this.#render();
  }

  get isListening() {
    return this.#listening !== null;
  }

  async start() {
    const listening = (this.#listening = new AbortController());
    const listener = this.#home.recognizer.listen();
    const tape = this.#turns.newTape();
    /** @param {SpeechEvent} event It may have begun before its speaker was renamed or removed. */
    const isCurrent = ({ speaker }) => speaker === null || this.#home.recognizer.speakers.includes(speaker);
    showProblem("stage-problem");
    this.#render();
    try {
      await record(listening.signal, (samples, rate) => {
        byId("face").style.setProperty("--level", String(level(samples)));
        tape.add(samples, rate);
        for (const event of listener.feed(samples, rate).filter(isCurrent)) {
          if (event.final) this.#turns.add(event, tape);
          if (event.status !== "no_speech") this.#latest = event;
          this.#render();
        }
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

  #render() {
    const { speakers } = this.#home.recognizer;
    const speaker = this.#latest?.speaker;
    const [title, detail] = this.#words(speakers.length > 0);
    byId("speaker").textContent = title;
    byId("verdict").textContent = detail;
    byId("face-initial").textContent = speaker ? initial(speaker) : this.#latest?.status === "unknown" ? "?" : "";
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
    if (!event) return ["Listening…", "Say a sentence or two."];
    if (event.status === "too_short") return ["Listening…", "That was too short to tell."];
    if (!event.speaker) return ["Not recognised", "A guest, or not enough to be sure."];
    return [event.speaker, event.final ? `spoke last · ${howSure(event.confidence)}` : "is speaking"];
  }
}
