// The people, kept in IndexedDB and shared by every tab of this page.

import { Recognizer } from "../locutor.js";

const NAME = `locutor ${new URL("..", import.meta.url).pathname}`;
const STORE = "home";

/** @typedef {Uint8Array<ArrayBuffer>} File */
/** @typedef {{ file: File, shipped: File }} Saved `shipped` is the page's own model.lct at the time of saving. */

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
  #database;
  #tabs = new BroadcastChannel(NAME);
  #file;

  /**
   * @param {IDBDatabase} database
   * @param {Recognizer} recognizer
   * @param {File} shipped
   */
  constructor(database, recognizer, shipped) {
    super();
    this.#database = database;
    this.#file = this.shipped = shipped;
    this.recognizer = recognizer;
    /** Whether the site has had another model.lct since these people were saved. */
    this.isOutdated = false;
    this.#tabs.onmessage = () => this.#refresh();
    addEventListener("pageshow", (event) => event.persisted && this.#refresh());
  }

  static async open() {
    const [database, shipped] = await Promise.all([openDatabase(), fetchModel()]);
    const home = new Home(database, await Recognizer.open(shipped), shipped);
    const saved = await home.#refresh();
    home.isOutdated = saved !== undefined && !same(saved.shipped, shipped);
    return home;
  }

  static async erase() {
    const database = await openDatabase();
    await transact(database, "readwrite", (_, store) => store.clear());
    new BroadcastChannel(NAME).postMessage("change");
  }

  /**
   * Edits the newest people and saves them, all in one transaction, so that no other tab can come between.
   * If the edit throws or the saving fails, nothing changes.
   * @template T
   * @param {(recognizer: Recognizer) => T} edit
   */
  async change(edit) {
    let file = this.#file;
    try {
      const result = await transact(this.#database, "readwrite", (saved, store) => {
        this.#adopt(saved);
        const result = edit(this.recognizer);
        store.put({ file: (file = this.recognizer.save()), shipped: this.shipped }, STORE);
        return result;
      });
      this.#file = file;
      this.#tabs.postMessage("change");
      navigator.storage?.persist?.();
      return result;
    } catch (error) {
      if (!same(this.recognizer.save(), this.#file)) this.recognizer.reopen(this.#file);
      throw error;
    } finally {
      this.dispatchEvent(new Event("change"));
    }
  }

  async #refresh() {
    const saved = await transact(this.#database, "readonly", (saved) => (this.#adopt(saved), saved));
    this.dispatchEvent(new Event("change"));
    return saved;
  }

  /** @param {Saved | undefined} saved */
  #adopt(saved) {
    const file = saved?.file ?? this.shipped;
    try {
      if (!same(file, this.#file)) this.recognizer.reopen(file);
    } catch (cause) {
      throw new UnreadableError(file, cause);
    }
    this.#file = file;
  }
}

/** @type {(one: Uint8Array, other: Uint8Array) => boolean} */
export const same = (one, other) => indexedDB.cmp(one, other) === 0;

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
 * @template T
 * @param {IDBDatabase} database
 * @param {IDBTransactionMode} mode
 * @param {(saved: Saved | undefined, store: IDBObjectStore) => T} work
 * @returns {Promise<T>} Once it is on disk.
 */
function transact(database, mode, work) {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, mode, { durability: "strict" });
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
