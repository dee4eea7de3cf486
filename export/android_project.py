"""A model as a Gradle library for Android: Kotlin over the C runtime, with the model as an asset."""

from locutor.device.model import Model
from locutor.export.folders import with_template
from locutor.export.runtime_sources import flat_sources


def android_project(model: Model) -> dict[str, bytes]:
    """The folder's files by path. The runtime is whole, so that the app can open a model of any recipe."""
    files = {f"src/main/cpp/runtime/{name}": source for name, source in flat_sources().items()}
    return with_template(files | {"src/main/assets/locutor/model.lct": model.to_bytes()}, "android", model)
