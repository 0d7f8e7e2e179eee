"""A visit to the play page, in the system's Chromium."""

import json
import re
import signal

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.service.doors.web.conftest import enter, join
from tests.support import eventually, write_world
from tests.terminals import needs

pytestmark = needs("chromium")
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_with_the_mouse_alone_a_newcomer_reads_the_paper_walks_by_the_map_and_enters_the_inn(
    cli, serve, new_page
):
    server = serve("woodland", "--tick-seconds", 0.2)
    page = new_page(server.url)
    assert_accessible(page)
    join(page, "ann")
    log, pane, menu = page.get_by_role("log"), page.get_by_role("tabpanel"), page.get_by_role("dialog")
    button(log, "newspaper").click()
    expect(log).to_contain_text("THE WOODLAND GAZETTE")

    bob = server.player("bob")
    bob.ask("mail ann <b>tea</b>?")
    bob.ask("chat anyone about?")
    page.get_by_role("tab", name="Channels (1)").click()
    expect(pane).to_contain_text("[chat] Bob: anyone about?")
    page.get_by_role("tab", name="Mail (1)").click()
    button(pane, "1. From Bob (new)").click()
    expect(log).to_contain_text("<b>tea</b>?")
    button(pane, "Reply").click()
    page.keyboard.type("gladly\n")
    bob.read_until(b"A letter has come from Ann")
    page.get_by_role("tab", name="Carried").click()
    button(pane, "shovel").click()
    expect(button(menu, "drop")).to_be_visible()
    assert_accessible(page)
    button(menu, "drop").click()
    expect(pane.get_by_role("button")).to_have_text(["axe"])

    # One who walks off in silence does not stay in the list.
    page.get_by_role("tab", name="In sight").click()
    bob.send("south 200")
    expect(
        pane.get_by_role("listitem").filter(has_text=re.compile(r"Bob(\d\d? m|close|here)"))
    ).to_have_count(0)

    box = page.locator("#map").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] * 0.8)  # down the road
    expect(log.locator(".typed").last).to_have_text(re.compile(r"go to \d+,\d+"))
    expect(log.locator("div:has(.title)")).to_have_count(2)
    expect(button(log.locator("div:has(.title)").last, "town gate").first).to_be_visible()
    button(pane, "inn door").click()
    button(menu, "enter").click()
    expect(page.locator("#place")).to_have_text("The Three Stumps")
    assert_accessible(page)
    for way_out in (button(log, "the Old Forest").last, button(page.get_by_role("navigation"), "out")):
        way_out.click()
        button(pane, "inn door").click()
        button(menu, "enter").click()
        expect(page.locator("#place")).to_have_text("The Three Stumps")
    button(log, "go to square").click()
    expect(page.locator("#place")).to_have_text("Market Square")
    enter(page, "places", "You can go to:")
    button(log.locator("div").last, "The Gatehouse").click()
    expect(page.locator("#place")).to_have_text("The Gatehouse")


def test_typing_after_a_click_is_said_and_the_pad_stays_under_the_pointer(cli, serve, new_page):
    page = new_page(serve("woodland", "--tick-seconds", 0.2).url)
    join(page, "ann")
    north = button(page.get_by_role("navigation"), "north")
    before = north.bounding_box()
    north.click()
    page.keyboard.type(" say wait for me\n")
    expect(page.get_by_role("log")).to_contain_text('You say, "wait for me"')
    expect(page.locator("#place")).to_have_text("The Gatehouse")
    assert north.bounding_box() == before
    assert [
        row["command"] for row in cli.process("audit", "--actor", "ann", "--verb", "go", "--json").rows
    ] == ["north"]

    for words, choose in (
        ("sun", button(page, "weather").click),
        ("rain", lambda: page.keyboard.press("Escape")),
    ):
        button(page, "Do…").click()
        page.get_by_role("dialog").get_by_text("seeing").click()
        choose()
        page.keyboard.type(f"say {words}\n")
        expect(page.get_by_role("log")).to_contain_text(f'You say, "{words}"')

    button(page.get_by_role("log"), "fell tree").click()
    expect(page.get_by_label("Command")).to_have_value("fell tree")


def test_by_keyboard_alone_a_player_completes_words_scrolls_and_uses_a_builders_verb(
    serve, new_page, tmp_path
):
    rules = """
        world.thing("boulder", "rock", at="field#1000,1002")

        @world.verb("polish {thing}", thing=within_reach())
        def polish(act, thing):
            act.notify("{Actor} {polish} {thing}.")
    """
    page = new_page(serve(write_world(tmp_path / "world", rules, edition=2)).url)
    join(page, "ann")
    line, log, keys = page.get_by_label("Command"), page.get_by_role("log"), page.keyboard
    keys.type("pol")
    keys.press("Tab")
    keys.type("bou")
    keys.press("Tab")
    expect(line).to_have_value("polish boulder ")
    keys.press("Escape")
    enter(page, "help commands", "Type help and a command for more")
    at_the_end = log.evaluate("log => log.scrollTop")
    keys.press("PageUp")
    assert log.evaluate("log => log.scrollTop") < at_the_end

    stops = []
    while "line" not in stops:
        keys.press("Tab")
        stops.append(
            page.evaluate("document.activeElement.id || document.activeElement.textContent.slice(0, 20)")
        )
    assert len(stops) <= 8, stops
    for _ in range(stops.index("boulder") + 1):
        keys.press("Tab")
    keys.press("Enter")
    expect(button(page, "examine")).to_be_focused()
    while page.evaluate("document.activeElement.textContent") != "polish":
        keys.press("ArrowDown")
    keys.press("Enter")
    expect(log).to_contain_text("You polish the boulder.")
    keys.type("say done\n")
    expect(log).to_contain_text('You say, "done"')


