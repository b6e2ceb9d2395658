"""Timing commands as users run them: in a process of their own, in a home that is thrown away."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple


class Timed(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # at the peak
    output: str

    @property
    def result(self) -> Any:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.gigabytes:.2f} GB"


def timed(*command: str | Path, environment: dict[str, str] | None = None) -> Timed:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, env=os.environ | (environment or {}))
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Timed(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, output.read())


def lead(*arguments: str | Path, environment: dict[str, str] | None = None) -> Timed:
    return timed(sys.executable, "-m", "lead_site", *arguments, "--json", environment=environment)
