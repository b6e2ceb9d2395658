from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.gold.links import STATUSES, LinkTable
from matching.management.base import LeadCommand, add_source_argument
from matching.papers.reading import default_source
from matching.spreadsheets import check_output, save


class Command(LeadCommand):
    help = "Write every academic, with the registry's columns, their present links and the origin of each."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=".tsv, .csv or .xlsx")
        add_source_argument(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        extension = check_output(out := options["out"])
        table = LinkTable(options["source"] or default_source())
        save(out, table.content(extension))
        statuses = {status.replace(" ", "_"): table.statuses[status] for status in STATUSES}
        return {"academics": table.statuses.total(), **statuses, "links": table.links, "out": str(out)}
