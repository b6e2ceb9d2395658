"""Real `lead` processes for tests."""

import json
import os
import socket
import subprocess
import sys
import time
from io import StringIO
from pathlib import Path

from django.core.management import call_command

MANAGE = Path(__file__).resolve().parents[1] / "manage.py"


def lead(*arguments):
    """Runs a command in this process and gives its JSON."""
    out = StringIO()
    call_command(*map(str, arguments), "--json", stdout=out)
    return json.loads(out.getvalue())


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Installation:
    def __init__(self, environment, logs):
        self.environment = {**os.environ, "PYTHONUNBUFFERED": "1", **environment}
        self.log = logs / "processes.log"
        self._started = []

    def start(self, *arguments, **environment):
        command = [sys.executable, MANAGE, *map(str, arguments)]
        with self.log.open("a") as log:
            process = subprocess.Popen(command, env=self.environment | environment, stdout=log, stderr=log)
        self._started.append(process)
        return process

    def run(self, *arguments, **environment):
        command = [sys.executable, MANAGE, *map(str, arguments)]
        return subprocess.run(command, env=self.environment | environment, capture_output=True, text=True, timeout=300)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()
        if self.log.exists():
            print(self.log.read_text())
