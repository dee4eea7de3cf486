"""Greets whoever speaks and loads their preferences. Anyone else gets the guest's.

python examples/greeter.py home.lct [AUDIO]    # without AUDIO, on the microphone
"""

import json
import sys
from pathlib import Path

from locutor.audio import stream
from locutor.audio.microphone import record
from locutor.device import LocutorError, Recognizer, Status

PREFERENCES = json.loads(Path(__file__).with_name("preferences.json").read_text(encoding="utf-8"))


def greet(name: str | None) -> None:
    settings = PREFERENCES["guest"] | PREFERENCES["people"].get(name, {})
    hello = f"Hello, {name}." if name else "Welcome."
    print(f"{hello} Playing {settings['sound']}, with the lights at {settings['lights']}%.", flush=True)


def main(model: str, audio: str | None = None) -> None:
    serving: str | None = ""  # A name, None for a guest, or at first neither.
    for event in Recognizer.open(model).listen(stream(audio) if audio else record()):
        # An early answer lets the greeting start at once; if the final one differs, it is put right.
        if event.status in (Status.MATCH, Status.UNKNOWN) and event.speaker != serving:
            greet(serving := event.speaker)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
    except LocutorError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
