"""The page's list of people and its questions, in Chromium at a phone's size."""

import pytest
from page_actions import (
    DEAF,
    animate,
    button,
    download,
    expect_people,
    load,
    open_person,
    rename,
    saved,
    say,
    tap,
)
from playwright.sync_api import expect

from locutor.device import Recognizer

MARKUP = '<img src=x onerror=alert(1)> & "Zoë" whose name goes on' + " and on" * 28


def test_rename_and_remove_with_names_that_stay_text_and_on_the_screen(open_tab):
    page = open_tab(["Alice", "Bob", "Carol"])
    open_person(page, "Alice")
    for name, problem in [("BOB", "already someone called"), ("\u3164\u200d", "cannot be a name")]:
        rename(page, name)
        expect(page.locator("#person-problem")).to_contain_text(problem)
    rename(page, MARKUP)
    expect_people(page, MARKUP, "Bob", "Carol")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

    page.set_viewport_size({"width": 320, "height": 480})
    open_person(page, "Zoë")
    for answer in ("Cancel", "Remove"):
        expect(page.locator("#remove")).to_be_in_viewport(ratio=1)
        page.locator("#remove").tap()
        expect(button(page, "Cancel")).to_be_in_viewport(ratio=1)
        assert page.locator("#question-title").bounding_box()["height"] < 100
        tap(page.locator("#question"), answer)
    expect_people(page, "Bob", "Carol")
    assert "Zoë".encode() not in download(page).read_bytes()


def test_undo_takes_back_a_recording_but_never_a_person(open_tab, voice):
    home = Recognizer.new("phone")
    first = home.enroll("Alice", *voice("alice")[:4]).seconds
    home.enroll("Alice", *voice("alice")[4:])
    page = open_tab()
    load(page, home.model.to_bytes())
    open_person(page, "Alice")
    tap(page, "Undo the last recording")
    tap(page, "Undo it")
    assert saved(page).find("Alice").seconds == first
    open_person(page, "Alice")
    expect(page.locator("#undo")).to_be_hidden()


def double_tap(page, first, second):
    """The second tap lands on the button that the first brings up, wherever that is, 0.2 s later."""
    page.locator(first).tap(trial=True)
    animate(page, 0)
    page.locator(first).tap()
    expect(page.locator(second)).to_be_visible()
    page.evaluate("document.getAnimations().forEach((animation) => (animation.currentTime = 200))")
    box = page.locator(second).bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_timeout(200)
    animate(page, 100)


def test_a_double_tap_does_not_go_through_to_the_next_button(open_tab, voice):
    page = open_tab(["Alice"])
    double_tap(page, "#erase", "#answers button")
    tap(page, "Cancel")
    open_person(page, "Alice")
    double_tap(page, "#remove", "#answers button")
    tap(page, "Cancel")
    tap(page, "Add more speech")
    say(page, *voice("bob")[:2])
    double_tap(page, "#enrol-finish", "#enrol-force")
    expect(page.locator("#enrol-title")).to_have_text("Nothing was saved")
    double_tap(page, "#enrol .close", "#listen")
    expect(page.locator("#listen")).to_have_text("Listen")


def test_two_tabs_lose_nobody(open_tab, file_of):
    other, deaf, one = open_tab(), open_tab(script=DEAF), open_tab(["Alice"])
    expect_people(other, "Alice")
    load(deaf, file_of("Bob"))
    expect_people(deaf, "Alice", "Bob")
    open_person(one, "Alice")
    rename(one, "Alicia")
    expect_people(other, "Alicia", "Bob")
    tap(other, "Start again")
    tap(other, "Erase")
    expect_people(one)


@pytest.mark.parametrize("script", ["", DEAF], ids=["told", "deaf"])
def test_an_open_sheet_removes_nobody_else_who_has_taken_the_name(open_tab, file_of, script):
    one, other = open_tab(["Alice"], script), open_tab()
    open_person(one, "Alice")
    tap(one, "Remove")
    load(other, file_of("Alice=bob"))
    tap(other, "Replace everyone here")
    expect(other.locator("#toast")).to_contain_text("Loaded")
    if script:
        tap(one.locator("#question"), "Remove")
    expect(one.locator("#toast")).to_contain_text("outside this tab")
    expect(one.locator("dialog[open]")).to_have_count(0)
    assert download(one).read_bytes() == file_of("Alice=bob")


@pytest.mark.parametrize("answer", ["Replace everyone here", "Erase"])
def test_an_open_question_erases_no_more_than_it_said(open_tab, file_of, answer):
    one, other = open_tab(["Alice"]), open_tab()
    tap(one, "Start again") if answer == "Erase" else load(one, file_of("Carol"))
    expect(one.locator("#question")).to_contain_text("holds 1 person.")
    load(other, file_of("Bob"))
    tap(other, "Add its people")
    expect_people(one, "Alice", "Bob")
    tap(one, answer)
    expect(one.locator("#toast")).to_contain_text("nobody was erased")
    assert saved(one).speakers == ("Alice", "Bob")
