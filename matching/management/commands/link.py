from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from typing import Any

from matching.cascade import METHODS
from matching.linking import LANE, link, link_pairs
from matching.management.base import LeadCommand, add_source_argument, named_files
from matching.management.options import add_method_options, given_options
from matching.outcomes import write_run
from matching.papers.reading import default_source
from matching.spreadsheets import check_output


class Command(LeadCommand):
    help = "Link academics to profiles, and queue the doubtful cases for curators."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--method", choices=METHODS, help="default: auto")
        parser.add_argument("--pairs", type=Path, metavar="FILE", help="decide just these pairs, and change nothing")
        parser.add_argument("--out", type=Path, metavar="FILE", help="write the decisions (.tsv, .csv or .xlsx)")
        add_source_argument(parser)
        add_method_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        if out := options["out"]:
            check_output(out)
        arguments = {"source": options["source"] or default_source(), "options": given_options(options)}
        if options["pairs"]:
            arguments |= {"pairs": named_files([options["pairs"]])[0], "out": out and str(out.resolve())}
            return dict(self.run_job(link_pairs, arguments))
        result = self.run_job(link, arguments, lane=LANE)
        if out:
            write_run(out, result["run"])
        return dict(result)

    def report(self, result: dict[str, Any]) -> None:
        super().report(result)
        if seeds := result["seeds_per_field"].values():
            spread = f"least {min(seeds)}, median {median(seeds):g}, most {max(seeds)}"
            self.stdout.write(f"Seeds per field: {spread}, in {len(seeds)} fields (--json lists them)")
