"""An office's work from its first import to its backup, with each step's time and memory."""

import sys
from dataclasses import dataclass
from pathlib import Path

from django.db import connection

from annotation.agreement import set_second_share
from annotation.audits import draw_audit
from annotation.judging import Reply, judge_many
from annotation.models import Case
from benchmarks import curators, pages
from benchmarks.processes import Timed, lead, timed
from benchmarks.served import logged_in, serving, spread
from lead_site.models import Role, User
from lead_site.synthetic import Files
from matching.models import Academic, Link, Source
from matching.spreadsheets import save_table

BARE_READING = "import gzip, json, sys\nfor line in gzip.open(sys.argv[1]): json.loads(line)"
SEARCHES = ("/academics/", "/api/academics/")
API_STARTS = (
    *("academics/", "candidates/", "cases/", "judgements/", "runs/", "releases/", "schema/"),
    *("academics/?linked=false", "candidates/?decision=review", "cases/?state=open"),
    *("releases/2/", "releases/2/labels/", "releases/1/compare/2/"),
)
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
            self.grow_old()
            self.release()
            self.browse(address)
            self.crowd(address)
        self.use_the_papers_methods()
        connection.close()
        command("backup", self.scratch / "backup")
        command("restore", self.scratch / "backup", "--replace")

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

    def grow_old(self) -> None:
        """So that pages meet full tables: a fifth of the automatic links confirmed, second reviews and an audit."""
        curator = User.objects.create_user("veteran", role=Role.ADMIN)
        set_second_share(0.1, curator)
        links = dict(list(Link.objects.filter(origin=Link.Origin.RUN).values_list("academic", "profile"))[::5])
        judge_many(curator, Source.SCOPUS, [Reply(academic, {profile: "yes"}) for academic, profile in links.items()])
        draw_audit(Source.SCOPUS, 400, 200, curator.username)

    def release(self) -> None:
        command("import_gold", self.files.pairs, "--name", "invented")
        command("release", "judged", "--extends", "invented")
        command("compare_releases", "invented", "judged")
        command("export_gold", "judged", "--out", self.scratch / "gold.zip")
        command("export_links", "--out", self.scratch / "links.csv")
        command("evaluate", "--gold", "invented", "--methods", "coupling")

    def browse(self, address: str) -> None:
        people = Academic.objects.order_by("uid")[: pages.VISITS]
        case = Case.objects.filter(state=Case.State.OPEN).earliest("pk")
        links = Link.objects.order_by("academic__uid").values_list("profile__author_id", flat=True)[: pages.VISITS]
        starts = ["/", "/health/", "/api/", f"/api/cases/{case.pk}/", *(f"/api/{path}" for path in API_STARTS)]
        starts += (f"/api/papers/?author_id={author_id}" for author_id in links)
        for person in people:
            starts += (f"{path}?q={person.surname}" for path in (*SEARCHES, f"/review/{case.pk}/search/"))
            starts.append(f"/api/academics/{person.uid}/")
            for name in ("academics", "candidates", "cases"):
                filters = f"university={person.university}", f"area={person.area}", f"cursor={person.pk}"
                starts += (f"/api/{name}/?{query}" for query in filters)
        seconds = pages.crawl(logged_in(address, Role.ADMIN), starts)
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
