from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import migrations
from eventstore.database import Address, Database
from eventstore.schema import metadata
from service.accounts.address_bans import address_bans


def test_the_revisions_named_in_code_are_the_ones_on_disk():
    scripts = ScriptDirectory(Path(migrations.__file__).parent)
    assert tuple(reversed([script.revision for script in scripts.walk_revisions()])) == migrations.REVISIONS


def test_the_migrations_build_the_tables_that_queries_expect(store):
    with store.database.engine.connect() as connection:
        assert (
            compare_metadata(MigrationContext.configure(connection), [metadata, address_bans.metadata]) == []
        )


def test_a_database_from_a_newer_release_is_refused_and_left_alone(cli):
    cli.play("", "sandbox")
    cli.sql("UPDATE alembic_version SET version_num = '9999'")
    for command in (["status"], ["run", "sandbox"]):
        assert "newer release" in cli.complaint(*command)
    assert cli.sql("SELECT version_num FROM alembic_version") == [("9999",)]


def test_another_applications_database_is_refused_and_left_alone(new_cli):
    for table in ("events (id int)", "alembic_version AS SELECT 'abc' AS version_num"):
        cli = new_cli()
        cli.sql(f"CREATE TABLE {table}")
        assert "an empty database" in cli.complaint("run", "sandbox")
        assert cli.sql("SELECT to_regclass('timelines')") == [(None,)]


def test_reading_an_empty_database_does_not_set_it_up(cli):
    assert "holds no world" in cli.complaint("status")
    assert cli.sql("SELECT to_regclass('alembic_version')") == [(None,)]


def test_two_may_migrate_at_once(cli, tmp_path):
    def upgrade(_):
        with Database(Address(tmp_path, cli.url)) as database:
            migrations.upgrade(database)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(upgrade, range(3)))
    assert cli.sql("SELECT name FROM timelines") == [("main",)]
