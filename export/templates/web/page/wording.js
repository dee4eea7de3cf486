// Refusals and advice, as sentences for the person in front of the page.

import { LocutorError } from "../locutor.js";

/** @import { Advice, Enrolment, Reason, Result } from "../locutor.js" */

const LONGEST_NAME = 30;
const WORTH_ASKING = 0.25;

/**
 * Keeps a name's length and writing direction from spoiling the sentence around it.
 * @param {string} name
 */
export function isolated(name) {
  const letters = [...name];
  return `\u2068${letters.slice(0, LONGEST_NAME).join("")}${letters.length > LONGEST_NAME ? "…" : ""}\u2069`;
}

/** @param {number} count */
export const people = (count) => ["nobody", "1 person"][count] ?? `${count} people`;

/** @param {number} length */
export const seconds = (length) => `${length.toFixed(length < 10 ? 1 : 0)}\u00a0s`;

/**
 * A title and how sure it is. A name that is likely, but no match, is put as a question.
 * @param {Result} result
 */
export function describe({ speaker, likeliest, likeliestProbability }) {
  const percent = Math.min(Math.round(100 * likeliestProbability), 99);
  if (speaker) return [speaker, `${percent}% sure`];
  if (likeliest && likeliestProbability >= WORTH_ASKING) return [`${isolated(likeliest)}?`, `${percent}% likely`];
  return ["Not recognised", ""];
}

/**
 * Whether enrolling with `force` would get past this error.
 * @param {unknown} error
 */
export const canBeForced = (error) =>
  error instanceof LocutorError && ["other_voice", "several_voices", "not_speech"].includes(error.reason);

/**
 * @param {unknown} error
 * @param {string} [subject] The person or the file that it is about.
 */
export function explain(error, subject = "") {
  const name = isolated(subject);
  /** @type {Partial<Record<Reason, string>>} */
  const sentences = {
    too_little_speech: "That was too little speech to learn from.",
    not_speech: "That sounded more like noise or music than speech.",
    other_voice: `That did not sound like ${name}.`,
    several_voices: `More than one person seemed to speak. Record ${name} alone.`,
    repeated: `${name} has been taught with this very audio before.`,
    bad_name: "That cannot be a name: it is blank or too long, or holds a control character.",
    name_taken: `There is already someone called ${name}. Choose another name.`,
    no_such_name: `${name} is no longer here.`,
    nothing_to_undo: "There is no recording left to undo.",
    conflict: "This person was changed in another tab meanwhile. Try again.",
    not_a_model: `${name} is not a Locutor file.`,
    damaged: `${name} is damaged or incomplete.`,
    other_model: `${name} was enrolled on another model than the one here.`,
    newer_format: `${name} needs a newer version of this page.`,
    older_format: `${name} is of an older format. Convert it with “locutor export --to web”, and load the model.lct.`,
  };
  return (error instanceof LocutorError && sentences[error.reason]) || /** @type {Error} */ (error).message;
}

/** @param {Enrolment} enrolment */
export function advise({ advice, wantedSeconds, wantedTakes, similarTo }) {
  /** @type {Record<Advice, string>} */
  const sentences = {
    wants_speech: `About ${Math.ceil(wantedSeconds)}\u00a0s more would help, best on another day.`,
    wants_takes: `A phrase needs five takes: add ${wantedTakes} more.`,
    clipped:
      "The microphone’s gain is too high, so this voice will often go unrecognised. Turn it down and record anew.",
    noisy_room: "The room is noisy, so this voice will often go unrecognised. A quieter place would help.",
    narrow_band: "This microphone lacks high frequencies, as headsets often do. The device’s own may work better.",
    sounds_like_another: `This voice sounds like ${isolated(similarTo ?? "")}. If they are one person, remove one name.`,
    left_out_voice: "A part sounded like someone else, and was left out.",
    left_out_noise: "Some noise or music was left out.",
    left_out_repeat: "A part had been heard before, and was left out.",
  };
  return advice.map((each) => sentences[each]);
}
