from argparse import ArgumentParser
from typing import Any

from django.db import connection

from lead_site.accounts import has_admin, one_off_login
from lead_site.serving import serve
from matching.management.base import LeadCommand, port


class Command(LeadCommand):
    help = "Serve the site, with a worker when there is no Redis."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=port, default=8000, help="default: 8000")

    def run(self, **options: Any) -> dict[str, Any]:
        def announce(address: str) -> None:
            # Only now that the port is ours: a password that was set must also be shown.
            self.show({"address": address, **({} if has_admin() else _first_login())})

        serve(options["host"], options["port"], announce)
        return {}


def _first_login() -> dict[str, str]:
    # With a database server this is a service, whose output goes to a log.
    return one_off_login() if connection.vendor == "sqlite" else {"note": "There is no admin yet: run `lead setup`."}
