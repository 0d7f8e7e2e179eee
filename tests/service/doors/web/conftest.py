import httpx
import pytest

from service.accounts import accounts, credentials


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
