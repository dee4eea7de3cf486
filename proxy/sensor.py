"""The speaker as a sensor, set through Home Assistant's REST API."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPException
from urllib.request import Request, urlopen

from locutor.proxy.peer import ProxyError

ENTITY = "sensor.locutor_speaker"
TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Sensor:
    url: str
    token: str = field(repr=False)

    def set(self, speaker: str | None, attributes: Mapping[str, object]) -> None:
        """A failure ends the request, which would otherwise be carried out for the previous speaker."""
        state = {"state": speaker or "unknown", "attributes": attributes, "force_update": True}
        request = Request(f"{self.url.rstrip('/')}/api/states/{ENTITY}", json.dumps(state).encode())
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            urlopen(request, timeout=TIMEOUT_SECONDS).close()
        except (OSError, HTTPException) as error:
            raise ProxyError(f"{ENTITY} cannot be set at {self.url}: {getattr(error, 'reason', error)}") from None
