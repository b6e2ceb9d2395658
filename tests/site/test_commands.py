"""The commands as a newcomer meets them, in an empty home."""

import json
import os
import re

import httpx
import pytest
from django.core.management import get_commands

from lead_site.synthetic import generate
from tests.processes import Installation, free_port, wait_for


@pytest.fixture
def newcomer(tmp_path):
    with Installation(
        {"LEAD_HOME": str(tmp_path / "home"), "DATABASE_URL": "", "REDIS_URL": ""}, tmp_path
    ) as processes:
        yield processes


def test_setup_gives_a_login_once_and_keeps_the_database_private(newcomer, tmp_path):
    (tmp_path / "home").mkdir(mode=0o755)
    first, second = (json.loads(newcomer.run("setup", "--json").stdout) for _ in range(2))
    assert len(first["password"]) >= 16 and "password" not in second
    assert os.name == "nt" or not any(path.stat().st_mode & 0o077 for path in (tmp_path / "home").iterdir())


def test_a_command_sets_up_an_empty_home_and_names_a_missing_file_in_one_line(newcomer):
    finished = newcomer.run("import_papers", "absent.jsonl", "--json")
    assert (finished.returncode, finished.stdout, len(finished.stderr.splitlines())) == (1, "", 1)
    assert "absent.jsonl" in finished.stderr


@pytest.mark.parametrize(
    ("arguments", "environment", "status", "cause"),
    [
        (["serve", "--port", "99999"], {}, 2, "up to 65535"),
        (["backup", "a", "--replcae"], {}, 2, "--replcae"),
        (["setup"], {"LEAD_HOME": __file__}, 1, "LEAD_HOME must be a folder"),
        (["setup"], {"LEAD_LEASE_SECONDS": "30s"}, 1, "LEAD_LEASE_SECONDS must be a number"),
        (["setup"], {"LEAD_API_LIMITS": "{scopus}"}, 1, "LEAD_API_LIMITS must be"),
    ],
)
def test_a_slip_is_named_in_one_line(newcomer, arguments, environment, status, cause):
    finished = newcomer.run(*arguments, **environment)
    [line] = finished.stderr.splitlines()
    assert (finished.returncode, finished.stdout) == (status, "") and cause in line


def test_a_damaged_database_is_named_in_one_line(newcomer, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "lead.sqlite3").write_text("not a database" * 100)
    [line] = newcomer.run("changepassword", "admin").stderr.splitlines()
    assert "lead.sqlite3" in line


def test_a_letter_that_the_output_cannot_encode_fails_no_command(newcomer, tmp_path):
    finished = newcomer.run("setup", LEAD_HOME=str(tmp_path / "Č"), PYTHONIOENCODING="cp1252")
    assert finished.returncode == 0 and "Password" in finished.stdout


def test_commands_that_start_together_on_an_empty_home_all_succeed(newcomer, tmp_path):
    started = [newcomer.start("export_links", "--out", tmp_path / f"{n}.tsv") for n in range(2)]
    assert [process.wait() for process in started] == [0, 0]


def test_the_overview_lists_the_products_commands_and_no_others(newcomer):
    ours = {name for name, app in get_commands().items() if app in ("lead_site", "matching", "annotation")}
    assert set(re.findall(r"^  (\w+)", newcomer.run().stdout, re.MULTILINE)) == ours - {"flush"}


def test_the_demo_keeps_to_its_own_home_and_serves_cases_behind_its_login(newcomer, tmp_path):
    port = free_port()
    newcomer.start("demo", "--size", 150, "--port", port, "--json", DATABASE_URL="postgres://127.0.0.1:1/none")
    password = wait_for(lambda: re.search(r'"password": "(\w+)"}\n', newcomer.log.read_text()))[1]
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False) as web:
        assert web.get("/").url.path == "/login/"
        login = {"username": "admin", "password": password, "csrfmiddlewaretoken": web.cookies["csrftoken"]}
        page = web.post("/login/", data=login)
        assert page.url.path == "/" and "invented" in page.text
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["demo"]


def test_the_same_size_gives_the_same_country(tmp_path):
    first, second = (generate(tmp_path / name, 60) for name in "ab")
    assert (
        first.registry.read_text() == second.registry.read_text()
        and first.pairs.read_text() == second.pairs.read_text()
    )
    assert len(first.registry.read_text().splitlines()) == 61
