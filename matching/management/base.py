"""What all commands share: a database that is ready, progress on a terminal, --json, and errors in one line."""

import json
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from rich.console import Console
from rich.progress import Progress

from matching.errors import Refused, Rejected
from matching.jobs import run_here
from matching.models import Source

SHOWN_REJECTIONS = 20


class Error(CommandError):
    """Django prints the class's name before the message."""


class LeadCommand(BaseCommand):
    requires_system_checks = []
    needs_database = True
    suppressed_base_arguments = {
        "--force-color", "--no-color", "--pythonpath", "--settings", "--traceback", "--verbosity", "--version",
    }  # fmt: skip

    def run(self, **options: Any) -> dict[str, Any]:
        """Does the work, and gives what --json prints; a server gives nothing, and calls `show` once it is up."""
        raise NotImplementedError

    def report(self, result: dict[str, Any]) -> None:
        """Prints the result for a person."""
        for name, value in result.items():
            if not isinstance(value, list | dict) and value is not None:
                shown = ("no", "yes")[value] if isinstance(value, bool) else value
                self.stdout.write(f"{name.replace('_', ' ').capitalize()}: {shown}")

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")

        def refuse(message: str) -> NoReturn:
            parser.exit(2, f"Error: {message}. See `{parser.prog} --help`.\n")

        if parser.called_from_command_line:
            parser.error = refuse  # type: ignore[method-assign]  # Django makes the parser, with no choice of class.
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        self._as_json = options["json"]
        with errors_in_one_line():
            if self.needs_database:
                require_database()
            if result := self.run(**options):
                self.show(result)

    def show(self, result: dict[str, Any]) -> None:
        if self._as_json:
            self.stdout.write(json.dumps(result))
        else:
            self.report(result)
            self._report_rejected(result.get("rejected", []))
        self.stdout.flush()

    def _report_rejected(self, rejected: list[Rejected]) -> None:
        for row in rejected[:SHOWN_REJECTIONS]:
            self.stdout.write("Rejected: {file}, row {row}: {reason}".format(**row))
        if len(rejected) > SHOWN_REJECTIONS:
            self.stdout.write(f"{len(rejected) - SHOWN_REJECTIONS} more were rejected; --json lists them.")

    def run_job(self, function: Callable[..., Any], arguments: dict[str, Any], **options: Any) -> Any:
        """Does a job in this process, showing its progress where there is a terminal."""
        with progress_bar() as show:
            return run_here(function, arguments, show, **options)


@contextmanager
def errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        raise Error(" ".join(str(refusal).splitlines())) from refusal
    except OSError as fault:
        raise Error(f"{fault.filename}: {fault.strerror}" if fault.filename else str(fault)) from fault
    except DatabaseError as fault:
        place = connection.settings_dict["NAME"] if connection.vendor == "sqlite" else "DATABASE_URL"
        raise Error(f"The database failed ({place}): {' '.join(str(fault).split())}") from fault


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)

        def show(activity: str, done: int, total: int | None) -> None:
            bar.tasks[0].total = total  # `update` cannot make a total unknown again.
            bar.update(task, description=activity if total or not done else f"{activity}: {done:,}", completed=done)

        yield show


def add_source_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--source", choices=Source.values, help="default: the only one present, else scopus")


def port(text: str) -> int:
    if not (text.isdecimal() and int(text) <= 65535):
        raise ArgumentTypeError("give a number up to 65535")
    return int(text)


def named_files(paths: list[Path]) -> list[list[str]]:
    """Files as jobs take them: where each lies, and what messages call it."""
    return [[str(Path(path).resolve()), str(path)] for path in paths]


def require_database() -> None:
    """Sets up an empty SQLite home. Any other upgrade waits for `lead setup`, so that a backup can come first."""
    if _is_current(MigrationExecutor(connection)):
        return
    with _setting_up():
        if _is_current(executor := MigrationExecutor(connection)):
            return
        if connection.vendor != "sqlite" or executor.loader.applied_migrations:
            raise Refused("The database is new or not up to date: run `lead setup`.")
        call_command("migrate", verbosity=0)


def set_up_database() -> None:
    with _setting_up():
        call_command("migrate", verbosity=0)


def _is_current(executor: MigrationExecutor) -> bool:
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def _setting_up() -> FileLock:
    """Commands that start together on an empty home take turns."""
    return FileLock(Path(settings.LEAD_HOME) / "setup.lock", mode=0o600)
