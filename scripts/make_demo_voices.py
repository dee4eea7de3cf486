"""Make the synthetic voices of `locutor demo`: python scripts/make_demo_voices.py (needs espeak-ng)."""

import io
import subprocess
from pathlib import Path

import numpy as np
import soundfile
import soxr

from locutor.audio import RATE

FOLDER = Path(__file__).parents[1] / "cli" / "demo_voices"
# Each name's espeak-ng accent and variant. After "en-gb", espeak-ng would ignore the variant.
OWNERS = {
    "alice": "en-us+f2",
    "bob": "en",
    "carol": "en-gb-x-rp+f4",
    "dave": "en-us+m7",
    "erin": "en-gb-scotland+Annie",
    "frank": "en-029+klatt2",
    "grace": "en+steph",
    "henry": "en-us+david",
}
GUESTS = {"guest-1": "en+m3", "guest-2": "en-us+paul"}
# Other variants, no two alike, from which the demo learns how voices differ.
BASE = (
    "Andrea Denis Gene Lee Marco anika aunty benjamin ed grandma kaukovalta "
    "klatt3 m2 marcelo norbert pablo quincy sandro steph3 zac"
)
RECORDINGS, CLIPS = 3, 3

REQUESTS = [
    "Please turn down the heating",
    "Show me the photographs from June",
    "Put some quiet jazz on",
    "Add eggs and orange juice to my list",
    "Read the weather forecast aloud",
    "Switch off the garage lights",
    "Check whether my train is running",
    "Find a recipe for mushroom soup",
    "Remind me to phone the plumber",
    "Open the blinds in the living room",
    "Carry on with yesterday's chapter",
    "Book a table for five people",
]
TIMES = [
    "before the children get back from school",
    "as soon as the washing machine has finished",
    "while I look for my other shoe",
    "when the visitors arrive on Thursday",
    "at a quarter past eight this evening",
    "after we have cleared the dishes away",
    "unless it is already much too late",
    "once everybody has had enough breakfast",
]


def record(folder: Path, voice: str, rng: np.random.Generator, clips: int = CLIPS) -> None:
    """A few sentences at one pitch, pace and level, over faint hiss."""
    folder.mkdir(parents=True, exist_ok=True)
    manner = ["-p", str(rng.integers(45, 56)), "-s", str(rng.integers(155, 180))]
    level = rng.uniform(0.2, 0.7)
    for number, request in enumerate(rng.choice(REQUESTS, clips, replace=False), 1):
        sentence = f"{request} {rng.choice(TIMES)}."
        wav = subprocess.check_output(["espeak-ng", "--stdout", "-v", voice, *manner, sentence])
        speech = np.pad(soxr.resample(*soundfile.read(io.BytesIO(wav)), RATE), (RATE // 5, 0))
        clip = level * (speech / np.abs(speech).max() + rng.normal(0, 0.001, len(speech)))
        soundfile.write(folder / f"{number}.opus", clip, RATE, "OPUS", format="OGG", compression_level=0.94)


def main() -> None:
    rng = np.random.default_rng(0)
    for name, voice in OWNERS.items():
        for day in range(1, RECORDINGS + 1):
            record(FOLDER / "train" / name / f"day-{day}", voice, rng)
    for name, voice in (OWNERS | GUESTS).items():
        record(FOLDER / "test" / name, voice, rng)
    for number, variant in enumerate(BASE.split(), 1):
        accent = rng.choice(["en", "en-us", "en-gb-x-rp", "en-gb-scotland", "en-029"])
        for day in range(1, RECORDINGS + 1):
            record(FOLDER / "base" / f"voice-{number}" / f"day-{day}", f"{accent}+{variant}", rng, clips=1)


if __name__ == "__main__":
    main()
