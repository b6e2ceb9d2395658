from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from annotation.gold.importing import LANE, import_gold
from annotation.management.options import add_about_options, given_about
from matching.management.base import LeadCommand, named_files
from matching.models import Source


class Command(LeadCommand):
    help = "Store a file of labelled pairs, as given, as a release for evaluation only."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--name", required=True, help="of the release")
        parser.add_argument("--adopt", action="store_true", help="also make them judgements, adding missing academics")
        parser.add_argument("--source", choices=Source.values, help="default: what each id's shape says")
        add_about_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        arguments = {"files": named_files([options["file"]]), "about": asdict(given_about(options))}
        arguments |= {"source": options["source"], "adopt": options["adopt"]}
        return dict(self.run_job(import_gold, arguments, lane=LANE))
