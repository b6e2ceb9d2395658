"""The `lead` command, which is `manage.py` under another name."""

import os
import sys
from importlib.metadata import version
from io import TextIOWrapper

from django.core.management import execute_from_command_line

from lead_site.home import home

NOT_FOR_THE_DEMO = (
    "DATABASE_URL", "REDIS_URL", "LEAD_PUBLIC_URL", "LEAD_SCOPUS_KEY", "LEAD_OPENALEX_KEY", "LEAD_LLM_URL",
)  # fmt: skip
OVERVIEW = """\
LEAD links Italy's academics to their Scopus or OpenAlex profiles.

Start
  demo              Try it on invented people
  setup             Create or upgrade the database, and print the first login
  serve             Serve the site, where curators review

Link
  import_registry   Import lists of academics
  import_papers     Import papers from files
  harvest           Fetch papers from Scopus or OpenAlex
  link              Decide the clear cases, and queue the rest
  export_links      Write every academic with their profiles
  cluster           Split each name's papers into people

Gold standard
  import_gold       Store someone else's labelled pairs
  release           Freeze the curators' verdicts
  compare_releases  List the labels that differ
  export_gold       Write a release to a file
  evaluate          Score the methods against labelled pairs

Upkeep
  backup            Save everything in one file
  restore           Load a backup
  worker            Run a Celery worker
  changepassword    Set a user's password

`lead COMMAND --help` lists the options. Data are kept in {home} (LEAD_HOME)."""


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # On Windows, a pipe's code page lacks many names' letters.
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            print(OVERVIEW.format(home=home()))
        case ["version" | "--version"]:
            print(version("lead"))
        case _:
            try:
                _run()
            except KeyboardInterrupt:
                print("Stopped.", file=sys.stderr)
                sys.exit(130)


def _run() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "lead_site.settings"
    if sys.argv[1:2] == ["demo"]:
        # Before the settings load, so that invented people never reach real data or a real service.
        os.environ["LEAD_HOME"] = str(home() / "demo")
        os.environ["LEAD_DEMO"] = "1"
        for name in NOT_FOR_THE_DEMO:
            os.environ.pop(name, None)
    execute_from_command_line(["lead", *sys.argv[1:]])
