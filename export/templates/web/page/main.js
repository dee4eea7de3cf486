import { enrol } from "./enrol.js";
import { download, offerFiles } from "./files.js";
import { Home, UnreadableError } from "./home.js";
import { showPeople } from "./people.js";
import { Stage } from "./stage.js";
import { Turns } from "./turns.js";
import { ask, byId, toast } from "./ui.js";
import { explain } from "./wording.js";

/** @param {Home} home */
function start(home) {
  const stage = new Stage(home, new Turns(home, () => addSpeech()));

  /** @param {string} [name] */
  async function addSpeech(name) {
    const wasListening = stage.isListening;
    stage.stop();
    await enrol(home, name);
    if (wasListening) stage.start();
  }

  home.addEventListener("change", () => toast()); // Its offer was made of other people.
  byId("add").onclick = byId("add-first").onclick = () => addSpeech();
  showPeople(home, addSpeech);
  offerFiles(home);
  byId("loading").hidden = true;
  byId("app").hidden = false;
}

/** @param {unknown} error */
function fail(error) {
  byId("loading-text").textContent = explain(error, "model.lct");
  if (!(error instanceof UnreadableError)) return;
  byId("rescue").hidden = false;
  byId("rescue-download").onclick = () => download(error.file);
  byId("rescue-erase").onclick = async () => {
    const answers = { yes: { label: "Erase", className: "danger" } };
    if (!(await ask("Start again?", "This erases every voice in this browser.", answers))) return;
    await Home.erase();
    location.reload();
  };
}

byId("loading-text").textContent = "Loading…";
Home.open().then(start, fail);
