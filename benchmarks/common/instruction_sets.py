"""Holds Locutor and its peers to one instruction set, by the switches that they read as they load."""

import os
import sys

from numpy._core._multiarray_umath import __cpu_dispatch__ as numpy_targets

# ONNX Runtime has no such switch.
PEERS = {
    "avx2": {
        "NPY_DISABLE_CPU_FEATURES": " ".join(name for name in numpy_targets if "AVX512" in name or name == "X86_V4"),
        "OPENBLAS_CORETYPE": "Haswell",
        "FAISS_SIMD_LEVEL": "AVX2",
        "FAISS_OPT_LEVEL": "AVX2",  # For builds with a library for each level.
        "ATEN_CPU_CAPABILITY": "avx2",
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    },
}


def hold_to(kernels):
    """Starts this command afresh with the switches set, unless they are. Peers are held only where PEERS says how."""
    switches = {"LOCUTOR_KERNELS": kernels} | PEERS.get(kernels, {})
    if not switches.items() <= os.environ.items():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | switches)