def test_the_story_survives_a_reload_and_signing_out_leaves_nothing_for_the_next_person(server, new_page):
    page, bob = new_page(server.url), server.player("bob")
    join(page, "ann")
    bob.ask("tell ann a secret")
    enter(page, "token new bot", "og_")
    enter(page, "say my own words", "You say")
    page.request.post(f"{server.url}/api/v1/session", data={"name": "ann", "password": "hunter2"})
    page.reload()
    expect(page.get_by_role("log")).to_contain_text(re.compile("a secret.*a token, not kept", re.S))
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("Command")).to_have_value("say my own words")
    kept = page.evaluate("JSON.stringify(sessionStorage)")

    page.get_by_label("Command").fill("quit")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Goodbye")
    assert page.evaluate("sessionStorage.length") == 0
    eventually(lambda: page.request.get(f"{server.url}/api/v1/session").status == 401)
    join(page, "cleo")
    page.keyboard.press("ArrowUp")
    expect(page.get_by_label("Command")).to_have_value("")
    assert not re.search("secret|own words|og_", page.content())

    copy = new_page(f"{server.url}/healthz")
    copy.evaluate("kept => Object.assign(sessionStorage, kept)", json.loads(kept))
    copy.goto(server.url)
    expect(copy.get_by_role("alert")).to_contain_text("Your sign-in has ended")
    assert "secret" not in copy.content() + copy.evaluate("JSON.stringify(sessionStorage)")

    button(page, "Account").click()
    button(page, "Sign out").click()
    bob.read_until(b"Cleo has disconnected")
    expect(button(page, "Sign in")).to_be_visible()


def test_a_tab_that_was_left_behind_takes_nothing_back_and_is_cleared_once_its_player_has_signed_out(
    server, new_page
):
    page = new_page(server.url)
    join(page, "ann")
    enter(page, "say my own words", "You say")
    elsewhere = server.player("ann", "connect")
    expect(page.get_by_role("alert")).to_have_text("You are playing somewhere else.")
    with page.expect_websocket() as opened:
        page.evaluate("dispatchEvent(new Event('focus'))")
    if not opened.value.is_closed():
        opened.value.wait_for_event("close")
    assert "You say" in elsewhere.ask("say still here")
    elsewhere.send("quit")
    elsewhere.rest()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(button(page, "Sign in")).to_be_visible()
    assert "own words" not in page.content()


def test_a_password_is_changed_in_a_form_that_no_click_can_answer(server, new_page):
    page = new_page(server.url)
    join(page, "ann")
    look = button(page.get_by_role("navigation"), "look").bounding_box()
    enter(page, "password", "password")
    form = page.get_by_role("dialog")
    form.get_by_label("Current password").fill("hunter2")
    page.mouse.dblclick(look["x"] + 5, look["y"] + 5)
    assert_accessible(page)
    for label in ("New password", "The same again"):
        form.get_by_label(label).fill("open sesame")
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text("Your password is changed")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Playing as ann")
    assert "sesame" not in page.content() + page.evaluate("JSON.stringify(sessionStorage)")
    assert "The Field" in server.connect().ask("connect ann open sesame")


def test_a_phone_that_loses_its_signal_says_so_loses_no_line_and_asks_before_it_takes_over(serve, new_page):
    server = serve("sandbox")
    page = new_page(server.url, **PHONE)
    join(page, "ann")
    log, line = page.get_by_role("log"), page.get_by_label("Command")
    button(page, "Around").tap()
    assert_accessible(page)
    line.tap()
    page.set_viewport_size({"width": 360, "height": 330})  # the keyboard
    bob = server.player("bob")
    for count in range(12):
        bob.ask(f"say line {count}")
    expect(log.get_by_text("line 11")).to_be_in_viewport()
    line.press("PageUp")
    bob.ask("say unseen")
    page.get_by_role("button", name="New text").tap()
    expect(log.get_by_text("unseen")).to_be_in_viewport()
    expect(line).to_be_focused()

    server.process.send_signal(signal.SIGSTOP)
    enter(page, "say into the void", "say into the void")
    expect(log).to_contain_text("No answer came to that")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    assert page.get_by_role("status").bounding_box()["width"] > 200
    enter(page, "say later", "Not sent")
    expect(line).to_have_value("say later")

    server.kill()
    page.context.set_offline(True)
    laptop = serve("--http-port", server.ports["http"]).player("ann", "connect")
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_have_text("You are playing somewhere else.")
    assert "You say" in laptop.ask("say mine")
    button(page, "Play here").tap()
    assert "taken over" in laptop.rest()
    expect(page.get_by_role("status")).to_have_text("Playing as ann")
    button(log, "Send it again").tap()
    expect(log).to_contain_text('You say, "into the void"')
