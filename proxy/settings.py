"""What the user has asked of the proxy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from locutor.proxy.sensor import Sensor


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"tcp://[{self.host}]:{self.port}" if ":" in self.host else f"tcp://{self.host}:{self.port}"


@dataclass(frozen=True)
class Settings:
    upstream: Address
    max_seconds: float  # Of audio in one request.
    timeout: float  # For a connection on which neither side says anything.
    log: Callable[[str], None]
    name_in: Sequence[str] | None = None  # The phrases for which a transcript's text gets the name. None is for all.
    sensor: Sensor | None = None
    drop_unknown: bool = False
    enroll_phrase: str | None = None
    correct_phrase: str | None = None
    undo_phrase: str | None = None
