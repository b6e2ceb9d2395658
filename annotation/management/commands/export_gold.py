from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.gold.exports import FORMATS, release_bytes
from annotation.gold.releases import find_release
from matching.management.base import LeadCommand
from matching.spreadsheets import check_output, save


class Command(LeadCommand):
    help = "Write a release of the gold standard to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"one of {', '.join(FORMATS)}")
        parser.add_argument("--real-names", action="store_true", help="name the curators, in place of pseudonyms")

    def run(self, **options: Any) -> dict[str, Any]:
        out, release = options["out"], find_release(options["name"])
        save(out, release_bytes(release, check_output(out, FORMATS), real_names=options["real_names"]))
        return {"name": release.name, "labels": release.size, "sha256": release.sha256, "out": str(out)}
