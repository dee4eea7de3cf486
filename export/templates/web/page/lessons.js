// Turns that were added to someone's voice. Whether one still counts is read from the voice itself, so that it stays
// true after an undo from anywhere.

import { same } from "./home.js";

/** @import { Recognizer } from "../locutor.js" */
/** @typedef {{ samples: Float32Array, rate: number }} Sound */
/** @typedef {{ sound: Sound, name: string, before: Uint8Array, after: Uint8Array }} Lesson With their records. */

const MOST_LESSONS = 16;

export class Lessons {
  #recognizer;
  /** @type {Lesson[]} Newest first. */
  #lessons = [];

  /** @param {Recognizer} recognizer */
  constructor(recognizer) {
    this.#recognizer = recognizer;
  }

  /** @param {Sound} sound */
  pupilOf(sound) {
    const names = this.#lessons.filter((lesson) => lesson.sound === sound).map((lesson) => lesson.name);
    return names.find((name) => this.#latestOf(name).includes(sound));
  }

  /**
   * @param {Sound} sound
   * @param {string} name
   * @param {boolean} force
   */
  teach(sound, name, force) {
    if (this.pupilOf(sound)) return;
    const before = this.#recognizer.exportSpeaker(name);
    this.#recognizer.enroll(name, sound.samples, sound.rate, { force });
    const lesson = { sound, name, before, after: this.#recognizer.exportSpeaker(name) };
    this.#lessons = [lesson, ...this.#lessons].slice(0, MOST_LESSONS);
  }

  /**
   * The roster undoes only the latest, so later lessons are taken back too and taught again.
   * @param {Sound} sound
   */
  takeBack(sound) {
    const name = this.pupilOf(sound);
    if (!name) return;
    const latest = this.#latestOf(name);
    const later = latest.slice(0, latest.indexOf(sound));
    for (let step = 0; step <= later.length; step++) this.#recognizer.undo(name);
    for (const each of later.reverse()) this.teach(each, name, true);
  }

  /**
   * The sounds that undoing would take back from this person, one by one.
   * @param {string} name
   */
  #latestOf(name) {
    if (!this.#recognizer.find(name)) return [];
    /** @type {Uint8Array} */
    let record = this.#recognizer.exportSpeaker(name);
    const sounds = [];
    for (const { sound, before, after } of this.#lessons) {
      if (!same(after, record)) continue;
      sounds.push(sound);
      record = before;
    }
    return sounds;
  }
}
