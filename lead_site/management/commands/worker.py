from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from lead_site.serving import QUEUES, end_with_input, work
from matching.errors import Refused
from matching.management.base import LeadCommand


class Command(LeadCommand):
    help = "Run a Celery worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", nargs="+", choices=QUEUES, default=QUEUES, help="default: both")
        parser.add_argument("--concurrency", type=int, default=4, help="jobs at once (default 4)")
        parser.add_argument("--pulse", type=Path, metavar="FILE", help="touch it while alive, for a health check")
        parser.add_argument("--until-input-ends", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> dict[str, Any]:
        if options["concurrency"] < 1:
            raise Refused("--concurrency must be at least 1.")
        if options["until_input_ends"]:
            end_with_input()
        else:
            self.show({"queues": " ".join(options["queues"]), "broker": "Redis" if settings.REDIS_URL else "embedded"})
        work(tuple(options["queues"]), options["concurrency"], options["pulse"])
        return {}
