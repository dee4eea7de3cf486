// The list of people, and the sheet that renames, undoes and removes.

import { Recognizer } from "../locutor.js";
import { hasVoice } from "./home.js";
import { ask, avatar, byId, caption, dialogById, element, initial, inputById } from "./ui.js";
import { question, replaceRows, showProblem, toast } from "./ui.js";
import { explain, isolated, seconds } from "./wording.js";

/** @import { Home } from "./home.js" */

const sheet = dialogById("person");

/**
 * @param {Home} home
 * @param {(name: string) => void} addSpeech
 */
export function showPeople(home, addSpeech) {
  const render = () => {
    const everyone = home.recognizer.speakers.flatMap((name) => home.recognizer.find(name) ?? []);
    const rows = everyone.map((person, place) => {
      const properties = { className: "entry", onclick: () => openSheet(home, person.name, addSpeech) };
      const text = caption(person.name, `${seconds(person.seconds)} of speech`);
      return element("li", {}, element("button", properties, avatar(initial(person.name), place), text));
    });
    replaceRows(byId("people"), rows);
    byId("everyone").hidden = !rows.length;
  };
  home.addEventListener("change", render);
  render();
}

/**
 * @param {Home} home
 * @param {string} name
 * @param {(name: string) => void} addSpeech
 */
async function openSheet(home, name, addSpeech) {
  const voice = home.recognizer.exportSpeaker(name);
  const earlier = await afterUndo(home.recognizer, name);
  const changedElsewhere = `${isolated(name)} was changed or removed outside this tab.`;
  let isChanging = false;

  function closeIfStale() {
    if (isChanging || hasVoice(home.recognizer, name, voice)) return;
    question.close();
    sheet.close();
    toast(changedElsewhere);
  }

  /**
   * @param {string} subject
   * @param {(recognizer: Recognizer) => void} edit
   * @param {string} [outcome]
   */
  async function change(subject, edit, outcome) {
    if (isChanging) return;
    isChanging = true;
    try {
      await home.change((recognizer) => {
        if (!hasVoice(recognizer, name, voice)) throw new Error(changedElsewhere);
        edit(recognizer);
      });
      sheet.close();
      toast(outcome);
    } catch (error) {
      isChanging = false;
      showProblem("person-problem", explain(error, subject));
      closeIfStale();
    }
  }

  const input = inputById("new-name");
  input.value = byId("person-title").textContent = name;
  showProblem("person-problem");
  byId("rename").onsubmit = (event) => {
    event.preventDefault();
    change(input.value, (recognizer) => recognizer.rename(name, input.value));
  };
  byId("add-speech").onclick = () => {
    sheet.close();
    addSpeech(name);
  };
  byId("undo").hidden = !earlier;
  byId("undo").onclick = async () => {
    const left = `${seconds(earlier?.seconds ?? 0)} of speech`;
    const text = `${isolated(name)} goes back to ${left}.`;
    if (!(await ask("Undo the last recording?", text, { yes: { label: "Undo it", className: "danger" } }))) return;
    change(name, (recognizer) => recognizer.undo(name), `${isolated(name)} is back to ${left}.`);
  };
  byId("remove").onclick = async () => {
    const copies = home.shippedPeople.length ? "the site’s own file or any that you" : "files that you";
    const text = `Their voiceprint is erased from this browser, but not from ${copies} downloaded.`;
    if (!(await ask(`Remove ${isolated(name)}?`, text, { yes: { label: "Remove", className: "danger" } }))) return;
    change(name, (recognizer) => recognizer.remove(name), `${isolated(name)} was removed.`);
  };
  home.addEventListener("change", closeIfStale);
  sheet.addEventListener("close", () => home.removeEventListener("change", closeIfStale), { once: true });
  sheet.showModal();
}

/**
 * The person as an undo would leave them, or null: only Remove may remove someone.
 * @param {Recognizer} recognizer
 * @param {string} name
 */
async function afterUndo(recognizer, name) {
  const copy = await Recognizer.open(recognizer.save());
  if (!copy.find(name)?.canUndo) return null;
  copy.undo(name);
  return copy.find(name);
}
