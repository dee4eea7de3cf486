"""A list of corpora -> one corpus. docs/training.md describes the list."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from locutor.audio import Clip, Source, find_audio
from locutor.device import LocutorError
from locutor.trainer.corpus import Corpus


@dataclass(frozen=True)
class Corpora:
    corpus: Corpus
    tuning: set[str]  # Speakers who only judge.
    held_out: set[str]  # And those whom no encoder may hear.
    credits: str

    @classmethod
    def read(cls, listing: Path, speech: Path) -> "Corpora":
        """A recording that two corpora hold is taken from the later one."""
        entries, find = json.loads(listing.read_text("utf-8")), cache(lambda folder: find_audio(speech / folder))
        recordings: dict[tuple[str, str], list[Path]] = {}
        sources: dict[str, str] = {}
        words: dict[Source, str] = {}
        held_out: set[str] = set()
        for entry in entries["corpora"]:
            found = defaultdict(list)
            for path in find(entry["folder"]):
                if match := re.match(entry["files"], path.relative_to(speech / entry["folder"]).as_posix()):
                    name, parts = entry.get("prefix", "") + match["speaker"], match.groupdict()
                    found[name, parts.get("recording", "")].append(path)
                    if "word" in parts:
                        words[path] = parts["word"]
            if not found:
                raise LocutorError(f"{speech / entry['folder']}: has no file of {entry['source']}")
            if entry.get("held_out"):
                held_out |= {name for name, _ in found} - sources.keys()
            recordings |= found
            sources |= {name: entry["source"] for name, _ in found}
        clips = [
            Clip(name, recording, path) for (name, recording), paths in sorted(recordings.items()) for path in paths
        ]
        corpus = Corpus(
            speech, clips, (), find(entries["noise"]), find(entries["rooms"]), sources, entries["shares"], words
        )
        return cls(corpus, {path.name for path in (speech / entries["tuning"]).iterdir()}, held_out, entries["credits"])

    def record(self) -> dict[str, object]:
        """It names no speaker, since some corpora's names are personal."""
        corpus, digest = self.corpus, hashlib.sha256()
        for path in map(Path, (*(clip.path for clip in corpus.clips), *corpus.noise, *corpus.rooms)):
            digest.update(f"{path.relative_to(corpus.folder).as_posix()} {path.stat().st_size}\n".encode())
        speakers = Counter(source for name, source in corpus.sources.items() if name not in self.tuning)
        return {"speakers": dict(speakers), "tuning speakers": len(self.tuning), "files": digest.hexdigest()[:16]}
