import re
import shutil
import subprocess
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import soundfile
from page_actions import QUICK_MICROPHONE, animate, expect_people, load, with_hiss
from playwright.sync_api import expect, sync_playwright

from locutor import audio
from locutor.cli.main import main
from locutor.device import Recognizer
from locutor.export.web_project import RUNTIME


@pytest.fixture(scope="session", autouse=True)
def runtime(need):
    if not RUNTIME.exists():
        need("locutor.wasm (pip install --verbose shows why)")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The export of `phone`, with nobody enrolled."""
    folder = tmp_path_factory.mktemp("site")
    assert main(["export", "phone", "--to", "web", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def voice():
    """Gives a synthetic speaker's clips, from `train` or `test`."""
    return lambda name, part="train": [
        *map(audio.load, audio.find_audio(files("locutor.cli") / "demo_voices" / part / name))
    ]


@pytest.fixture(scope="session")
def node(need):
    """Runs Node, and returns what it prints."""
    need("node")

    def node(*arguments, **options):
        done = subprocess.run(["node", *arguments], capture_output=True, encoding="utf-8", check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return node


class Demo(NamedTuple):
    url: str
    microphone: Path


@pytest.fixture(scope="module")
def demo(need, tmp_path_factory):
    """`locutor demo --web`, and the file that Chromium takes for a microphone."""
    need("chromium")
    command = [sys.executable, "-m", "locutor.cli", "demo", "--web", "--port", "0"]
    folder = tmp_path_factory.mktemp("demo")
    with subprocess.Popen([*command, "-o", folder / "site"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Demo(re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0], folder / "microphone.wav")
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser(demo):
    fake_microphone = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={demo.microphone}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=fake_microphone)


@pytest.fixture
def phone(browser, demo):
    """A fresh profile, in which no script may fail and nothing may be asked for but the site's own files."""
    screen = {"viewport": {"width": 360, "height": 720}, "has_touch": True, "reduced_motion": "reduce"}
    context = browser.new_context(permissions=["microphone"], **screen)
    failures, requests = [], []
    context.on("weberror", lambda event: failures.append(event.error))
    context.on("console", lambda line: line.type == "error" and failures.append(line.text))
    context.on("request", lambda request: requests.append((request.method, request.url)))
    yield context
    context.close()
    assert failures == []
    assert all(method == "GET" and re.fullmatch(rf"{demo.url}[\w/.]*", url) for method, url in requests)


@pytest.fixture
def open_tab(phone, demo, file_of, play):
    """The page, with any people loaded. Unless `real_time`, buttons take a tap at once and `say` is the microphone."""

    def open_tab(people=None, script="", real_time=False):
        page = phone.new_page()
        page.add_init_script(script if real_time else QUICK_MICROPHONE + script)
        page.goto(demo.url)
        if not real_time:
            animate(page, 100)
        expect(page.locator("#stage")).to_be_visible()
        if people:
            load(page, file_of(*people))
            expect_people(page, *(name.partition("=")[0] for name in people))
        return page

    return open_tab


@pytest.fixture
def play(demo):
    """Chromium plays the file from its start, in a loop, each time that the microphone is opened."""

    def play(*clips, pause=0.0):
        samples = np.pad(np.concatenate(clips), (audio.RATE // 2, int(pause * audio.RATE)))
        soundfile.write(demo.microphone, with_hiss(samples), audio.RATE)

    play(np.zeros(audio.RATE))
    return play


@pytest.fixture(scope="session")
def file_of(voice):
    """Gives a model file's bytes. "Alice" has the synthetic voice of that name, and "Alice=bob" has another's."""

    @cache
    def file_of(*people, base="phone"):
        home = Recognizer.new(base)
        for name, _, speaker in (person.partition("=") for person in people):
            home.enroll(name, *voice(speaker or name.lower()), force=True)
        return home.model.to_bytes()

    return file_of
