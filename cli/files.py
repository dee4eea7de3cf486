"""The files that commands read and change."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from locutor.audio import find_audio
from locutor.cli.terminal import complain
from locutor.device import Model
from locutor.device.errors import AudioError, LocutorError, ModelError
from locutor.device.saving import replace_file


def audio_files(paths: Iterable[str], fail: Callable[[str, AudioError], None]) -> Iterator[str]:
    """The paths as they were typed, with each folder replaced by the audio in it."""
    for path in paths:
        try:
            yield from map(str, find_audio(path)) if path and Path(path).is_dir() else [path]
        except AudioError as error:
            fail(path, error)


@contextmanager
def locked(model: Path) -> Iterator[None]:
    """Let one command at a time change a model. The system frees the lock if its holder is killed."""
    import filelock  # slow to import, and `identify` has no use for it

    real = Path(os.path.realpath(model))
    if not real.parent.is_dir():
        raise LocutorError(f"{model}: its folder does not exist")
    lock = filelock.FileLock(real.parent / f".{real.name}.lock")
    try:
        lock.acquire(timeout=2)
    except filelock.Timeout:
        complain(f"{model}: waiting for another command to finish with it")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def write_model(path: Path, model: Model) -> None:
    try:
        replace_file(path, model.to_bytes())
    except OSError as error:
        raise ModelError(f"{path}: not saved: {error.strerror}") from None
