"""An invented country through every command, page and API endpoint, on the database that DATABASE_URL names, if any.

python -m benchmarks.country [--academics N] [--files FOLDER]
"""

import os
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import django


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--academics", type=int, default=6129)
    parser.add_argument("--files", type=Path, help="keep the invented files here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(LEAD_HOME=f"{scratch}/home", DJANGO_SETTINGS_MODULE="lead_site.settings")
        django.setup()
        from benchmarks.office import Office
        from lead_site.synthetic import Files, generate

        folder = options.files or Path(scratch)
        files = Files.at(folder)
        if not files.pairs.exists():
            generate(folder, options.academics)
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        Office(files, Path(scratch)).work()


if __name__ == "__main__":
    main()
