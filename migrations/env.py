"""Alembic's entry point. srldb hands it an open connection, inside a transaction."""

from alembic import context

from srldb.store.session import VERSION_TABLE
from srldb.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    version_table_pk=False,
)
context.run_migrations()
