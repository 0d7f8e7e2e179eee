from contextlib import ExitStack, closing
from functools import cache

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from service.accounts import accounts, credentials
from tests.support import PATIENCE_S
from tests.terminals import program

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture
def person(cli, store):
    """Makes an account with some roles, and gives a client of the API that holds its token."""
    clients = []

    def make(server, name, *roles):
        accounts.create(store.database, name, "hunter2")
        for role in roles:
            cli.rows("account", "grant", name, role)
        token = credentials.issue(store.database, name, credentials.TOKEN, name)
        headers = {"Authorization": f"Bearer {token}"}
        clients.append(httpx.Client(base_url=f"{server.url}/api/v1", headers=headers, timeout=60))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


@pytest.fixture
def new_page():
    """No page may raise an error, open a dialog, or ask any other host for anything.

    The browser starts with the first page. From then on, a command that writes needs a process of its own.
    """
    faults = []

    @cache
    def browser():
        started = stack.enter_context(sync_playwright()).chromium.launch(executable_path=program("chromium"))
        return stack.enter_context(closing(started))

    def make(url, **options):
        page = browser().new_context(**options).new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
        page.on("request", lambda asked: "//127.0.0.1:" in asked.url or faults.append(asked.url))
        page.goto(url)
        return page

    with ExitStack() as stack:
        yield make
    assert faults == []


def sign_in(page, name):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill("hunter2")
    page.get_by_role("button", name="Sign in").click()


def join(page, name, is_new=True):
    if is_new:
        page.get_by_role("button", name="Make a character").click()
        page.get_by_label("The same again").fill("hunter2")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password", exact=True).fill("hunter2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text(f"Playing as {name}")
    expect(page.locator("#log .title").first).to_be_attached()


def enter(page, line, expecting):
    page.locator("#line").fill(line)
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text(expecting)
