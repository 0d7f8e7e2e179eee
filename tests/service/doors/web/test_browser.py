"""The two pages, in the system's Chromium."""

import json
import re

from playwright.sync_api import expect

from tests.service.doors.web.conftest import enter, join, sign_in
from tests.support import write_world
from tests.terminals import Terminal, needs, program, ssh_command

pytestmark = needs("chromium")


@needs("tt++", "ssh")
def test_a_player_at_each_door_hears_the_others_and_what_they_say_stays_text(server, new_page, tmp_path):
    (tmp_path / "play.tin").write_text(f"#session oldgrowth 127.0.0.1 {server.port}\n")
    markup = "<script>alert(1)</script><img src=x onerror=alert(2)> ![a](b.svg)"
    with (
        Terminal(program("tt++"), "-G", tmp_path / "play.tin", columns=200, HOME=tmp_path) as tintin,
        Terminal(*ssh_command(server, tmp_path, "new"), columns=200) as ssh,
    ):
        page = new_page(server.url)
        join(page, "wendy")
        tintin.type("create tom hunter2", after="Welcome")
        ssh.type("create sam hunter2", after="Welcome")
        ssh.wait_for("The Field")
        tintin.type("say by telnet", after="The Field")
        ssh.type(f"say {markup}", after='Tom says, "by telnet"')
        expect(page.get_by_role("log")).to_contain_text(f'Tom says, "by telnet"Sam says, "{markup}"')
        enter(page, "say by \x1b[31;5mweb ÿ", 'You say, "by web ÿ"')
        tintin.wait_for(f'Sam says, "{markup}"')
        for terminal in (tintin, ssh):
            terminal.wait_for('Wendy says, "by web ÿ"')
    assert page.locator("#log img, #log script").count() == 0
    assert "hunter2" not in page.content()

    # Turned away again and again, it waits ever longer. Here each wait is only noted.
    paused = {"type": "close", "text": "Paused.", "styles": [], "may_return": True}
    page.route_web_socket("**/ws?*", lambda route: (route.send(json.dumps(paused)), route.close()))
    page.add_init_script("""
        const wait = setTimeout;
        window.setTimeout = (then, ms) => ms > 2000 ? (document.title = "backed off") : wait(then);
    """)
    page.reload()
    expect(page).to_have_title("backed off")


def test_a_player_fells_a_tree_and_an_admin_finds_the_stump_and_slides_back_to_the_tree(cli, serve, new_page):
    server = serve("woodland", "--tick-seconds", 3600)
    game = new_page(server.url)
    join(game, "bubba")
    enter(game, "fell tree", "You fell the")
    enter(game, "say <b>timber</b>", "You say")
    felling = cli.last("audit", "--actor", "bubba", "--verb", "fell")
    tree = next(change["name"] for change in felling["changes"] if change["key"] == "kind")
    stump = next(change["name"] for change in felling["changes"] if change["name"].startswith("stump:"))

    page = new_page(f"{server.url}/console")
    sign_in(page, "bubba")
    expect(page.get_by_role("alert")).to_contain_text("needs the role")
    cli.process("account", "grant", "bubba", "admin")
    sign_in(page, "bubba")
    expect(page.locator("#events")).to_contain_text("say <b>timber</b>")
    page.get_by_label("Verb", exact=True).fill("fell")
    page.keyboard.press("Enter")
    expect(page.locator("#events > li")).to_have_count(1)
    page.get_by_role("button", name="bubba fell tree").click()
    canvas, heading = page.locator("#map"), page.locator("#thing h2")
    expect(canvas).to_have_attribute("data-position", str(felling["position"]))
    canvas.click()
    expect(heading).to_have_text(stump)
    expect(page.locator("#thing .events")).to_contain_text("bubba fell tree")

    page.get_by_role("slider").press("ArrowLeft")
    expect(canvas).to_have_attribute("data-position", str(felling["position"] - 1))
    expect(page.locator("#thing")).to_contain_text("does not exist at this moment")
    expect(page.locator("#legend")).not_to_contain_text("stump")
    canvas.click()
    expect(heading).to_have_text(tree)
    expect(page.locator("#kind strong")).to_have_text(
        cli.last("state", tree, "--at", felling["position"] - 1)["kind"]
    )

    expect(page).to_have_url(re.compile(f"thing={tree.replace(':', '%3A')}"))
    shared = new_page(page.url)
    sign_in(shared, "bubba")
    expect(shared.locator("#kind")).to_have_text(page.locator("#kind").inner_text())
    shared.close()

    page.get_by_role("button", name="Live").click()
    expect(page.locator("#kind strong")).to_have_text("fallen tree")
    page.get_by_role("button", name="Gazette").click()
    expect(page.locator("#gazette h3").first).to_contain_text(cli.rows("gazette")[0]["headline"])
    page.get_by_label("Follow a player").select_option("bubba")
    page.get_by_role("button", name="Trail").click()
    page.get_by_role("button", name="Undo these").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 would be undone, 0 in conflict")
    assert cli.last("state", tree)["kind"] == "fallen_tree"
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("dialog")).to_contain_text("1 undone")
    expect(page.locator("#legend")).not_to_contain_text("stump")
    assert cli.last("state", tree)["kind"] != "fallen_tree"


