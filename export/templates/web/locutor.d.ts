/** Mono audio. Floats lie between -1 and 1. Its rate, from 8,000 to 96,000, always follows it. */
export type Samples = Float32Array | Int16Array;

export type Bytes = ArrayBuffer | ArrayBufferView;

export type Status = "match" | "unknown" | "too_short" | "no_speech";

export interface Result {
  status: Status;
  /** The name for a `match`, and otherwise null. */
  speaker: string | null;
  /** The chance that `match` or `unknown` is right; 0 for the other two. */
  confidence: number;
  /** For each speaker, log2 of their odds against a guest. Empty without speech. */
  scores: Record<string, number>;
  /** The command heard, for a model with words. */
  word: string | null;
  /** The best-scoring speaker, even if it is no match. */
  likeliest: string | null;
  /** The chance that it is them. */
  likeliestProbability: number;
}

/** An answer about an utterance in a stream. An early one is followed by a final one, which may differ. */
export interface SpeechEvent extends Result {
  /** Seconds into the stream. */
  start: number;
  end: number;
  final: boolean;
}

export interface Person {
  /** As the model spells it. */
  name: string;
  /** Of usable speech, over all their enrolments. */
  seconds: number;
  canUndo: boolean;
}

export type Advice =
  | "wants_speech"
  | "noisy_room"
  | "narrow_band"
  | "sounds_like_another"
  | "left_out_voice"
  | "left_out_noise"
  | "left_out_repeat"
  | "wants_takes"
  | "clipped";

export interface Enrolment extends Person {
  /** How much more speech would help. */
  wantedSeconds: number;
  /** For a phrase that was said several times, how many more would help. */
  wantedTakes: number;
  /** Someone else for whom this speech would have been taken. */
  similarTo: string | null;
  /** Of other voices, noise, music and repeats. */
  leftOutSeconds: number;
  /** Empty if all is well. */
  advice: Advice[];
}

export type Reason =
  | "not_a_model"
  | "newer_format"
  | "older_format"
  | "damaged"
  | "bad_rate"
  | "bad_samples"
  | "bad_name"
  | "no_such_name"
  | "name_taken"
  | "nothing_to_undo"
  | "bad_guest_rate"
  | "other_model"
  | "no_room"
  | "too_little_speech"
  | "not_speech"
  | "other_voice"
  | "several_voices"
  | "repeated"
  | "voice_taken"
  | "conflict"
  | "bad_embedding"
  | "needs_embedding";

/** A refused call, which has changed nobody. An argument of the wrong type throws a `TypeError`. */
export class LocutorError extends Error {
  constructor(reason: Reason, message: string);
  reason: Reason;
}

export interface EnrolmentOptions {
  /** Takes all the audio, with no check for other voices, noise or repeats. */
  force?: boolean;
  /** For a large model: its encoder's output for each recording. */
  embeddings?: Float32Array[];
}

/** An enrolment from a microphone. It keeps the audio in memory, and changes nobody until `finish`. */
export interface Recording {
  /** Takes chunks of any size, all of one type and rate. */
  feed(samples: Samples, rate: number): void;
  /** Of speech, so far. */
  readonly seconds: number;
  /** The further speech that would make this a good enrolment. */
  readonly wantedSeconds: number;
  /** Enrols all that was fed. After a refusal, feed more or force it, and call this again. It refuses with
   * "conflict" if the name has meanwhile passed to another person, or to nobody. */
  finish(options?: EnrolmentOptions): Enrolment;
}

/** An endless stream, in constant memory. A change to the people ends the utterance under way. */
export interface Listener {
  /** Takes chunks of any size, and returns the events that this one brings. */
  feed(samples: Samples, rate: number): SpeechEvent[];
  /** Returns the final event, if someone was still speaking. */
  finish(): SpeechEvent[];
}

/** A model and its people. It needs no closing. */
export class Recognizer {
  private constructor();

  /** Opens a copy of a .lct file. */
  static open(file: Bytes): Promise<Recognizer>;
  /** Holds this file from now on, such as one that another tab has saved. Listeners and recordings carry on. */
  reopen(file: Bytes): void;
  /** The .lct file, with everyone in it. */
  save(): Uint8Array<ArrayBuffer>;

  readonly speakers: string[];
  /** Whoever has this name, in any case and spacing. */
  find(name: string): Person | null;
  /** The share of guests that may get a name, up to 1. A lower one also turns more owners away. */
  guestRate: number;

  /** A large model also needs its encoder's output for the samples, and has no `listen` or `beginEnrolment`. */
  identify(samples: Samples, rate: number, embedding?: Float32Array): Result;
  /** A `match` only if `identify` would give this name. */
  verify(name: string, samples: Samples, rate: number, embedding?: Float32Array): Result;
  listen(): Listener;

  /** Adds a speaker, or more speech to one, from one recording or several. */
  enroll(name: string, samples: Samples | Samples[], rate: number, options?: EnrolmentOptions): Enrolment;
  beginEnrolment(name: string): Recording;
  /** Takes back a person's last enrolment or import, up to eight times. To undo their first removes them. */
  undo(name: string): void;
  rename(name: string, newName: string): void;
  remove(name: string): void;

  /** One person's record, which fits any model on the same base. */
  exportSpeaker(name: string): Uint8Array<ArrayBuffer>;
  /** Returns their name: by default the record's own. Only `force` replaces a namesake, or takes a known voice. */
  importSpeaker(record: Bytes, options?: { name?: string; force?: boolean }): string;
}
