"""A model as a folder for the web: an ES module with the WebAssembly runtime, and a page that uses it."""

from pathlib import Path

from locutor import device
from locutor.device import LocutorError, Model
from locutor.export.folders import with_template

RUNTIME = Path(device.__file__).with_name("web") / "locutor.wasm"


def web_project(model: Model) -> dict[str, bytes]:
    """The folder's files, by their path in it."""
    if not RUNTIME.exists():
        raise LocutorError(
            "the WebAssembly runtime was not built with this install, which takes Linux, macOS or Windows"
            " on x86-64 or Arm: `pip install --verbose` shows why"
        )
    return with_template({"locutor.wasm": RUNTIME.read_bytes(), "model.lct": model.to_bytes()}, "web", model)
