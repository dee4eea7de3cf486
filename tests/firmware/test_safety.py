"""The runtime under sanitisers: on any bytes, at full scale, and for a day."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from toy_models import random_encoder
from vectors import FROZEN, models_in

from locutor.device import Recognizer


def test_fuzzing_finds_nothing(build, need, speech_of, tmp_path):
    need("clang")
    sounds = {
        "speech": speech_of("alice")[0][16000:18000],
        "full-scale": np.random.default_rng(0).choice(np.array([-32768, 32767], np.int16), 500),
        "nyquist": np.array([-32768, 32767], np.int16),
    }
    *_, last = frozen = models_in(FROZEN.read_bytes())
    for number, model in enumerate([*frozen, replace(last, encoder=random_encoder(last.front_end))]):
        home = Recognizer(replace(model, rule=replace(model.rule, least_frames=1, least_enrolment=1)))
        for clip in speech_of("bob")[:2]:  # The second leaves a record to undo to.
            home.enroll("bob", clip, force=True)
        for name, sound in sounds.items():
            (tmp_path / f"{number}-{name}").write_bytes(home.model.to_bytes() + sound.tobytes())
    result = build("host").make("fuzz", f"CORPUS={tmp_path}", "FUZZ_FLAGS=-seed=1 -max_total_time=3 -print_coverage=1")
    assert result.returncode == 0, result.stderr[-4000:]
    reached = set(re.findall(r"^COVERED_FUNC.* (\w+) \S+$", result.stderr, re.M))
    assert {
        "locutor_enroll",
        "locutor_open_speaker",
        "locutor_store_put",
        "lct_write_slopes",
        "lct_words_decide",
        "locutor_roster_enroll",
        "locutor_roster_undo",
        "locutor_roster_put",
        "lct_session_finish",
        "lct_pool_embed",
    } <= reached


def test_a_day_of_loud_speech_overflows_nothing(build, home_of, speech_of, tmp_path):
    speech = np.concatenate(speech_of("bob")).astype(float)
    clipped = np.clip(speech * 40000 / np.abs(speech).max(), -32768, 32767).astype(np.int16)
    (tmp_path / "day.bin").write_bytes(home_of("tiny", "alice", "bob", "carol").to_bytes() + clipped.tobytes())
    checked = build("host", "CFLAGS=-O3 -fsanitize=signed-integer-overflow,shift -fno-sanitize-recover=all")
    assert checked.run(Path(__file__).with_name("day"), tmp_path / "day.bin") == "bob\n" * 24
