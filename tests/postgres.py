"""A real PostgreSQL server on loopback."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.programs import free_address

PASSWORD = "pass-of-the-database"


class Postgres:
    def __init__(self, durable=False):
        """Unless `durable`, it never waits for the disk."""
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        assert initdb, "PostgreSQL is missing. Install the package postgresql."
        self._programs, self._address, self._durable = Path(initdb).parent, free_address(), durable
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self):
        self._folder = TemporaryDirectory(prefix="postgres-")
        if self._user:
            shutil.chown(self._folder.name, self._user)
        self._run("initdb", "-U", "watch", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self._folder.cleanup()

    def start(self):
        host, port = self._address.split(":")
        options = f"-h {host} -p {port} -k '' -c fsync={self._durable}"
        self._run("pg_ctl", "start", "-l", "log", "-o", options)

    def stop(self):
        """As in a crash."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def new_database(self, options=""):
        """Its URL."""
        name = f"test_{uuid.uuid4().hex}"
        ask(self._url("postgres"), f"CREATE DATABASE {name} {options}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://watch:{PASSWORD}@{self._address}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self._folder.name, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def ask(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        answer = connection.execute(statement)
        return answer.fetchall() if answer.description else None
