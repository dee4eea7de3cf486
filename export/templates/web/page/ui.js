// What the parts of the page share. Text only ever enters the page as text nodes.

const HUES = [185, 20, 280, 140, 335, 245, 70, 305];
const TOAST_SECONDS = { toRead: 8, toAct: 30 };

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} id */
export function dialogById(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", keepFocus);
  return dialog;
}

/** Where the focused button has gone, the keyboard carries on from the main one. */
function keepFocus() {
  if (document.activeElement !== document.body && document.activeElement?.getClientRects().length) return;
  byId(byId("listen").hidden ? "add-first" : "listen").focus({ preventScroll: true });
}

/**
 * The focus stays in its row.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} rows
 */
export function replaceRows(list, rows) {
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  list.replaceChildren(...rows);
  rows[focused]?.querySelector("button")?.focus({ preventScroll: true });
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Gives an element the colour of the person at a place, or that of nobody for -1.
 * @template {HTMLElement} Target
 * @param {Target} target
 * @param {number} place
 */
export function tint(target, place) {
  target.classList.toggle("known", place >= 0);
  target.style.setProperty("--hue", place < 0 ? null : String(HUES[place % HUES.length]));
  return target;
}

/** @param {string} name */
export const initial = (name) => name.match(/\P{C}\p{M}*/u)?.[0].toUpperCase() ?? "";

/**
 * @param {string} letter
 * @param {number} place
 */
export const avatar = (letter, place) =>
  tint(element("span", { className: "avatar", ariaHidden: "true" }, letter), place);

/**
 * @param {string} title
 * @param {string} detail
 */
export const caption = (title, detail) =>
  element("span", { className: "caption" }, element("bdi", {}, title), element("small", {}, detail));

/**
 * @param {string} id
 * @param {string} [text] None hides it.
 */
export function showProblem(id, text = "") {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

let toastTimer = 0;

/**
 * @param {string} [text] None hides it.
 * @param {{ label: string, run: () => unknown }} [action]
 */
export function toast(text, action) {
  const box = byId("toast");
  clearTimeout(toastTimer);
  box.replaceChildren();
  if (!text) return;
  box.append(element("span", {}, text));
  if (action) {
    const opener = /** @type {HTMLElement} */ (document.activeElement);
    const onclick = () => (toast(), opener.focus({ preventScroll: true }), action.run());
    box.append(element("button", { className: "link", onclick }, action.label));
  }
  toastTimer = setTimeout(() => toast(), 1000 * TOAST_SECONDS[action ? "toAct" : "toRead"]);
}

export const question = dialogById("question");

/**
 * Resolves to the key of the answer tapped, or to "" if the user cancels.
 * @param {string} title
 * @param {string} text
 * @param {Record<string, { label: string, className: string }>} answers
 * @returns {Promise<string>}
 */
export function ask(title, text, answers) {
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  byId("answers").replaceChildren(
    ...Object.entries(answers).map(([key, { label, className }]) =>
      element("button", { className, onclick: () => question.close(key) }, label),
    ),
  );
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => (question.onclose = () => resolve(question.returnValue)));
}
