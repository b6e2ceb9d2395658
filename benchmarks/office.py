"""An office's work from its first import to its backup, with each step's time and memory."""

import sys
from dataclasses import dataclass
from pathlib import Path

from django.db import connection

from benchmarks import curators, pages
from benchmarks.processes import Timed, lead, timed
from benchmarks.served import logged_in, serving, spread
from lead_site.models import Role
from lead_site.synthetic import Files
from matching.models import Academic
from matching.spreadsheets import save_table

BARE_READING = "import gzip, json, sys\nfor line in gzip.open(sys.argv[1]): json.loads(line)"
CURATORS, THINKING_SECONDS = 20, 3


@dataclass
class Office:
    files: Files
    scratch: Path

    def work(self) -> None:
        print(f"On {connection.display_name}")
        lead("setup")
        self.import_files()
        first = command("link")
        print("   ", {name: first.result[name] for name in ("candidates", "match", "no_match", "review")})
        with serving() as address:
            print(f"{'save-and-next (median, 95%)':44}{spread(curators.alone(address, 100).seconds)}")
            command("link", label="link after 100 judgements", beside=first)
            self.add_an_academic()
            command("link", label="link after one new academic", beside=first)
            self.release()
            self.browse(address)
            self.crowd(address)
        self.use_the_papers_methods()
        command("backup", self.scratch / "backup")

    def import_files(self) -> None:
        command("import_registry", self.files.registry, "--year", "2023")
        reading = timed(sys.executable, "-c", BARE_READING, self.files.papers)
        print(f"{'gzip and json.loads alone':44}{reading}")
        papers = command("import_papers", self.files.papers, beside=reading).result["papers"]
        print(f"    {Academic.objects.count():,} academics, {papers:,} papers")

    def add_an_academic(self) -> None:
        """A namesake from another field, so that there is something to decide."""
        first, last = Academic.objects.earliest("pk"), Academic.objects.latest("pk")
        row = [f"{first.surname.upper()} {first.given}", last.university, last.field]
        save_table(self.scratch / "one.csv", ("Cognome e Nome", "Ateneo", "S.C."), [row])
        lead("import_registry", self.scratch / "one.csv", "--year", "2023")

    def release(self) -> None:
        command("import_gold", self.files.pairs, "--name", "invented")
        command("release", "judged", "--extends", "invented")
        command("compare_releases", "invented", "judged")
        command("export_gold", "judged", "--out", self.scratch / "gold.zip")
        command("export_links", "--out", self.scratch / "links.csv")
        command("evaluate", "--gold", "invented", "--methods", "coupling")

    def browse(self, address: str) -> None:
        surnames = Academic.objects.order_by("uid").values_list("surname", flat=True)[: pages.VISITS]
        searches = (f"{path}={surname}" for surname in surnames for path in ("/academics/?q",))
        seconds = pages.crawl(logged_in(address, Role.ADMIN), ["/", "/api/", *searches])
        for kind, visits in seconds.items():
            print(f"{kind:44}{spread(visits)}")
        print(f"    Forms' targets, downloads and pages not reached: {', '.join(pages.unvisited(seconds))}")

    def crowd(self, address: str) -> None:
        label = f"link with {CURATORS} curators at work"
        tally = curators.during(lambda: command("link", label=label), address, CURATORS, THINKING_SECONDS)
        print(f"{'their save-and-next':44}{spread(tally.seconds)}, at most {max(tally.seconds):.1f} s")
        print(
            f"    {len(tally.saved)} saved, {tally.asked_again} asked again, {tally.lost} lost, {tally.errors} errors"
        )

    def use_the_papers_methods(self) -> None:
        for method in ("coupling", "spreading"):
            command("link", "--method", method, "--pairs", self.files.pairs, label=f"link --pairs, {method}")


def command(name: str, *arguments: str | Path, label: str = "", beside: Timed | None = None) -> Timed:
    measured = lead(name, *arguments)
    ratio = f", {measured.seconds / beside.seconds:.2f} times" if beside else ""
    print(f"{label or name:44}{measured}{ratio}")
    return measured
