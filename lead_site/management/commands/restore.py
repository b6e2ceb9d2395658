from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from lead_site.backup import restore
from matching.management.base import LeadCommand, progress_bar


class Command(LeadCommand):
    help = "Load a backup into an empty installation, on either database. Stop the server and the workers first."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="delete what this installation holds")

    def run(self, **options: Any) -> dict[str, Any]:
        with progress_bar() as show:
            return restore(options["file"], show, replace=options["replace"])

    def report(self, result: dict[str, Any]) -> None:
        super().report(result)
        self.stdout.write("The accounts and passwords are now the backup's. `lead changepassword USER` sets another.")
