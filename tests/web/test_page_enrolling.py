"""The page's enrolment and its microphone, in Chromium at a phone's size."""

import re

import numpy as np
import pytest
from page_actions import begin_enrolling, button, expect_people, open_person, rename, saved, say, tap
from playwright.sync_api import expect

from locutor.audio import RATE


def press(page, name):
    """Tabs to a button, and presses Enter."""
    target = button(page, name).first
    expect(target).to_be_enabled()
    for _ in range(30):
        if target.evaluate("(button) => button === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {name}")


def test_enrol_be_named_correct_and_undo_by_keyboard_alone(open_tab, play, voice):
    page = open_tab(real_time=True)
    play(*voice("alice"))
    press(page, "Add your voice")
    page.keyboard.type("Alice\n")
    expect(page.get_by_role("meter")).to_have_attribute("aria-valuenow", re.compile(r"[4-9]\d"))
    expect(page.locator("progress")).to_have_attribute("value", re.compile(r"^0\.[4-9]"))
    press(page, "Finish now")
    press(page, "Done")
    expect(button(page, "Listen")).to_be_focused()

    page.reload()
    play(voice("alice", "test")[0], pause=20)
    press(page, "Listen")
    expect(page.locator("#speaker")).to_have_text("Alice")
    before = page.locator("#people").text_content()
    press(page, "It was Alice")
    expect(button(page, "Undo")).to_be_focused()
    expect(page.locator("#people")).not_to_have_text(before)
    page.keyboard.press("Enter")
    expect(page.locator("#people")).to_have_text(before)
    assert saved(page).identify(voice("alice", "test")[1]).speaker == "Alice"


def test_a_taken_name_offers_another_or_more_speech(open_tab):
    page = open_tab(["Alice"])
    begin_enrolling(page, "ALICE")
    expect(page.locator("#enrol-problem")).to_contain_text("already someone called")
    expect(page.get_by_label("Name", exact=True)).to_be_focused()
    tap(page, re.compile("Add more speech to"))
    expect(page.locator("#enrol-title")).to_contain_text("More speech for")


def test_a_recording_goes_to_nobody_else_whatever_another_tab_does(open_tab, voice):
    page, other = open_tab(["Alice"]), open_tab()
    before = saved(page).find("Alice").seconds
    begin_enrolling(page, "Bob")
    open_person(other, "Alice")
    rename(other, "Bob")
    expect_people(page, "Bob")
    say(page, *voice("bob"))
    expect(page.locator("#enrol-problem")).to_contain_text("already someone called")
    tap(page, "Try again")
    tap(page, re.compile("Add more speech to"))
    open_person(other, "Bob")
    rename(other, "Alice")
    expect_people(page, "Alice")
    say(page, *voice("alice", "test"), *voice("alice"))
    expect(page.locator("#enrol-problem")).to_contain_text("is no longer here")
    tap(page, "Try again")
    expect(page.locator("#enrol-recording")).to_be_hidden()
    assert saved(other).find("Alice").seconds == before


def test_more_speech_fills_the_bar_and_silence_does_not(open_tab, voice):
    page = open_tab(["Alice"])
    open_person(page, "Alice")
    tap(page, "Add more speech")
    say(page, np.zeros(15 * RATE))
    expect(page.locator("#enrol-hint")).to_contain_text("No speech")
    expect(page.locator("progress")).to_have_js_property("value", 0)
    say(page, voice("alice", "test")[0])
    expect(page.locator("progress")).to_have_attribute("value", re.compile(r"^0\.[1-9]"))


def test_a_phrase_is_enrolled_take_by_take(open_tab, voice):
    page, take = open_tab(), np.pad(voice("alice")[0][RATE : 2 * RATE], (0, RATE))
    begin_enrolling(page, "Alice", "Say one phrase five times instead")
    say(page, take, take)
    expect(page.locator("#enrol-hint")).to_have_text("2 of 5 takes")
    say(page, take * 0.9, take * 0.8, take * 0.7)
    expect(page.locator("#enrol-title")).to_contain_text("is saved")


def test_an_unplugged_microphone_keeps_what_it_heard(open_tab, voice):
    page = open_tab()
    begin_enrolling(page, "Alice")
    say(page, *voice("alice")[:4])
    page.evaluate("track.dispatchEvent(new Event('ended'))")
    expect(page.locator("#enrol-advice")).to_contain_text("unplugged")
    expect_people(page, "Alice")


def test_a_refused_microphone_is_explained_until_it_is_allowed(open_tab, phone):
    page = open_tab(["Alice"])
    phone.clear_permissions()
    phone.grant_permissions([])
    tap(page, "Listen")
    expect(page.locator("#stage-problem")).to_contain_text("The microphone is blocked")
    begin_enrolling(page, "Bob")
    expect(page.locator("#enrol-problem")).to_contain_text("The microphone is blocked")
    phone.grant_permissions(["microphone"])
    expect(page.locator(".problem:visible")).to_have_count(0)
    tap(page, "Try again")
    expect(page.locator("#enrol-hint")).to_contain_text("Keep talking")
    tap(page, "Finish now")
    expect(page.locator("#enrol-problem")).to_contain_text("too little speech")
    expect_people(page, "Alice")
