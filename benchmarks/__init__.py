"""Locutor's measurements. Run them from the root of a clone, as `python -m benchmarks NAME`."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

sys.path.append(str(ROOT / "firmware/tools"))  # Its scripts also run alone, so they are no package.
