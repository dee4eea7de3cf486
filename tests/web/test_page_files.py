"""What the page loads and stores, in Chromium at a phone's size."""

import socket
from pathlib import Path

import pytest
from page_actions import begin_enrolling, button, download, expect_people, load, open_person, rename, saved, say, tap
from playwright.sync_api import expect

from locutor.cli.main import main
from locutor.device import Recognizer

RELEASED = Path(__file__).parents[1] / "device" / "frozen" / "v2-slopes-words.lct"


def in_store(page, call, *files):
    """The result of a request to the page's store. `files` are bytes for it."""
    script = f"""async (lists) => {{
        const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
        const database = await done(indexedDB.open("locutor /"));
        const store = database.transaction("home", "readwrite").objectStore("home");
        const files = lists.map((hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16)));
        const text = (value) => (value instanceof Uint8Array ? new TextDecoder().decode(value) : String(value));
        return Object.values(await done({call})).map(text).join();
    }}"""
    return page.evaluate(script, [content.hex() for content in files])


def ship(page, content):
    page.route("**/model.lct", lambda route: route.fulfill(body=content))
    page.reload()


def test_loading_adds_or_replaces_and_a_bad_file_changes_nothing(open_tab, file_of):
    page = open_tab(["Alice", "Bob"])
    for content, message in [(b"RIFF" * 9, "not a Locutor file"), (file_of("Alice")[:-9], "damaged")]:
        load(page, content)
        expect(page.locator("#toast")).to_contain_text(message)
    load(page, file_of("Alicia=alice", "Bob=carol"))
    tap(page, "Add its people")
    expect(page.locator("#toast")).to_have_text("Added 1 person. This browser already had 1 person from the file.")
    expect_people(page, "Alice", "Bob", "Bob (2)")
    load(page, file_of("Dave", base="tiny"))
    expect(page.locator("#question")).to_contain_text("cannot be mixed")
    tap(page, "Replace everyone here")
    expect_people(page, "Dave")
    assert download(page).read_bytes() == file_of("Dave", base="tiny")


def test_an_empty_model_can_only_replace_and_says_so(open_tab, file_of):
    page = open_tab(["Alice"])
    load(page, file_of(base="tiny"))
    expect(page.locator("#answers button")).to_have_text(["Replace everyone here"])
    tap(page, "Replace everyone here")
    expect(page.locator("#toast")).to_contain_text("which holds nobody.")
    assert download(page).read_bytes() == file_of(base="tiny")


def test_one_exported_speaker_is_added(open_tab, voice):
    page = open_tab(["Alice"])
    for base, message in [("tiny", "another model"), ("phone", "Added 1 person.")]:
        home = Recognizer.new(base)
        home.enroll("Bob", *voice("bob"), force=True)
        load(page, home.export_speaker("Bob"))
        expect(page.locator("#toast")).to_contain_text(message)
    expect_people(page, "Alice", "Bob")


def test_people_as_the_last_release_stored_them_open_whole(open_tab):
    page, released = open_tab(), RELEASED.read_bytes()
    in_store(page, "store.put({ file: files[0], shipped: files[0] }, 'home')", released)
    page.reload()
    expect_people(page, *Recognizer.open(RELEASED).speakers)
    expect(page.locator("#offer")).to_be_visible()
    assert download(page).read_bytes() == released
    ship(page, released)
    expect_people(page, *Recognizer.open(RELEASED).speakers)
    expect(page.locator("#offer")).to_be_hidden()


def test_someone_who_came_with_the_site_is_removed_from_storage(open_tab, file_of):
    page = open_tab()
    ship(page, file_of("Alice", "Carol"))
    open_person(page, "Carol")
    tap(page, "Remove")
    expect(page.locator("#question")).to_contain_text("not from the site")
    tap(page.locator("#question"), "Remove")
    expect_people(page, "Alice")
    stored = in_store(page, "store.get('home')")
    assert ("Alice" in stored, "Carol" in stored) == (True, False)


@pytest.mark.parametrize("answers", [("Load it", "Add its people"), ("Keep mine",)])
def test_a_new_model_on_the_site_is_offered_until_it_is_answered(open_tab, file_of, answers):
    page = open_tab(["Alice"])
    ship(page, file_of("Alice", "Bob"))
    open_person(page, "Alice")
    rename(page, "Alicia")
    expect_people(page, "Alicia")
    page.reload()
    for answer in answers:
        tap(page, answer)
    expect(page.locator("#offer")).to_be_hidden()
    page.reload()
    expect_people(page, *["Alicia", "Bob"][: len(answers)])
    expect(page.locator("#offer")).to_be_hidden()


@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_saved_people_need_no_model_on_the_site(open_tab, file_of, fault):
    page = open_tab(["Alice"])
    if fault == "missing":
        page.add_init_script("""
            const get = fetch;
            fetch = async (url) => (String(url).endsWith(".lct") ? new Response("", { status: 404 }) : get(url));
        """)
    ship(page, file_of()[:99])
    open_person(page, "Alice")
    rename(page, "Alicia")
    expect_people(page, "Alicia")
    page.unroute("**/model.lct")
    page.reload()
    expect_people(page, "Alicia")
    expect(page.locator("#offer")).to_be_hidden()


def test_storage_that_may_be_erased_says_so_and_is_asked_only_at_a_tap(open_tab):
    asked_twice = """
        window.asked = 0;
        navigator.storage.persist = async () => ++asked > 1;
        navigator.storage.persisted = async () => asked > 1;
    """
    page = open_tab(["Alice"], asked_twice)
    expect(page.locator("#fragile")).to_contain_text("seven days")
    assert page.evaluate("asked") == 0
    for message in ("declined", "will keep them"):
        tap(page, "Ask the browser to keep them")
        expect(page.locator("#toast")).to_contain_text(message)
    expect(page.locator("#fragile")).to_be_hidden()


def test_the_page_goes_on_after_its_storage_is_cleared(open_tab, demo, voice):
    page = open_tab(["Alice"])
    open_person(page, "Alice")
    everything = {"origin": demo.url.rstrip("/"), "storageTypes": "all"}
    page.context.new_cdp_session(page).send("Storage.clearDataForOrigin", everything)
    rename(page, "Alicia")
    expect(page.locator("#toast")).to_contain_text("removed outside this tab")
    begin_enrolling(page, "Bob")
    say(page, *voice("bob"))
    tap(page, "Done")
    page.reload()
    assert saved(page).speakers == ("Bob",)


def test_a_failed_save_changes_nobody(open_tab):
    page = open_tab(["Alice"])
    open_person(page, "Alice")
    page.evaluate("() => { IDBObjectStore.prototype.put = function () { this.transaction.abort(); }; }")
    rename(page, "Alicia")
    expect(page.locator("#person-problem")).to_contain_text("could not save")
    expect_people(page, "Alice")


def test_saved_people_that_do_not_open_can_be_rescued(open_tab, file_of):
    page, cut_short = open_tab(), file_of("Alice")[:99]
    in_store(page, "store.put({ file: files[0], shipped: 0 }, 'home')", cut_short)
    page.reload()
    assert download(page, "Download them").read_bytes() == cut_short
    tap(page, "Start again")
    tap(page, "Erase")
    expect(button(page, "Add your voice")).to_be_visible()


def test_a_taken_port_is_explained(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["demo", "--web", "--port", str(taken.getsockname()[1])]) == 1
    assert "choose another with --port" in capsys.readouterr().err
