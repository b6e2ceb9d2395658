"""A PostgreSQL and a Redis of one's own, on free loopback ports.

`python -m tests.servers COMMAND...` runs a command with DATABASE_URL and REDIS_URL pointing at them.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.processes import free_port, wait_for


class Server:
    def __enter__(self):
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self.folder = Path(tempfile.mkdtemp(prefix="lead-server-"))
        self.create()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def create(self):
        pass


class Postgres(Server):
    PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    # PostgreSQL refuses to run as root.
    USER = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    @classmethod
    def available(cls):
        return shutil.which("initdb", path=cls.PROGRAMS)

    @property
    def url(self):
        return f"postgres://postgres:{self.password}@127.0.0.1:{self.port}/postgres"

    def create(self):
        if self.USER:
            shutil.chown(self.folder, self.USER)
        (self.folder / "password").write_text(self.password)
        self._run(
            "initdb", "--username=postgres", "--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--no-sync"
        )

    def start(self):
        self._run("pg_ctl", "start", "--log=log", f"--options=-F -h 127.0.0.1 -p {self.port} -k {self.folder}")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [shutil.which(program, path=self.PROGRAMS), "--pgdata=data", *arguments]
        subprocess.run(command, check=True, cwd=self.folder, user=self.USER, stdout=subprocess.DEVNULL)


class Redis(Server):
    @classmethod
    def available(cls):
        return shutil.which("redis-server")

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password, "--save", ""]
        self._process = subprocess.Popen(["redis-server", *options], cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_for(self._listens)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis:
        services = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | services).returncode)
