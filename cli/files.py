"""The files that commands read and change."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from locutor.audio import find_audio
from locutor.device import Model
from locutor.device.errors import AudioError, LocutorError, ModelError
from locutor.device.saving import check_replaceable, replace_file


def audio_files(paths: Iterable[str], fail: Callable[[str, AudioError], None]) -> Iterator[str]:
    """The paths as they were typed, with each folder replaced by the audio in it."""
    for path in paths:
        try:
            yield from map(str, find_audio(path)) if path and Path(path).is_dir() else [path]
        except AudioError as error:
            fail(path, error)


def check_writable(model: Path) -> None:
    """Before the work whose result would otherwise be lost."""
    if not model.resolve().parent.is_dir():
        raise LocutorError(f"{model}: its folder does not exist")
    with _saving(model):
        check_replaceable(model.resolve())


def write_model(path: Path, make: Callable[[], Model]) -> Model:
    """No other program saves there between the call of `make`, which may read the file, and its replacement."""
    made = cache(make)
    with _saving(path):
        replace_file(path, lambda: made().to_bytes())
    return made()


@contextmanager
def _saving(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(f"{path}: not saved: {error.strerror}") from None
