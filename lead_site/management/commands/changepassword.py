from typing import Any

from django.contrib.auth.management.commands import changepassword

from matching.management.base import errors_in_one_line, require_database


class Command(changepassword.Command):
    help = "Set a user's password, also a forgotten one."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> str | None:
        with errors_in_one_line():
            require_database()
            return super().handle(*args, **options)
