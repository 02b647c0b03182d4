"""Throwaway databases on the server that TEST_DATABASE_URL names. `.ci/with-postgres` starts one."""

import os
import secrets
import subprocess
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import make_url

SERVER = os.environ.get("TEST_DATABASE_URL")

needs_postgres = pytest.mark.skipif(not SERVER, reason="TEST_DATABASE_URL is not set")


async def on_server(statement):
    import asyncpg

    connection = await asyncpg.connect(SERVER)
    try:
        await connection.execute(statement)
    finally:
        await connection.close()


@asynccontextmanager
async def fresh_database():
    name = f"hearthside_test_{secrets.token_hex(6)}"
    await on_server(f"CREATE DATABASE {name}")
    try:
        yield make_url(SERVER).set(database=name).render_as_string(hide_password=False)
    finally:
        await on_server(f"DROP DATABASE {name} WITH (FORCE)")


def stored_bytes(settings):
    """SQLite's files or, of PostgreSQL, a dump."""
    if settings.database_address:
        return subprocess.check_output(["pg_dump", settings.database_address])
    return b"".join(path.read_bytes() for path in settings.data_dir.glob("*.db*"))
