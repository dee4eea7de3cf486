// Downloading, loading and erasing the file.

import { LocutorError, Recognizer } from "../locutor.js";
import { Home } from "./home.js";
import { ask, byId, element, inputById, toast } from "./ui.js";
import { explain, isolated, people } from "./wording.js";

/** @param {Home} home */
export function offerFiles(home) {
  const input = inputById("chosen-file");
  byId("download").onclick = () => download(home.recognizer.save());
  byId("erase").onclick = erase;
  byId("load").onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files ?? [];
    if (file) load(home, file);
    input.value = "";
  };
  if (!home.isOutdated) return;
  const loadShipped = () => load(home, new File([home.shipped], "model.lct"));
  if (home.recognizer.speakers.length) toast("This site has a new model.", { label: "Load it", run: loadShipped });
  else loadShipped();
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
export function download(bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  element("a", { href, download: "home.lct" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function erase() {
  const text = "This erases every voice that was added in this browser.";
  const agreed = await ask("Start again?", text, { yes: { label: "Erase", className: "danger" } });
  if (agreed) await Home.erase();
  return agreed;
}

/**
 * @param {Home} home
 * @param {File} file
 */
async function load(home, file) {
  try {
    const theirs = await Recognizer.open(await file.arrayBuffer());
    const choice = home.recognizer.speakers.length ? await choose(home.recognizer, theirs, file.name) : "fill";
    if (!choice) return;
    const count = await home.change((ours) => {
      // Another tab may have enrolled someone since this one looked.
      if (choice === "add" || (choice === "fill" && ours.speakers.length)) return addPeople(ours, theirs);
      ours.reopen(theirs.save());
      return ours.speakers.length;
    });
    const leftOut = count < theirs.speakers.length ? " The others’ voices were here already." : "";
    toast(count ? `Loaded ${people(count)}.${leftOut}` : `${isolated(file.name)} is loaded, and holds nobody new.`);
  } catch (error) {
    toast(explain(error, file.name));
  }
}

/**
 * @param {Recognizer} ours
 * @param {Recognizer} theirs
 * @param {string} fileName
 */
async function choose(ours, theirs, fileName) {
  const title = `Load ${isolated(fileName)}?`;
  const text = `It holds ${people(theirs.speakers.length)}, and this browser holds ${people(ours.speakers.length)}.`;
  const replace = { label: "Replace everyone here", className: "danger" };
  try {
    addPeople(await Recognizer.open(ours.save()), theirs);
  } catch (error) {
    if (!(error instanceof LocutorError && error.reason === "other_model")) throw error;
    return ask(title, `${text} They were enrolled on different models, which cannot be mixed.`, { replace });
  }
  return ask(title, text, { add: { label: "Add its people", className: "primary" }, replace });
}

/**
 * Replaces nobody, and adds no voice twice: a namesake with another voice gets a number. Returns how many it added.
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
  return ours.speakers.length - before;
}
