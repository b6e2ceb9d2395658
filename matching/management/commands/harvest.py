from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from matching.errors import Rejected
from matching.harvest.estimate import estimate_harvest
from matching.harvest.job import harvest, harvest_arguments, lane, profiles_in_pairs
from matching.harvest.pending import DEFAULT_SINCE, References
from matching.management.base import SHOWN_REJECTIONS, LeadCommand, add_source_argument


class Command(LeadCommand):
    help = "Fetch candidates and papers from Scopus or OpenAlex. Run again, it goes on where it stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_source_argument(parser)
        parser.add_argument("--pairs", type=Path, metavar="FILE", help="fetch only this file's profiles and the seeds")
        parser.add_argument("--dry-run", action="store_true", help="only say how many requests and days it will take")
        parser.add_argument(
            "--references",
            choices=[choice.value for choice in References],
            default=References.OPENALEX.value,
            help="for Scopus papers: from OpenAlex by DOI (default); also from Scopus where the last run is undecided; "
            "all from Scopus; or none",
        )
        parser.add_argument("--since", type=int, metavar="YEAR", help=f"default: as before, at first {DEFAULT_SINCE}")
        parser.add_argument("--refresh", action="store_true", help="fetch again, and follow merged and split profiles")

    def run(self, **options: Any) -> dict[str, Any]:
        pairs, rejected = None, list[Rejected]()
        if options["pairs"]:
            pairs, rejected = profiles_in_pairs(options["pairs"], str(options["pairs"]))
        arguments = harvest_arguments(
            options["source"], pairs=pairs, **{name: options[name] for name in ("references", "since", "refresh")}
        )
        if options["dry_run"]:
            return estimate_harvest(arguments) | {"rejected": rejected}
        return dict(self.run_job(harvest, arguments, lane=lane(arguments["source"])), rejected=rejected)

    def report(self, result: dict[str, Any]) -> None:
        if "apis" in result:
            self._report_estimate(result)
            return
        self.stdout.write(" ".join(result["entitlement"]))
        super().report(result)
        for failure in result["failures"][:SHOWN_REJECTIONS]:
            self.stdout.write("Not fetched: {kind} {item}: {reason}".format(**failure))
        if result["failures"]:
            self.stdout.write("Another harvest asks for these again; --json lists them.")
        self.stdout.write(f"Next: lead link --source {result['source']}")

    def _report_estimate(self, result: dict[str, Any]) -> None:
        self.stdout.write(
            "To fetch: {names:,} names, about {profiles:,} profiles and {papers:,} papers.".format(**result)
        )
        for key, title in (
            ("", "This harvest"),
            ("complete_references", "With complete Scopus references, as the paper's threshold assumes"),
            ("one_by_one", "With one request for each name and each paper"),
        ):
            if cost := (result.get(key) if key else result):
                self.stdout.write(f"{title}: about {cost['requests']:,} requests, {_days(cost['days'])}.")
                for api in cost["apis"]:
                    self.stdout.write(f"  {api['api']}: {api['requests']:,} (quota {api['quota']:,})")


def _days(days: float) -> str:
    return "less than a day" if days < 1 else f"{days:,.0f} days" if days >= 1.5 else "1 day"
