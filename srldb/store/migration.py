"""Running Alembic on an open store."""

import sqlalchemy as sa
from alembic import command
from alembic.config import Config


def upgrade(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "srldb_migrations:")
    command.upgrade(config, "head")
