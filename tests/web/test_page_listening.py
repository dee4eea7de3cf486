"""The page's answers and their corrections, in Chromium at a phone's size."""

import re

import numpy as np
import pytest
import soundfile
from page_actions import button, load, open_person, saved, say, tap
from playwright.sync_api import expect

from locutor.audio import RATE
from locutor.device import Recognizer


@pytest.fixture
def page(open_tab):
    page = open_tab(["Alice", "Bob"])
    tap(page, "Listen")
    return page


@pytest.fixture(scope="module")
def sentence(voice):
    return lambda name, number=0: voice(name, "test")[number][: 5 * RATE // 2]


def row(page, place):
    return page.locator("#turns li").nth(place)


def expect_rows(page, *titles):
    expect(page.locator("#turns .caption bdi")).to_have_text(list(titles))


def teach(page, place, name):
    tap(row(page, place), f"It was {name}")
    expect(row(page, place).get_by_text("learnt from").or_(button(page, "Add anyway"))).to_be_visible()
    if button(page, "Add anyway").is_visible():
        tap(page, "Add anyway")
    expect(row(page, place)).to_contain_text("learnt from this")


def test_a_new_turn_moves_no_row_and_no_name(page, sentence):
    def buttons():
        return page.locator("#turns button").evaluate_all(
            "(all) => all.map((each) => [each.textContent, each.offsetLeft, each.offsetTop])"
        )

    say(page, sentence("alice"))
    first = buttons()
    for name in ("bob", "alice"):
        say(page, sentence(name, 1))
    three = buttons()
    assert three[: len(first)] == first
    say(page, sentence("bob"))
    expect_rows(page, "Bob", "Bob", "Alice")
    assert buttons() == three
    button(row(page, 1), "It was Alice").focus()
    say(page, sentence("bob", 2))
    expect(button(row(page, 1), "It was Alice")).to_be_focused()
    expect(row(page, 2)).to_have_class(re.compile("latest"))


def test_either_of_two_corrections_can_be_undone(page, sentence):
    before = saved(page).find("Bob")
    for number in range(2):
        say(page, sentence("alice", number))
    teach(page, 1, "Bob")
    second = saved(page).find("Bob")
    alone = Recognizer.new("phone").enroll("all", sentence("alice", 1), force=True)
    assert second.seconds - before.seconds == pytest.approx(alone.seconds, abs=0.5)
    tap(page, "Undo")
    expect_rows(page, "Alice", "Alice")

    for place in range(2):
        teach(page, place, "Bob")
    tap(row(page, 0), "Undo")
    expect_rows(page, "Alice", "Bob")
    assert saved(page).find("Bob") == second
    tap(row(page, 1), "Undo")
    expect_rows(page, "Alice", "Alice")
    assert saved(page).find("Bob") == before


def test_an_undo_from_the_list_of_people_shows_in_the_turn(page, sentence):
    say(page, sentence("alice"))
    teach(page, 0, "Bob")
    open_person(page, "Bob")
    tap(page, "Undo the last recording")
    tap(page, "Undo it")
    expect_rows(page, "Alice")
    expect(page.locator("#turns")).not_to_contain_text("learnt")


def test_a_turn_can_be_marked_as_a_guests(page, sentence, file_of):
    say(page, sentence("alice"))
    expect(page.locator("#speaker")).to_have_text("Alice")
    tap(page, "A guest")
    expect_rows(page, "A guest")
    expect(page.locator("#speaker")).not_to_have_text("Alice")
    assert saved(page).model.to_bytes() == file_of("Alice", "Bob")
    tap(page, "Undo")
    expect_rows(page, "Alice")


def test_a_likely_name_is_a_question_and_a_noise_is_no_guest(open_tab, voice):
    home, clip = Recognizer.new("phone"), voice("alice", "test")[0][RATE // 2 : RATE]
    home.enroll("Alice", *voice("alice"))
    home.guest_rate = 1e-6
    noise = np.random.default_rng(0).normal(0, 1, len(clip))
    while home.identify(np.int16(clip + noise)).likeliest_probability > 0.99:
        noise *= 1.2
    page = open_tab()
    load(page, home.model.to_bytes())
    tap(page, "Listen")
    say(page, clip + noise)
    expect(page.locator("#speaker")).to_have_text(re.compile(r"Alice.\?"))
    expect(row(page, 0)).to_contain_text("% likely")
    say(page, np.random.default_rng(0).normal(0, 2000, 2 * RATE))
    expect(page.locator("#speaker")).to_have_text("Not recognised")
    expect(page.locator("#verdict")).to_contain_text("or just a noise")


def test_a_sentences_last_scrap_leaves_its_answer(page, sentence):
    say(page, sentence("alice"), np.zeros(RATE * 3 // 4), sentence("guest-2")[RATE : RATE * 8 // 5])
    expect_rows(page, "Alice")
    expect(page.locator("#speaker")).to_have_text("Alice")


def test_it_says_when_it_cannot_hear(page):
    title = page.locator("#speaker")
    expect(title).to_have_text("Listening…")
    page.evaluate("Object.defineProperty(track, 'muted', { value: true, configurable: true })")
    expect(title).to_have_text("Microphone muted")
    page.evaluate("delete track.muted")
    for resume in (title.tap, lambda: page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")):
        page.evaluate("context.suspend()")
        expect(title).to_have_text("Paused")
        resume()
        expect(title).to_have_text("Listening…")


def test_dead_silence_is_not_listening(open_tab, demo):
    page = open_tab(["Alice"], real_time=True)
    soundfile.write(demo.microphone, np.zeros(RATE), RATE)
    tap(page, "Listen")
    expect(page.locator("#speaker")).to_have_text("No sound")


def test_an_unanswered_prompt_is_waited_for_and_a_late_answer_leaves_the_microphone_off(open_tab):
    prompt = """
        const ask = navigator.mediaDevices.getUserMedia;
        const answered = new Promise((resolve) => (window.allow = resolve));
        navigator.mediaDevices.getUserMedia = (options) => answered.then(() => ask(options));
    """
    page = open_tab(["Alice"], prompt)
    tap(page, "Listen")
    expect(page.locator("#verdict")).to_contain_text("Allow the microphone")
    tap(page, "Stop")
    page.evaluate("allow()")
    page.wait_for_function("() => window.track?.readyState === 'ended'")
