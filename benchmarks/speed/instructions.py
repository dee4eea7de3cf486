"""Instructions and bytes on the Cortex-M4 and M0, beside CMSIS-DSP's MFCC alone, all counted under QEMU.

The first run fetches CMSIS-DSP's sources, from Arm's Python package, into build/.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from costs import DEMO_VOICES, measure
from emulation import Build

from benchmarks import ROOT
from benchmarks.common.tables import Table, model_label
from locutor.audio import find_audio, load
from locutor.device import Recognizer
from locutor.trainer.front_end import cepstral_matrix

CMSIS_VERSION = "1.10.3"
CMSIS = ROOT / f"build/cmsisdsp-{CMSIS_VERSION}"
CMSIS_SOURCES = """
    mfcc_q15 mfcc_init_q15 rfft_q15 rfft_init_q15 cfft_q15 cfft_init_q15 cfft_radix4_q15 bitreversal bitreversal2
    absmax_q15 divide_q15 scale_q15 mult_q15 cmplx_mag_q15 sqrt_q31 dot_prod_q15 scale_q31 vlog_q31 offset_q31
    shift_q15 shift_q31 mat_vec_mult_q15 abs_q15 common_tables const_structs
""".split()  # noqa: SIM905
LABELS = {
    "frame": "A 10 ms frame of speech, all stages",
    "cmsis": "CMSIS-DSP's `arm_mfcc_q15` alone",
    "ratio": "Ratio",
    "worst_frame": "The worst frame",
    "ending": "Ending an utterance",
    "decision": "A decision",
    "listen": "`locutor_listen` on 10 ms of two people and a pause: the mean",
    "worst_listen": "Its worst call, at a change of speaker",
    "enrolment": "An enrolment, added to an earlier one",
    "opening": "Opening the model and setting the speakers",
    "state": "State, bytes",
    "stack": "Deepest stack, bytes",
    "ram": "RAM, bytes",
    "clip_ram": "RAM with `LOCUTOR_NO_LISTENING`",
    "code": "Code and constants, bytes",
    "clip_code": "Code with `LOCUTOR_NO_LISTENING`",
    "store_code": "The store's code, bytes",
}


def fetch_cmsis():
    if CMSIS.exists():
        return
    download = ["download", "-q", "--no-deps", "--no-binary", "cmsisdsp", f"cmsisdsp=={CMSIS_VERSION}"]
    subprocess.run([sys.executable, "-m", "pip", *download, "--dest", CMSIS.parent], check=True)
    with tarfile.open(f"{CMSIS}.tar.gz") as archive:
        archive.extractall(CMSIS.parent, filter="data")


def cmsis_image(pcm):
    """The struct of cmsis/mfcc.c: 24 mel filters, a Hamming window, 13 cepstra and a second of audio."""
    corners = (np.geomspace(760, 8300, 26) - 700) / 16000 * 512
    filters = [np.interp(np.arange(257), corners[band : band + 3], [0, 1, 0]) for band in range(24)]
    weights = np.concatenate([each[each > 0] for each in filters])
    spans = [[np.flatnonzero(each)[0] for each in filters], [np.count_nonzero(each) for each in filters]]
    tables = [np.pad(weights, (0, 512 - len(weights))), np.hamming(512), cepstral_matrix(24, range(13))[:, :24]]
    q15 = np.rint(32767 * np.concatenate([table.ravel() for table in tables])).astype("<i2")
    return np.array(spans, "<u4").tobytes() + q15.tobytes() + np.resize(pcm[8000:], 16512).tobytes()


def count_cmsis(build, pcm):
    (build.folder / "cmsis.bin").write_bytes(cmsis_image(pcm))
    sources = [str(next(CMSIS.glob(f"Source/*/arm_{name}.c"))) for name in CMSIS_SOURCES]
    here = Path(__file__).with_name("cmsis")
    flags = f"-w -O3 -std=gnu11 -DARM_MATH_LOOPUNROLL -I{here} -I{CMSIS}/Include -I{CMSIS}/PrivateInclude"
    return int(build.run(here / "mfcc", build.folder / "cmsis.bin", f"EXTRA={flags} {' '.join(sources)}"))


def add_arguments(parser):
    parser.add_argument("cases", nargs="*", default=["m4:robust", "m4:tiny", "m0:tiny"], metavar="TARGET:MODEL")
    parser.add_argument("--voices", type=Path, default=DEMO_VOICES, help="a folder for each of five speakers")


def run(args):
    fetch_cmsis()
    columns, baselines = {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for number, case in enumerate(args.cases):
            target, model = case.split(":", 1)
            build = Build(target, Path(folder, str(number)))
            costs = measure(target, Recognizer.new(model).model, build.folder, args.voices)
            if target not in baselines:
                baselines[target] = count_cmsis(build, load(find_audio(args.voices)[0]))
            cells = {name: f"{value:,}" for name, value in (costs | {"cmsis": baselines[target]}).items()}
            cells["ratio"] = f"{costs['frame'] / baselines[target]:.2f}"
            columns[f"{target.upper()}, {model_label(model)}"] = cells
    rows = [[label, *(column[row] for column in columns.values())] for row, label in LABELS.items()]
    yield Table("instructions", ["", *columns], rows)
