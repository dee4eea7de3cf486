// The last few things heard, each of which one tap corrects. Their audio is only ever in this tab's memory.

import { avatar, byId, caption, element, initial, tint, toast } from "./ui.js";
import { canBeForced, explain, howSure, isolated, seconds } from "./wording.js";

/** @import { SpeechEvent } from "../locutor.js" */
/** @import { Home } from "./home.js" */
/** @typedef {{ event: SpeechEvent, samples: Float32Array, rate: number, learnt: string | null }} Turn */

const MOST_TURNS = 3;
const TAPE_SECONDS = 60;
const LEAD_SECONDS = 0.3; // The recogniser finds speech by the quiet before it.

/** The last minute of a stream. */
class Tape {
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

  /** @param {SpeechEvent} event */
  cut({ start, end }) {
    const oldest = Math.max(this.#lastCut, this.#written - this.#samples.length);
    const first = Math.max(Math.round((start - LEAD_SECONDS) * this.rate), oldest);
    this.#lastCut = Math.min(Math.round(end * this.rate), this.#written);
    const length = Math.max(this.#lastCut - first, 0);
    return new Float32Array(length).map((_, at) => this.#samples[(first + at) % this.#samples.length]);
  }
}

export class Turns {
  #home;
  #addPerson;
  /** @type {Turn[]} Newest first. */
  #turns = [];

  /**
   * @param {Home} home
   * @param {() => void} addPerson
   */
  constructor(home, addPerson) {
    this.#home = home;
    this.#addPerson = addPerson;
    home.addEventListener("change", () => {
      const { speakers } = home.recognizer;
      this.#turns = this.#turns.filter(({ event, learnt }) => {
        const name = learnt ?? event.speaker;
        return name === null ? speakers.length > 0 : speakers.includes(name);
      });
      this.#render();
    });
  }

  newTape() {
    return new Tape();
  }

  /**
   * @param {SpeechEvent} event A final one.
   * @param {Tape} tape
   */
  add(event, tape) {
    if (event.status !== "match" && event.status !== "unknown") return;
    const turn = { event, samples: tape.cut(event), rate: tape.rate, learnt: null };
    this.#turns = [turn, ...this.#turns].slice(0, MOST_TURNS);
    byId("turns").prepend(this.#row(turn)); // The other rows stay, with any focus or finger that is on them.
    byId("turns").children[MOST_TURNS]?.remove();
    byId("heard").hidden = false;
  }

  #render() {
    byId("heard").hidden = !this.#turns.length;
    byId("turns").replaceChildren(...this.#turns.map((turn) => this.#row(turn)));
  }

  /** @param {Turn} turn */
  #row(turn) {
    const { speakers } = this.#home.recognizer;
    const { speaker, confidence, scores, start, end } = turn.event;
    const name = turn.learnt ?? speaker;
    const note = turn.learnt ? " · learnt from this" : speaker ? ` · ${howSure(confidence)}` : "";
    const others = turn.learnt ? [] : speakers.filter((other) => other !== speaker);
    others.sort((one, other) => scores[other] - scores[one] || 0);
    const choices = others.map((other) => {
      const properties = { className: "chip", ariaLabel: `It was ${other}`, onclick: () => this.#teach(turn, other) };
      return tint(element("button", properties, element("bdi", {}, other)), speakers.indexOf(other));
    });
    if (!turn.learnt) choices.push(element("button", { className: "chip", onclick: this.#addPerson }, "Someone new"));
    return element(
      "li",
      { className: "entry" },
      avatar(name ? initial(name) : "?", name ? speakers.indexOf(name) : -1),
      caption(name ?? "Not recognised", seconds(end - start) + note),
      element("span", { className: "chips" }, ...choices),
    );
  }

  /**
   * @param {Turn} turn
   * @param {string} name
   */
  async #teach(turn, name, force = false) {
    if (turn.learnt) return;
    turn.learnt = name;
    try {
      await this.#home.change((recognizer) => {
        if (!recognizer.find(name)) throw new Error(`${isolated(name)} is no longer here.`);
        recognizer.enroll(name, turn.samples, turn.rate, { force });
      });
      toast(`Added that to ${isolated(name)}’s voice.`, { label: "Undo", run: () => this.#undo(turn, name) });
    } catch (error) {
      turn.learnt = null;
      this.#render();
      const insist = { label: "Add anyway", run: () => this.#teach(turn, name, true) };
      toast(explain(error, name), canBeForced(error) ? insist : undefined);
    }
  }

  /**
   * @param {Turn} turn
   * @param {string} name
   */
  async #undo(turn, name) {
    try {
      await this.#home.change((recognizer) => recognizer.undo(name));
      turn.learnt = null;
      this.#render();
    } catch (error) {
      toast(explain(error, name));
    }
  }
}
