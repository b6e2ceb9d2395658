from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.gold.options import add_about_options, given_about
from annotation.gold.releases import describe, import_gold
from matching.management.base import LeadCommand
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
        path, about = options["file"], given_about(options)
        done = import_gold(path, str(path), about, source=options["source"], adopt=options["adopt"])
        return describe(done.release) | {"adopted": done.adopted, "rejected": done.rejected}
