"""SQLite, set to lose no commit and to overwrite what is deleted."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError

from talkbase.errors import InputError, TalkoverError
from talkbase.stored import check_version

_PRAGMAS = ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON", "foreign_keys=ON", "temp_store=MEMORY")


class Database:
    def __init__(self, path: Path) -> None:
        """Open it, and bring it up to this release's format."""
        if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
            raise TalkoverError(f"the server needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}")
        url = URL.create("sqlite", database=str(path))
        self._engine = create_engine(url, max_overflow=-1, hide_parameters=True, connect_args={"timeout": 2})
        self._writer = threading.Lock()
        event.listen(self._engine, "connect", _configure)
        event.listen(self._engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
        try:
            self._migrate(path)
        except DatabaseError as error:
            raise InputError(f"{path}: cannot be opened: {error.orig}") from error

    def reading(self) -> Connection:
        return self._engine.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which is on the disk when the block has ended."""
        with self._writer, self._engine.begin() as connection:
            yield connection

    def empty_log(self) -> bool:
        """Drop the old pages in the write-ahead log. False if a reader still needs them."""
        with self._writer, closing(self._engine.raw_connection()) as connection:
            cursor = connection.cursor()
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return not cursor.fetchall()[0][0]

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, path: Path) -> None:
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        latest = max(int(script.revision) for script in ScriptDirectory.from_config(config).walk_revisions())
        with self.writing() as connection:
            check_version(path, int(MigrationContext.configure(connection).get_current_revision() or 0), latest)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _configure(connection: sqlite3.Connection, record: object) -> None:
    connection.isolation_level = None  # or the driver would leave reads and migrations outside their transactions
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
