"""Where a training keeps its work, so that only the very same training resumes from it."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from locutor.trainer.corpus import Corpus
from locutor.trainer.options import Options


@contextmanager
def checkpoints_for(output: Path, corpus: Corpus, options: Options, seed: int) -> Iterator[Path]:
    """A folder beside `output`. It is removed when the block ends without an exception."""
    root = output.with_name(f".{output.name}.checkpoints")
    yield root / _fingerprint(corpus, options, seed)
    shutil.rmtree(root, ignore_errors=True)


def _fingerprint(corpus: Corpus, options: Options, seed: int) -> str:
    digest = hashlib.sha256(repr((options, seed, version("locutor"), version("numpy"))).encode())
    for clip in (*corpus.clips, *corpus.validation):  # a list may give the same files other labels or times
        digest.update(ascii(clip).encode())
    clips = [clip.path for clip in corpus.clips], [clip.path for clip in corpus.validation]
    code = sorted(Path(__file__).parent.rglob("*.py"))  # a checkout changes without a new version
    for paths in (*clips, corpus.noise, corpus.rooms, code):
        for path in map(Path, paths):
            with suppress(OSError):  # reading it will name the problem
                status = path.stat()
                digest.update(ascii((str(path.absolute()), status.st_size, status.st_mtime_ns)).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:16]
