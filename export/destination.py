"""Writes an export without losing anything that was there."""

from collections.abc import Mapping
from pathlib import Path

from locutor.device.errors import LocutorError
from locutor.device.saving import replace_file


def write_export(path: Path, content: bytes | Mapping[str, bytes], source: Path, replace: bool) -> None:
    """`content` is a file, or a folder's files by their path in it. Writes all of them or, if one is in the way, none.

    Only `replace` lets a file's bytes change, and nothing lets those of `source`, the model.
    """
    files = {path: content} if isinstance(content, bytes) else {path / name: data for name, data in content.items()}
    changed = {file: data for file, data in files.items() if not _holds(file, data)}
    for file in changed:
        _check_way(file, source, replace)
    for file, data in changed.items():
        try:
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            replace_file(file, data)
        except OSError as error:
            raise LocutorError(f"{file}: not written: {error.strerror}") from None


def _holds(file: Path, data: bytes) -> bool:
    return file.is_file() and file.stat().st_size == len(data) and file.read_bytes() == data


def _check_way(file: Path, source: Path, replace: bool) -> None:
    for folder in file.parents:
        if folder.exists() and not folder.is_dir():
            raise LocutorError(f"{folder}: exists, and is not a folder")
    if not file.exists():
        return
    if not file.is_file():
        raise LocutorError(f"{file}: exists, and is not a plain file")
    if source.exists() and file.samefile(source):
        raise LocutorError(f"{file}: is the model itself")
    if not replace:
        raise LocutorError(f"{file}: exists; choose another path, or replace it with --force")
