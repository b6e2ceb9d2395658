"""What `release` and `import_gold` are told about a release on the command line."""

from argparse import ArgumentParser
from typing import Any

from annotation.gold.releases import About


def add_about_options(parser: ArgumentParser) -> None:
    parser.add_argument("--notes", default="", metavar="TEXT", help="what the release is for, and what is new in it")
    parser.add_argument("--licence", "--license", default="", metavar="SPDX-ID", help="such as CC-BY-4.0")
    parser.add_argument("--creator", action="append", default=[], metavar="NAME", help="may be repeated")
    parser.add_argument("--citation", default="", metavar="TEXT", help="default: creators, year, name and checksum")


def given_about(options: dict[str, Any]) -> About:
    return About(options["name"], options["notes"], options["licence"], options["creator"], options["citation"])
