"""The page in Chromium at a phone's size, from `locutor demo --web`, with a file as the microphone."""

import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect, sync_playwright

from locutor.audio import RATE
from locutor.cli.main import main
from locutor.device import Recognizer

MARKUP = '<img src=x onerror=alert(1)> & "Zoë" whose name goes on and on and on'
expect.set_options(timeout=60_000)


class Demo(NamedTuple):
    url: str
    microphone: Path


@pytest.fixture(scope="module")
def demo(need, tmp_path_factory):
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
    context.on("console", lambda message: message.type == "error" and failures.append(message.text))
    context.on("request", lambda request: requests.append((request.method, request.url)))
    yield context
    context.close()
    assert failures == []
    assert all(method == "GET" and re.fullmatch(rf"{demo.url}[\w/.]*", url) for method, url in requests)


@pytest.fixture
def open_tab(phone, demo):
    def open_tab(script=""):
        page = phone.new_page()
        page.add_init_script(script)
        page.goto(demo.url)
        expect(page.locator("#stage")).to_be_visible()
        return page

    return open_tab


@pytest.fixture
def speak(demo):
    """Chromium plays the file from its start, in a loop, each time that the microphone is opened."""

    def speak(*clips, pause=0.0):
        samples = np.pad(np.concatenate(clips), (RATE // 2, int(pause * RATE)))
        hiss = np.random.default_rng(0).normal(0, 3, len(samples))
        soundfile.write(demo.microphone, (samples + hiss) / 32768, RATE)

    return speak


@pytest.fixture(scope="module")
def file_of(voice):
    """Gives a .lct file for the page's Load button, from each person's name and synthetic voice."""

    def file_of(people, base="phone"):
        home = Recognizer.new(base)
        for name, speaker in people.items():
            home.enroll(name, *voice(speaker)[:4], force=True)
        return as_upload(home.model.to_bytes())

    return file_of


def as_upload(content):
    return {"name": "theirs.lct", "mimeType": "application/octet-stream", "buffer": content}


def tap(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).tap()


def load(page, upload):
    with page.expect_file_chooser() as chooser:
        tap(page, "Load")
    chooser.value.set_files(upload)


def download(page, button="Download"):
    with page.expect_download() as started:
        tap(page, button)
    return started.value.path()


def expect_people(page, *names):
    expect(page.locator("#people bdi")).to_have_text(list(names))


def begin_enrolling(page, name):
    tap(page, "Add your voice")
    page.get_by_label("Name", exact=True).fill(name)
    tap(page, "Start recording")


def test_enrol_from_the_microphone_then_reload_and_be_named(open_tab, speak, voice):
    page = open_tab()
    speak(*voice("alice"))
    begin_enrolling(page, "Alice")
    expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", re.compile(r"[4-9]\d"))
    expect(page.locator("progress")).to_have_attribute("value", re.compile(r"^0\.[1-9]"))
    expect(page.locator("#enrol-title")).to_contain_text("is saved")  # It stops by itself.
    tap(page, "Done")

    page.reload()
    expect_people(page, "Alice")
    speak(*voice("alice", "test"), pause=1.5)
    tap(page, "Listen")
    expect(page.locator("#speaker")).to_have_text("Alice")
    tap(page, "Stop")
    assert Recognizer.open(download(page)).identify(voice("alice", "test")[0]).speaker == "Alice"


def test_one_tap_corrects_an_answer_and_another_takes_that_back(open_tab, file_of, speak, voice):
    page = open_tab()
    load(page, file_of({"Alice": "alice", "Bob": "bob"}))
    expect_people(page, "Alice", "Bob")
    before = Recognizer.open(download(page)).find("Bob")
    speak(clip := voice("alice", "test")[0], pause=20)
    tap(page, "Listen")
    tap(page, "It was Bob")
    expect(page.locator("#toast")).to_contain_text(re.compile("did not sound like|Added that"))
    if page.get_by_text("Add anyway").is_visible():
        tap(page, "Add anyway")
    expect(page.locator("#turns")).to_contain_text("learnt from this")
    added = Recognizer.open(download(page)).find("Bob").seconds - before.seconds
    assert added == pytest.approx(Recognizer.new("phone").enroll("all", clip, clip, force=True).seconds / 2, abs=0.5)
    tap(page, "Undo")
    expect(page.get_by_role("button", name="It was Bob")).to_be_visible()
    assert Recognizer.open(download(page)).find("Bob") == before


def test_rename_undo_and_remove_with_names_that_stay_text(open_tab, file_of):
    page = open_tab()
    load(page, file_of({"Alice": "alice", "Bob": "bob", "Carol": "carol"}))
    tap(page, re.compile("^Alice"))
    page.get_by_label("New name").fill("BOB")
    tap(page, "Rename")
    expect(page.locator("#person-problem")).to_contain_text("already someone called")
    page.get_by_label("New name").fill(MARKUP)
    tap(page, "Rename")
    expect_people(page, MARKUP, "Bob", "Carol")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

    tap(page, re.compile("^Bob"))
    tap(page, "Undo the last recording")
    tap(page, "Undo it")
    expect_people(page, MARKUP, "Carol")
    tap(page, re.compile("^Carol"))
    for answer in ("Cancel", "Remove"):
        page.locator("#remove").tap()
        tap(page.locator("#question"), answer)
    expect_people(page, MARKUP)
    assert b"Carol" not in (saved := download(page)).read_bytes()
    assert Recognizer.open(saved).speakers == (MARKUP,)


def test_two_tabs_lose_nobody(open_tab, file_of):
    one, other = open_tab(), open_tab()
    deaf = open_tab("BroadcastChannel = class { postMessage() {} }")
    load(one, file_of({"Alice": "alice"}))
    expect_people(other, "Alice")
    load(deaf, file_of({"Bob": "bob"}))
    expect_people(deaf, "Alice", "Bob")
    tap(one, re.compile("^Alice"))
    one.get_by_label("New name").fill("Alicia")
    tap(one, "Rename")
    expect_people(other, "Alicia", "Bob")
    tap(other, "Start again")
    tap(other, "Erase")
    expect_people(one)


def test_loading_adds_or_replaces_and_a_bad_file_changes_nothing(open_tab, file_of):
    page = open_tab()
    load(page, first := file_of({"Alice": "alice", "Bob": "bob"}))
    expect_people(page, "Alice", "Bob")
    for content, message in [(b"RIFF" * 9, "not a Locutor file"), (first["buffer"][:-9], "damaged")]:
        load(page, as_upload(content))
        expect(page.locator("#toast")).to_contain_text(message)
    load(page, file_of({"Alice": "alice", "Bob": "carol"}))
    tap(page, "Add its people")
    expect_people(page, "Alice", "Bob", "Bob (2)")
    load(page, other_base := file_of({"Dave": "dave"}, "tiny"))
    expect(page.locator("#question")).to_contain_text("cannot be mixed")
    tap(page, "Replace everyone here")
    expect_people(page, "Dave")
    assert download(page).read_bytes() == other_base["buffer"]


def test_a_voice_that_is_here_under_another_name_is_not_loaded_again(open_tab, file_of):
    page = open_tab()
    load(page, file_of({"Alice": "alice"}))
    expect_people(page, "Alice")
    load(page, file_of({"Alicia": "alice", "Bob": "bob"}))
    tap(page, "Add its people")
    expect_people(page, "Alice", "Bob")


def test_an_open_sheet_changes_nobody_else_who_has_taken_the_name(open_tab, file_of):
    one, other = open_tab(), open_tab()
    load(one, file_of({"Alice": "alice"}))
    tap(one, re.compile("^Alice"))
    load(other, file_of({"Alice": "bob"}))
    tap(other, "Replace everyone here")
    expect(other.locator("#toast")).to_contain_text("Loaded")
    one.get_by_label("New name").fill("Alicia")
    tap(one, "Rename")
    expect(one.locator("#person-problem")).to_contain_text("changed in another tab")


def test_a_phrase_is_enrolled_take_by_take(open_tab, speak, voice):
    page = open_tab()
    speak(voice("alice")[0][RATE : 2 * RATE], pause=0.6)
    tap(page, "Add your voice")
    page.get_by_label("Name", exact=True).fill("Alice")
    tap(page, "Say one phrase five times instead")
    expect(page.locator("#enrol-hint")).to_have_text("2 of 5 takes")
    expect(page.locator("#enrol-title")).to_contain_text("is saved")


def test_a_failed_save_changes_nobody(open_tab, file_of):
    page = open_tab()
    load(page, file_of({"Alice": "alice"}))
    tap(page, re.compile("^Alice"))
    page.evaluate("() => { IDBObjectStore.prototype.put = function () { this.transaction.abort(); }; }")
    page.get_by_label("New name").fill("Alicia")
    tap(page, "Rename")
    expect(page.locator("#person-problem")).to_contain_text("could not save")
    expect_people(page, "Alice")


def test_saved_people_outlast_a_new_model_on_the_site(open_tab, file_of):
    page = open_tab()
    load(page, file_of({"Alice": "alice"}))
    expect_people(page, "Alice")
    newer = file_of({"Bob": "bob"})["buffer"]
    page.route("**/model.lct", lambda route: route.fulfill(body=newer))
    page.reload()
    expect_people(page, "Alice")
    tap(page, "Load it")
    tap(page, "Add its people")
    expect_people(page, "Alice", "Bob")


def test_saved_people_that_do_not_open_can_be_rescued(open_tab, file_of):
    cut_short = """
        const put = IDBObjectStore.prototype.put;
        IDBObjectStore.prototype.put = function (saved, key) {
            put.call(this, { ...saved, file: saved.file.slice(0, 99) }, key);
        };
    """
    page = open_tab(cut_short)
    load(page, upload := file_of({"Alice": "alice"}))
    expect_people(page, "Alice")
    page.reload()
    assert download(page, "Download them").read_bytes() == upload["buffer"][:99]
    tap(page, "Start again")
    tap(page, "Erase")
    expect(page.get_by_role("button", name="Add your voice")).to_be_visible()


def test_a_refused_microphone_and_a_silent_one_are_explained(open_tab, phone, speak):
    page = open_tab()
    phone.clear_permissions()
    phone.grant_permissions([])
    begin_enrolling(page, "Alice")
    expect(page.locator("#enrol-problem")).to_contain_text("The microphone is blocked")
    phone.grant_permissions(["microphone"])
    speak(np.zeros(RATE))
    tap(page, "Try again")
    expect(page.locator("#enrol-hint")).to_contain_text("Keep talking")
    tap(page, "Finish now")
    expect(page.locator("#enrol-problem")).to_contain_text("too little speech")
    expect_people(page)


def test_a_taken_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["demo", "--web", "--port", str(taken.getsockname()[1])]) == 1
    assert "choose another with --port" in capsys.readouterr().err
