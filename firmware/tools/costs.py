"""What a model costs a Cortex-M, in instructions and bytes, counted under QEMU."""

import json
from importlib.resources import files
from pathlib import Path

from emulation import Build

from locutor.audio import find_clips, load
from locutor.device import Model, Recognizer

DEMO_VOICES = Path(str(files("locutor.cli") / "demo_voices/train"))


def measure(build: Build, base: Model, voices: Path = DEMO_VOICES) -> dict[str, int]:
    """With the first five speakers of `voices` enrolled, and the first of them speaking for up to 4 s."""
    clips: dict[str, list[Path]] = {}
    for clip in find_clips(voices):
        clips.setdefault(clip.label, []).append(clip.path)
    home = Recognizer.new(base)
    for name in list(clips)[:5]:
        home.enroll(name, *map(load, clips[name][:3]))

    build.folder.mkdir(parents=True, exist_ok=True)
    model, audio = build.folder / "counted.lct", build.folder / "counted.raw"
    model.write_bytes(home.model.to_bytes())
    load(clips[home.speakers[0]][-1])[:64000].tofile(audio)
    costs: dict[str, int] = json.loads(build.run("count", model, console=f"{audio}\n"))
    return costs | {"ram": costs["state"] + costs["stack"], "code": build.code_size("locutor.h")}
