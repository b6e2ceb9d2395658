from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from matching.cascade import METHODS
from matching.linking import LANE, link, link_pairs
from matching.management.base import LeadCommand, add_source_argument, named_files
from matching.management.options import add_method_options, given_options, refuse_unread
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
        refuse_unread(given := given_options(options))
        arguments = {"source": options["source"] or default_source(), "options": given}
        if options["pairs"]:
            arguments |= {"pairs": named_files([options["pairs"]])[0], "out": out and str(out.resolve())}
            result = self.run_job(link_pairs, arguments)
        else:
            result = self.run_job(link, arguments, lane=LANE)
            if out:
                write_run(out, result["run"])
        return dict(result, out=str(out)) if out else dict(result)

    def report(self, result: dict[str, Any]) -> None:
        self.stdout.write("\n".join(_lines(result)))


def _lines(result: dict[str, Any]) -> Iterator[str]:
    yield (
        "Run {run} ({method}, {source}) has {candidates:,} candidates: "
        "{match:,} match, {no_match:,} no match, {review:,} to review.".format(**result)
    )
    if result.get("without_papers"):
        yield "Left to review because the profile has no stored papers: {without_papers:,}.".format(**result)
    if "expected_error" in result and result["match"] + result["no_match"]:
        yield "Expected error of automatic decisions: {expected_error:.2%} (accepted: {error:.2%}).".format(**result)
    if seeds := result["seeds_per_field"].values():
        spread = f"least {min(seeds)}, median {median(seeds):g}, most {max(seeds)}"
        yield f"Seeds: {sum(seeds):,} in {len(seeds)} fields; per field, {spread} (--json lists them)."
    else:
        yield "There are no seeds: author ids in a registry file, and profiles that curators confirm, become seeds."
    if result.get("years"):
        yield "Years of the fields' references: {}-{}.".format(*result["years"])
    if result["method"] == "lead" and "llm" not in result:
        yield "No LLM is set (LEAD_LLM_URL), so what coupling does not link is left to review."
    if "warning" in result:
        yield f"Warning: {result['warning']}"
    if "out" in result:
        yield f"The decisions are in {result['out']}."
    if "without_papers" in result:
        yield "No link and no queue has changed."
    elif result["review"]:
        yield "Next: lead serve, and choose Review."
