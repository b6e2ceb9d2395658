from typing import Any

from django.core.management.commands import flush

from annotation.gold.guards import replacing_everything


class Command(flush.Command):
    """Django's own command, which the guards on releases would otherwise stop."""

    def handle(self, *args: Any, **options: Any) -> None:
        with replacing_everything():
            super().handle(*args, **options)
