"""The `lead` command, which is `manage.py` under another name."""

import os
import sys

from django.core.management import execute_from_command_line

from lead_site.home import home


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "lead_site.settings"
    if sys.argv[1:2] == ["demo"]:
        # Before the settings load, so that invented people never reach real data or a real service.
        os.environ["LEAD_HOME"] = str(home() / "demo")
        os.environ["LEAD_DEMO"] = "1"
        for name in ("DATABASE_URL", "REDIS_URL", "LEAD_SCOPUS_KEY", "LEAD_OPENALEX_KEY", "LEAD_LLM_URL"):
            os.environ.pop(name, None)
    execute_from_command_line(["lead", *sys.argv[1:]])
