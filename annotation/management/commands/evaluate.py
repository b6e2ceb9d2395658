from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from annotation.evaluation import report
from annotation.evaluation.job import METHODS, evaluate
from annotation.models.releases import Release
from matching.errors import Refused
from matching.management.base import LeadCommand, add_source_argument
from matching.management.options import add_method_options, given_options

UNWRAPPED = 200  # columns, where no terminal says how wide it is


class Command(LeadCommand):
    help = "Score the methods against a gold standard, and print the LEAD paper's tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--gold", required=True, metavar="FILE|NAME", help="a file of labelled pairs, or a release")
        parser.add_argument("--methods", nargs="+", action="extend", choices=METHODS, help="default: all")
        parser.add_argument("--paper", action="store_true", help="use the paper's settings, and show its figures too")
        parser.add_argument("--no-sweeps", action="store_true", help="leave out Tables 9 to 12, which cost LLM calls")
        add_source_argument(parser)
        add_method_options(parser)

    def run(self, **options: Any) -> dict[str, Any]:
        gold = options["gold"]
        is_file, is_release = Path(gold).is_file(), Release.objects.filter(name=gold).exists()
        if is_file and is_release:
            raise Refused(f"{gold} is both a release and a file here: write ./{gold}, or run this from another folder.")
        if not (is_file or is_release):
            raise Refused(f"{gold} is neither a file nor a release.")
        arguments = {
            "gold": gold,
            "path": str(Path(gold).resolve()) if is_file else None,
            "source": options["source"],
            "methods": options["methods"] or METHODS,
            "options": given_options(options),
            "as_paper": options["paper"],
            "with_sweeps": not options["no_sweeps"],
        }
        return dict(self.run_job(evaluate, arguments))

    def report(self, result: dict[str, Any]) -> None:
        console = Console(width=None if self.stdout.isatty() else UNWRAPPED, markup=False, emoji=False)
        parts = ["\n".join([*report.facts(result), *report.warnings(result)])]
        for table in report.tables(result):
            columns = [
                Column(name, justify="left" if n < table.words else "right") for n, name in enumerate(table.header)
            ]
            drawn = Table(*columns, box=box.MARKDOWN, show_edge=False)
            for row in table.rows:
                drawn.add_row(*row)
            with console.capture() as captured:
                console.print(drawn)
            parts.append("\n".join(filter(None, [table.title, captured.get().rstrip(), table.note])))
        parts.append(f"The plots are on the page Evaluations, as number {result['evaluation']}.")
        self.stdout.write("\n\n".join(parts))
