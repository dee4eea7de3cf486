"""Text for people, in which file and speaker names cannot act as terminal commands."""

import re
import sys

# Control characters, and the marks that turn the rest of a line right to left.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def say(line: str) -> None:
    print(printable(line))


def complain(line: str) -> None:
    print(f"locutor: {printable(line)}", file=sys.stderr)
