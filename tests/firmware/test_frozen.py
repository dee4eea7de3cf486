"""What must not drift: the runtime's answers, and its costs. firmware/tools/freeze.py renews both."""

import json
import os

import pytest
from costs import DEMO_VOICES, LIMITS, compiler_version, measure, write_home
from emulation import TOOLS
from vectors import FROZEN

from locutor.device import Model
from locutor.device.recognizer import BUILT_IN_MODELS

KB = 1024
CODE = {"clip_code": 22 * KB, "code": 25 * KB}
BUDGETS = {
    ("m4", "robust"): {"frame": 25_000, "decision": 600_000, "clip_ram": 20 * KB, "ram": 32 * KB} | CODE,
    ("m0", "tiny"): {"frame": 72_000, "decision": 500_000, "clip_ram": 6 * KB, "ram": 10 * KB} | CODE,
}


@pytest.mark.parametrize("target", TOOLS)
def test_the_self_test_passes(build, target):
    with pytest.raises(RuntimeError, match="no vectors"):
        build(target).run("selftest", LIMITS)
    assert build(target).run("selftest", FROZEN) == "passed 24 steps\n"


def test_the_self_test_sees_one_wrong_bit(build, tmp_path):
    vectors = bytearray(FROZEN.read_bytes())
    vectors[-4] ^= 1
    (tmp_path / "wrong.bin").write_bytes(vectors)
    with pytest.raises(RuntimeError, match="model 2, step 12: differs"):
        build("host").run("selftest", tmp_path / "wrong.bin")


@pytest.mark.parametrize(("target", "base"), BUDGETS)
def test_no_cost_has_grown(need, target, base, tmp_path):
    need("make", *TOOLS[target])
    limits = json.loads(LIMITS.read_text())
    if compiler_version() != limits["compiler"] and not os.environ.get("CI"):
        pytest.skip(f"the costs were counted with arm-none-eabi-gcc {limits['compiler']}")
    costs = measure(target, Model.built_in(base), tmp_path)
    assert {name: cost for name, cost in costs.items() if cost > 1.01 * limits[target][name]} == {}
    assert {name: costs[name] for name, budget in BUDGETS[target, base].items() if costs[name] > budget} == {}


@pytest.mark.parametrize("base", BUILT_IN_MODELS)
def test_every_model_fits_in_2_kb_of_stack(build, base, tmp_path):
    model, audio = write_home(Model.built_in(base), tmp_path, DEMO_VOICES, seconds=3)
    assert 1000 < json.loads(build("m4").run("count", model, console=f"{audio}\n"))["stack"] <= 2 * KB
