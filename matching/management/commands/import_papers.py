from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from matching.management.base import LeadCommand, named_files
from matching.papers.writing import import_papers


class Command(LeadCommand):
    help = "Import papers: LEAD's format, Scopus exports and API answers, or OpenAlex works."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")

    def run(self, **options: Any) -> dict[str, Any]:
        return dict(self.run_job(import_papers, {"files": named_files(options["files"])}))

    def report(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            "Read {read:,} papers: {added:,} new, {updated:,} updated. There are now {papers:,}.".format(**result)
        )
