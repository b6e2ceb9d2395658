from argparse import ArgumentParser
from typing import Any

from annotation.gold.releases import describe, find_release, freeze
from annotation.management.options import add_about_options, given_about
from matching.management.base import LeadCommand


class Command(LeadCommand):
    help = "Freeze the present verdicts as a named release of the gold standard."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME")
        parser.add_argument("--extends", metavar="NAME", help="start from this release's labels")
        parser.add_argument("--evaluation-only", action="store_true", help="never learn from its pairs")
        add_about_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        parent = find_release(options["extends"]) if options["extends"] else None
        return describe(freeze(given_about(options), parent, evaluation_only=options["evaluation_only"]))

    def report(self, result: dict[str, Any]) -> None:
        super().report(result)
        if not result["labels"]:
            self.stdout.write("It is empty: only people's judgements are gold, and there are none yet.")
