"""Bans by address, which stay out of the log."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute(
        """CREATE TABLE address_bans (
            network text PRIMARY KEY,
            actor text NOT NULL,
            reason text NOT NULL,
            created timestamptz NOT NULL DEFAULT now(),
            expires timestamptz
        )"""
    )
