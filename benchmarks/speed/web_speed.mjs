// The JavaScript side of web_speed.py: a request on each line of input, and its answer on a line of output.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

process.chdir(process.argv[2]);
const { Recognizer } = await import(pathToFileURL("locutor.js"));
let everyone, clips, rate;

const requests = {
  async open() {
    everyone = await Recognizer.open(readFileSync("home.lct"));
  },
  hold(lengths, clipsRate, type) {
    const samples = new (type === "int16" ? Int16Array : Float32Array)(readFileSync("clips.raw").buffer);
    let end = 0;
    clips = lengths.map((length) => samples.subarray(end, (end += length)));
    rate = clipsRate;
  },
  time() {
    const start = process.cpuUsage();
    for (const clip of clips) everyone.identify(clip, rate);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  },
};

for await (const line of createInterface(process.stdin)) {
  const [name, ...parameters] = JSON.parse(line);
  console.log(JSON.stringify((await requests[name](...parameters)) ?? null));
}
