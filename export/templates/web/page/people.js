// The list of people, and the sheet that renames, undoes and removes.

import { LocutorError } from "../locutor.js";
import { same } from "./home.js";
import { ask, avatar, byId, caption, dialogById, element, initial, inputById, showProblem, toast } from "./ui.js";
import { explain, isolated, seconds } from "./wording.js";

/** @import { Person, Recognizer } from "../locutor.js" */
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
      const properties = { className: "entry", onclick: () => openSheet(home, person, addSpeech) };
      const text = caption(person.name, `${seconds(person.seconds)} of speech`);
      return element("li", {}, element("button", properties, avatar(initial(person.name), place), text));
    });
    byId("people").replaceChildren(...rows);
    byId("everyone").hidden = !rows.length;
  };
  home.addEventListener("change", render);
  render();
}

/**
 * @param {Home} home
 * @param {Person} person
 * @param {(name: string) => void} addSpeech
 */
function openSheet(home, { name, canUndo }, addSpeech) {
  const voice = home.recognizer.exportSpeaker(name);

  /**
   * @param {string} subject
   * @param {(recognizer: Recognizer) => string | void} edit It may return what to tell the user.
   */
  async function change(subject, edit) {
    try {
      const outcome = await home.change((recognizer) => {
        // Another tab may have given the name to someone else.
        if (!same(recognizer.exportSpeaker(name), voice)) throw new LocutorError("conflict", name);
        return edit(recognizer);
      });
      sheet.close();
      if (outcome) toast(outcome);
    } catch (error) {
      showProblem("person-problem", explain(error, home.recognizer.find(name) ? subject : name));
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
  byId("undo").hidden = !canUndo;
  byId("undo").onclick = async () => {
    const text = `If it was the only one, ${isolated(name)} is removed.`;
    if (!(await ask("Undo the last recording?", text, { yes: { label: "Undo it", className: "danger" } }))) return;
    change(name, (recognizer) => {
      recognizer.undo(name);
      const left = recognizer.find(name);
      return `${isolated(name)} ${left ? `is back to ${seconds(left.seconds)} of speech` : "was removed"}.`;
    });
  };
  byId("remove").onclick = async () => {
    const text = "Their voiceprint is erased from this browser. Files that you downloaded keep it.";
    if (!(await ask(`Remove ${isolated(name)}?`, text, { yes: { label: "Remove", className: "danger" } }))) return;
    change(name, (recognizer) => {
      recognizer.remove(name);
      return `${isolated(name)} was removed.`;
    });
  };
  sheet.showModal();
}
