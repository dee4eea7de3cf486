"""What every exported folder holds beside its runtime and model."""

from importlib.metadata import distributions, version
from pathlib import Path

from locutor.device.model import Model

_TEMPLATES = Path(__file__).with_name("templates")


def with_template(files: dict[str, bytes], template: str, model: Model) -> dict[str, bytes]:
    """Adds the template's files, the runtime's licence and the credits of the model's training data."""
    folder, release = _TEMPLATES / template, version("locutor").encode()
    added = {
        path.relative_to(folder).as_posix(): path.read_bytes().replace(b"@VERSION@", release)
        for path in sorted(folder.rglob("*.*"))
        if path.suffix != ".pyc"
    }
    # In a checkout, the build's locutor.egg-info may come first, and has no licence.
    for package in distributions(name="locutor"):
        if licence := package.read_text("licenses/LICENSE"):
            added.setdefault("LICENSE", licence.encode())
    if model.notes.credits:
        added["CREDITS"] = f"{model.notes.credits.rstrip()}\n".encode()
    return files | added
