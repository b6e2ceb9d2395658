from argparse import ArgumentParser
from typing import Any

from annotation.gold.comparing import compare
from annotation.gold.releases import find_release
from matching.management.base import LeadCommand

SHOWN = 50


class Command(LeadCommand):
    help = "List the labels that differ between two releases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("first", metavar="NAME")
        parser.add_argument("second", metavar="NAME")

    def run(self, **options: Any) -> dict[str, Any]:
        found = compare(find_release(options["first"]), find_release(options["second"]))
        differences = [difference.as_json() for difference in found.differences]
        return {"first": options["first"], "second": options["second"], **found.counts(), "differences": differences}

    def report(self, result: dict[str, Any]) -> None:
        super().report(result)
        for row in result["differences"][:SHOWN]:
            answers = " -> ".join(filter(None, (row["before"], row["after"])))
            self.stdout.write("{kind}: {name} {surname} ({RF}), {AUID}: ".format(**row) + answers)
        if (more := len(result["differences"]) - SHOWN) > 0:
            self.stdout.write(f"{more} more differ; --json lists them.")
