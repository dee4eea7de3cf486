// Enrols people on a large model and identifies a clip, with sherpa-onnx running the encoder. Put it in a web export:
//   npm install sherpa-onnx-node
//   node large.mjs encoder.onnx clip.wav alice.wav bob.wav
import { readFile } from "node:fs/promises";
import { parse } from "node:path";

import sherpa from "sherpa-onnx-node";

import { Recognizer } from "./locutor.js";

const [model, clip, ...people] = process.argv.slice(2);
const encoder = new sherpa.SpeakerEmbeddingExtractor({ model });
const home = await Recognizer.open(await readFile(new URL("model.lct", import.meta.url)));

function hear(path) {
  const { samples, sampleRate } = sherpa.readWave(path);
  const stream = encoder.createStream();
  stream.acceptWaveform({ samples, sampleRate });
  stream.inputFinished();
  return [samples, sampleRate, encoder.compute(stream)];
}

for (const path of people) {
  const [samples, rate, embedding] = hear(path);
  home.enroll(parse(path).name, samples, rate, { embeddings: [embedding] });
}
console.log(JSON.stringify(home.identify(...hear(clip))));
