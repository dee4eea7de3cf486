"""A model as a folder of Python that needs only NumPy."""

from pathlib import Path

from locutor import device
from locutor.device.model import Model
from locutor.export.folders import with_template

# Without the rest of `native`, the package finds that no C is built and runs its twin.
_SOURCES = ("*.py", "twin/*.py", "native/__init__.py")


def python_project(model: Model) -> dict[str, bytes]:
    """The folder's files, by their path in it."""
    root = Path(device.__file__).parent
    files = {
        f"locutor/device/{path.relative_to(root).as_posix()}": path.read_bytes()
        for pattern in _SOURCES
        for path in sorted(root.glob(pattern))
    }
    return with_template(files | {"locutor/__init__.py": b"", "model.lct": model.to_bytes()}, "python", model)
