"""What a model costs a Cortex-M, in instructions and bytes, counted under QEMU."""

import json
import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
from emulation import FIRMWARE, Build

from locutor.audio import RATE, load
from locutor.audio.folders import find_paths
from locutor.device import Model, Recognizer

DEMO_VOICES = Path(str(files("locutor.cli") / "demo_voices/train"))
LIMITS = FIRMWARE / "limits.json"


def compiler_version() -> str:
    return subprocess.check_output(["arm-none-eabi-gcc", "-dumpversion"], text=True).strip()


def write_home(base: Model, folder: Path, voices: Path, seconds: float) -> tuple[Path, Path]:
    """Writes a model with the first five speakers of `voices` enrolled, and raw PCM of the first of them."""
    clips = find_paths(voices)
    home = Recognizer.new(base)
    for name in list(clips)[:5]:
        home.enroll(name, *map(load, clips[name][:3]))

    folder.mkdir(parents=True, exist_ok=True)
    model, audio = folder / "counted.lct", folder / "counted.raw"
    model.write_bytes(home.model.without_histories().to_bytes())
    load(clips[home.speakers[0]][-1])[: round(seconds * RATE)].tofile(audio)
    return model, audio


def measure(target: str, base: Model, folder: Path, voices: Path = DEMO_VOICES) -> dict[str, int]:
    """With five speakers enrolled, and one of them speaking for up to 4 s.

    To listen, the first two speak for 3 s each. The other instructions are those of a build that cannot listen.
    """
    stages = {"WORDS": base.words, "ENCODER": base.encoder}
    unused = " ".join(f"-DLOCUTOR_NO_{name}" for name, stage in stages.items() if not stage)
    build = Build(target, folder, (f"CFLAGS=-O2 {unused}",))
    model, audio = write_home(base, folder, voices, seconds=4)
    for_clips = Build(target, folder / "clips", (f"CFLAGS=-O2 {unused} -DLOCUTOR_NO_LISTENING",))
    costs: dict[str, int] = json.loads(for_clips.run("count", model, console=f"{audio}\n"))
    costs |= {"clip_ram": costs["state"] + costs["stack"], "clip_code": for_clips.code_size("locutor.h")}

    np.concatenate([load(clips[-1])[:48000] for clips in [*find_paths(voices).values()][:2]]).tofile(audio)
    listening = json.loads(build.run("count", model, console=f"{audio}\n"))
    costs |= {name: listening[name] for name in ("listen", "worst_listen", "state", "stack")}
    code = build.code_size("locutor.h")
    store_code = build.code_size("locutor.h", "locutor_store.h") - code
    return costs | {"ram": costs["state"] + costs["stack"], "code": code, "store_code": store_code}
