"""The numbers and tables that every runtime shares. `export.c_constants` writes them out for C."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

MAGIC = b"\x89LCT"
FORMAT_VERSION = 2
LARGE_FORMAT_VERSION = 3  # Only large models have it, so that a runtime from before them refuses them.

SAMPLE_RATE = 16000
FRAME = 400
HOP = 160
FRAMES_PER_SECOND = SAMPLE_RATE // HOP
BLOCK = 80  # Frames and hops are whole blocks, so each sample's energy is summed once.
BINS = 256

LOWEST_RATE = 8000
HIGHEST_RATE = 96000
FLOAT_HEADROOM = 2  # Resampling and decoding overshoot 1 a little; far beyond it, the scale is another.
WRONG_FLOAT_WEIGHT = 8  # A float beyond it, or no number, outweighs so many sound ones,
GLITCHES_PER_SECOND = 3  # ...and audio is refused once such floats have lasted for this part of a second.
SINC_ZEROS = 32  # The resampler's reach to each side, in samples of the slower rate,
SINC_STEPS = 64  # ...and its table's entries for each.
FILTER_BANK = 4096  # Taps times phases.

OCTAVE = 256  # Levels are log2 of power, in these steps.
ENERGY_BITS = 29  # A frame scaled to just under this energy cannot overflow a 16-bit unitary FFT.
NOISE_BLOCK = 4  # Frames between updates of the noise floor.
NOISE_STEPS = 64  # Entries in the noise table...
NOISE_STEP_BITS = 5  # ...each covering 2**5 level steps,
NOISE_ORIGIN = 16  # ...with this one starting at the floor.

CONTEXT = 4  # Frames on each side that a double delta reads.
MATRIX_BITS = 15
WHOLE_SHARE = 256  # A feature that loses all of its mean, as loudness does, starts from no prior.
GAIN_BITS = 14
FEATURE_LIMIT = 127
LANES = 16  # Matrices are stored in blocks of this many rows, for SIMD.

MAX_BANDS = 80
MAX_STATICS = 64
MAX_CANDIDATES = 160
MAX_FEATURES = 64
MAX_CODEWORDS = 1024
INDEX_BITS = 10  # A search key is a squared distance above a codeword's index.
COST_OFFSET = 2**20  # In a codeword's cost. It is above any frame's squared length, so that costs are positive.
NEIGHBOURS = 3
SHARES = 8  # A frame is shared among its nearest codewords in these parts.
SUM_LIMIT = 30000  # A codeword's sums are halved past this, before one more frame could overflow them.
COUNT_LIMIT = 2**22  # Likewise all counts, past this many frames: 11 hours of speech.

TABLE_STEP_BITS = 4  # A log-probability table counts in 2**4 level steps.
CURVE_POINTS = 32  # A calibration curve has a point for each octave of its argument.
MAX_NUISANCE = 32
MAX_DIRECTIONS = 64
MAX_UNIT = 2**20  # Of a direction, Q30.
MAX_SLOPE_UNIT = 2**23
MAX_PROBES = 32
MAX_HIDDEN = 32  # Units of the network that predicts guests.
SHORTEST = 16  # Frames. The shortness of speech is the square root of this over its own.
MOST_BACKGROUND = 4096  # Added to one of a clip's counts, so that no model can overflow a table's score.
MOST_LOG_SPREAD = 6 * OCTAVE
MAX_NAME_BYTES = 255
MAX_SPEAKERS = 65535

# Finding phrases. Times are in frames, and a level of OCTAVE is 3 dB.
SUSTAIN = 4  # A level counts only if it lasts so long.
ENVELOPE_FALL = 19  # Each frame: 22 dB a second.
BACKGROUND_RISE = 5
BACKGROUND_MARGIN = 850  # The foreground lies 10 dB above the background,
LEAST_RANGE = 1190  # ...and reaches at least 14 dB below its own peak,
WIDEST_RANGE = 10 * OCTAVE  # ...and at most 30.
SETTLING = 30  # After this, a phrase's peak can only creep up,
PEAK_RISE = 25
ONSET = 850  # ...and a level so far above it starts another phrase.
PHRASE_PAUSE = 25  # Ends a phrase that has just begun. It shrinks to nothing at...
LONGEST_PHRASE = 400
SHORTEST_PHRASE = 25  # Kept frames. A click has fewer.

# Joining phrases into turns. Log odds are in steps of 1 / OCTAVE of a bit.
PAUSE = 55  # Ends a turn.
ATTACK = 12  # A phrase may start softly, so a turn waits this long to see how loud it gets.
LONGEST_TURN = 1500
LONGEST_BREATH = 80  # Soft sound beside loud speech is a turn of its own only if it is longer.
CHANGE_GUESTS = 100_000  # In a million. At this rate's threshold, a speaker and a guest explain a phrase equally well.
CHANGE_ODDS = OCTAVE // 2  # For two speakers against one: more ends a turn.
CHANGE_PENALTY = OCTAVE  # So much more is needed without a pause, and again before the phrase is over.
EARLY_STEP = 25  # How often to try for an early answer,
EARLY_STRICTNESS = 4  # ...at a guest rate this many times lower, since each try is another chance.
FOLLOW_UP = 2000  # For so long, someone who was named is named more readily.
SHORT_FOLLOW_UP = 150
RECENT_NAMES = 4
UNKNOWN_TURNS = 3  # After so many unknown ones in a row, about as loud, or far below the voice just named,
UNKNOWN_STRICTNESS = 4  # ...a name takes a guest rate this many times lower.
SCRAP = 100  # Less speech, within so long of the last answer, may be the end of that sentence.

# Catching mistakes in an enrolment.
SEGMENT_TICK = 1920  # Samples. So often, it looks for a pause, and whether a segment is complete:
SEGMENT_FRAMES = 100  # ...whether it has this much speech.
LOUD_SAMPLE = 256  # Audio that stays below this is silence, not noise.
MAX_SEGMENTS = 48  # Are judged together.
POWER_ITERATIONS = 24
DISTINCT_PERCENT = 15  # Two sides of a recording are distinct if only so like each other as each is like itself.
LEAST_VOICE_SEGMENTS = 5  # Fewer, if picked from anywhere, can differ from the rest by their words alone.
LONGEST_EDGE = 6  # Segments at the start or the end that are judged against the rest: a spoken prompt.
SAME_WORDS_PERCENT = 60  # Segments hold the same words if their cosine's fourth power, times the codewords, is more.
NEIGHBOUR_PERCENT = 60  # The next words of a phrase are at most so like a segment as its own are.
WANTED_TAKES = 5  # Of one phrase. They are a full enrolment, however short.
LEAST_FREE_SPEECH = 300  # Frames. Less may be one take of a phrase, and is judged as that.
MOST_TAKES = 15  # More are a clock or a dog.
CLIPPED_ONE_IN = 200  # Samples of speech. With more at its peak, a recording is clipped.
MOST_OTHER_PERCENT = 30  # With more of other voices, it cannot tell whose name a new one is.
SAME_VOICE_GUESTS = 100_000  # In a million. Speech that is unknown even at this guest rate is someone else's.
TWO_DAYS_GUESTS = 500_000  # Likewise for two parts of a recording, of which one follows the other.
MOST_LENIENT_GUESTS = 900_000  # The first rate rises to this for the shortest speech.
SPEECH_PER_NON_SPEECH = 4  # What is left beside noise is noise too, unless it has this ratio of speech to it.
FINGERPRINT_BITS = 12  # One sample in 2**12 gives a fingerprint of the audio: four a second.
SEGMENT_FINGERPRINTS = 16
MAX_FINGERPRINTS = 4096  # Of one person.
UNDO_STEPS = 8
SLIGHT_SHARE = 10  # An addition under a segment, and this many times shorter than the person's speech, is harmless.
SAME_PERSON_GUESTS = 200  # In a million. A record that passes even at this rate is of someone who is there already.
MAX_RECORD_WORDS = 2**16

ACTIVATION_LIMIT = 127  # Two products of such an activation and an 8-bit weight fit 16 bits, as AVX2 needs.
INPUT_SHIFT = 5  # A feature is halved this often on its way into the encoder.
ENCODER_BATCH = 32  # Frames that go through the layers together, so that each weight is fetched once for all.
POOLED_BITS = 6  # The fraction of a channel's mean and deviation.
POOLED_LIMIT = 2**16  # The last layer's frames that are pooled at most: 44 minutes of speech at 25 a second.
EMBEDDING_BITS = 14  # An embedding has this length.
MAX_LAYERS = 16
MAX_TAPS = 8
MAX_PATCH = 1024  # The inputs of one output. Float32 holds the sum of so many products exactly.
MAX_CHANNELS = 512
MAX_DIMENSIONS = 512
MAX_LARGE_DIMENSIONS = 1024  # Of a published encoder's embedding.
MAX_LARGE_WEIGHT = 65535

MAX_WORDS = 256
MAX_STREAMS = 16  # So many costs of 4 bits add up within a byte.
MAX_STATES = 32  # Of one word.
WORD_TAPS = 3  # The steps that a hidden layer of the words' network reads.
MAX_WORD_WIDTH = 80  # Its outputs,
MAX_WORD_PATCH = 256  # ...and the inputs of the first layer. So many products and a bias fit 32 bits.
MAX_WORD_DEPTH = 6
LONGEST_COMMAND = 6000  # Kept frames. So much sound is no single word, and decoding stops.
UNREACHED = 2**29  # The cost of a path that cannot exist yet.

# The bytes for each optional stage's structure. They are the same on every processor, so an export can state its RAM.
LISTENER_STATE_SIZE = 208
ENCODER_STATE_SIZE = 2048
WORDS_STATE_SIZE = 512


def _q15(values: NDArray[np.float64]) -> NDArray[np.int16]:
    return np.rint(32767 * values).astype(np.int16)


def _twiddles(turns: NDArray[np.float64]) -> NDArray[np.int16]:
    """Cosine and sine in a last axis."""
    return _q15(np.stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], axis=-1))


@cache
def sinc() -> NDArray[np.int16]:
    """Half of the resampler's low-pass: flat to 90% of the slower rate's band, and 70 dB down from 104%."""
    times, cutoff = np.arange(SINC_ZEROS * SINC_STEPS + 1) / SINC_STEPS, 0.97
    taper = np.kaiser(2 * len(times) - 1, 7)[-len(times) :] * (times < SINC_ZEROS)
    return _q15(cutoff * np.sinc(cutoff * times) * taper)


WINDOW = _q15(np.hamming(FRAME))
# For the radix-4 stage that joins four transforms of each length: (branch - 1, bin, 2).
STAGE_TWIDDLES = {n: _twiddles(np.outer([1, 2, 3], np.arange(n)) / (4 * n)) for n in (4, 16, 64)}
# For splitting the complex transform into the spectrum of real samples: bins 1 to 128.
SPLIT_TWIDDLES = _twiddles(np.arange(1, BINS // 2 + 1) / (2 * BINS))
