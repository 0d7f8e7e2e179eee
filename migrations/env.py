"""Run by Alembic, inside the transaction that `migrations.upgrade` has opened and locked."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
