// Downloading, loading and erasing the file.

import { LocutorError, Recognizer } from "../locutor.js";
import { same, withoutPeople } from "./home.js";
import { ask, byId, element, inputById, toast } from "./ui.js";
import { explain, isolated, people } from "./wording.js";

/** @import { Home } from "./home.js" */

/** @param {Home} home */
export function offerFiles(home) {
  const input = inputById("chosen-file");
  const loadShipped = () => load(home, new File([home.initial], "model.lct"), { settlesOffer: true });
  /** @param {unknown} error */
  const complain = (error) => toast(explain(error));
  byId("download").onclick = () => download(home.recognizer.save());
  byId("erase").onclick = () => startAgain(home).catch(complain);
  byId("load").onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files ?? [];
    if (file) load(home, file);
    input.value = "";
  };
  byId("offer-take").onclick = loadShipped;
  byId("offer-decline").onclick = () => home.change(() => {}, { settlesOffer: true }).catch(complain);
  byId("persist").onclick = async () => {
    const kept = await navigator.storage?.persist();
    toast(kept ? "The browser will keep them." : "The browser declined. Download a copy to be safe.");
    render();
  };
  home.addEventListener("change", render);
  render();
  if (home.isOutdated && !home.recognizer.speakers.length) loadShipped();

  async function render() {
    byId("offer").hidden = !home.isOutdated;
    const isPersistent = await navigator.storage?.persisted(); // There is no `storage` without HTTPS.
    byId("fragile").hidden = isPersistent || !home.isSaved || !home.recognizer.speakers.length;
  }
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
export function download(bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: "home.lct" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Home} home */
async function startAgain(home) {
  const asked = home.recognizer.save();
  const shipped = home.shippedPeople.length ? ` The site’s own ${people(home.shippedPeople.length)} will return.` : "";
  const text = `This erases every voice in this browser, which holds ${people(home.recognizer.speakers.length)}.`;
  if (await ask("Start again?", text + shipped, { yes: { label: "Erase", className: "danger" } })) {
    await home.change((ours) => replace(ours, asked, home.initial));
  }
}

/**
 * @param {Home} home
 * @param {File} file A model, or one person's record.
 * @param {{ settlesOffer: boolean }} [options]
 */
async function load(home, file, options) {
  try {
    const bytes = await file.arrayBuffer();
    const asked = home.recognizer.save();
    const isRecord = (await file.slice(0, 3).text()) === "SPK";
    const theirs = await (isRecord ? withoutPeople(asked) : Recognizer.open(bytes));
    if (isRecord) theirs.importSpeaker(bytes);
    const choice = isRecord ? "add" : await choose(await Recognizer.open(asked), theirs, file.name);
    if (!choice) return;
    const outcome = await home.change((ours) => {
      // Another tab may have enrolled someone since this one looked.
      if (choice === "add" || (choice === "fill" && ours.speakers.length)) return addPeople(ours, theirs);
      replace(ours, asked, theirs.save());
      return `Loaded ${isolated(file.name)}, which holds ${people(ours.speakers.length)}.`;
    }, options);
    toast(outcome);
  } catch (error) {
    toast(explain(error, file.name));
  }
}

/**
 * @param {Recognizer} ours A copy.
 * @param {Recognizer} theirs
 * @param {string} fileName
 */
function choose(ours, theirs, fileName) {
  if (!ours.speakers.length) return "fill";
  const title = `Load ${isolated(fileName)}?`;
  const text = `It holds ${people(theirs.speakers.length)}, and this browser holds ${people(ours.speakers.length)}.`;
  const replace = { label: "Replace everyone here", className: "danger" };
  if (!theirs.speakers.length) return ask(title, `${text} Everyone would have to enrol again.`, { replace });
  try {
    addPeople(ours, theirs);
  } catch (error) {
    if (!(error instanceof LocutorError && error.reason === "other_model")) throw error;
    return ask(title, `${text} They were enrolled on different models, which cannot be mixed.`, { replace });
  }
  return ask(title, text, { add: { label: "Add its people", className: "primary" }, replace });
}

/**
 * @param {Recognizer} ours
 * @param {Uint8Array} asked What the user agreed to lose.
 * @param {Uint8Array} file
 */
function replace(ours, asked, file) {
  if (!same(ours.save(), asked)) throw new Error("The people were changed outside this tab, so nobody was erased.");
  ours.reopen(file);
}

/**
 * Replaces nobody, and adds no voice twice: a namesake with another voice gets a number. Returns what to tell the user.
 * @param {Recognizer} ours
 * @param {Recognizer} theirs
 */
function addPeople(ours, theirs) {
  const before = ours.speakers.length;
  for (const original of theirs.speakers) {
    const record = theirs.exportSpeaker(original);
    let name = original;
    for (let number = 2; ours.find(name); number++) name = `${original} (${number})`;
    try {
      ours.importSpeaker(record, { name });
    } catch (error) {
      if (!(error instanceof LocutorError && error.reason === "voice_taken")) throw error;
    }
  }
  const added = ours.speakers.length - before;
  const known = theirs.speakers.length - added;
  return `Added ${people(added)}.${known ? ` This browser already had ${people(known)} from the file.` : ""}`;
}
