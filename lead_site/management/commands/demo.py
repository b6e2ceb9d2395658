import socket
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from lead_site.accounts import one_off_login
from lead_site.serving import serve
from lead_site.synthetic import generate
from matching.errors import Refused
from matching.linking import link
from matching.management.base import LeadCommand, named_files, port, set_up_database
from matching.models import Academic, Run, Source
from matching.papers.writing import import_papers
from matching.registry.importing import import_registry

YEAR = 2023
HOST = "127.0.0.1"


class Command(LeadCommand):
    help = "Build a small Italy of invented people in a home of its own, link it and serve it."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-serve", action="store_true", help="only build it")
        parser.add_argument("--port", type=port, help="default: 8000, or a free one if that is taken")
        parser.add_argument("--size", type=int, default=600, help="academics, when the demo is first built (600)")

    def run(self, **options: Any) -> dict[str, Any]:
        if not settings.LEAD_DEMO:
            raise Refused("Start the demo as `lead demo`, which gives it a home of its own.")
        if options["size"] < 20:
            raise Refused("The demo needs at least 20 academics.")
        set_up_database()
        if Run.objects.current(Source.SCOPUS) is None:
            self._build(options["size"])
        demo = {
            "note": "Every person and paper in this demo is invented.",
            "home": str(settings.LEAD_HOME),
            "academics": Academic.objects.count(),
        }
        if options["no_serve"]:
            return demo | one_off_login()

        def announce(address: str) -> None:
            self.show({**demo, "address": address, **one_off_login()})

        serve(HOST, _usual_port_or_any() if options["port"] is None else options["port"], announce)
        return {}

    def _build(self, size: int) -> None:
        files = generate(Path(settings.LEAD_HOME) / "invented", size)
        self.run_job(import_registry, {"files": named_files([files.registry]), "year": YEAR})
        self.run_job(import_papers, {"files": named_files([files.papers])})
        self.run_job(link, {"source": Source.SCOPUS, "options": {}})


def _usual_port_or_any() -> int:
    try:
        with socket.create_server((HOST, 8000)):
            return 8000
    except OSError:
        return 0
