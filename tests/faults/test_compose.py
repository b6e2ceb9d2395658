"""docker-compose.yml without a Docker engine: its commands and health checks, run as plain processes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml

from matching.jobs import submit
from tests.faults.cluster import succeeds
from tests.faults.test_runs import process_id
from tests.processes import Installation, free_port, wait_for

ROOT = Path(__file__).resolve().parents[2]
TEXT = (ROOT / "docker-compose.yml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


def compose(*arguments, **environment):
    for program in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(program[0]) and subprocess.run([*program, "version"], capture_output=True).returncode == 0:
            command = [*program, "--env-file", os.devnull, "--profile", "gpu", *arguments]
            environment |= {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
            return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    pytest.skip("needs Docker Compose")


def test_compose_accepts_the_file_but_only_with_passwords():
    assert compose("config", POSTGRES_PASSWORD="p", REDIS_PASSWORD="r").stderr == ""
    assert "REDIS_PASSWORD" in compose("config", POSTGRES_PASSWORD="p").stderr


def test_nothing_is_open_to_the_network_and_no_secret_has_a_default():
    assert [port[:10] for service in SERVICES.values() for port in service.get("ports", [])] == ["127.0.0.1:"]
    assert not re.search(r"(PASSWORD|KEY|TOKEN):?-[^}]", TEXT)
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == ["migrate"]
    assert re.search(r"^USER lead$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_services_come_up_healthy_work_and_log_no_secret(cluster, django_db_blocker, tmp_path):
    cluster.workers(0)
    with psycopg.connect(cluster.postgres.url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {SERVICES['postgres']['environment']['POSTGRES_DB']}")
    port, postgres = free_port(), cluster.postgres

    def here(text, service):
        """What stands for a container's address or file on this machine."""
        for pattern, local in {
            r"\$\{POSTGRES_PASSWORD.*?\}@postgres:5432": f"{postgres.password}@127.0.0.1:{postgres.port}",
            r"\$\{REDIS_PASSWORD.*?\}@redis:6379": f"{cluster.redis.password}@127.0.0.1:{cluster.redis.port}",
            r"^0\.0\.0\.0$": "127.0.0.1",
            r"\b8000\b": str(port),
            r"/tmp/pulse": str(tmp_path / service),
            r"^python$": sys.executable,
        }.items():
            text = re.sub(pattern, local, text)
        return text

    def start(service):
        program, *arguments = SERVICES[service]["command"]
        assert program == "lead"
        return stack.start(*(here(argument, service) for argument in arguments))

    def is_healthy(service):
        kind, *check = (here(word, service) for word in SERVICES[service]["healthcheck"]["test"])
        return subprocess.run(check, shell=kind == "CMD-SHELL", capture_output=True).returncode == 0

    environment = {name: here(value, "") for name, value in SERVICES["web"]["environment"].items() if value}
    environment |= {"LEAD_HOME": str(tmp_path / "home"), "LEAD_PUBLIC_URL": "https://lead.example.org"}
    lasting = ("web", "worker", "llm-worker")
    with Installation(environment, tmp_path) as stack:
        assert not any(map(is_healthy, lasting))
        assert start("migrate").wait() == 0
        started = {service: start(service) for service in lasting}
        wait_for(lambda: all(map(is_healthy, lasting)))

        with cluster.connected(django_db_blocker, environment["DATABASE_URL"]):
            jobs = [submit(process_id, {}, queue=queue) for queue in ("default", "llm")]
            assert all(map(succeeds, jobs))
        assert [job.result for job in jobs] == [started["worker"].pid, started["llm-worker"].pid]

        cluster.postgres.stop()
        try:
            assert httpx.get(f"http://127.0.0.1:{port}/health/", trust_env=False).json()["database"] == "down"
            assert not is_healthy("web")
        finally:
            cluster.postgres.start()
        wait_for(lambda: is_healthy("web"))
        log = stack.log.read_text()
    assert "lead setup" in log
    assert not any(secret in log for secret in ("Password", cluster.postgres.password, cluster.redis.password))
