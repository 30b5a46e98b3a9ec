"""Lets a migration be written once for both databases."""

from sqlalchemy import Connection

_TYPES = {
    "sqlite": {
        "KEY": "INTEGER PRIMARY KEY",
        "COUNTER": "INTEGER PRIMARY KEY AUTOINCREMENT",
        "BYTES": "BLOB",
        "NAME": "TEXT",
        "CLUSTERED": "WITHOUT ROWID",
    },
    "postgresql": {
        "KEY": "BIGINT PRIMARY KEY",
        "COUNTER": "BIGSERIAL PRIMARY KEY",
        "BYTES": "BYTEA",
        "NAME": 'TEXT COLLATE "C"',
        "CLUSTERED": "",
    },
}


def run_statements(connection: Connection, statements: str) -> None:
    for statement in statements.format(**_TYPES[connection.dialect.name]).split(";\n"):
        connection.exec_driver_sql(statement)
