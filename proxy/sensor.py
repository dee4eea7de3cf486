"""The speaker as a sensor, set through Home Assistant's REST API."""

import json
import math
import threading
import time
from collections.abc import Mapping
from http.client import HTTPException
from urllib.request import Request, urlopen

from locutor.proxy.peer import ProxyError

ENTITY = "sensor.locutor_speaker"
TIMEOUT_SECONDS = 5
HOLD_SECONDS = 0.5  # For one room's request to read its name, before another room's replaces it.


class Sensor:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._token, self._lock = url.rstrip("/"), token, threading.Lock()
        self._speaker: str | None = None
        self._held_until = -math.inf

    def set(self, speaker: str | None, attributes: Mapping[str, object]) -> None:
        """A failure ends the request, which would otherwise be carried out for the previous speaker."""
        state = {"state": speaker or "unknown", "attributes": attributes, "force_update": True}
        request = Request(f"{self._url}/api/states/{ENTITY}", json.dumps(state).encode())
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        with self._lock:
            if speaker != self._speaker:
                time.sleep(max(self._held_until - time.monotonic(), 0))
            try:
                urlopen(request, timeout=TIMEOUT_SECONDS).close()
            except (OSError, HTTPException) as error:
                raise ProxyError(f"{ENTITY} cannot be set at {self._url}: {getattr(error, 'reason', error)}") from None
            self._speaker, self._held_until = speaker, time.monotonic() + HOLD_SECONDS
