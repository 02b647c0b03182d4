"""The accounts that have opted out."""

from alembic import op
from sqlalchemy import Column, String

revision, down_revision = "0006", "0005"


def upgrade() -> None:
    op.create_table("opt_outs", Column("account", String, primary_key=True))
