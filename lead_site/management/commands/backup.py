from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from lead_site.backup import back_up
from matching.management.base import LeadCommand, progress_bar


class Command(LeadCommand):
    help = "Save everything stored in one file. The site may go on running."
    needs_database = False  # A database that has not been upgraded yet is the one most worth saving.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--with-keys", action="store_true", help="include saved Scopus and OpenAlex keys, readable")
        parser.add_argument("--replace", action="store_true", help="overwrite an earlier backup of that name")

    def run(self, **options: Any) -> dict[str, Any]:
        with progress_bar() as show:
            return back_up(options["file"], show, with_keys=options["with_keys"], replace=options["replace"])
