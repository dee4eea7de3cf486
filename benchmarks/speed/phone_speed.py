"""Identification of 3 s clips beside CAM++ under ONNX Runtime on one core, and its instructions on AArch64.

CAM++ is timed without its filterbank, and compiled for this one length. Locutor is timed from samples to answer.
"""

import io
import re
import subprocess
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from emulation import Build
from vectors import Action, Step, write_vectors

from benchmarks.common.speech import enroll_all, labelled, read_voices
from benchmarks.common.tables import Table
from benchmarks.common.timing import on_each, race
from benchmarks.peers.cam_plus_plus import CamPlusPlus
from locutor.device import Model, Recognizer
from locutor.device.native.batch import kernel_sets

ARM_BUILDS = {"Instructions on ARMv8.0": "-march=armv8-a", "With dot products": "-march=armv8.2-a+dotprod"}
CASES = {"`phone`, C": ("phone", "c"), "`phone`, NumPy": ("phone", "numpy"), "`robust`, C": ("robust", "c")}


def under_onnx_runtime(network, example):
    exported, options = io.BytesIO(), onnxruntime.SessionOptions()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That tracing fixes the length.
        torch.onnx.export(network, (torch.tensor(example),), exported, input_names=["bands"], dynamo=False)
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported.getvalue(), options)
    return lambda bands: session.run(None, {"bands": bands})


def instructions_run(program, image):
    """QEMU lists each block of instructions as it translates it, and then names it each time that it runs."""
    command = ["qemu-aarch64", "-cpu", "max", "-d", "in_asm,exec,nochain", program, image]
    lengths, total, start = {}, 0, None
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as emulator:
        for line in emulator.stderr:
            if line.startswith("IN:"):
                start = None
            elif instruction := re.match(r"0x(\w+):", line):
                address = int(instruction[1], 16)
                start = start or address
                lengths[start] = (address - start) // 4 + 1
            elif line.startswith("Trace"):
                total += lengths[int(line.split("/")[1], 16)]
    if emulator.returncode:
        raise RuntimeError("the self-test failed")
    return total


def instructions_to_identify(model, clip, flags, folder):
    """What one more step adds to the self-test, which also checks the answer against NumPy's."""
    build = Build("aarch64", folder, (f"CFLAGS=-O3 {flags}", "EXTRA=-DSELFTEST_MEMORY=262144"))
    build.make("all").check_returncode()
    samples, counts = np.tile(clip, 2), []
    for tries in (0, 1):
        steps = [Step(Action.ENROL, 0, len(samples)), *[Step(Action.IDENTIFY, 0, len(clip))] * tries]
        (folder / "steps.bin").write_bytes(write_vectors(samples, [model], steps))
        counts.append(instructions_run(folder / "selftest.elf", folder / "steps.bin"))
    return counts[1] - counts[0]


def millions_of_instructions(name, clip):
    for flags in ARM_BUILDS.values():
        with tempfile.TemporaryDirectory() as folder:
            yield f"{instructions_to_identify(Model.built_in(name), clip, flags, Path(folder)) / 1e6:.1f} million"


def run(args):
    voices = dict(list(read_voices(args.speech / "home/enrol").items())[:10])
    clips = [clip for _, clip in labelled(read_voices(args.speech / "home/clean"))[::30]]
    cam = CamPlusPlus()
    rivals = {"CAM++": on_each(under_onnx_runtime(cam.network, cam.bands(clips[0])), map(cam.bands, clips))}
    for label, (name, runtime) in CASES.items():
        rivals[label] = on_each(Recognizer(enroll_all(name, voices), runtime).identify, clips)
    best, rows = race(rivals, rounds=7), []
    for label, (name, runtime) in CASES.items():
        counts = millions_of_instructions(name, clips[0]) if runtime == "c" else [""] * len(ARM_BUILDS)
        rows.append([label, f"{1000 * best[label] / len(clips):.2f} ms", f"{best['CAM++'] / best[label]:.1f}", *counts])
    yield f"Kernels: {kernel_sets()[0]}. ONNX Runtime {onnxruntime.__version__}."
    yield Table("phone-speed", ["", "A clip", "Times CAM++'s speed", *ARM_BUILDS], rows)
