from typing import Any

from django.conf import settings

from lead_site.accounts import has_admin, one_off_login
from matching.management.base import LeadCommand, set_up_database


class Command(LeadCommand):
    help = "Create or upgrade the database, and print a login while there is no admin."
    needs_database = False

    def run(self, **options: Any) -> dict[str, Any]:
        set_up_database()
        return {"home": str(settings.LEAD_HOME), **({} if has_admin() else one_off_login())}

    def report(self, result: dict[str, Any]) -> None:
        super().report(result)
        if "password" in result:
            self.stdout.write("This password is shown once. `lead changepassword admin` sets another.")
