"""What a person does on the page."""

import base64

import numpy as np
from playwright.sync_api import expect

from locutor.audio import RATE
from locutor.device import Recognizer

expect.set_options(timeout=20_000)

# For a tab that misses what the others announce.
DEAF = "BroadcastChannel = class { postMessage() {} };"

# Puts `say` in place of the microphone's samples, since Chromium plays a file only in real time.
QUICK_MICROPHONE = """
    AudioContext = class extends AudioContext {
        constructor() { super({ sampleRate: 16000 }); window.context = this; }
    };
    AudioWorkletNode = class extends AudioWorkletNode {
        port = (window.port = {});
    };
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (options) => {
        const stream = await open(options);
        [window.track] = stream.getAudioTracks();
        return stream;
    };
    const hiss = () => new Float32Array(160).map(() => (Math.random() - 0.5) / 3000);
    setInterval(() => window.port?.onmessage?.({ data: hiss() }), 500);
    window.say = (text) => {
        const pcm = new Int16Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt()).buffer);
        const samples = Float32Array.from(pcm, (sample) => sample / 32768);
        for (let at = 0; at < pcm.length; at += 2048) port.onmessage({ data: samples.slice(at, at + 2048) });
    };
"""


def with_hiss(samples):
    return np.int16((samples + np.random.default_rng(0).normal(0, 3, len(samples))).clip(-32768, 32767))


def say(page, *clips, pause=2.0):
    """Needs `QUICK_MICROPHONE`."""
    expect(page.locator("#speaker:has-text('Waiting'), #enrol-hint:visible:has-text('Waiting')")).to_have_count(0)
    samples = with_hiss(np.pad(np.concatenate(clips), (RATE // 2, int(pause * RATE))))
    page.evaluate("(text) => say(text)", base64.b64encode(samples.tobytes()).decode())


def animate(page, speed):
    page.context.new_cdp_session(page).send("Animation.setPlaybackRate", {"playbackRate": speed})


def button(page, name):
    return page.get_by_role("button", name=name, exact=isinstance(name, str))


def tap(page, name):
    target = button(page, name)
    target.page.bring_to_front()  # A tab behind another draws a frame a second.
    target.tap()


def load(page, content):
    with page.expect_file_chooser() as chooser:
        tap(page, "Load")
    chooser.value.set_files({"name": "theirs.lct", "mimeType": "application/octet-stream", "buffer": content})


def download(page, name="Download"):
    with page.expect_download() as started:
        tap(page, name)
    return started.value.path()


def saved(page):
    return Recognizer.open(download(page))


def expect_people(page, *names):
    expect(page.locator("#people bdi")).to_have_text(list(names))


def open_person(page, name):
    page.bring_to_front()
    page.locator("#people button", has_text=name).tap()
    expect(page.locator("#person")).to_be_visible()


def rename(page, new_name):
    page.get_by_label("New name").fill(new_name)
    tap(page, "Rename")


def begin_enrolling(page, name, how="Start recording"):
    page.locator("#add:visible, #add-first:visible").tap()
    page.get_by_label("Name", exact=True).fill(name)
    tap(page, how)
