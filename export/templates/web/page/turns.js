// The last few things heard, each of which one tap corrects. A new one takes the place of the oldest, so that no row
// or name ever moves under a finger.

import { Lessons } from "./lessons.js";
import { avatar, byId, caption, element, initial, replaceRows, tint, toast } from "./ui.js";
import { canBeForced, describe, explain, isolated, seconds } from "./wording.js";

/** @import { SpeechEvent } from "../locutor.js" */
/** @import { Home } from "./home.js" */
/** @import { Tape } from "./tape.js" */
/** @typedef {{ event: SpeechEvent, samples: Float32Array, rate: number, time: number, isGuest: boolean }} Turn */

const MOST_TURNS = 3;

const list = byId("turns");

export class Turns {
  #home;
  #addPerson;
  #lessons;
  /** @type {Turn[]} By row. */
  #turns = [];

  /**
   * @param {Home} home
   * @param {() => void} addPerson
   */
  constructor(home, addPerson) {
    this.#home = home;
    this.#addPerson = addPerson;
    this.#lessons = new Lessons(home.recognizer);
    let names = home.recognizer.speakers;
    home.addEventListener("change", () => {
      const { speakers } = home.recognizer;
      if (names.some((name) => !speakers.includes(name))) this.#turns = []; // They were judged among other people.
      names = speakers;
      this.#render();
    });
  }

  /**
   * @param {SpeechEvent} event A final one.
   * @param {Tape} tape
   */
  add(event, tape) {
    if (event.status !== "match" && event.status !== "unknown") return;
    const turn = { event, samples: tape.cut(event), rate: tape.rate, time: performance.now(), isGuest: false };
    const free = this.#turns.filter((_, place) => !list.children[place].matches(":focus-within"));
    const [oldest] = free.sort((one, other) => one.time - other.time);
    const place = this.#turns.length < MOST_TURNS ? this.#turns.length : this.#turns.indexOf(oldest);
    this.#turns[place] = turn;
    list.querySelector(".latest")?.classList.remove("latest");
    if (place < list.children.length) list.children[place].replaceWith(this.#row(turn));
    else list.append(this.#row(turn));
    byId("heard").hidden = false;
  }

  #render() {
    byId("heard").hidden = !this.#turns.length;
    const rows = this.#turns.map((turn) => this.#row(turn));
    replaceRows(list, rows);
  }

  /** @param {Turn} turn */
  #row(turn) {
    const { speakers } = this.#home.recognizer;
    const pupil = this.#lessons.pupilOf(turn);
    const isCorrected = pupil !== undefined || turn.isGuest;
    const speaker = turn.isGuest ? null : (pupil ?? turn.event.speaker);
    const [title, note] = pupil
      ? [pupil, "learnt from this"]
      : turn.isGuest
        ? ["A guest", "nothing learnt"]
        : describe(turn.event);
    /** @type {(label: string, onclick: () => void, more?: Partial<HTMLButtonElement>) => HTMLButtonElement} */
    const chip = (label, onclick, more) =>
      element("button", { className: "chip", onclick, ...more }, element("bdi", {}, label));
    const names = speakers.map((name, place) => {
      const properties = { ariaLabel: `It was ${name}`, disabled: isCorrected };
      const button = chip(name, () => this.#teach(turn, name), properties);
      return tint(button, place);
    });
    const newcomer = chip("Someone new", this.#addPerson, { disabled: isCorrected });
    return element(
      "li",
      { className: this.#turns.every((other) => other.time <= turn.time) ? "entry latest" : "entry" },
      avatar(speaker ? initial(speaker) : "?", speaker ? speakers.indexOf(speaker) : -1),
      caption(title, `${seconds(turn.event.end - turn.event.start)}${note && ` · ${note}`}`),
      chip(isCorrected ? "Undo" : "A guest", () => (pupil ? this.#undo(turn, pupil) : this.#toggleGuest(turn))),
      element("span", { className: "chips" }, ...names, newcomer),
    );
  }

  /** @param {Turn} turn */
  #toggleGuest(turn) {
    turn.isGuest = !turn.isGuest;
    toast(); // Its offer would teach the turn all the same.
    this.#render();
  }

  /**
   * @param {Turn} turn
   * @param {string} name
   */
  async #teach(turn, name, force = false) {
    try {
      await this.#home.change(() => this.#lessons.teach(turn, name, force));
      toast(`Added that to ${isolated(name)}’s voice.`);
    } catch (error) {
      const insist = { label: "Add anyway", run: () => this.#teach(turn, name, true) };
      toast(explain(error, name), canBeForced(error) ? insist : undefined);
    }
  }

  /**
   * @param {Turn} turn
   * @param {string} name
   */
  async #undo(turn, name) {
    await this.#home.change(() => this.#lessons.takeBack(turn)).catch((error) => toast(explain(error, name)));
  }
}
