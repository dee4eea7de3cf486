"""Starts `locutor serve` as a Home Assistant add-on: start.py SUPERVISOR_URL HOST PORT, in the add-on's own folder."""

import json
import os
import sys
from typing import Any
from urllib.request import Request, urlopen

from locutor.cli.main import main
from locutor.cli.serve import TOKEN

SPEECH_TO_TEXT = "core_whisper", "core_speech-to-phrase"


def ask(url: str, message: object = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['SUPERVISOR_TOKEN']}", "Content-Type": "application/json"}
    with urlopen(Request(url, json.dumps(message).encode() if message else None, headers), timeout=60) as answer:
        return json.load(answer)["data"]


def find_upstream(supervisor: str) -> str:
    """It need not be running yet: add-ons start in any order, and their own network needs no published port."""
    for slug in SPEECH_TO_TEXT:
        if (addon := ask(f"{supervisor}/addons/{slug}/info"))["version"]:
            return f"tcp://{addon['hostname']}:{next(iter(addon['network'])).removesuffix('/tcp')}"
    sys.exit("Install the Whisper or the Speech-to-Phrase add-on, or set the option `upstream`.")


def start(supervisor: str, host: str, port: str) -> int:
    options = ask(f"{supervisor}/addons/self/options/config")
    options["upstream"] = options.get("upstream") or find_upstream(supervisor)
    arguments = ["serve", "home.lct", f"--uri=tcp://{host}:{port}", f"--home-assistant={supervisor}/core"]
    for name, values in options.items():
        flag = "--" + name.replace("_", "-")
        for value in filter(None, values if isinstance(values, list) else [values]):
            arguments.append(flag if value is True else f"{flag}={value}")
    # Home Assistant connects only once its user has accepted the discovery.
    uri = f"tcp://{ask(f'{supervisor}/addons/self/info')['hostname']}:{port}"
    ask(f"{supervisor}/discovery", {"service": "wyoming", "config": {"uri": uri}})
    os.environ[TOKEN] = os.environ["SUPERVISOR_TOKEN"]
    return main(arguments)


if __name__ == "__main__":
    sys.exit(start(*sys.argv[1:]))
