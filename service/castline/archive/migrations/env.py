"""Alembic runs this file, inside the transaction that `upgrade` has begun."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="archive_version")
context.run_migrations()
