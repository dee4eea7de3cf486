"""What a model holds and what it costs a device, as `locutor info` and reports show it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from locutor.device import Model
from locutor.device.blocks import from_blocks
from locutor.device.front_end import FrontEnd
from locutor.device.rule import MILLION


def feature_names(front_end: FrontEnd) -> list[str]:
    """Such as c3, dc3 or ddE: a d for each order of delta, and then the cepstrum or the energy."""

    def static(row: NDArray[np.int16]) -> str:
        signs = np.sign(row[row != 0])
        return f"c{np.count_nonzero(np.diff(signs))}" if len(signs) else "E"  # Row k of a DCT changes sign k times.

    features = front_end.features
    rows = from_blocks(features.matrix)[features.source, : front_end.bands.count]
    return ["d" * order + static(row) for order, row in zip(features.order.tolist(), rows, strict=True)]


def summarise(model: Model) -> dict[str, Any]:
    """Plain values, fit for JSON."""
    return {
        "recipe": model.notes.recipe,
        "format_version": model.format_version,
        "identity": f"{model.identity % 2**32:08x}",
        "features": feature_names(model.front_end),
        "codewords": model.codebook.size,
        "guest_rate": model.rule.guests_per_million / MILLION,
        "speakers": list(model.names),
        "enrolled_seconds": {speaker.name: speaker.seconds for speaker in model.speakers},
        "words": list(model.words.vocabulary.names) if model.words else [],
        "flash_bytes": len(model.without_histories().to_bytes()),
        "speakers_flash_bytes": sum(len(speaker.section) for speaker in model.speakers),
        "ram_bytes": model.ram_bytes(),
        "credits": model.notes.credits,
    } | ({"encoder": model.encoder_path, "encoder_sha256": model.large.sha256.tobytes().hex()} if model.large else {})


def summary_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """A summary for people, as headings and values."""
    rows = {
        "Recipe": "{recipe} (identity {identity}, format {format_version})",
        "Codebook": f"{summary['codewords']} codewords of {len(summary['features'])} features",
        "Encoder": "{encoder} (SHA-256 {encoder_sha256})" if "encoder" in summary else "",
        "Guest rate": f"{100 * summary['guest_rate']:g}%",
        "Flash": "{flash_bytes:,} bytes, of which {speakers_flash_bytes:,} for speakers, plus the runtime's code",
        "RAM": "{ram_bytes:,} bytes, plus the stack",
        "Credits": "{credits}",
        "Words": "{spoken}",
        "Speakers": str(len(summary["speakers"])),
    }
    fields = summary | {"spoken": ", ".join(summary["words"])}
    return [(heading, value) for heading, row in rows.items() if (value := row.format(**fields))]
