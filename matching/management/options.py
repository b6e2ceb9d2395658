"""The methods' options on the command line, for `link` and `evaluate`."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from typing import Any, get_args

from matching.cascade import Options, read_options
from matching.errors import Refused
from matching.llm.prompt import Metadata
from matching.methods.llm import Enrichment
from matching.methods.spreading import LEVELS

COUPLED = ("coupling", "lead", "llm-enriched")
ASKING = ("auto", "lead", "llm", "llm-enriched")
READERS = {
    "error": ("auto",),
    "threshold": COUPLED,
    "years": COUPLED,
    "level": ("spreading",),
    "enrichment": ("lead", "llm-enriched"),
    **dict.fromkeys(("metadata", "sample", "answers"), ASKING),
}


def add_method_options(parser: ArgumentParser) -> None:
    parser.add_argument("--error", type=_share, help="auto: share of automatic decisions that may be wrong (1%%)")
    parser.add_argument("--threshold", type=_share, help="coupling, lead: an overlap above it is a match (0.15)")
    parser.add_argument("--years", type=_years, metavar="FIRST-LAST", help="coupling: default, the corpus's last eight")
    parser.add_argument("--level", choices=LEVELS, help="spreading: what the labels are (area)")
    parser.add_argument(
        "--metadata", choices=get_args(Metadata), help="LLM: keywords, plus titles (default), plus abstracts"
    )
    parser.add_argument("--sample", type=int, metavar="N", help="LLM: show N papers drawn from each profile (all)")
    parser.add_argument(
        "--enrichment", choices=get_args(Enrichment), help="llm-enriched, lead: the evidence shown (both)"
    )
    parser.add_argument(
        "--answers", choices=("token", "generated"), help="LLM: one token (default), or reasoning and then a verdict"
    )


def given_options(arguments: dict[str, Any]) -> dict[str, Any]:
    given = {name: arguments[name] for name in Options.__struct_fields__ if arguments.get(name) is not None}
    read_options(given)
    return given


def refuse_unread(given: dict[str, Any]) -> None:
    """An option that the method ignores would pass for having been applied."""
    method = read_options(given).method
    for name, readers in READERS.items():
        if name in given and method not in readers:
            raise Refused(f"--{name} has no effect on the method {method}; it is for --method {' or '.join(readers)}.")


def _share(text: str) -> float:
    with suppress(ValueError):
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        if 0 <= share <= 1:
            return share
    raise ArgumentTypeError("give a share such as 0.01 or 1%")


def _years(text: str) -> tuple[int, int]:
    if not (years := re.fullmatch(r"(\d{4})[-–](\d{4})", text)):
        raise ArgumentTypeError("give two years, such as 2016-2023")
    return int(years[1]), int(years[2])
