// The people, kept in IndexedDB and shared by every tab of this page.

import { Recognizer } from "../locutor.js";

const NAME = `locutor ${new URL("..", import.meta.url).pathname}`;
const STORE = "home";

/** @typedef {Uint8Array<ArrayBuffer>} File */

/**
 * @typedef {object} Saved
 * @property {File} file
 * @property {number | File} shipped A checksum of the last model.lct that the user has had the choice of.
 * Earlier releases kept that file whole.
 */

/** Saved people that this version cannot open. They stay until the user has decided. */
export class UnreadableError extends Error {
  /**
   * @param {File} file
   * @param {unknown} cause
   */
  constructor(file, cause) {
    super(`The people saved in this browser cannot be opened (${/** @type {Error} */ (cause).message}).`, { cause });
    this.file = file;
  }
}

/** Fires "change" when any tab changes the people. */
export class Home extends EventTarget {
  #tabs = new BroadcastChannel(NAME);
  #file;
  #shippedChecksum;
  /** @type {number | null} Null if nothing is saved. */
  #seenChecksum = null;

  /**
   * @param {Recognizer} recognizer What a first visit gets.
   * @param {File | null} shipped The site's model.lct, unless it is missing or damaged.
   */
  constructor(recognizer, shipped) {
    super();
    this.recognizer = recognizer;
    this.#file = this.initial = recognizer.save();
    this.shippedPeople = recognizer.speakers;
    this.#shippedChecksum = shipped && checksum(shipped);
    this.#tabs.onmessage = () => this.#refresh();
    addEventListener("pageshow", (event) => event.persisted && this.#refresh());
  }

  static async open() {
    const home = await fetchModel()
      .then(async (shipped) => new Home(await Recognizer.open(shipped), shipped))
      .catch(async (error) => {
        const saved = await transact("readonly", (saved) => saved);
        if (!saved) throw error;
        return new Home(await withoutPeople(saved.file), null);
      });
    await home.#refresh();
    return home;
  }

  static async erase() {
    await transact("readwrite", (_, store) => store.clear());
    new BroadcastChannel(NAME).postMessage("change");
  }

  get isSaved() {
    return this.#seenChecksum !== null;
  }

  /** Whether the site has had another model.lct, which the user has neither taken nor declined. */
  get isOutdated() {
    return this.isSaved && this.#shippedChecksum !== null && this.#seenChecksum !== this.#shippedChecksum;
  }

  /**
   * Edits the newest people and saves them, all in one transaction, so that no other tab can come between.
   * If the edit throws or the saving fails, nothing changes.
   * @template T
   * @param {(recognizer: Recognizer) => T} edit
   */
  async change(edit, { settlesOffer = false } = {}) {
    try {
      const { result, next } = await transact("readwrite", (saved, store) => {
        this.#adopt(saved);
        const result = edit(this.recognizer);
        const file = this.recognizer.save();
        const shipped = (settlesOffer ? this.#shippedChecksum : this.#seenChecksum) ?? this.#shippedChecksum ?? 0;
        const next = same(file, this.initial) ? undefined : { file, shipped };
        if (next) store.put(next, STORE);
        else store.clear();
        return { result, next };
      });
      this.#file = next?.file ?? this.initial;
      this.#adopt(next);
      this.#tabs.postMessage("change");
      return result;
    } catch (error) {
      if (!same(this.recognizer.save(), this.#file)) this.recognizer.reopen(this.#file);
      throw error;
    } finally {
      this.dispatchEvent(new Event("change"));
    }
  }

  async #refresh() {
    await transact("readonly", (saved) => this.#adopt(saved));
    this.dispatchEvent(new Event("change"));
  }

  /** @param {Saved | undefined} saved */
  #adopt(saved) {
    const { file, shipped } = saved ?? { file: this.initial, shipped: null };
    try {
      if (!same(file, this.#file)) this.recognizer.reopen(file);
    } catch (cause) {
      throw new UnreadableError(file, cause);
    }
    this.#file = file;
    this.#seenChecksum = shipped instanceof Uint8Array ? checksum(shipped) : shipped;
  }
}

/** @type {(one: Uint8Array, other: Uint8Array) => boolean} */
export const same = (one, other) => indexedDB.cmp(one, other) === 0;

/** @type {(recognizer: Recognizer, name: string, record: Uint8Array) => boolean} */
export const hasVoice = (recognizer, name, record) =>
  recognizer.find(name) !== null && same(recognizer.exportSpeaker(name), record);

/** @param {File} file The browser's own digests need HTTPS. */
const checksum = (file) => file.reduce((sum, byte) => (31 * sum + byte) | 0, 0);

/** @param {File} file */
export async function withoutPeople(file) {
  const recognizer = await Recognizer.open(file).catch((cause) => Promise.reject(new UnreadableError(file, cause)));
  for (const name of recognizer.speakers) recognizer.remove(name);
  return recognizer;
}

async function fetchModel() {
  const response = await fetch(new URL("../model.lct", import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`model.lct did not load: status ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** @returns {Promise<IDBDatabase>} */
function openDatabase() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error("This browser lets the page store nothing. Allow it site data."));
  });
}

/**
 * Each opens the database anew, since clearing the site's data breaks an open connection.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(saved: Saved | undefined, store: IDBObjectStore) => T} work
 * @returns {Promise<T>} Once it is on disk.
 */
async function transact(mode, work) {
  const database = await openDatabase();
  const transaction = database.transaction(STORE, mode, { durability: "strict" });
  database.close(); // It waits for the transaction.
  return new Promise((resolve, reject) => {
    const store = transaction.objectStore(STORE);
    const request = store.get(STORE);
    transaction.onabort = () => reject(new Error("The browser could not save that. Its storage may be full."));
    request.onsuccess = () => {
      try {
        const result = work(request.result, store);
        transaction.oncomplete = () => resolve(result);
      } catch (error) {
        reject(error);
        transaction.abort();
      }
    };
  });
}