def test_on_a_phone_a_player_taps_their_way_about_and_is_back_after_a_restart(cli, serve, new_page, tmp_path):
    folder = tmp_path / "world"
    (folder / "pictures").mkdir(parents=True)
    (folder / "pictures" / "a rose.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    )
    (folder / "world.py").write_text(
        "from oldgrowth import World, stock\n"
        "world = World('house')\n"
        "world.use(stock.system)\n"
        "world.room('hall', exits={'north': 'attic'})\n"
        "world.room('attic', exits={'south': 'hall'})\n"
        "world.thing('ball', 'toy', at='attic', description='It bears ![a rose](a rose.svg).')\n"
        "world.arrival('hall')\n"
    )
    server = serve(folder)
    page = new_page(server.url, viewport={"width": 360, "height": 640}, has_touch=True, is_mobile=True)
    join(page, "bubba")
    log = page.get_by_role("log")
    log.get_by_role("button", name="north").tap()
    log.get_by_role("button", name="ball").tap()
    page.get_by_role("button", name="examine").tap()
    expect(log.get_by_role("img", name="a rose")).to_have_js_property("naturalWidth", 9)
    assert "It bears a rose." in cli.process("do", "--as", "bubba", "look ball").out
    page.get_by_label("Command").press("ArrowUp")
    expect(page.get_by_label("Command")).to_have_value("examine ball")
    page.get_by_role("button", name="Around").tap()
    expect(page.get_by_role("navigation").get_by_role("button", name="south", exact=True)).to_be_enabled()
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    assert (server.stop(), server.complaints) == (0, "")
    expect(page.get_by_role("status")).to_contain_text("Trying again")
    serve("--http-port", server.ports["http"])
    expect(page.get_by_role("status")).to_have_text("Playing as bubba")
    enter(page, "say back", 'You say, "back"')


def test_a_menu_is_answered_by_a_click_and_then_cannot_be_clicked_again(serve, new_page, tmp_path):
    rules = """
        @world.verb()
        def pick(act, answer):
            act.ask(f"You chose {answer}. Sure?", pick, ["Yes", "No"])

        @world.when("join", Player)
        def greet(act, player):
            act.ask("Which?", pick, ["Red <b>wine</b>", "Ale"])
    """
    page = new_page(serve(write_world(tmp_path / "inn", rules, edition=2)).url)
    join(page, "wendy")
    page.get_by_role("button", name="Red <b>wine</b>").click()
    expect(page.get_by_role("log")).to_contain_text("You chose Red <b>wine</b>. Sure?")
    expect(page.locator(".choice")).to_have_text(["Yes", "No"])
