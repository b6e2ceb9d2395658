from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from matching.errors import Refused
from matching.management.base import LeadCommand, named_files
from matching.registry.importing import LANE, import_registry
from matching.registry.universities import misspelt_university


class Command(LeadCommand):
    help = "Import lists of academics: CercaUniversità downloads, workbooks or CSV. Author ids in them become seeds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--year", type=int, help="the year of rows that give none (default: undated)")
        parser.add_argument("--university", default="", help="the university of rows that give none")

    def run(self, **options: Any) -> dict[str, Any]:
        # The site previews an import. Here a slip would store everyone under a new university, for good.
        if meant := misspelt_university(options["university"]):
            raise Refused(
                f"No university is called “{options['university']}”: is it {meant}? "
                "If not, give the name in a column “Ateneo”."
            )
        arguments = {
            "files": named_files(options["files"]),
            "year": options["year"],
            "university": options["university"],
        }
        return dict(self.run_job(import_registry, arguments, lane=LANE))

    def report(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            "Read {rows:,} rows, of which {new_positions:,} are new. "
            "There are now {academics:,} academics and {seeds:,} seeds.".format(**result)
        )
        for what, unknown in (("university", result["unknown_universities"]), ("code", result["unknown_codes"])):
            for text, rows in unknown.items():
                self.stdout.write(f"Unknown {what}, kept as given: {text} (rows: {rows:,})")
        for doubt in result["uncertain_fields"]:
            self.stdout.write(
                f"Taken as {doubt['field']}, though it may be {' or '.join(doubt['alternatives'])}: "
                f"{doubt['discipline']} (rows: {doubt['rows']:,}). A column “SC” would settle it."
            )
        if result["rows_without_field"]:
            self.stdout.write(f"Rows without a field: {result['rows_without_field']:,}")
        if result["unused_columns"]:
            self.stdout.write(f"Columns not used: {', '.join(result['unused_columns'])}")
        if result["questions"]:
            self.stdout.write(f"Pairs of namesakes for a curator to look at: {result['questions']:,}")
