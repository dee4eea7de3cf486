// Makes the calls in calls.json on home.lct, prints what each gives, and saves saved.lct: node calls.mjs EXPORT

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { Recognizer, LocutorError } = await import(pathToFileURL(`${process.argv[2]}/locutor.js`));
const home = await Recognizer.open(readFileSync("home.lct"));
const types = { int16: Int16Array, float32: Float32Array, uint8: Uint8Array };
const arrayIn = (_, value) =>
  value?.file ? new types[value.type](new Uint8Array(readFileSync(value.file)).buffer) : value;

const composite = {
  guestRate: (rate) => (home.guestRate = rate),
  listen(samples, rate) {
    const [listener, events] = [home.listen(), []];
    for (let at = 0; at < samples.length; at += 1001)
      events.push(...listener.feed(samples.subarray(at, at + 1001), rate));
    return [...events, ...listener.finish()];
  },
};

const answers = JSON.parse(readFileSync("calls.json"), arrayIn).map(([method, ...parameters]) => {
  try {
    const answer = method in composite ? composite[method](...parameters) : home[method](...parameters);
    return answer instanceof Uint8Array ? Buffer.from(answer).toString("hex") : (answer ?? null);
  } catch (error) {
    if (!(error instanceof LocutorError)) throw error;
    return error.reason;
  }
});
writeFileSync("saved.lct", home.save());
console.log(JSON.stringify(answers));
