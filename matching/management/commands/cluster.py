from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from dataclasses import fields
from pathlib import Path
from typing import Any

from matching.clustering.batch import cluster_files
from matching.clustering.settings import CLUSTERERS, METHODS, RELATIONS, Settings
from matching.errors import Refused
from matching.management.base import LeadCommand, progress_bar

NUMBERS = {
    "coauthor_threshold": "an edge needs more shared co-authors than this",
    "organisation_threshold": "or this Jaccard index of the organisations' words",
    "venue_threshold": "or more shared venue words than this",
    "venue_share": "the share of venue edges that is kept",
    "eps": "the cosine distance within which papers are neighbours",
    "min_samples": "the neighbours that make a paper a cluster's core",
    "epochs": "training steps",
    "heads": "attention heads",
    "compression": "the cluster layer's width over the number of papers",
    "post_match_threshold": "the score at which an outlier joins a cluster",
    "seed": "of every random choice",
}
HEADINGS = ("Precision", "Recall", "F1", "B3 prec.", "B3 recall", "B3 F1")


class Command(LeadCommand):
    help = "Splits each name's papers into people. Reads and writes WhoIsWho's files, plain or .gz."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--names", type=Path, required=True, help="each name with its paper ids")
        parser.add_argument("--papers", type=Path, required=True, help="each paper id with its paper")
        parser.add_argument("--out", type=Path, required=True, help="gets each name with a list of paper ids a person")
        parser.add_argument("--method", choices=METHODS, default="auto")
        parser.add_argument("--truth", type=Path, help="the right clusters, to print scores against")
        parser.add_argument("--jobs", type=int, help="names at once (default: one a core)")
        bond = parser.add_argument_group("settings of bond and bond+", argument_default=SUPPRESS)
        bond.add_argument(
            "--lambda", dest="cluster_weight", type=float, help="the cluster loss's weight (default: 0.5)"
        )
        bond.add_argument("--relations", nargs="+", choices=RELATIONS, help="the kinds of edge (default: all)")
        bond.add_argument("--clusterer", choices=CLUSTERERS, help="default: dbscan")
        bond.add_argument("--post-match", action=BooleanOptionalAction, help="place the outliers (default: on)")
        for name, meaning in NUMBERS.items():
            default = getattr(Settings, name)
            bond.add_argument(f"--{name.replace('_', '-')}", type=type(default), help=f"{meaning} (default: {default})")

    def run(self, **options: Any) -> dict[str, Any]:
        chosen = {field.name: options[field.name] for field in fields(Settings) if field.name in options}
        if chosen and options["method"] == "auto":
            raise Refused("BOND's settings have no effect on --method auto; add --method bond or bond+.")
        if options["jobs"] is not None and options["jobs"] < 1:
            raise Refused("--jobs is at least 1.")
        files = options["names"], options["papers"], options["out"]
        with progress_bar() as show:
            return cluster_files(*files, options["method"], Settings(**chosen), options["truth"], options["jobs"], show)

    def report(self, result: dict[str, Any]) -> None:
        super().report(result)
        if "scores" in result:
            rows = [*result["scores"].items(), ("Mean", result["mean"])]
            width = max(len(name) for name, _ in rows)
            self.stdout.write("\n" + "Name".ljust(width) + "".join(f"{heading:>11}" for heading in HEADINGS))
            for name, scores in rows:
                self.stdout.write(name.ljust(width) + "".join(f"{value:11.4f}" for value in scores.values()))
