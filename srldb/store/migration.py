"""Running Alembic on an open store."""

import threading

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

SCRIPTS = "srldb_migrations:"

_RUNNING = threading.Lock()  # Alembic keeps the current migration in global variables


def upgrade(connection: sa.Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", SCRIPTS)
    with _RUNNING:
        command.upgrade(config, "head")
