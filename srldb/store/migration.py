"""Running Alembic on an open store."""

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

SCRIPTS = "srldb_migrations:"


def upgrade(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", SCRIPTS)
    command.upgrade(config, "head")
