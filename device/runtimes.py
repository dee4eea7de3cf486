"""Chooses between the C runtime and its NumPy twin, which give the same bits."""

import os
from importlib.util import find_spec
from typing import Literal, TypeAlias, cast

from locutor.device.engine import Engine, Resampler
from locutor.device.errors import LocutorError
from locutor.device.model import Model
from locutor.device.roster import Roster

RuntimeName: TypeAlias = Literal["c", "numpy"]

C_IS_BUILT = find_spec("locutor.device.native._runtime") is not None


def choose_runtime(name: str | None) -> RuntimeName:
    """The named runtime, or else the fastest one installed."""
    if name == "numpy" or (name is None and not C_IS_BUILT):
        return "numpy"
    if name not in ("c", None):
        raise LocutorError(f"there is no runtime called {name!r}: choose c or numpy")
    if not C_IS_BUILT:
        raise LocutorError("the C runtime is not built: install Locutor again with a C compiler at hand")
    kernels_in_use()
    return "c"


def kernels_in_use() -> str | None:
    """The C runtime's set of kernels on this processor, or None if it is not built. Checks LOCUTOR_KERNELS."""
    if not C_IS_BUILT:
        return None
    from locutor.device.native.batch import kernel_sets

    sets = kernel_sets()
    if (wanted := os.environ.get("LOCUTOR_KERNELS")) and wanted not in sets:
        raise LocutorError(f"LOCUTOR_KERNELS is {wanted!r}, but this processor runs only {', '.join(sets)}")
    return sets[0]


def make_engine(model: Model, runtime: RuntimeName) -> Engine:
    if model.large:
        from locutor.device.embedding import LargeEngine

        return cast(Engine, LargeEngine(model, runtime))
    return make_bare_engine(model, runtime)


def make_bare_engine(model: Model, runtime: RuntimeName) -> Engine:
    """It runs no large model's encoder. Only the runtime in use is imported."""
    if runtime == "c":
        from locutor.device.native.engine import NativeEngine

        return NativeEngine(model)
    from locutor.device.twin.locutor import TwinEngine

    return TwinEngine(model)


def make_roster(model: Model, runtime: RuntimeName) -> Roster:
    if runtime == "c":
        from locutor.device.native.roster import NativeRoster

        return NativeRoster(model)
    from locutor.device.twin.roster import TwinRoster

    return TwinRoster(model)


def make_resampler(rate: int, runtime: RuntimeName) -> Resampler:
    if runtime == "c":
        from locutor.device.native.resampler import NativeResampler

        return NativeResampler(rate)
    from locutor.device.twin.resampler import TwinResampler

    return TwinResampler(rate)
